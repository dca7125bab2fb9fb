"""Reads the versions of a run that `--history` asks for."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.against.configured import PastOptions, load_alone, with_thresholds
from classwise.inputs.against.renames import Change, find_data, versions
from classwise.inputs.against.revisions import Revision, committed_sources
from classwise.inputs.against.truth import committed_truth
from classwise.inputs.past import Version
from classwise.inputs.predictions import Note
from classwise.inputs.rows.changes import TestSetMark
from classwise.inputs.sets import TestSets
from classwise.text import code, counted

AHEAD = 2  # So many versions are read while the caller scores the last.
Marks = dict[str, TestSetMark]


def read_history(
    start: Revision, past: PastOptions, today: TestSets
) -> tuple[Iterator[Version], list[Note]]:
    """Give the versions up to a revision, oldest first, and a note if some may be missing."""
    wanted = past.now.history or 0
    limits = ("--first-parent", f"--max-count={wanted}")
    changes = list(islice(versions(start.commit, start.path, *limits), wanted))
    notes = []
    if len(changes) < wanted and start.commit.repository.is_shallow:
        message = (
            f"This clone is shallow, so the history has {counted(len(changes), 'commit')} and may "
            f"go further back. {code('git fetch --unshallow')} gets the rest."
        )
        notes.append(Note("history-gap", "The history has gaps.", message))
    return _read_versions(partial(_load_version, start, past), changes[::-1], _marks(today)), notes


def _read_versions(
    load: Callable[[Change], TestSets], changes: Sequence[Change], today: Marks
) -> Iterator[Version]:
    last = None
    with ThreadPoolExecutor(AHEAD) as pool:
        waiting = (pool.submit(load, change) for change in changes)
        ahead = deque(islice(waiting, AHEAD))
        for change in changes:
            ahead.extend(islice(waiting, 1))
            try:
                sets = ahead.popleft().result()
            except InputError as error:
                yield Version(commit=change.commit.hash, date=change.date, problem=error.message)
                continue
            marks = _marks(sets)
            yield Version(
                commit=change.commit.hash,
                date=change.date,
                sets=sets,
                new_test_set=last is not None and not _match(marks, last),
                on_this_test_set=_match(marks, today),
            )
            last = marks


def _load_version(start: Revision, past: PastOptions, change: Change) -> TestSets:
    """Read the run as it was in a commit, with the truth and the options of its time."""
    commit, path = change.commit, change.path
    threshold = past.threshold(commit, start.name, start.run)
    options = with_thresholds(past.now, {} if threshold is None else {"": threshold})
    if (entry := find_data(commit, path)) is None:
        raise InputError(f"{commit.name} deleted {path}")
    sources = committed_sources(start.name, entry, f"{commit.name}:{path}", options)
    own = past.changed(commit)
    own |= {"truth": committed_truth(commit, past), "truth_column": past.at(commit).truth_column}
    # A commit may be older than the configuration, so what it leaves unset stays as it is today.
    options = replace(options, **{name: value for name, value in own.items() if value})
    sets = load_alone(sources, options)
    if any(len(predictions.runs) > 1 for predictions in sets.values()):
        raise InputError(f"{entry} holds several runs")
    return sets


def _marks(sets: TestSets) -> Marks:
    return {name: TestSetMark.of(own) for name, own in sets.items()}


def _match(one: Marks, other: Marks) -> bool:
    return one.keys() == other.keys() and all(one[name].matches(other[name]) for name in one)
