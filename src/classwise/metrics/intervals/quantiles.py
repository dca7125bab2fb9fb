"""Gives the normal quantile, and Student's for a spread that few groups or repeats show."""

import math
from functools import cache

import numpy as np

from classwise.metrics.counts import Floats

NODES, REACH, NEWTON_STEPS = 32, 9, 5
KNOTS = 48  # The quantile is solved for this many degrees of freedom, and interpolated between.
_ANGLES = (np.arange(KNOTS) + 0.5) * np.pi / KNOTS
_KNOTS = (1 + np.cos(_ANGLES)) / 2  # These are Chebyshev's points, as values of 1 ÷ √ν.
_KNOT_WEIGHTS = np.sin(_ANGLES) * (-1) ** np.arange(KNOTS)


@cache
def normal_quantile(alpha: float) -> float:
    """Return the z that a standard normal value exceeds in size with probability α.

    This is Newton's method on the tail's logarithm. Importing `statistics` for it takes 2.6 ms.
    """
    z = math.sqrt(-2 * math.log(alpha))
    for _ in range(2 * NEWTON_STEPS):
        tail, density = math.erfc(z / math.sqrt(2)), math.exp(-(z**2) / 2) * math.sqrt(2 / math.pi)
        z += math.log(tail / alpha) * tail / density
    return z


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
