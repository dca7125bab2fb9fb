"""Student's t, for the few groups or repeats that a spread is measured on."""

import numpy as np

from classwise.metrics.counts import Floats, ratio
from classwise.metrics.estimate import Estimate
from classwise.metrics.intervals import square_and_add


def student_quantile(freedom: Floats, alpha: float) -> Floats:
    from scipy.special import stdtrit  # slow to import, and most reviews never need it

    return np.asarray(-stdtrit(freedom, alpha / 2))


def with_repeats(estimate: Estimate[Floats], runs: list[Floats], alpha: float) -> Estimate[Floats]:
    """Widen an interval by Welch's t interval over each run's (repeats × questions) scores."""
    repeated = [scores for scores in runs if len(scores) > 1]
    if not repeated:
        return estimate
    variances, freedoms = zip(*map(_variance_of_mean, repeated), strict=True)
    variance = np.sum(variances, axis=0)
    freedom = ratio(variance**2, np.sum(np.square(variances) / freedoms, axis=0))
    margin = student_quantile(np.fmax(freedom, 1), alpha) * np.sqrt(variance)
    value = estimate.value
    return square_and_add(value, [value - estimate.low, margin], [estimate.high - value, margin])


def _variance_of_mean(scores: Floats) -> tuple[Floats, Floats]:
    """With its degrees of freedom, over the repeats in which the score is defined."""
    repeats = np.maximum(np.isfinite(scores).sum(axis=0), 1)
    squares = np.nansum((scores - np.nansum(scores, axis=0) / repeats) ** 2, axis=0)
    freedom = np.maximum(repeats - 1, 1)
    return squares / freedom / repeats, freedom
