"""Checks and words the comparison of runs whose rows could not be paired."""

from collections.abc import Iterator, Sequence

from classwise.errors import InputError
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.names import Role
from classwise.inputs.predictions import Note, Sample
from classwise.inputs.rows.rows import Rows
from classwise.metrics.counts import sums
from classwise.options import Options
from classwise.text import amount, folded, model, quoted


def check_comparable(aligned: Sequence[Rows], vocabulary: Vocabulary) -> None:
    """Rows that could not be paired must at least look like one test set."""
    first, *others = aligned
    for rows in others:
        _check_repeats_together(rows, aligned)
        _check_same_facts(first, rows, vocabulary.options)
        if not vocabulary.options.unpaired:
            _check_same_classes(first, rows, vocabulary)


def _check_repeats_together(rows: Rows, aligned: Sequence[Rows]) -> None:
    for run in (answer.run for answer in rows.answers if answer.repeat):
        home = next(own for own in aligned if run in own.runs)
        if home is not rows:
            raise InputError(
                f"the repeats of {quoted(run)} do not cover the same rows: "
                f"{rows.origin} has other true labels than {home.origin}, or another order",
                "repeats must predict one test set; save ids if their order differs",
            )


def _check_same_facts(first: Rows, other: Rows, options: Options) -> None:
    """What changes the numbers must be known of all the runs' rows, or of none."""
    may_differ = {Role.COUNT} if options.group_column else {Role.COUNT, Role.GROUP}
    if fact := min((first.facts.keys() ^ other.facts.keys()) - may_differ, default=None):
        rich, poor = (first, other) if fact in first.facts else (other, first)
        raise InputError(f"{rich.origin} has a {fact} for each row, but {poor.origin} has none")


def _check_same_classes(first: Rows, other: Rows, vocabulary: Vocabulary) -> None:
    size = max(int(own.true_codes.max()) for own in (first, other)) + 1
    ours, theirs = (sums(r.true_codes, r.numbers.get(Role.COUNT), size) for r in (first, other))
    if (ours != theirs).any():
        differing = int((ours != theirs).argmax())
        raise InputError(
            f"{first.origin} and {other.origin} are not one test set: they have "
            f"{amount(ours.sum())} and {amount(theirs.sum())} rows, of which "
            f"{amount(ours[differing])} and {amount(theirs[differing])} are "
            f"{quoted(vocabulary.spell(differing))}",
            "--unpaired scores each on its own rows; with an id column, "
            "--missing drop scores the shared ones",
        )


def note_unpaired(samples: Sequence[Sample], baseline: str) -> Iterator[Note]:
    """Name the runs that share no sample with the baseline."""
    paired = {run for sample in samples if baseline in sample.runs for run in sample.runs}
    if apart := [run for sample in samples for run in sample.runs if run not in paired]:
        message = (
            f"The rows of {folded(apart, model)} are not matched with those of {model(baseline)}, "
            "so the intervals are wider, and rows fixed and broken are unknown."
        )
        yield Note("unpaired", "The comparison is unpaired.", message)
