"""Solves the stratified score interval, which recall and the accuracies have.

Each row scores +1, 0 or −1, and an average is a weighted mean of its strata's mean scores. With one
stratum this is Wilson's interval, Tango's interval and McNemar's test. docs/statistics.md gives the
formulas.
"""

import math
from collections.abc import Callable

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.metrics.counts import Codes, Floats, clamp, ratio, sums
from classwise.metrics.estimate import Estimate
from classwise.metrics.intervals.quantiles import normal_quantile

LOG_MULTIPLIER_RANGE = (-30.0, 34.0)
TOLERANCE = 1e-9  # The search for that logarithm ends with a step this small.


class Strata(Struct, frozen=True, kw_only=True):
    """A stratum is a set of rows, such as a class, that has a fixed share of an average.

    The strata of many averages lie end to end here, so that NumPy solves all at once.

    Attributes:
        average: This is the average that each stratum belongs to.
        averages: This is the number of averages.
        share: This is each stratum's share of its average.
        size: This is each stratum's effective number of rows.
        up: This is the share of each stratum's rows that score +1.
        down: This is the share that score −1.
    """

    average: Codes
    averages: int
    share: Floats
    size: Floats
    up: Floats
    down: Floats

    def total(self, values: Floats) -> Floats:
        """Add up a value of each stratum within each average."""
        return sums(self.average, values, self.averages)

    def mean(self) -> Floats:
        """Return each average's mean score, or NaN where it has no rows."""
        mean = self.total(self.share * (self.up - self.down))
        return np.where(self.total(self.share) > 0, mean, np.nan)

    def mirrored(self) -> "Strata":
        """Return the strata with the sign of every score turned."""
        return replace(self, up=self.down, down=self.up)

    def with_mirror(self) -> "Strata":
        """Append each average's mirror image, so that one search finds both ends."""
        return Strata(
            average=np.append(self.average, self.average.astype(np.intp) + self.averages),
            averages=2 * self.averages,
            share=np.tile(self.share, 2),
            size=np.tile(self.size, 2),
            up=np.append(self.up, self.down),
            down=np.append(self.down, self.up),
        )


def score_interval(strata: Strata, alpha: float) -> Estimate[Floats]:
    """Estimate each average's mean score, from −1 to 1, with its interval at level 1 − α."""
    mean, z = strata.mean(), normal_quantile(alpha)
    if strata.share.min(initial=1) == 1 and (strata.up + strata.down > 1 - 1e-12).all():
        return _wilson(mean, strata.total(strata.size), z)
    sides = _pool_single_rows(strata).with_mirror()
    multipliers = _multiplier(sides, power=1, target=z**2)
    below, above = (z**2 / multipliers).reshape(2, -1)
    return Estimate(mean, np.maximum(mean - below, -1), np.minimum(mean + above, 1))


def p_value(strata: Strata) -> float:
    """Return the two-sided p-value of a single average's mean score being 0."""
    mean = float(strata.mean()[0])
    if round(mean, 14) == 0:
        return 1.0
    pooled = _pool_single_rows(strata if mean > 0 else strata.mirrored())
    multiplier = _multiplier(pooled, power=0, target=abs(mean))[0]
    return math.erfc(math.sqrt(multiplier * abs(mean) / 2))


def _wilson(mean: Floats, size: Floats, z: float) -> Estimate[Floats]:
    """Solve the interval in closed form, for one stratum in which no row scores 0."""
    margin = z * np.sqrt(size * np.maximum(1 - mean**2, 0) + z**2)
    low, high = ((size * mean + sign * margin) / (size + z**2) for sign in (-1, 1))
    return Estimate(mean, np.maximum(low, -1), np.minimum(high, 1))


def _pool_single_rows(strata: Strata) -> Strata:
    """Merge each average's strata of under two rows, which alone show no spread."""
    if (strata.size >= 2).all():
        return strata
    count = len(strata.size)
    pool = np.where(strata.size < 2, count + strata.average, np.arange(count))
    _, first, pool = np.unique(pool, return_index=True, return_inverse=True)
    share, variance, up, down = (
        sums(pool, strata.share * values, len(first))
        for values in (1, strata.share / strata.size, strata.up, strata.down)
    )
    return Strata(
        average=strata.average[first],
        averages=strata.averages,
        share=share,
        size=share**2 / variance,
        up=up / share,
        down=down / share,
    )


