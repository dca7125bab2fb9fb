"""Gathers the reviews of several test sets into a suite, in which each finding names its set."""

from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from classwise.inputs.predictions import Reading
from classwise.inputs.sets import TestSets
from classwise.review.findings.collect import in_order
from classwise.review.overall import evaluate_overall
from classwise.review.results.judgements import Finding
from classwise.review.results.overall import Overall
from classwise.review.results.review import Cover, Review, Suite
from classwise.review.wording.phrases import naming_set
from classwise.review.wording.standings import against_further
from classwise.review.wording.suite import changes_on, word_suite_verdict
from classwise.text import cell, folded, model


def gather_suite(sets: TestSets, reviews: dict[str, Review], cover: Cover) -> Suite:
    """Take the means over the sets, against each baseline, and word what they show."""
    overall = evaluate_overall(sets, {name: own.evaluation for name, own in reviews.items()})
    further = [
        evaluate_overall(
            {name: own.further[place] for name, own in sets.items()},
            {name: own.further[place].evaluation for name, own in reviews.items()},
        )
        for place in range(len(next(iter(sets.values())).further))
    ]
    findings = [*_sets_regressed(overall), *_sets_share_rows(sets), *_findings_of_sets(reviews)]
    files = {(own.path, own.runs): own for review in reviews.values() for own in review.inputs}
    return Suite(
        reviews=reviews,
        evaluation=overall,
        verdict=word_suite_verdict(overall, reviews),
        findings=in_order(dict.fromkeys(findings), overall),
        further=tuple(map(against_further, further)),
        inputs=tuple(files.values()),
        reading=_joint_reading(reviews),
        cover=cover,
    )


def _sets_regressed(overall: Overall) -> Iterator[Finding]:
    """Warn of each candidate with which a test set got worse by more than noise."""
    for run, comparison in overall.comparisons.items():
        if comparison.losses:
            losses = changes_on(overall, comparison, comparison.losses)
            yield Finding(
                "test-set-regressed",
                "A test set got worse by more than noise.",
                f"{model(run)} loses on {losses}.",
                model=run,
                is_new=True,
                test_set=comparison.losses[0],
            )


def _sets_share_rows(sets: TestSets) -> Iterator[Finding]:
    """Say why the overall intervals are wider than so many rows would give."""
    if twins := [name for name, own in sets.items() if own.twins > 1]:
        yield Finding(
            "test-sets-share-rows",
            "Some test sets seem to have the same rows.",
            f"Each of {folded(twins, cell)} has the same ids or true labels as another set. "
            "The overall intervals allow for mistakes that they have in common.",
            severity="note",
        )


def _findings_of_sets(reviews: Mapping[str, Review]) -> Iterator[Finding]:
    """Make each finding name its set, unless every set has it word for word."""
    counts = Counter(found for review in reviews.values() for found in set(review.findings))
    for name, review in reviews.items():
        for found in review.findings:
            is_shared = counts[found] == len(reviews) and not (found.rows or found.subjects)
            yield found if is_shared else _on_set(name, found)


def _on_set(name: str, found: Finding) -> Finding:
    return replace(
        found,
        test_set=name,
        message=naming_set(name, found.message),
        unabridged=found.unabridged and naming_set(name, found.unabridged),
    )


def _joint_reading(reviews: Mapping[str, Review]) -> Reading:
    """Give the first set's reading, and say whether it holds for all."""
    name = next(iter(reviews))
    first, *others = (review.reading for review in reviews.values())
    has_same_summary = all(own.summary == first.summary for own in others)
    has_same_flags = all(own.flags == first.flags for own in others)
    which = "in every test set" if has_same_summary else f"in {cell(name)}; other test sets differ"
    return Reading(
        summary=f"{first.summary.removesuffix('.')}, {which}.",
        flags=first.flags if has_same_flags else "",
    )
