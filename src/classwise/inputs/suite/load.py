"""Reads each test set on its own, and insists that every run has them all."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence, Sized
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.load import load_sources, load_tables, read_sources
from classwise.inputs.predictions import Predictions
from classwise.inputs.rows.changes import TestSetMark
from classwise.inputs.sets import ONLY, TestSets, in_test_set
from classwise.inputs.sources.arrays import Arrays
from classwise.inputs.sources.folders import files_by_set
from classwise.inputs.sources.listing import as_path, data_files, files_under
from classwise.inputs.sources.source import Source, is_path
from classwise.inputs.suite.split import check_set_count, lone_models, split_tables
from classwise.options import USUAL_BASELINES, Options
from classwise.text import counted, listed, quoted

Loader = Callable[[str, Options], Predictions]  # It reads the test set of that name.
TRUTH = "--truth"


class LackingSetError(InputError):
    """This error means that a run lacks a test set which another has."""


def load_sets(
    sources: list[Source], options: Options, arrays: Arrays, scopes: Sequence[str] = ()
) -> TestSets:
    """Read every test set. The usual review has only one."""
    if not options.has_test_sets:
        return {ONLY: load_sources(sources, options, arrays, scopes)}
    if arrays:
        raise InputError("arrays cannot be split into test sets", "add them as columns")
    prepare = _from_folders if options.test_sets else _from_column
    names, load = prepare(sources, options, scopes)

    def load_one(name: str, options: Options) -> Predictions:
        with in_test_set(name):
            return load(name, options)

    sets = {name: load_one(name, options) for name in names}
    _check_complete({name: own.every_run for name, own in sets.items()})
    # Where no baseline is named it is the first run, which in a long table each set has its own of.
    pinned = replace(options, baseline=(sets[names[0]].baseline,))
    sets |= {n: load_one(n, pinned) for n in names if sets[n].baseline not in pinned.baseline}
    has_one_truth = options.test_sets and options.truth is not None and not _truths_by_set(options)
    return _as_siblings(sets, has_one_truth=has_one_truth)


def _from_folders(
    sources: list[Source], options: Options, scopes: Sequence[str]
) -> tuple[list[str], Loader]:
    by_set = defaultdict(list)
    for source in sources:
        by_set[source.test_set].append(source)
    check_set_count(len(by_set))
    _check_not_transposed(by_set, options)
    truths = _truths_by_set(options)
    owners = {name: [own.name for own in by_set[name]] for name in {*by_set} | {*truths}}
    for name in truths:
        owners[name].append(TRUTH)
    _check_complete(owners)
    _check_repeats(by_set)

    def load(name: str, options: Options) -> Predictions:
        own = replace(options, truth=truths[name]) if truths else options
        return load_sources(by_set[name], own, {}, scopes)

    return list(by_set), load


def _from_column(
    sources: list[Source], options: Options, scopes: Sequence[str]
) -> tuple[list[str], Loader]:
    read = read_sources(sources, options)
    parts = split_tables(read, options)
    for whole, own in zip(read[: len(sources)], parts, strict=False):
        _check_complete(lone_models(whole.table, own, options))
    owners = [source.name for source in sources]
    if options.truth is not None:
        owners.append(TRUTH)
    names = list(dict.fromkeys(name for own in parts for name in own))
    check_set_count(len(names))
    tables = list(zip(owners, parts, strict=True))
    _check_complete({name: [owner for owner, own in tables if name in own] for name in names})

    def load(name: str, options: Options) -> Predictions:
        return load_tables([own[name] for own in parts if name in own], options, {}, scopes)

    return names, load


def _truths_by_set(options: Options) -> dict[str, Any]:
    """Give each test set's own truth, or nothing if `--truth` is one table for them all."""
    truth = options.truth
    if isinstance(truth, Mapping) and all(map(_is_a_table, truth.values())):
        return {str(name): own for name, own in truth.items()}
    if not (is_path(truth) and (folder := as_path(truth)).is_dir()):
        return {}
    entries = {}
    for name, files in files_by_set(folder, data_files(files_under(folder))).items():
        first, *others = sorted({file.relative_to(folder).parts[0] for file in files})
        if others:
            raise InputError(
                f"{folder} has both {first} and {others[0]} for the test set {quoted(name)}",
                "keep one file for each set, or put its pieces in a folder of that name",
            )
        entries[name] = folder / first
    return entries