def _multiplier(strata: Strata, power: int, target: float) -> Floats:
    """Find each average's Lagrange multiplier t, at which tᵖᵒʷᵉʳ·G(t) rises past the target.

    G(t) is how far the constrained maximum-likelihood estimate lies below the observed one.
    """
    variance = strata.share**2 / strata.size
    leverage = variance / strata.total(variance)[strata.average]
    scale = strata.share / np.maximum(strata.size - 1 + leverage, 1)
    # Many small classes have the same counts, and the cubic is solved once for them all.
    # So it is for equal averages of one stratum each, whose multipliers are equal too.
    apart = [strata.average] if (strata.share < 1).any() else []
    first, alike = _kinds(scale, strata.up, strata.down, *apart)
    average = strata.average[first]
    scale, up, down = scale[first], strata.up[first], strata.down[first]
    net, level, twice_up = up - down, np.maximum(1 - up - down, 0), 2 * up

    def log_excess(log_multiplier: Floats) -> Floats:
        pull = np.exp(log_multiplier)[average] * scale
        root = _largest_root(pull * (pull - net), level * pull * pull)
        fall = twice_up * (1 - 1 / (root + pull)) + level * (1 - 1 / root)
        total_fall = np.maximum(strata.total(strata.share * fall[alike]), 1e-300)
        return power * log_multiplier + np.log(total_fall / target)

    # With many rows, G(t) is about t times the variance. A row is added so that none is 0.
    spread = strata.up + strata.down - (strata.up - strata.down) ** 2 + 1 / strata.size
    guess = np.log(target / strata.total(variance * spread).clip(1e-300)) / (power + 1)
    return np.asarray(np.exp(_crossing(log_excess, guess, slope=power + 1)))


def _kinds(*columns: Floats | Codes) -> tuple[Codes, Codes]:
    """Give one entry of each combination of values, and each entry's place among those."""
    order = np.lexsort(columns)
    is_first = np.append(True, np.diff(np.array(columns)[:, order]).any(axis=0))[: len(order)]
    kind = np.empty(len(order), np.intp)
    kind[order] = is_first.cumsum() - 1
    return order[is_first], kind


def _crossing(rising: Callable[[Floats], Floats], guess: Floats, slope: float) -> Floats:
    """Find where each of many rising functions crosses 0, from a guess and their rough slope.

    As in Brent's method, a secant's step gives way to bisection unless it stays within the bracket
    and the steps keep shrinking. That takes about 6 steps, where bisection alone would take 36.
    """
    left, right = (np.full(len(guess), end) for end in LOG_MULTIPLIER_RANGE)
    guess = guess.clip(left, right)
    value = rising(guess)
    step = (-value / slope).clip(-1, 1)
    last_size = size_before = right - left
    is_open = np.ones(len(guess), bool)
    while True:
        is_past = value > 0
        left, right = np.where(is_past, left, guess), np.where(is_past, guess, right)
        is_safe = (left <= guess + step) & (guess + step <= right) & (abs(step) < size_before / 2)
        step = np.where(is_safe, step, (left + right) / 2 - guess) * is_open
        guess = guess + step
        size_before, last_size = last_size, abs(step)
        # Beside a cliff a secant's step is small too, although the function is far from 0.
        is_open = (last_size > TOLERANCE) | (is_open & is_safe & (abs(value) > 1e-4))
        if not is_open.any():
            return np.asarray(guess)
        old_value, value = value, rising(guess)
        step = ratio(step * value, old_value - value)


def _largest_root(linear: Floats, constant: Floats) -> Floats:
    """Return the largest root of μ³ − μ² − linear·μ + constant, by Viète's formula."""
    radius = np.sqrt(1 + 3 * linear)
    cosine = clamp((2 + 9 * linear - 27 * constant) / (2 * radius * radius * radius), -1, 1)
    root: Floats = (1 + 2 * radius * np.cos(np.arccos(cosine) / 3)) / 3
    return root
