"""Gathers the findings of a review, marks those that are new, and puts them in order."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from classwise.inputs.predictions import Note, Predictions
from classwise.review.findings import of_changes, of_rows, of_runs
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Finding
from classwise.review.results.overall import Overall
from classwise.review.results.review import Review, Suite
from classwise.review.wording.phrases import naming_baseline

# Where the classes are only the places of a question's choices, these would mean nothing.
NOT_FOR_POSITIONS = ("false-alarms", "small-class")


def collect_findings(evaluation: Evaluation, predictions: Predictions) -> tuple[Finding, ...]:
    """Run every finder, and add the notes that were made while reading."""
    findings = [*_found(evaluation), *map(Finding.of, _notes(predictions))]
    if predictions.are_positions and evaluation.metric.name == "accuracy":
        findings = [found for found in findings if found.code not in NOT_FOR_POSITIONS]
    old = {found.code: found for found in findings if found.model == evaluation.baseline.name}

    def is_new(found: Finding) -> bool:
        is_shared = found.code in old and found.subjects <= old[found.code].subjects
        return found.model in evaluation.comparisons and not is_shared

    return in_order([replace(own, is_new=is_new(own)) for own in findings], evaluation)


def add_notes(review: Review | Suite, notes: Iterable[Note]) -> Review | Suite:
    """Add notes that are about the whole review to its findings."""
    findings = [*review.findings, *map(Finding.of, notes)]
    return replace(review, findings=in_order(findings, review.evaluation))


def in_order(findings: Iterable[Finding], evaluation: Evaluation | Overall) -> tuple[Finding, ...]:
    """Put first what is new with a candidate, then the warnings, and the baseline's last."""

    def rank(found: Finding) -> tuple[bool, ...]:
        is_old = bool(evaluation.comparisons) and found.model is not None and not found.is_new
        is_baselines = is_old and found.model == evaluation.baseline.name
        return not found.is_new, found.severity != "warning", is_old, is_baselines

    return tuple(sorted(findings, key=rank))


def _found(evaluation: Evaluation) -> Iterator[Finding]:
    for find in of_rows.FINDERS:
        yield from find(evaluation)
    for find_in_change in of_changes.FINDERS:
        for name, comparison in evaluation.comparisons.items():
            yield from (replace(own, model=name) for own in find_in_change(evaluation, comparison))
    for find_in_run in of_runs.FINDERS:
        for name, run in evaluation.models.items():
            yield from (replace(own, model=name) for own in find_in_run(evaluation, run))


def _notes(predictions: Predictions) -> Iterator[Note]:
    """List the notes on reading, with those that hold only against a further baseline."""
    yield from predictions.notes
    for lineup in predictions.further:
        for note in lineup.notes:
            if note not in predictions.notes:
                yield replace(note, message=naming_baseline(lineup.baseline, note.message))
