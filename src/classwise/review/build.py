"""Builds a review: the numbers first, and then the words about them."""

import re
from collections.abc import Sequence

from classwise.inputs.past import Past
from classwise.inputs.predictions import Predictions
from classwise.metrics.catalogue import Metric
from classwise.options import Options, check_fraction
from classwise.review.evaluate import evaluate
from classwise.review.gate import baselines
from classwise.review.gate.rules import Rule
from classwise.review.measures import lacking
from classwise.review.metric_names import parse_headline
from classwise.review.past import review_further, review_history
from classwise.review.results.review import Cover, Review
from classwise.review.wording.findings import collect_findings
from classwise.review.wording.leads import word_leads
from classwise.review.wording.past import note_gaps, notes_of_all
from classwise.review.wording.verdict import word_verdict


def checked_headline(rules: Sequence[Rule], options: Options) -> Metric:
    """Read `--metric`, and refuse before any file is read a metric whose option is not given."""
    headline = parse_headline(options.metric)
    for metric in (headline, *(rule.metric for rule in rules)):
        needed = re.findall(r"--(\w+)", metric.needs)
        if not all(map(options.is_given, needed)):
            raise lacking(metric)
    check_fraction("--tolerance", options.tolerance, lambda x: 0 <= x < headline.most)
    return headline


def build_review(
    predictions: Predictions,
    past: Past,
    options: Options,
    headline: Metric,
    rules: Sequence[Rule],
    cover: Cover,
) -> Review:
    """Evaluate the predictions, word the verdict and the findings, and run the gate."""
    skipped = baselines.skipped_rules(past, rules, options)
    rules = baselines.checkable_rules(predictions, past, rules, options)
    named = [headline, *(rule.metric for rule in rules)]
    evaluation = evaluate(predictions, options, named)
    further = tuple(review_further(lineup, options, named) for lineup in predictions.further)
    if past.has_baseline:
        gate = baselines.gate_with_baselines(evaluation, further, rules, predictions, options)
    else:
        gate = baselines.gate_without_baseline(evaluation, rules, predictions, options)

    notes = notes_of_all(predictions)
    history = None
    if past.versions is not None:
        history = review_history(past.versions, options, evaluation.metric)
        notes += note_gaps(history.points)
    return Review(
        evaluation=evaluation,
        verdict=word_verdict(evaluation),
        findings=collect_findings(evaluation, notes),
        leads=word_leads(evaluation),
        gate=gate and baselines.naming_skipped(gate, skipped),
        skipped=skipped,
        further=further,
        history=history,
        inputs=predictions.inputs,
        reading=predictions.reading,
        cover=cover,
    )
