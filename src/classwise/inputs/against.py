"""Reads the runs together with their baselines from Git, and their history."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from classwise.errors import InputError
from classwise.inputs.baseline import USUAL_NAMES
from classwise.inputs.changes import TestSetMark, change_since, rows_added
from classwise.inputs.load_sets import load_sets
from classwise.inputs.past import Past, Version
from classwise.inputs.predictions import Note, Predictions
from classwise.inputs.sets import TestSets
from classwise.inputs.sources.arrays import Arrays
from classwise.inputs.sources.git import Commit
from classwise.inputs.sources.renames import find_data, versions
from classwise.inputs.sources.revisions import (
    Revision,
    committed_sources,
    committed_truth,
    find_revisions,
)
from classwise.inputs.sources.source import Source
from classwise.inputs.table.keys import SIDE_BY_SIDE
from classwise.options import Options
from classwise.text import code, counted, quoted

Change = tuple[Commit, datetime, str]
Marks = dict[str, TestSetMark]


def load_against(
    runs: Any, sources: list[Source], options: Options, arrays: Arrays, scopes: Sequence[str]
) -> tuple[TestSets, Past]:
    """Read the runs, with each revision that has the run as one more baseline."""
    if not sources:
        raise InputError("--against cannot read an engine's rows", "give files or pandas frames")
    if arrays and options.history:
        raise InputError("arrays cannot be matched with past rows", "add them as columns")
    revisions = find_revisions(runs, sources, options)
    _check_usual_names(sources, revisions[0].name, options)
    found = {revision.name: revision for revision in revisions if revision.sources}
    absent = tuple(revision.name for revision in revisions if not revision.sources)
    baselines = tuple(name for name in (*options.baseline, *found) if name not in absent)
    thresholds = {name: x for name, x in options.thresholds().items() if name not in absent}
    options = replace(options, baseline=baselines, threshold=_as_option(thresholds))
    committed = [source for revision in found.values() for source in revision.sources]
    sets = load_sets(sources + committed, options, arrays, scopes)
    for revision in found.values():
        if old := _with_old_truth(revision, options):
            if lost := sorted(old.keys() ^ sets.keys()):
                raise InputError(
                    f"the test set {quoted(lost[0])} has changed since {revision.name}"
                )
            sets = {
                name: _told(own, revision.name, old[name], options) for name, own in sets.items()
            }

    notes = [note for revision in revisions for note in revision.notes]
    history = None
    if options.history:
        start = revisions[0]
        limits = ("--first-parent", f"--max-count={options.history}")
        changes = list(islice(versions(start.commit, start.path, *limits), options.history))
        notes += _cut_short(start.commit, changes, options.history)
        history = _read_versions(start.name, changes[::-1], _marks(sets), options)
    past = Past(absent=absent, has_baseline=bool(baselines), notes=tuple(notes), versions=history)
    return sets, past


def _check_usual_names(sources: Sequence[Source], revision: str, options: Options) -> None:
    """Among several runs, one named `prod` could be a baseline or a candidate."""
    names = {source.name for source in sources}
    usual = sorted(name for name in names if name.casefold() in USUAL_NAMES)
    if usual and len(names) > 1 and options.has_gate and not options.baseline:
        raise InputError(
            f"a gate must know whether {quoted(usual[0])} is a baseline too",
            f"if so, give --baseline {usual[0]}; if it is a candidate, --baseline {revision}",
        )


def _with_old_truth(revision: Revision, options: Options) -> TestSets | None:
    """Read a baseline with the committed truth of its time, if a gate needs that and it differs."""
    counts_lacking = options.missing == "wrong"
    is_wanted = options.has_gate and (options.test_set_tolerance < 1 or counts_lacking)
    if options.unpaired or not is_wanted:
        return None
    truth = committed_truth(revision.commit, options)
    if truth is None or _have_same_bytes(truth, Path(options.truth)):
        return None
    then = replace(options, truth=truth, costs=None, missing="wrong" if counts_lacking else "drop")
    return _load_alone(revision.sources, then)


def _told(lineup: Predictions, baseline: str, old: Predictions, options: Options) -> Predictions:
    """Let the gate see the rows that the truth has lost or relabelled since this baseline."""
    if lineup.baseline != baseline:
        further = tuple(_told(own, baseline, old, options) for own in lineup.further)
        return replace(lineup, further=further)
    if options.missing == "wrong" and (added := rows_added(old, lineup)):
        raise InputError(
            f"{options.truth} has {counted(added, 'row')} that it lacked in {baseline}, and "
            "--missing wrong could count them against the baseline, which would hide a regression",
            "give --missing drop while the test set grows",
        )
    changes = dict(lineup.changes)
    for run in lineup.runs:
        known = [change_since(old, lineup, run), *filter(None, [changes.get(run)])]
        changes[run] = max(known, key=lambda change: change.lost.sum())
    return replace(lineup, changes=changes)


def _have_same_bytes(one: Path, other: Path) -> bool:
    return not (one.is_dir() or other.is_dir()) and one.read_bytes() == other.read_bytes()


def _marks(sets: TestSets) -> Marks:
    return {name: TestSetMark.of(own) for name, own in sets.items()}


def _match(one: Marks, other: Marks) -> bool:
    return one.keys() == other.keys() and all(one[name].matches(other[name]) for name in one)


def _read_versions(
    name: str, changes: Sequence[Change], now: Marks, options: Options
) -> Iterator[Version]:
    """Read a few versions ahead, while Git unpacks others and the caller scores the last."""
    last = None
    with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
        waiting = (pool.submit(_load_version, name, own, path, options) for own, _, path in changes)
        ahead = deque(islice(waiting, SIDE_BY_SIDE))
        for commit, date, _ in changes:
            ahead.extend(islice(waiting, 1))
            try:
                sets = ahead.popleft().result()
            except InputError as error:
                yield Version(commit=commit.hash, date=date, problem=error.message)
                continue
            marks = _marks(sets)
            yield Version(
                commit=commit.hash,
                date=date,
                sets=sets,
                new_test_set=last is not None and not _match(marks, last),
                on_this_test_set=_match(marks, now),
            )
            last = marks


def _load_version(name: str, commit: Commit, path: str, options: Options) -> TestSets:
    """Read the run as it was in a commit, with the truth of its time."""
    if (entry := find_data(commit, path)) is None:
        raise InputError(f"{commit.name} deleted {path}")
    sources = committed_sources(name, entry, f"{commit.name}:{path}", options)
    truth = committed_truth(commit, options) or options.truth
    sets = _load_alone(sources, replace(options, truth=truth))
    if any(own.runs[1:] for own in sets.values()):
        raise InputError(f"{entry} holds several runs")
    return sets


def _load_alone(sources: list[Source], options: Options) -> TestSets:
    """Read a past run without the options that are about other runs, or about today's columns."""
    own = {n: x for n, x in options.thresholds().items() if n in ("", sources[0].name)}
    alone = replace(
        options,
        baseline=(),
        threshold=_as_option(own),
        slice=(),
        show=(),
        find_slices=False,
        output=(),
        fail_on_regression=False,
        require=(),
    )
    return load_sets(sources, alone, {})


def _as_option(thresholds: dict[str, float]) -> tuple[str, ...]:
    return tuple(f"{name}={value!r}" for name, value in thresholds.items())


def _cut_short(commit: Commit, changes: Sequence[Change], wanted: int) -> Iterator[Note]:
    if len(changes) < wanted and commit.repository.is_shallow:
        message = (
            f"This clone is shallow, so the history has {counted(len(changes), 'commit')} and may "
            f"go further back. {code('git fetch --unshallow')} gets the rest."
        )
        yield Note("history-gap", "The history has gaps.", message)
