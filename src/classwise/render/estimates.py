"""Writes an estimate's interval, and a change, in the words that every format uses."""

from classwise import text
from classwise.metrics.catalogue import DEFAULT
from classwise.metrics.estimate import Estimate
from classwise.metrics.metric import Metric
from classwise.review.wording.phrases import signed_ends


def interval(estimate: Estimate[float], metric: Metric = DEFAULT) -> str:
    """Write a value's interval, as in "81.1 to 83.8"."""
    ends = f"{metric.unit.bare(estimate.low)} to {metric.unit.bare(estimate.high)}"
    return f"roughly {ends}" if estimate.rough else ends


def signed_interval(change: Estimate[float], metric: Metric = DEFAULT) -> str:
    """Write a change's interval, as in "−0.4 to +2.1"."""
    return signed_ends(metric, change)


def with_arrow(change: Estimate[float], metric: Metric = DEFAULT) -> str:
    """Write a change, with an arrow if it is more than noise."""
    return metric.unit.signed(change.value) + text.ARROWS.get(change.direction, "")
