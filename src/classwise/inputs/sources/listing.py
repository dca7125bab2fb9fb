"""Lists the files at a path or a pattern, and tells those that may hold rows."""

import glob
import os
import re
from pathlib import Path
from typing import Any

from classwise.errors import InputError
from classwise.inputs.readers.files import split_suffixes
from classwise.inputs.sources.source import is_path
from classwise.options import Options
from classwise.text import quoted

PRIVATE = (".", "_", "~$")  # Tools start the names of their own files so.
DOCUMENTS = (".md", ".html", ".htm", ".pdf", ".png", ".jpg", ".svg", ".py", ".ipynb", ".yaml")
TABLE_LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi"}


def as_path(value: Any) -> Path:
    """Make a path. One keeps its own type, since a path in Git or MLflow answers for itself."""
    return value if isinstance(value, Path) else Path(value)


def side_paths(options: Options) -> list[Path]:
    """List the files and folders that options name."""
    given = (options.truth, options.costs, options.label_names, options.notes, options.run_info)
    return [Path(value) for value in given if is_path(value) and value is not None]


def possible_runs(value: Any, options: Options) -> tuple[Path, list[Path]]:
    """Give the folder of a path or a pattern, and the files in it that may be runs."""
    path, text = as_path(value), os.fspath(value)
    root, found = (path, files_under(path)) if text and path.is_dir() else _matches(text)
    side = [path.resolve() for path in side_paths(options)]

    def is_side_file(file: Path) -> bool:
        return bool(side) and any(map(file.resolve().is_relative_to, side))

    return root, [file for file in found if not (_is_document(file) or is_side_file(file))]


def files_under(path: Path) -> list[Path]:
    """List the files at or under a path, less those that tools mark as private."""
    if not path.is_dir():
        return [path]
    _check_not_a_managed_table(path)
    public = (entry for entry in path.iterdir() if not entry.name.startswith(PRIVATE))
    return sorted((file for entry in public for file in files_under(entry)), key=_natural)


def data_files(files: list[Path]) -> list[Path]:
    """Keep the files whose suffix is that of a known format."""
    return [file for file in files if split_suffixes(file.name)[1]]


def _matches(pattern: str) -> tuple[Path, list[Path]]:
    """Give the folder that a pattern's matches share, and their files."""
    matches = [Path(match) for match in glob.glob(pattern, recursive=True)]
    if not matches:
        raise InputError(f"{pattern or quoted('')} does not exist")
    root = Path(os.path.commonpath([match.parent for match in matches]))
    _check_not_a_managed_table(root)
    files: set[Path] = set()
    for match in matches:
        if not any(part.startswith(PRIVATE) for part in match.relative_to(root).parts):
            files.update(files_under(match))
    return root, sorted(files, key=_natural)


def _check_not_a_managed_table(folder: Path) -> None:
    for log, kind in TABLE_LOGS.items():
        if (folder / log).is_dir():
            raise InputError(
                f"{folder} is a {kind} table, whose files may hold rows that were since deleted",
                "open it in Spark, DuckDB or Polars, and give that frame to classwise.compare()",
            )


def _is_document(file: Path) -> bool:
    """Recognise what is surely no run, our own JSON reports among it."""
    if file.suffix.lower() != ".json" or file.is_fifo() or not file.exists():
        return file.suffix.lower() in DOCUMENTS
    with file.open("rb") as opened:
        return bool(re.match(rb'\{\s*"schema": ?\d+,\s*"rows"', opened.read(64)))


def _natural(path: Path) -> list[Any]:
    """Sort fold2 before fold10."""
    parts = re.split(r"(\d+)", path.as_posix())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
