"""Reduces a run's scores to metrics and thinned curves."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from classwise.inputs.predictions import Sample, Scores
from classwise.metrics.confusion import Confusion
from classwise.metrics.counts import Codes, Floats, Totals, ratio
from classwise.metrics.scores import Curve, Reliability, many_class_metrics, two_class_metrics
from classwise.review.results import Thresholds
from classwise.text import counted


@dataclass(frozen=True, kw_only=True)
class ScoreReview:
    """A score review holds what a run's scores tell, and is empty if it has none.

    Attributes:
        problem: It says why a run that has scores gets no metrics.
    """

    metrics: dict[str, float] = field(default_factory=dict)
    thresholds: Thresholds | None = None
    problem: str | None = None


def review_scores(sample: Sample, name: str, classes: Any, confusion: Confusion) -> ScoreReview:
    """Compute the metrics of the named run's scores, as means over its repeats."""
    run = sample.runs[name]
    if not run.scores:
        return ScoreReview()
    if len(run.scores) < len(run.repeats) or len({frozenset(s.labels) for s in run.scores}) > 1:
        return ScoreReview(problem="its repeats do not all have the same scores")
    if (confusion.actual.weight > 0).sum() < 2:
        return ScoreReview(problem="there is only one true class to rank")

    truth, totals, repeats = sample.truth, sample.totals, run.scores
    if totals.weighted and not totals.weight.all():
        rows = np.flatnonzero(totals.weight)
        truth, totals = truth[rows], totals.take(rows)
        repeats = tuple(Scores(scores.values[rows], scores.labels) for scores in repeats)
    if gaps := max((~np.isfinite(scores.values)).any(axis=1).sum() for scores in repeats):
        return ScoreReview(problem=f"they are empty or infinite in {counted(gaps, 'row')}")

    if len(repeats[0].labels) == 1:
        positive = classes.tolist().index(repeats[0].labels[0])
        columns = [scores.values[:, 0] for scores in repeats]
        return _two_classes(truth, totals, columns, positive, run.threshold, confusion)
    each = []
    for scores in repeats:
        place = {label: column for column, label in enumerate(scores.labels)}
        true_column = np.array([place.get(label, -1) for label in classes])[truth]
        if true_column.min() < 0:
            return ScoreReview(problem="a true class has no score")
        each.append(many_class_metrics(true_column, scores.values, scores.labels, totals.weight))
    return ScoreReview(metrics=_mean(each))


def _two_classes(
    truth: Codes,
    totals: Totals,
    repeats: list[Floats],
    positive: int,
    threshold: float | None,
    confusion: Confusion,
) -> ScoreReview:
    is_positive = truth == positive
    curves = [Curve.of(is_positive, score, totals.weight) for score in repeats]
    metrics = _mean(
        [
            two_class_metrics(c, is_positive, s, totals.weight)
            for c, s in zip(curves, repeats, strict=True)
        ]
    )
    # The curve of the repeats' rows together is that of their mean counts.
    flags, score = np.tile(is_positive, len(repeats)), np.concatenate(repeats)
    pooled = Totals.mean([totals] * len(repeats))
    curve = curves[0] if len(curves) == 1 else Curve.of(flags, score, pooled.weight)
    reliability = None
    if "brier" in metrics:
        reliability = Reliability.of(flags, score, pooled.weight, pooled.count)

    alarms = confusion.flagged.weight[positive] - confusion.right.weight[positive]
    negatives = confusion.actual.weight.sum() - confusion.actual.weight[positive]
    best, best_score = curve.best_threshold()
    rate = float(ratio(alarms, negatives))
    return ScoreReview(
        metrics=metrics,
        thresholds=Thresholds(
            positive=positive,
            curve=curve.thinned(),
            reliability=reliability,
            best=best,
            best_balanced_accuracy=best_score,
            current=threshold,
            false_positive_rate=rate,
        ),
    )


def _mean(each: list[dict[str, float]]) -> dict[str, float]:
    common = [name for name in each[0] if all(name in metrics for metrics in each)]
    return {name: float(np.mean([metrics[name] for metrics in each])) for name in common}
