"""Applies Student's t to the few groups or repeats that a spread is measured on."""

from functools import cache

import numpy as np
from msgspec.structs import replace

from classwise.metrics.counts import Floats
from classwise.metrics.estimate import Estimate
from classwise.metrics.intervals import normal_quantile, square_and_add

NODES, REACH, NEWTON_STEPS = 32, 9, 5
KNOTS = 48  # The quantile is solved for this many degrees of freedom, and interpolated between.
_ANGLES = (np.arange(KNOTS) + 0.5) * np.pi / KNOTS
_KNOTS = (1 + np.cos(_ANGLES)) / 2  # These are Chebyshev's points, as values of 1 ÷ √ν.
_KNOT_WEIGHTS = np.sin(_ANGLES) * (-1) ** np.arange(KNOTS)


def student_quantile(freedom: Floats, alpha: float) -> Floats:
    """Return Student's two-sided quantile to nine digits, for at least one degree of freedom.

    SciPy has it too, but importing `scipy.special` takes about 90 ms and `scipy.stats` 400 ms,
    where the first call of this function takes 1 ms.

    On the scale u = √(ν·ln(1 + t²/ν)) the density is nearly normal for every ν. So the quantile
    hardly moves with ν, and the barycentric formula interpolates it from a few knots.
    """
    nearness = _KNOT_WEIGHTS / (freedom[:, None] ** -0.5 - _KNOTS)
    u = nearness @ _solved_at_knots(alpha) / nearness.sum(axis=1)
    return np.asarray(np.sqrt(freedom * np.expm1(u**2 / freedom)))


@cache
def _solved_at_knots(alpha: float) -> Floats:
    """Find each knot's u by Newton's method, with the tail's area from a fixed quadrature."""
    nodes, weights = _quadrature()
    degrees = _KNOTS[:, None] ** -2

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
    return np.asarray(u[:, 0])


@cache
def _quadrature() -> tuple[Floats, Floats]:
    """Give Gauss and Legendre's nodes and weights. Importing NumPy's `leggauss` takes 4 ms."""
    order = np.arange(1, NODES)
    nodes, vectors = np.linalg.eigh(np.diag(order / np.sqrt(4 * order**2 - 1), -1))
    return nodes, 2 * vectors[0] ** 2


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
