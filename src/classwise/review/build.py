"""Builds a review: the numbers first, and then the words about them."""

import re
from collections.abc import Sequence

from classwise.inputs.predictions import Predictions
from classwise.metrics.catalogue import Metric
from classwise.options import Options, check_fraction
from classwise.review.evaluate import evaluate
from classwise.review.gate.checks import check_gate, check_scores, run_gate
from classwise.review.gate.rules import Rule
from classwise.review.measures import lacking
from classwise.review.metric_names import parse_headline
from classwise.review.results.review import Cover, Review
from classwise.review.wording.findings import collect_findings
from classwise.review.wording.leads import word_leads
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
    options: Options,
    headline: Metric,
    rules: Sequence[Rule],
    cover: Cover,
) -> Review:
    """Evaluate the predictions, word the verdict and the findings, and run the gate."""
    check_gate(predictions.runs, rules, options)
    check_scores(predictions, rules)
    evaluation = evaluate(predictions, options, [headline, *(rule.metric for rule in rules)])
    return Review(
        evaluation=evaluation,
        verdict=word_verdict(evaluation),
        findings=collect_findings(evaluation, predictions.notes),
        leads=word_leads(evaluation),
        gate=run_gate(evaluation, rules, predictions, options),
        inputs=predictions.inputs,
        reading=predictions.reading,
        cover=cover,
    )
