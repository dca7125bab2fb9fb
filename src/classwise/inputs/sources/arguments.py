"""What the user named (files, folders, patterns and objects) as the sources that it stands for."""

import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence, Sized
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.predictions import Note
from classwise.inputs.readers.files import split_suffixes
from classwise.inputs.run_info import without_credentials
from classwise.inputs.sources.folders import folder_sources
from classwise.inputs.sources.logs import (
    SUMMARY,
    LogFile,
    identify,
    log_sources,
    logs_by_task,
    shared_filters,
)
from classwise.inputs.sources.sets import files_by_set
from classwise.inputs.sources.source import Source, check_run_count, is_path, with_distinct_names
from classwise.options import Options
from classwise.text import code, folded, quoted

PRIVATE = (".", "_", "~$")  # Tools start the names of their own files so.
DOCUMENTS = (".md", ".html", ".htm", ".pdf", ".png", ".jpg", ".svg", ".py", ".ipynb", ".yaml")
TABLE_LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi"}


def find_sources(runs: Any, options: Options) -> list[Source]:
    """List the tables to read for the runs, each with a name of its own."""
    find = _set_sources if options.test_sets else _sources
    sources = [source for name, value in named_runs(runs) for source in find(name, value, options)]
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
    files = _data(_files(path))
    parts = list(folder_sources(name, path, files, options))
    partitions = {file: keys for part in parts for file, keys in part.partitions.items()}
    notes = tuple(note for part in parts for note in part.notes)
    return Source(name, str(given), tuple(files), partitions=partitions, notes=notes)


def truths_by_set(options: Options) -> dict[str, Any]:
    """Give each test set's own truth, or nothing if `--truth` is one table for them all."""
    truth = options.truth
    if isinstance(truth, Mapping) and not any(map(_is_one_label, truth.values())):
        return {str(name): own for name, own in truth.items()}
    if not (is_path(truth) and (folder := _as_path(truth)).is_dir()):
        return {}
    entries = {}
    for name, files in files_by_set(folder, _data(_files(folder))).items():
        first, *others = {file.relative_to(folder).parts[0] for file in files}
        if others:
            raise InputError(
                f"{folder} has both {first} and {others[0]} for the test set {quoted(name)}",
                "keep one file for each set, or put its pieces in a folder of that name",
            )
        entries[name] = folder / first
    return entries


def input_files(sources: Sequence[Source], options: Options) -> list[Path]:
    """List every file that a review reads."""
    side = [file for path in _side_paths(options) for file in _files(path)]
    return [*(path for source in sources for path in source.paths), *side]


def _as_path(value: Any) -> Path:
    """Keep a path's own type, since one in Git answers for itself."""
    return value if isinstance(value, Path) else Path(value)


def _side_paths(options: Options) -> list[Path]:
    given = (options.truth, options.costs, options.label_names, options.notes, options.run_info)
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
        model = without_credentials(log.model) if (log := identify(path)) else ""
        return [Source(name or model or stem, str(path), (path,), lineage=lineage)]

    root, found = _listing(value, options)
    if tasks := _logs(found):
        first, *others = log_sources(name, root, tasks, options)
        return [replace(first, notes=tuple(_skipped_beside(tasks, found, root))), *others]
    return _grouped(name, root, found, options)


def _set_sources(name: str | None, value: Any, options: Options) -> list[Source]:
    """List a run's sources for each of its test sets. In a tool's output, those are its tasks."""
    if isinstance(value, Mapping):
        return [
            replace(source, test_set=str(test_set))
            for test_set, own in value.items()
            for source in _sources(name, own, options)
        ]
    if not is_path(value) or (_as_path(value).exists() and not _as_path(value).is_dir()):
        raise InputError(
            f"{value if is_path(value) else name} is no folder, as --test-sets needs",
            "--test-set-column names a column that holds each row's test set",
        )
    root, found = _listing(value, options)
    if tasks := _logs(found):
        skipped, filters = _skipped_beside(tasks, found, root), shared_filters(tasks)
        sets = {
            task: log_sources(name, root, {task: tasks[task]}, options) for task in sorted(tasks)
        }
    else:
        skipped = _skipped(found, _data(found), root, "have a known format")
        filters = ()
        by_set = files_by_set(root, _data(found)) or {"": found}
        sets = {own: iter(_grouped(name, root, files, options)) for own, files in by_set.items()}
    first, *others = (
        replace(source, test_set=own, filters=filters) for own in sets for source in sets[own]
    )
    return [replace(first, notes=(*first.notes, *skipped)), *others]


def _listing(value: Any, options: Options) -> tuple[Path, list[Path]]:
    """Give the folder of a path or a pattern, and the files in it that may be runs."""
    path, text = _as_path(value), os.fspath(value)
    root, found = (path, _files(path)) if text and path.is_dir() else _matches(text)
    side = [path.resolve() for path in _side_paths(options)]
    return root, [
        file
        for file in found
        if not (_is_document(file) or any(map(file.resolve().is_relative_to, side)))
    ]


def _data(files: list[Path]) -> list[Path]:
    return [file for file in files if split_suffixes(file.name)[1]]


def _named_as_predictions(files: list[Path]) -> list[Path]:
    return [file for file in _data(files) if "pred" in file.name.lower()]


def _is_one_label(value: object) -> bool:
    """Tell a mapping's label for an id from a test set's table or path."""
    return (
        not os.path.exists(value)
        if isinstance(value, str)
        else not (is_path(value) or isinstance(value, Sized))
    )


def _logs(found: list[Path]) -> dict[str, list[LogFile]]:
    """Give the logs by task, if these files are a tool's output."""
    tasks = logs_by_task(_data(found))
    return tasks if tasks and all(map(identify, _named_as_predictions(found))) else {}


def _skipped_beside(
    tasks: dict[str, list[LogFile]], found: list[Path], root: Path
) -> Iterator[Note]:
    read = [log.path for logs in tasks.values() for log in logs]
    return _skipped(
        [own for own in found if not SUMMARY.fullmatch(own.name)], read, root, "are logs"
    )


def _grouped(name: str | None, root: Path, found: list[Path], options: Options) -> list[Source]:
    """Make sources of the files of predictions among these."""
    data = _data(found)
    files = _named_as_predictions(found) or data
    if not files:
        raise InputError(f"{root} holds no file of predictions", "such as .csv, .jsonl or .parquet")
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
