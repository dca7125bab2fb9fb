"""What the user named (files, folders, patterns and objects) as the sources that it stands for."""

import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from classwise.errors import InputError
from classwise.inputs.predictions import Note
from classwise.inputs.readers.files import split_suffixes
from classwise.inputs.sources.folders import folder_sources
from classwise.inputs.sources.logs import SUMMARY, identify, log_sources, logs_by_task
from classwise.inputs.sources.source import Source, check_run_count, is_path, with_distinct_names
from classwise.options import Options
from classwise.text import code, folded, quoted

PRIVATE = (".", "_", "~$")  # Tools start the names of their own files so.
DOCUMENTS = (".md", ".html", ".htm", ".pdf", ".png", ".jpg", ".svg", ".py", ".ipynb", ".yaml")
TABLE_LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi"}


def find_sources(runs: Any, options: Options) -> list[Source]:
    """List the tables to read for the runs, each with a name of its own."""
    sources = [
        source for name, value in named_runs(runs) for source in _sources(name, value, options)
    ]
    if not sources:
        raise InputError("there is no run to review", "give at least one file of predictions")
    sources = with_distinct_names(sources)
    check_run_count(len({source.name for source in sources}))
    return sources


def side_source(name: str, given: Any, options: Options) -> Source:
    """Give the source of the truth or the costs. A folder here is the pieces of one table."""
    if not is_path(given):
        return Source(name, name, data=given)
    path = _as_path(given)
    if not path.is_dir():
        return Source(name, str(given), (path,))
    files = [file for file in _files(path) if split_suffixes(file.name)[1]]
    parts = list(folder_sources(name, path, files, options))
    partitions = {file: keys for part in parts for file, keys in part.partitions.items()}
    notes = tuple(note for part in parts for note in part.notes)
    return Source(name, str(given), tuple(files), partitions=partitions, notes=notes)


def logged_test_sets(folder: Path) -> dict[str, list[Path]]:
    """List a tool's output folder as each task's logs. It gives {} for any other folder."""
    tasks = logs_by_task(_files(folder))
    return {task: [log.path for log in logs] for task, logs in sorted(tasks.items())}


def input_files(sources: Sequence[Source], options: Options) -> list[Path]:
    """List every file that a review reads."""
    side = [file for path in _side_paths(options) for file in _files(path)]
    return [*(path for source in sources for path in source.paths), *side]


def _as_path(value: Any) -> Path:
    """Keep a path's own type, since one in Git answers for itself."""
    return value if isinstance(value, Path) else Path(value)


def _side_paths(options: Options) -> list[Path]:
    given = (options.truth, options.costs, options.label_names, options.notes)
    return [Path(value) for value in given if is_path(value) and value is not None]


def named_runs(runs: Any) -> Iterator[tuple[str | None, Any]]:
    """Give each run that the user gave, with its name if it was given one."""
    if isinstance(runs, Mapping):
        yield from ((str(name), value) for name, value in runs.items())
        return
    several = isinstance(runs, list | tuple | Iterator)
    for number, value in enumerate(runs if several else [runs], 1):
        if not is_path(value):
            if several and not hasattr(value, "__len__"):
                raise InputError("runs must be paths or frames", "name arrays: {'svm': labels}")
            yield f"run {number}" if several else "model", value
        elif (
            isinstance(value, str)
            and "=" in value
            and not (os.path.lexists(value) or glob.glob(value))
        ):
            name, _, path = value.partition("=")
            yield name.strip() or None, os.path.expanduser(path)
        else:
            yield None, value


def _sources(name: str | None, value: Any, options: Options) -> list[Source]:
    if not is_path(value):
        return [Source(str(name), str(name), data=value)]
    path, text = _as_path(value), os.fspath(value)
    if text and path.exists() and not path.is_dir():
        stem = split_suffixes(path.name)[0]
        lineage = () if name else (*path.absolute().parent.parts, stem, path.name)
        model = log.model if (log := identify(path)) else ""
        return [Source(name or model or stem, str(path), (path,), lineage=lineage)]

    root, found = (path, _files(path)) if text and path.is_dir() else _matches(text)
    side = [path.resolve() for path in _side_paths(options)]
    found = [
        file
        for file in found
        if not (_is_document(file) or any(map(file.resolve().is_relative_to, side)))
    ]
    data = [file for file in found if split_suffixes(file.name)[1]]
    files = [file for file in data if "pred" in file.name.lower()]
    if (tasks := logs_by_task(data)) and all(map(identify, files)):
        read = [log.path for logs in tasks.values() for log in logs]
        found = [file for file in found if not SUMMARY.fullmatch(file.name)]
        first, *others = log_sources(name, root, tasks, options)
        return [replace(first, notes=tuple(_skipped(found, read, root, "are logs"))), *others]
    files = files or data
    if not files:
        raise InputError(f"{path} holds no file of predictions", "such as .csv, .jsonl or .parquet")
    first, *others = folder_sources(name, root, files, options)
    reason = "have “pred” in their names" if len(data) > len(files) else "have a known format"
    notes = (*first.notes, *_skipped(found, files, root, reason))
    return [replace(first, notes=notes), *others]


def _matches(pattern: str) -> tuple[Path, list[Path]]:
    """Give the folder that a pattern's matches share, and their files."""
    matches = [Path(match) for match in glob.glob(pattern, recursive=True)]
    if not matches:
        raise InputError(f"{pattern or quoted('')} does not exist")
    root = Path(os.path.commonpath([match.parent for match in matches]))
    _check_no_log(root)
    public = [
        m for m in matches if not any(p.startswith(PRIVATE) for p in m.relative_to(root).parts)
    ]
    return root, sorted({file for match in public for file in _files(match)}, key=_natural)


def _files(path: Path) -> list[Path]:
    """List the files at or under a path, less those that tools mark as private."""
    if not path.is_dir():
        return [path]
    _check_no_log(path)
    public = (entry for entry in path.iterdir() if not entry.name.startswith(PRIVATE))
    return sorted((file for entry in public for file in _files(entry)), key=_natural)


def _check_no_log(folder: Path) -> None:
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


def _skipped(found: list[Path], read: list[Path], root: Path, reason: str) -> Iterator[Note]:
    skipped = sorted(set(found) - set(read), key=lambda f: (not split_suffixes(f.name)[1], f))
    if skipped:
        grave = bool(split_suffixes(skipped[0].name)[1])
        message = (
            f"In {code(root)}, only the files that {reason} were read, and not "
            f"{folded([file.relative_to(root) for file in skipped], code, 5)}. "
            "If one is a run, give it by its own path."
        )
        yield Note("files-skipped", "Some files were not read.", message, grave=grave)


def _natural(path: Path) -> list[Any]:
    """Sort fold2 before fold10."""
    parts = re.split(r"(\d+)", path.as_posix())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
