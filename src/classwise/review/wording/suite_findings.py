"""Gathers the findings of several test sets into one list, in which each names its set."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from classwise.inputs.predictions import Note, Reading
from classwise.inputs.sets import TestSets
from classwise.review.results.judgements import Finding
from classwise.review.results.overall import Overall
from classwise.review.results.review import Review
from classwise.review.wording.suite import changes_on
from classwise.text import cell, folded, model

# A set's own title names its classes, and the suite's must be one for all the sets.
SHARED_TITLES = {"small-class": "Some classes are too small to judge well."}


def gather_findings(
    overall: Overall, reviews: Mapping[str, Review], notes: Iterable[Note]
) -> tuple[Finding, ...]:
    """List the suite's own findings and the sets'. One that every set has is told once."""
    findings = [*_sets_regressed(overall), *map(Finding.of, notes)]
    counts = Counter(found for review in reviews.values() for found in set(review.findings))
    for name, review in reviews.items():
        for found in review.findings:
            is_shared = counts[found] == len(reviews) and not (found.rows or found.subjects)
            findings.append(found if is_shared else _on_set(name, found))

    def rank(found: Finding) -> tuple[bool, ...]:
        is_old = bool(overall.comparisons) and found.model is not None and not found.is_new
        return not found.is_new, found.severity != "warning", is_old

    return tuple(sorted(dict.fromkeys(findings), key=rank))


def naming_set(name: str, sentence: str) -> str:
    """Say which test set a sentence is about."""
    return f"On {cell(name)}: {sentence}"


def note_twins(sets: TestSets) -> Iterator[Note]:
    """Say why the overall intervals are wider than so many rows would give."""
    if twins := [name for name, own in sets.items() if own.twins > 1]:
        message = (
            f"Each of {folded(twins, cell)} has the same ids or true labels as another set. "
            "The overall intervals allow for mistakes that they have in common."
        )
        yield Note("test-sets-share-rows", "Some test sets seem to have the same rows.", message)


def joint_reading(reviews: Mapping[str, Review]) -> Reading:
    """Give the first set's reading, and say whether it holds for all."""
    (name, first), readings = next(iter(reviews.items())), [r.reading for r in reviews.values()]
    is_same = all(own.summary == first.reading.summary for own in readings)
    which = "in every test set" if is_same else f"in {cell(name)}; other test sets differ"
    return Reading(
        summary=f"{first.reading.summary.removesuffix('.')}, {which}.",
        flags=first.reading.flags if len({own.flags for own in readings}) == 1 else "",
    )


def _sets_regressed(overall: Overall) -> Iterator[Finding]:
    for run, comparison in overall.comparisons.items():
        if comparison.losses:
            losses = changes_on(overall, comparison, comparison.losses)
            yield Finding(
                code="test-set-regressed",
                severity="warning",
                title="A test set got worse by more than noise.",
                message=f"{model(run)} loses on {losses}.",
                model=run,
                is_new=True,
                test_set=comparison.losses[0],
            )


def _on_set(name: str, found: Finding) -> Finding:
    if found.code in SHARED_TITLES:
        message = f"{found.title} {found.message}"
        found = replace(found, title=SHARED_TITLES[found.code], message=message)
    return replace(
        found,
        test_set=name,
        message=naming_set(name, found.message),
        unabridged=found.unabridged and naming_set(name, found.unabridged),
    )
