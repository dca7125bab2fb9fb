"""Builds a review: the numbers first, and then the words about them."""

from collections.abc import Sequence

from classwise.inputs.predictions import Predictions
from classwise.options import Options
from classwise.review.evaluate import evaluate
from classwise.review.findings import collect_findings
from classwise.review.gate import run_gate
from classwise.review.results import Review
from classwise.review.rules import Rule
from classwise.review.section_leads import word_leads
from classwise.review.verdict import word_verdict


def build_review(
    predictions: Predictions, options: Options, rules: Sequence[Rule] = (), notes: str | None = None
) -> Review:
    """Evaluate the predictions, word the verdict and the findings, and run the gate."""
    evaluation = evaluate(predictions, options)
    return Review(
        evaluation=evaluation,
        verdict=word_verdict(evaluation),
        findings=collect_findings(evaluation, predictions.notes),
        leads=word_leads(evaluation),
        gate=run_gate(evaluation, rules, predictions.find_class, options),
        inputs=predictions.inputs,
        reading=predictions.reading,
        title=options.title,
        notes=notes,
    )
