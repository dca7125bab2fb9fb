"""Defines what other thresholds on a run's scores would do."""

from msgspec import Struct

from classwise.metrics.counts import Floats
from classwise.metrics.metric import Metric
from classwise.metrics.scores.curves import Curve, Reliability


class OperatingPoint(Struct, frozen=True, kw_only=True):
    """An operating point is what one threshold does to the positive class.

    Attributes:
        threshold: It is NaN for labels that no threshold gives.
        false_alarms: These are rows, as `missed` are, and never weighted.
        score: This is the value there of the metric that the best threshold aims at.
        cost: This is the mean cost of a row there, or NaN without costs.
    """

    threshold: float
    recall: float
    precision: float
    false_positive_rate: float
    false_alarms: float
    missed: float
    score: float
    cost: float


class Thresholds(Struct, frozen=True, kw_only=True):
    """Thresholds say what other cut-offs on a run's scores would do, for two classes.

    Attributes:
        positive: This is the class that a high score stands for.
        reliability: It is None unless the scores are probabilities.
        target: This is the headline if a threshold decides that, and else balanced accuracy.
        points: These are "current", "best", "cheapest" with costs, and any that a metric names.
        stops: These are the points of the curve, for a reader to try.
        best_balanced: This is the point with the highest balanced accuracy.
        applied: This is the threshold with which classwise made the labels, if it did.
        charted: This is the target if it is a rate, and else balanced accuracy.
        by_cut: These are its values where nothing is flagged, and then at each cut of the curve.
    """

    positive: int
    curve: Curve
    reliability: Reliability | None
    target: Metric
    points: dict[str, OperatingPoint]
    stops: list[OperatingPoint]
    best_balanced: OperatingPoint
    applied: float | None
    charted: Metric
    by_cut: Floats
