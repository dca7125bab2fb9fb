"""Adds independent sources of error in squares: two unpaired runs', or a run's rows and repeats."""

import numpy as np
from msgspec.structs import replace

from classwise.metrics.counts import Floats
from classwise.metrics.estimate import Estimate
from classwise.metrics.intervals.quantiles import student_quantile


def unpaired_change(old: Estimate[Floats], new: Estimate[Floats]) -> Estimate[Floats]:
    """Give the change between two estimates on different rows."""
    below, above = (
        [new.value - new.low, old.high - old.value],
        [new.high - new.value, old.value - old.low],
    )
    return _square_and_add(new.value - old.value, below, above)


def with_repeats(estimate: Estimate[Floats], repeats: Floats, alpha: float) -> Estimate[Floats]:
    """Widen a run's interval by the t interval of its (repeats × values) array."""
    if len(repeats) == 1:
        return estimate
    count, squares = _spread(repeats)
    freedom = np.maximum(count - 1, 1)
    return _widened(estimate, student_quantile(freedom, alpha) * np.sqrt(squares / freedom / count))


def change_with_repeats(
    change: Estimate[Floats], old: Floats, new: Floats, alpha: float
) -> Estimate[Floats]:
    """Widen a change by the spread between both sides' repeats, which a single run borrows."""
    if len(old) + len(new) < 3:
        return change
    (m, old_squares), (n, new_squares) = _spread(old), _spread(new)
    freedom = np.maximum(m + n - 2, 1)
    pooled = (old_squares + new_squares) / freedom * (1 / m + 1 / n)
    # The side with fewer repeats may be the noisier, which pooling would hide.
    separate = old_squares / np.maximum(m - 1, 1) / m + new_squares / np.maximum(n - 1, 1) / n
    return _widened(
        change, student_quantile(freedom, alpha) * np.sqrt(np.maximum(pooled, separate))
    )


def _spread(repeats: Floats) -> tuple[Floats, Floats]:
    """Count the repeats in which each value is defined, and add up their squared deviations."""
    count = np.maximum(np.isfinite(repeats).sum(axis=0), 1.0)
    return count, np.nansum((repeats - np.nansum(repeats, axis=0) / count) ** 2, axis=0)


def _widened(estimate: Estimate[Floats], margin: Floats) -> Estimate[Floats]:
    value = estimate.value
    wider = _square_and_add(value, [value - estimate.low, margin], [estimate.high - value, margin])
    return replace(wider, rough=estimate.rough)


def _square_and_add(value: Floats, below: list[Floats], above: list[Floats]) -> Estimate[Floats]:
    """Make Newcombe's interval, from two independent margins on each side of a value."""
    return Estimate(value, value - np.hypot(*below), value + np.hypot(*above))
