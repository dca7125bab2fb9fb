"""What the user named (files, folders, patterns and objects) as the sources that it stands for."""

import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.readers.files import split_suffixes
from classwise.inputs.run_info import without_credentials
from classwise.inputs.sources.listing import as_path, files_under, side_paths
from classwise.inputs.sources.source import Source, check_run_count, is_path, with_distinct_names
from classwise.options import Options

LOG_SUFFIXES = {".json", ".jsonl", ".eval"}


def find_sources(runs: Any, options: Options) -> list[Source]:
    """List the tables to read for the runs, each with a name of its own."""
    sources = [own for name, value in named_runs(runs) for own in _sources(name, value, options)]
    if not sources:
        raise InputError("there is no run to review", "give at least one file of predictions")
    sources = with_distinct_names(sources)
    check_run_count(len({source.name for source in sources}))
    return sources


def side_source(name: str, given: Any, options: Options) -> Source:
    """Give the source of the truth or the costs. A folder here is the pieces of one table."""
    if not is_path(given):
        return Source(name, name, data=given)
    path = as_path(given)
    if name == "truth" and not path.suffix and not path.exists():
        raise InputError(f"{path} does not exist", f"if it is a column, give --truth-column {path}")
    if not path.is_dir():
        return Source(name, str(given), (path,))
    from classwise.inputs.sources.folders import as_one_table

    return as_one_table(name, given, options)


def input_files(sources: Sequence[Source], options: Options) -> list[Path]:
    """List every file that a review reads."""
    side = [file for path in side_paths(options) for file in files_under(path)]
    return [*(path for source in sources for path in source.paths), *side]


def named_runs(runs: Any) -> Iterator[tuple[str | None, Any]]:
    """Give each run that the user gave, with its name if it was given one."""
    if isinstance(runs, Mapping):
        yield from ((str(name), value) for name, value in runs.items())
    elif isinstance(runs, list | tuple | Iterator):
        for number, value in enumerate(runs, 1):
            if not (is_path(value) or hasattr(value, "__len__")):
                raise InputError("runs must be paths or frames", "name arrays: {'svm': labels}")
            yield _named_path(value) if is_path(value) else (f"run {number}", value)
    else:
        yield _named_path(runs) if is_path(runs) else ("model", runs)


def _named_path(given: Any) -> tuple[str | None, Any]:
    """Split NAME=PATH, unless the whole of it is a path."""
    if not isinstance(given, str) or "=" not in given or os.path.lexists(given) or glob.glob(given):
        return None, given
    name, _, path = given.partition("=")
    return name.strip() or None, os.path.expanduser(path)


def _sources(name: str | None, value: Any, options: Options) -> list[Source]:
    if options.test_sets and isinstance(value, Mapping):
        one_set = replace(options, test_sets=False)
        return [
            replace(source, test_set=str(test_set))
            for test_set, own in value.items()
            for source in _sources(name, own, one_set)
        ]
    if is_path(value) and (as_path(value).is_dir() or not as_path(value).exists()):
        from classwise.inputs.sources.folders import runs_in

        return runs_in(name, value, options)
    if options.test_sets:
        raise InputError(
            f"{value if is_path(value) else name} is no folder, as --test-sets needs",
            "--test-set-column names a column that holds each row's test set",
        )
    if not is_path(value):
        return [Source(str(name), str(name), data=value)]
    path = as_path(value)
    stem = split_suffixes(path.name)[0]
    lineage = () if name else (*path.absolute().parent.parts, stem, path.name)
    return [Source(name or _logged_model(path) or stem, str(path), (path,), lineage=lineage)]


def _logged_model(path: Path) -> str:
    """Give the name of the model, if the file is an evaluation tool's log that has it."""
    if LOG_SUFFIXES.isdisjoint(path.suffixes):
        return ""
    from classwise.inputs.sources.logs import identify

    log = identify(path)
    return without_credentials(log.model) if log else ""
