"""Draws an interval for any metric from how much it moves when each unit is left out.

A unit is a row, or a group where there are groups. docs/statistics.md gives the formulas.
"""

from collections.abc import Iterable

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.metrics.counts import Codes, Floats, blocks, clamp, distinct, look_up, ratio, sums
from classwise.metrics.estimate import Estimate
from classwise.metrics.intervals.quantiles import normal_quantile, student_quantile


class Influence(Struct, frozen=True, kw_only=True):
    """One metric's values, such as one for each class, and what each unit contributes to them.

    Attributes:
        step: This is about how far one more mistake would move each value.
        least: This is the lowest possible value, as `most` is the highest.
        drop: This is a value minus that value without a unit.
        copies: This is how many equal units each unit stands for.
        pairs: These are each drop's value and unit. Without them there is one value, and a drop
            for every unit; with them, the drops that are not listed are 0.
        units: This is the number of units, where `copies` do not add up to it.
        rough: It is true where the interval is known to hold the truth too seldom.
    """

    value: Floats
    step: Floats
    drop: Floats
    copies: Floats
    least: float = 0
    most: float = 1
    pairs: tuple[Codes, Codes] | None = None
    units: float | None = None
    rough: bool = False

    def interval(self, alpha: float) -> Estimate[Floats]:
        """Give Wilson's interval, on as many rows as would have this much spread."""
        span, z = (self.most - self.least) or 1, normal_quantile(alpha)
        rate, step = clamp((self.value - self.least) / span, 0, 1), self.step / span
        rows = ratio(rate * (1 - rate) + step, self._variance(alpha) / span**2 + step**2)
        margin = z * np.sqrt(rows * rate * (1 - rate) + z**2 / 4)
        low, high = ((rows * rate + z**2 / 2 + sign * margin) / (rows + z**2) for sign in (-1, 1))
        is_fixed = self.step == 0  # No mistake would move it, as where none has a cost.
        low, high = (np.where(is_fixed, self.value, self.least + span * x) for x in (low, high))
        return Estimate(self.value, low, high, self.rough)

    def change_from(self, old: "Influence", alpha: float) -> Estimate[Floats]:
        """Give the change from another run on the same units, with its interval."""
        change, both = self._plus(old, -1), (self.step + old.step) / 2
        margin = normal_quantile(alpha) * np.sqrt(change._variance(alpha) + both**2 / 2)
        span = max(self.most, old.most) - self.least
        low, high = (clamp(change.value + sign * margin, -span, span) for sign in (-1, 1))
        return Estimate(change.value, low, high)

    @staticmethod
    def mean(repeats: Iterable["Influence"]) -> "Influence":
        """Average the influences of a run's repeats, with only one of them held at a time."""
        others = iter(repeats)
        total, count = next(others), 1
        for own in others:
            total = replace(
                total._plus(own, 1),
                step=total.step + own.step,
                most=max(total.most, own.most),
                rough=total.rough or own.rough,
            )
            count += 1
        if count == 1:
            return total
        value, step, drop = total.value / count, total.step / count, total.drop / count
        return replace(total, value=value, step=step, drop=drop)

    def _plus(self, other: "Influence", sign: int) -> "Influence":
        """Add or subtract another's values and drops, which are on the same units."""
        value, drop = self.value + sign * other.value, sign * other.drop
        if self.pairs is None or other.pairs is None:
            drop += self.drop
            return replace(self, value=value, drop=drop)
        which, unit = map(np.concatenate, zip(self.pairs, other.pairs, strict=True))
        pair, (unit, which) = distinct([unit, which], [len(self.copies), len(value)])
        drop = sums(pair, np.append(self.drop, drop), len(which))
        return replace(self, value=value, drop=drop, pairs=(which, unit))

    def _variance(self, alpha: float) -> Floats:
        """Give the jackknife's variance, widened by Student's t where few units carry it."""
        units = self.units or float(self.copies.sum())
        squares, fourth_powers = self._moments(units)
        tails = ratio(fourth_powers, squares**2) - 1 / units
        freedom = np.minimum(2 / np.fmax(tails, 1e-300), units - 1)
        widening = student_quantile(np.maximum(freedom, 1), alpha) / normal_quantile(alpha)
        return np.asarray(squares * (units - 1) / units * widening**2)

    def _moments(self, units: float) -> tuple[Floats, Floats]:
        """Add up the second and the fourth powers of each value's drops, about their mean."""
        if self.pairs is None:
            mean, second, fourth = np.einsum("i,i", self.copies, self.drop) / units, 0.0, 0.0
            for block in blocks(len(self.drop)):
                square = np.square(self.drop[block] - mean)
                weighted = square * self.copies[block]
                second, fourth = (
                    second + weighted.sum(),
                    fourth + np.einsum("i,i", weighted, square),
                )
            return np.array([second]), np.array([fourth])
        which, count = self.pairs[0].astype(np.intp), len(self.value)
        copies = look_up(self.copies, self.pairs[1])
        mean = sums(which, copies * self.drop, count) / units
        unlisted = np.maximum(units - sums(which, copies, count), 0)
        square = np.square(self.drop - mean[which])
        weighted = square * copies
        return (
            sums(which, weighted, count) + unlisted * mean**2,
            sums(which, weighted * square, count) + unlisted * mean**4,
        )
