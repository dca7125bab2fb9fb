"""Applies Student's t to the few groups or repeats that a spread is measured on."""

from functools import cache

import numpy as np
from msgspec.structs import replace

from classwise.metrics.counts import Floats
from classwise.metrics.estimate import Estimate
from classwise.metrics.intervals import normal_quantile, square_and_add

NODES, REACH, NEWTON_STEPS = 32, 9, 5
GRID = 256  # With more different degrees of freedom, the quantile is interpolated to five digits.


def student_quantile(freedom: Floats, alpha: float) -> Floats:
    """Return Student's two-sided quantile, for at least one degree of freedom.

    SciPy has it too, but importing `scipy.special` takes about 90 ms and `scipy.stats` 400 ms,
    where a whole small report takes 440 ms and the first call of this function 2 ms.

    On the scale u = √(ν·ln(1 + t²/ν)) the density is nearly normal for every ν, so a fixed
    quadrature gives its tail to nine digits.
    """
    unique, position = np.unique(freedom, return_inverse=True)
    if len(unique) > GRID:  # Its logarithm is nearly linear in 1 ÷ ν.
        inverse = np.linspace(1e-9, 1, GRID)
        return np.exp(np.interp(1 / freedom, inverse, np.log(student_quantile(1 / inverse, alpha))))
    nodes, weights = _quadrature()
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


@cache
def _quadrature() -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(NODES)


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
    wider = square_and_add(value, [value - estimate.low, margin], [estimate.high - value, margin])
    return replace(wider, rough=estimate.rough)
