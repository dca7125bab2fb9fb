"""Measures a model's scores at every threshold: ranking, calibration and curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classwise.metrics.counts import Codes, Flags, Floats, ratio, sums

# A thinned curve keeps this many points along each of its recall, false positive rate and cut.
CURVE_POINTS = 60
RELIABILITY_BINS = 10
TOP_K = (3, 5)
ROUNDING_SLACK = 0.02  # Probabilities saved with two decimals do not sum to exactly 1.


def are_probabilities(scores: Floats) -> bool:
    """Tell whether a (rows × classes) array, or one class's column, can be probabilities."""
    scores = scores[~np.isnan(scores).any(axis=1)] if np.isnan(scores).any() else scores
    if scores.min(initial=0) < 0 or scores.max(initial=0) > 1 + 1e-6:
        return False
    return scores.shape[1] == 1 or bool((abs(scores.sum(axis=1) - 1) <= ROUNDING_SLACK).all())


@dataclass(frozen=True, kw_only=True)
class Curve:
    """A curve holds the rates at each cut on the score, from the highest cut down.

    A cut flags the rows that score at least as much.
    """

    cut: Floats
    recall: Floats
    false_positive_rate: Floats
    precision: Floats

    @classmethod
    def of(cls, positive: Flags, score: Floats, weight: Floats) -> "Curve":
        """Make the curve from one sort of the rows, which must all have weight."""
        order = np.argsort(score)[::-1]
        score, positive, weight = score[order], positive[order], weight[order]
        last = np.append(np.flatnonzero(score[1:] != score[:-1]), len(score) - 1)
        hits, alarms = (np.cumsum(weight * rows)[last] for rows in (positive, ~positive))
        return cls(
            cut=score[last],
            recall=ratio(hits, hits[-1]),
            false_positive_rate=ratio(alarms, alarms[-1]),
            precision=hits / (hits + alarms),
        )

    @property
    def balanced_accuracy(self) -> Floats:
        """Return the balanced accuracy at each cut."""
        return (self.recall + 1 - self.false_positive_rate) / 2

    def steps(self) -> tuple[Floats, Floats]:
        """Return the thresholds and the balanced accuracies that draw one against the other.

        A threshold that equals a cut does not flag that cut's rows, so each cut is a step.
        """
        balanced = self.balanced_accuracy
        if len(balanced) > CURVE_POINTS:  # The steps are too small to see, or were thinned out.
            return self.cut, balanced
        return np.repeat(self.cut, 2), np.column_stack(
            [np.append(0.5, balanced[:-1]), balanced]
        ).ravel()

    def roc_auc(self) -> float:
        """Return the area under the curve of recall against the false positive rate."""
        height = self.recall - np.diff(self.recall, prepend=0) / 2
        return float((np.diff(self.false_positive_rate, prepend=0) * height).sum())

    def average_precision(self) -> float:
        """Return the mean of the precisions, each weighted by the recall that its cut adds."""
        return float((np.diff(self.recall, prepend=0) * self.precision).sum())

    def best_threshold(self) -> tuple[float, float]:
        """Return a round number that `--threshold` does best with, and its balanced accuracy."""
        balanced = self.balanced_accuracy[:-1]
        if balanced.max(initial=0) <= 0.5:  # No cut is better than flagging nothing.
            return float(self.cut[0]), 0.5
        best = int(balanced.round(12).argmax())
        low, high = float(self.cut[best + 1]), float(self.cut[best])
        rounded = (round((low + high) / 2, digits) for digits in range(17))
        return next((x for x in rounded if low < x < high), low), float(balanced[best])

    def thinned(self) -> "Curve":
        """Return a curve of the few points that are enough to draw this one."""
        steps = np.linspace(0, 1, CURVE_POINTS)
        descent = np.nan_to_num(ratio(self.cut[0] - self.cut, self.cut[0] - self.cut[-1]))
        spaced = [
            np.searchsorted(progress, steps)
            for progress in (self.recall, self.false_positive_rate, descent)
        ]
        kept = np.unique(
            np.append(spaced, self.balanced_accuracy.argmax()).clip(0, len(descent) - 1)
        )
        return Curve(
            cut=self.cut[kept],
            recall=self.recall[kept],
            false_positive_rate=self.false_positive_rate[kept],
            precision=self.precision[kept],
        )


@dataclass(frozen=True, kw_only=True)
class Reliability:
    """Reliability compares probabilities with outcomes, in each tenth that holds rows.

    Attributes:
        predicted: This is each bin's mean probability.
        observed: This is the share of each bin that is positive.
        rows: This is each bin's number of rows.
    """

    predicted: Floats
    observed: Floats
    rows: Floats

    @classmethod
    def of(cls, positive: Flags, score: Floats, weight: Floats, count: Floats) -> "Reliability":
        """Sort the rows into bins by their probability of being positive."""
        bins = np.minimum((score * RELIABILITY_BINS).astype(np.intp), RELIABILITY_BINS - 1)
        total, claimed, happened, rows = (
            sums(bins, values, RELIABILITY_BINS)
            for values in (weight, weight * score, weight * positive, count)
        )
        used = total > 0
        return cls(
            predicted=claimed[used] / total[used],
            observed=happened[used] / total[used],
            rows=rows[used],
        )


def two_class_metrics(
    curve: Curve, positive: Flags, score: Floats, weight: Floats
) -> dict[str, float]:
    """Compute the metrics of the positive class's scores, by name."""
    metrics = {"roc_auc": curve.roc_auc(), "average_precision": curve.average_precision()}
    if are_probabilities(score[:, None]):
        metrics["log_loss"] = _log_loss(np.where(positive, score, 1 - score), weight)
        metrics["brier"] = float(np.average((score - positive) ** 2, weights=weight))
    return metrics


def many_class_metrics(
    true_column: Codes, scores: Floats, labels: Sequence[str], weight: Floats
) -> dict[str, float]:
    """Compute the metrics of a (rows × labels) array of scores, by name.

    The ranking metrics are means over the true classes, each against the rest.
    """
    curves = (
        Curve.of(true_column == column, np.ascontiguousarray(scores[:, column]), weight)
        for column in np.unique(true_column)
    )
    auc, precision = np.mean([(c.roc_auc(), c.average_precision()) for c in curves], axis=0)
    metrics = {"roc_auc": float(auc), "average_precision": float(precision)}

    own = scores[np.arange(len(scores)), true_column]
    if are_probabilities(scores):
        squared_error = np.einsum("ij,ij->i", scores, scores) - 2 * own + 1
        metrics["log_loss"] = _log_loss(own, weight)
        metrics["brier"] = float(np.average(squared_error, weights=weight))

    # As in scikit-learn, the label that sorts later wins a tie, wherever its column stands.
    rank = _sorted_ranks(labels)
    later = rank > rank[true_column, None]
    ahead = ((scores > own[:, None]) | ((scores == own[:, None]) & later)).sum(axis=1)
    for k in TOP_K:
        if k < scores.shape[1]:
            metrics[f"top_{k}"] = float(np.average(ahead < k, weights=weight))
    return metrics


def _sorted_ranks(labels: Sequence[str]) -> Codes:
    """Return each label's place when they are sorted: by value if all are numbers, else as text."""
    try:
        order = np.lexsort((labels, [float(label) for label in labels]))
    except ValueError:
        order = np.argsort(labels)
    return np.argsort(order)


def _log_loss(probability_of_truth: Floats, weight: Floats) -> float:
    epsilon = np.finfo(np.float64).eps
    clipped = probability_of_truth.clip(epsilon, 1 - epsilon)
    return float(np.average(-np.log(clipped), weights=weight))
