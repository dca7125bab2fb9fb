"""The runs and the test sets in a folder, or among the matches of a pattern."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.predictions import Note
from classwise.inputs.readers.files import split_suffixes
from classwise.inputs.sources import logs
from classwise.inputs.sources.listing import as_path, data_files, files_under, possible_runs
from classwise.inputs.sources.pieces import group_files
from classwise.inputs.sources.source import Source
from classwise.options import Options
from classwise.text import code, folded

# These tell a set's repeats and shards apart. Other numbers, as in test1 and test2, name sets.
_NUMBERING = r"(?i)[-_. ]*(?:(?<![a-z])seed[-_=. ]?\d+|\d+-of-\d+)"


def runs_in(name: str | None, given: Any, options: Options) -> list[Source]:
    """List the sources in a folder or a pattern. The first has the note of any skipped files."""
    root, found = possible_runs(given, options)
    tasks = logs.logs_by_task(data_files(found))
    if tasks and all(map(logs.identify, _named_as_predictions(found))):
        read = [log.path for own in tasks.values() for log in own]
        others = [file for file in found if not logs.is_summary(file)]
        sources = list(logs.log_sources(name, root, tasks, options))
        return _noting(sources, _skipped(others, read, root, "are logs"))
    if not options.test_sets:
        return _grouped(name, root, found, options)
    by_set = files_by_set(root, data_files(found)) or {"": found}
    sources = [
        replace(source, test_set=test_set)
        for test_set, files in by_set.items()
        for source in _grouped(name, root, files, options)
    ]
    return _noting(sources, _skipped(found, data_files(found), root, "have a known format"))


def as_one_table(name: str, given: Any, options: Options) -> Source:
    """Take all the data in a folder as the pieces of one table."""
    folder = as_path(given)
    files = data_files(files_under(folder))
    parts = list(group_files(name, folder, files, options))
    partitions = {file: keys for part in parts for file, keys in part.partitions.items()}
    notes = tuple(note for part in parts for note in part.notes)
    return Source(name, str(given), tuple(files), partitions=partitions, notes=notes)


def files_by_set(root: Path, files: Iterable[Path]) -> dict[str, list[Path]]:
    """Group files by their test set, which is the first part of a path that is more than a seed."""
    sets = defaultdict(list)
    for file in files:
        parts = (*file.parent.relative_to(root).parts, split_suffixes(file.name)[0])
        names = (re.sub(_NUMBERING, "", part).strip("-_. ") for part in parts)
        if not (name := next(filter(None, names), "")):
            raise InputError(
                f"{file} is named after no test set",
                "with --test-sets, lay a run out as SET.csv, SET/seed1.csv or seed1/SET.csv",
            )
        sets[name.removeprefix("test_set=")].append(file)
    return dict(sets)


def _grouped(name: str | None, root: Path, found: list[Path], options: Options) -> list[Source]:
    """Make sources of the files of predictions among these."""
    data = data_files(found)
    files = _named_as_predictions(found) or data
    if not files:
        raise InputError(f"{root} holds no file of predictions", "such as .csv, .jsonl or .parquet")
    sources = list(group_files(name, root, files, options))
    reason = "have “pred” in their names" if len(data) > len(files) else "have a known format"
    return _noting(sources, _skipped(found, files, root, reason))


def _named_as_predictions(files: list[Path]) -> list[Path]:
    return [file for file in data_files(files) if "pred" in file.name.lower()]


def _noting(sources: list[Source], notes: Iterable[Note]) -> list[Source]:
    first, *others = sources
    return [replace(first, notes=(*first.notes, *notes)), *others]


def _skipped(found: list[Path], read: list[Path], root: Path, reason: str) -> Iterator[Note]:
    """Name the files that were not read, data first. Only data makes that a warning."""
    unread = sorted(set(found) - set(read))
    data = data_files(unread)
    if skipped := [file.relative_to(root) for file in dict.fromkeys(data + unread)]:
        message = (
            f"In {code(root)}, only the files that {reason} were read, and not "
            f"{folded(skipped, code, 5)}. If one is a run, give it by its own path."
        )
        yield Note("files-skipped", "Some files were not read.", message, grave=bool(data))
