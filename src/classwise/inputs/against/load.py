"""Reads the runs together with their baselines from Git, and their history."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.against.configured import PastOptions
from classwise.inputs.against.git import Commit
from classwise.inputs.against.renames import find_data, versions
from classwise.inputs.against.revisions import (
    Revision,
    committed_file,
    committed_sources,
    committed_truth,
    find_revisions,
    is_committed,
)
from classwise.inputs.past import Past, Version
from classwise.inputs.predictions import Note, Predictions
from classwise.inputs.readers.files import split_suffixes
from classwise.inputs.rows.changes import TestSetMark, change_since, rows_added
from classwise.inputs.run_info import Setting
from classwise.inputs.sets import TestSets
from classwise.inputs.side_files.configuration import Configuration
from classwise.inputs.side_files.run_info import read_run_info
from classwise.inputs.sources.arrays import Arrays
from classwise.inputs.sources.source import Source
from classwise.inputs.suite.load import LackingSetError, load_sets
from classwise.inputs.table.keys import SIDE_BY_SIDE
from classwise.options import USUAL_BASELINES, Options
from classwise.text import code, counted, model, quoted

Change = tuple[Commit, datetime, str]
Marks = dict[str, TestSetMark]


def load_against(
    runs: Any,
    sources: list[Source],
    options: Options,
    arrays: Arrays,
    scopes: Sequence[str],
    configuration: Configuration | None,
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
    then = PastOptions(now=options, configuration=configuration)
    notes = [note for revision in revisions for note in revision.notes]
    for revision in found.values():
        notes += _new_truth(revision, options)
        if options.has_gate:
            then.check_same_columns(revision.commit)
    thresholds = _thresholds(sources, revisions, then)
    options = replace(options, baseline=baselines, threshold=_as_option(thresholds))
    sets = _load_together(sources, list(found.values()), options, arrays, scopes)
    for revision in found.values():
        if old := _with_old_truth(revision, options):
            if lost := sorted(old.keys() ^ sets.keys()):
                raise InputError(
                    f"the test set {quoted(lost[0])} has changed since {revision.name}"
                )
            sets = {
                name: _told(own, revision.name, old[name], options) for name, own in sets.items()
            }

    history = None
    if options.history:
        start = revisions[0]
        limits = ("--first-parent", f"--max-count={options.history}")
        changes = list(islice(versions(start.commit, start.path, *limits), options.history))
        notes += _cut_short(start.commit, changes, options.history)
        load = partial(_load_version, start.name, _own_name(start, sources), then)
        history = _read_versions(load, changes[::-1], _marks(sets))
    info = {name: _old_settings(own, sources, options) for name, own in found.items()}
    past = Past(
        absent=absent, has_baseline=bool(baselines), notes=tuple(notes), info=info, versions=history
    )
    return sets, past


def _own_name(revision: Revision, sources: Sequence[Source]) -> str:
    """Give the name by which a revision's own files called its run."""
    first, *others = {source.name for source in sources}
    return split_suffixes(revision.path)[0] if others else first


def _thresholds(
    sources: Sequence[Source], revisions: Sequence[Revision], then: PastOptions
) -> dict[str, float]:
    """Give the runs today's thresholds, and each baseline that of its own revision."""
    old = {
        own.name: then.threshold(own.commit, own.name, _own_name(own, sources))
        for own in revisions
        if own.sources
    }
    names = {revision.name for revision in revisions}
    now = {name: x for name, x in then.now.thresholds().items() if name not in names}
    if "" in now and None in old.values():  # A threshold for all would reach that baseline too.
        now = dict.fromkeys((source.name for source in sources), now.pop("")) | now
    return now | {name: x for name, x in old.items() if x is not None}


def _load_together(
    sources: list[Source],
    revisions: Sequence[Revision],
    options: Options,
    arrays: Arrays,
    scopes: Sequence[str],
) -> TestSets:
    committed = [source for revision in revisions for source in revision.sources]
    try:
        return load_sets(sources + committed, options, arrays, scopes)
    except LackingSetError as error:
        if not revisions:
            raise
        raise InputError(
            error.message,
            "keep the test sets as the revision has them, and review a new one apart; or copy the "
            "baseline out (git archive REV PATH | tar -x -C FOLDER), give the copy today's sets, "
            "and pass it as a run with --baseline in place of --against",
        ) from error


def _new_truth(revision: Revision, options: Options) -> Iterator[Note]:
    """A truth that is new in this branch could be a copy of the candidate's own answers."""
    commit, is_gated = revision.commit, options.has_gate and options.test_set_tolerance < 1
    if options.truth is None or not is_committed(commit.repository, options.truth):
        return
    with suppress(InputError):  # If Git cannot follow a rename, the truth counts as new.
        if committed_truth(commit, options):
            return
    if is_gated:
        raise InputError(
            f"{options.truth} is new in this branch and absent from {commit.name}, "
            "so a gate cannot tell whether the test set has changed",
            "if the new truth is meant, give --test-set-tolerance 1; if it is an old one under a "
            "new name, rename it in a commit that changes nothing else",
        )
    message = (
        f"{code(options.truth)} is new in this branch, and {model(revision.name)} is scored "
        "against it too. Its labels were not compared with any earlier ones."
    )
    yield Note("new-truth", "The truth is new.", message, grave=True)


def _old_settings(
    revision: Revision, sources: Sequence[Source], options: Options
) -> dict[str, Setting]:
    """Read the run's line in the `--run-info` of a revision. Without one, a rule on it fails."""
    run = _own_name(revision, sources)
    with suppress(InputError):
        if file := committed_file(revision.commit, options.run_info):
            return read_run_info(replace(options, run_info=file), [run])[run]
    return {}


def _check_usual_names(sources: Sequence[Source], revision: str, options: Options) -> None:
    """Among several runs, one named `prod` could be a baseline or a candidate."""
    names = {source.name for source in sources}
    usual = sorted(name for name in names if name.casefold() in USUAL_BASELINES)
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
    load: Callable[[Commit, str], TestSets], changes: Sequence[Change], now: Marks
) -> Iterator[Version]:
    """Read a few versions ahead, while Git unpacks others and the caller scores the last."""
    last = None
    with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
        waiting = (pool.submit(load, own, path) for own, _, path in changes)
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


def _load_version(name: str, run: str, then: PastOptions, commit: Commit, path: str) -> TestSets:
    """Read the run as it was in a commit, with the truth and the threshold of its time."""
    threshold = then.threshold(commit, name, run)
    options = replace(then.now, threshold=_as_option({} if threshold is None else {"": threshold}))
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