def _is_a_table(value: object) -> bool:
    """Tell a test set's table or path from a mapping's label for an id."""
    if isinstance(value, str):
        return os.path.exists(value)
    return is_path(value) or isinstance(value, Sized)


def _check_complete(runs_by_set: Mapping[str, Collection[str]]) -> None:
    """A run that left out its worst test set would pass any gate."""
    for run in dict.fromkeys(run for own in runs_by_set.values() for run in own):
        if lacking := sorted(name for name, own in runs_by_set.items() if run not in own):
            error, who = (InputError, run) if run == TRUTH else (LackingSetError, quoted(run))
            sets = "sets" if len(lacking) > 1 else "set"
            raise error(
                f"{who} lacks the test {sets} {listed(lacking, quoted, 5)}",
                "every run needs every test set: add what is missing, or take that set out of the "
                "others (in a folder, a name that starts with _ is skipped)",
            )


def _check_repeats(by_set: Mapping[str, list[Source]]) -> None:
    """A run that left out its worst seed on one set would look better there."""
    counts = {name: Counter(own.name for own in sources) for name, sources in by_set.items()}
    for (one, ours), (other, theirs) in pairwise(counts.items()):
        for run in (run for run in ours if ours[run] != theirs[run]):
            raise InputError(
                f"{quoted(run)} has {counted(ours[run], 'repeat')} of {quoted(one)} and "
                f"{counted(theirs[run], 'repeat')} of {quoted(other)}",
                "every repeat needs every test set",
            )


def _check_not_transposed(by_set: Mapping[str, list[Source]], options: Options) -> None:
    """Notice a folder of runs that was given as one run, whose runs would be taken for sets."""
    for name, sources in by_set.items():
        is_a_runs_name = name in options.baseline or name.casefold() in USUAL_BASELINES
        runs = {source.name for source in sources}
        are_inner = (
            len({path.parent for own in sources for path in own.paths}) == 1 and len(runs) > 1
        )
        if is_a_runs_name and are_inner and not runs & {*options.baseline, *USUAL_BASELINES}:
            raise InputError(
                f"{quoted(name)} would be a test set, with the runs {listed(sorted(runs), quoted)}",
                "if it is a run, give each run's own folder; if not, name the --baseline",
            )


def _as_siblings(sets: TestSets, *, has_one_truth: bool) -> TestSets:
    """Tell each set how many there are, and how many of them have its very rows."""
    kinds = {own.kind.is_multi_label: name for name, own in sets.items()}
    if len(kinds) > 1:  # Their metrics have the same names, but not the same meanings.
        raise InputError(
            f"the test set {quoted(kinds[True])} is multi-label, and {quoted(kinds[False])} has "
            "one class a row",
            "--multi-label reads them all as multi-label; or review them apart",
        )
    marks = {name: _rows_mark(name, own, has_one_truth) for name, own in sets.items()}
    twins = Counter(marks.values())

    def told(own: Predictions, name: str) -> Predictions:
        further = tuple(told(lineup, name) for lineup in own.further)
        return replace(own, test_sets=len(sets), twins=twins[marks[name]], further=further)

    return {name: told(own, name) for name, own in sets.items()}


def _rows_mark(name: str, predictions: Predictions, has_one_truth: bool) -> Hashable:
    """Without ids, equal true labels show equal rows only where they are not sorted by class."""
    sample = predictions.samples[0]
    if sample.origins and sample.origins.ids:
        return TestSetMark.of(predictions)
    is_shuffled = np.count_nonzero(np.diff(sample.truth)) > 10 * len(predictions.classes)
    return hash(sample.truth.tobytes()) if is_shuffled or has_one_truth else name
