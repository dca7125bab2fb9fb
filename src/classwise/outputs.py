"""Writes a report's files: whole or not at all, and never over an input."""

import os
from collections.abc import Iterable
from pathlib import Path

from classwise.errors import ClasswiseError, InputError

FORMATS = {".html": "html", ".htm": "html", ".md": "markdown", ".json": "json", ".pdf": "pdf"}
FORMATS |= {".csv": "csv", ".parquet": "parquet"}  # These hold the rows, and not the report.


def check_output(path: Path, inputs: Iterable[Path]) -> str:
    """Return the format that a path's suffix asks for, or raise if no report may go there."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(
            f"cannot tell what to write to {path}",
            "end it in .html, .pdf, .md or .json; or, for the rows, in .csv or .parquet",
        )
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise InputError(f"{path} is an input, and is never overwritten", "choose another output")
    folder = path.resolve().parent
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is not a file")
    if not folder.is_dir():
        raise InputError(
            f"cannot write {path}: there is no folder {path.parent}", "create it first"
        )
    if not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {path}: its folder is read-only")
    return FORMATS[path.suffix.lower()]


def write_whole(path: Path, pieces: Iterable[bytes]) -> None:
    """Write a file by way of a draft, so that a failure or Ctrl-C leaves the old one as it was."""
    target = path.resolve()
    draft = target.with_name(f".classwise-{os.urandom(6).hex()}")
    try:
        with draft.open("xb") as file:
            if target.exists():  # A report that was kept private stays so.
                draft.chmod(target.stat().st_mode)
            file.writelines(pieces)
        draft.replace(target)
    except OSError as error:
        raise ClasswiseError(f"cannot write {path}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)
