"""Builds a review: the numbers first, then the words about them, and then whatever was asked for.

The suite, the history, the sweep and the gate are each one module behind one call. A plain report
imports none of them.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from classwise.inputs.past import Past
from classwise.inputs.predictions import Note, Predictions
from classwise.inputs.run_info import RunInfo
from classwise.inputs.sets import ONLY, TestSets, in_test_set
from classwise.metrics.catalogue import METRICS
from classwise.metrics.metric import Metric
from classwise.options import Options
from classwise.review.evaluate import evaluate
from classwise.review.findings.collect import add_notes, collect_findings
from classwise.review.results.review import Cover, Review, Suite
from classwise.review.terms import Terms
from classwise.review.wording.leads import word_leads
from classwise.review.wording.standings import against_further
from classwise.review.wording.verdict import word_verdict


def build_review(
    sets: TestSets,
    past: Past,
    info: RunInfo,
    notes: Sequence[Note],
    terms: Terms,
    options: Options,
    cover: Cover,
) -> Review | Suite:
    """Review the test sets, and add what is about them all: the history, the sweep and the gate."""
    headline = terms.headline
    if options.metric is None and any(own.are_positions for own in sets.values()):
        # In balanced accuracy, the one question that has a fifth choice would weigh a fifth.
        headline = METRICS["accuracy"]
    plan = terms.policy.plan(sets, past) if terms.policy else None

    reviews = {}
    for name, predictions in sets.items():
        named = [headline, *(plan.metrics_on(name) if plan else ())]
        with in_test_set(name):
            reviews[name] = _review_set(predictions, named, options, cover)

    review: Review | Suite
    if ONLY in sets:
        review = reviews[ONLY]
    else:
        from classwise.review.suite import gather_suite

        review = gather_suite(sets, reviews, cover)
    review = add_notes(review, [*past.notes, *notes])

    if past.versions is not None:
        from classwise.review.history import add_history

        review = add_history(review, past.versions, headline, options)
    if info or options.trade_off is not None:
        from classwise.review.sweep import add_sweep

        review = add_sweep(review, info, options)
    return replace(review, gate=plan.judge(review, info)) if plan else review


def _review_set(
    predictions: Predictions, named: Sequence[Metric], options: Options, cover: Cover
) -> Review:
    evaluation = evaluate(predictions, options, named)
    further = [evaluate(own, options, named, with_rows=False) for own in predictions.further]
    return Review(
        evaluation=evaluation,
        verdict=word_verdict(evaluation),
        findings=collect_findings(evaluation, predictions),
        leads=word_leads(evaluation),
        further=tuple(map(against_further, further)),
        inputs=predictions.inputs,
        reading=predictions.reading,
        cover=cover,
    )
