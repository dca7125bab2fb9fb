"""Lets a gate see how a `--truth` has changed since a revision, which could hide a regression."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.against.configured import PastOptions, load_alone
from classwise.inputs.against.git import Commit
from classwise.inputs.against.renames import deleted_since
from classwise.inputs.against.revisions import Revision, committed_file, is_committed
from classwise.inputs.predictions import Note, Predictions
from classwise.inputs.rows.changes import change_since, rows_added
from classwise.inputs.sets import TestSets
from classwise.inputs.sources.source import is_path
from classwise.options import Options
from classwise.text import code, counted, listed, model, quoted


def committed_truth(commit: Commit, past: PastOptions) -> Path | None:
    """Find the truth file as it was in a commit: the one that it configured, or else today's."""
    if past.now.truth is None:
        return None
    remedy = (
        "rename the truth in a commit that changes nothing else; "
        "--test-set-tolerance 1 lets a gate do without the old truth"
    )
    configured = committed_file(commit, past.at(commit).truth, remedy)
    return configured or committed_file(commit, past.now.truth, remedy)


def check_new_truth(revision: Revision, past: PastOptions) -> Iterator[Note]:
    """Stop or warn where a revision has no truth, as today's could be a copy of the answers."""
    commit, options = revision.commit, past.now
    if not is_path(truth := options.truth):
        return
    with suppress(InputError):  # If Git cannot follow a rename, the truth counts as new.
        if committed_truth(commit, past):
            return
    is_gated = options.has_gate and options.test_set_tolerance < 1
    if is_committed(commit.repository, truth):
        if is_gated:
            raise _unknown_change(f"{truth} is new in this branch and absent from {commit.name}")
        message = (
            f"{code(truth)} is new in this branch, and {model(revision.name)} is scored "
            "against it too. Its labels were not compared with any earlier ones."
        )
        yield Note("new-truth", "The truth is new.", message, grave=True)
    elif is_gated:
        if deleted := [old for old in deleted_since(commit, str(truth)) if old != revision.path]:
            raise _unknown_change(
                f"{truth} is not committed, and this branch deletes {listed(deleted)}"
            )
        message = (
            f"{code(truth)} is not committed, so its labels were not compared with those of "
            f"{model(revision.name)}."
        )
        yield Note("new-truth", "The truth may be new.", message)


def with_changes_since(
    revision: Revision, sets: TestSets, options: Options, past: PastOptions
) -> TestSets:
    """Count the rows that the truth has lost or relabelled since a baseline, if a gate asks."""
    old = _with_old_truth(revision, options, past)
    if old is None:
        return sets
    if lost := sorted(old.keys() ^ sets.keys()):
        raise InputError(f"the test set {quoted(lost[0])} has changed since {revision.name}")
    return {name: _with_changes(own, old[name], options) for name, own in sets.items()}


def _unknown_change(reason: str) -> InputError:
    return InputError(
        f"{reason}, so a gate cannot tell whether the test set has changed",
        "if the new truth is meant, give --test-set-tolerance 1; if it is an old one under a "
        "new name, rename it in a commit that changes nothing else",
    )


def _with_old_truth(revision: Revision, options: Options, past: PastOptions) -> TestSets | None:
    """Read a baseline with the truth of its time, if a gate needs that and it differs."""
    counts_lacking = options.missing == "wrong"
    is_wanted = options.has_gate and (options.test_set_tolerance < 1 or counts_lacking)
    if options.unpaired or not is_wanted:
        return None
    then = replace(options, costs=None, missing="wrong" if counts_lacking else "drop")
    truth = committed_truth(revision.commit, past)
    has_other_file = truth is not None and not _have_same_bytes(truth, Path(options.truth))
    if has_other_file:
        then = replace(then, truth=truth)
    if (column := past.at(revision.commit).truth_column) != options.truth_column:
        with suppress(InputError):  # A revision that named no column may have no usual one.
            return load_alone(revision.sources, replace(then, truth_column=column))
    return load_alone(revision.sources, then) if has_other_file else None


def _with_changes(lineup: Predictions, old: Predictions, options: Options) -> Predictions:
    """Add the changes since the `old` reading of a baseline to that baseline's lineup."""
    if lineup.baseline != old.baseline:
        further = tuple(_with_changes(own, old, options) for own in lineup.further)
        return replace(lineup, further=further)
    if options.missing == "wrong" and (added := rows_added(old, lineup)):
        raise InputError(
            f"{options.truth} has {counted(added, 'row')} that it lacked in {old.baseline}, and "
            "--missing wrong could count them against the baseline, which would hide a regression",
            "give --missing drop while the test set grows",
        )
    changes = dict(lineup.changes)
    for run in lineup.runs:
        change = change_since(old, lineup, run)
        if run not in changes or change.lost.sum() >= changes[run].lost.sum():
            changes[run] = change
    return replace(lineup, changes=changes)


def _have_same_bytes(one: Path, other: Path) -> bool:
    return not (one.is_dir() or other.is_dir()) and one.read_bytes() == other.read_bytes()
