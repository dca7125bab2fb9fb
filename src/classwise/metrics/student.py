"""Applies Student's t to the few groups or repeats that a spread is measured on."""

import numpy as np

from classwise.metrics.counts import Floats, ratio
from classwise.metrics.estimate import Estimate
from classwise.metrics.intervals import normal_quantile, square_and_add

NODES, REACH, NEWTON_STEPS = 32, 9, 5


def student_quantile(freedom: Floats, alpha: float) -> Floats:
    """Return Student's two-sided quantile, for at least one degree of freedom.

    SciPy has it too, but importing `scipy.special` takes about 90 ms and `scipy.stats` 400 ms,
    where a whole small report takes 440 ms and the first call of this function 2 ms.

    On the scale u = √(ν·ln(1 + t²/ν)) the density is nearly normal for every ν, so a fixed
    quadrature gives its tail to nine digits.
    """
    nodes, weights = np.polynomial.legendre.leggauss(NODES)
    unique, position = np.unique(freedom, return_inverse=True)
    degrees = unique[:, None]

    def density(u: Floats) -> Floats:
        scaled = u**2 / degrees
        return np.asarray(np.exp(-(u**2) / 2) * np.sqrt(-scaled / np.expm1(-scaled)))

    def tail(start: Floats) -> Floats:
        return density(start + REACH * (nodes + 1) / 2) @ weights[:, None] * (REACH / 2)

    wanted = alpha * tail(np.zeros_like(degrees))
    u = np.full_like(degrees, normal_quantile(alpha))
    for _ in range(NEWTON_STEPS):
        beyond = tail(u)
        u += np.log(beyond / wanted) * beyond / density(u)
    return np.asarray(np.sqrt(degrees * np.expm1(u**2 / degrees))[position, 0])


def with_repeats(estimate: Estimate[Floats], runs: list[Floats], alpha: float) -> Estimate[Floats]:
    """Widen an interval by Welch's t interval over each run's (repeats × averages) rates."""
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
    """Return the variance of the mean of the defined repeats, and its degrees of freedom."""
    repeats = np.maximum(np.isfinite(scores).sum(axis=0), 1)
    squares = np.nansum((scores - np.nansum(scores, axis=0) / repeats) ** 2, axis=0)
    freedom = np.maximum(repeats - 1, 1)
    return squares / freedom / repeats, freedom
