"""Draws an interval for any metric from how much it moves when each unit is left out.

A unit is a row, or a group where there are groups. docs/statistics.md gives the formulas.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.metrics.counts import Codes, Floats, distinct, ratio, sums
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
        rate, step = np.clip((self.value - self.least) / span, 0, 1), self.step / span
        rows = ratio(rate * (1 - rate) + step, self._variance(alpha) / span**2 + step**2)
        margin = z * np.sqrt(rows * rate * (1 - rate) + z**2 / 4)
        low, high = ((rows * rate + z**2 / 2 + sign * margin) / (rows + z**2) for sign in (-1, 1))
        is_fixed = self.step == 0  # No mistake would move it, as where none has a cost.
        low, high = (np.where(is_fixed, self.value, self.least + span * x) for x in (low, high))
        return Estimate(self.value, low, high, self.rough)

    def change_from(self, old: "Influence", alpha: float) -> Estimate[Floats]:
        """Give the change from another run on the same units, with its interval."""
        change, both = _combined([self, old], [1, -1]), (self.step + old.step) / 2
        margin = normal_quantile(alpha) * np.sqrt(change._variance(alpha) + both**2 / 2)
        span = max(self.most, old.most) - self.least
        low, high = (np.clip(change.value + sign * margin, -span, span) for sign in (-1, 1))
        return Estimate(change.value, low, high)

    @staticmethod
    def mean(repeats: Sequence["Influence"]) -> "Influence":
        """Average the influences of a run's repeats, or of one run's classes."""
        if len(repeats) == 1:
            return repeats[0]
        return replace(
            _combined(repeats, [1 / len(repeats)] * len(repeats)),
            step=np.mean([own.step for own in repeats], axis=0),
            most=max(own.most for own in repeats),
            rough=any(own.rough for own in repeats),
        )

    def _variance(self, alpha: float) -> Floats:
        """Give the jackknife's variance, widened by Student's t where few units carry it."""
        units, count = self.units or float(self.copies.sum()), len(self.value)
        copies = self.copies if self.pairs is None else self.copies[self.pairs[1]]

        def total(values: Floats) -> Floats:
            if self.pairs is None:
                return np.array([np.einsum("i,i->", copies, values)])
            return sums(self.pairs[0], copies * values, count)

        mean = total(self.drop) / units
        square = np.square(self.drop - (mean if self.pairs is None else mean[self.pairs[0]]))
        unlisted = 0 if self.pairs is None else (units - sums(self.pairs[0], copies, count)).clip(0)
        spread = total(square) + unlisted * mean**2
        tails = ratio(total(np.square(square)) + unlisted * mean**4, spread**2) - 1 / units
        freedom = np.where(tails > 1e-12, ratio(2, tails), np.inf).clip(1, max(units - 1, 1))
        widening = student_quantile(freedom, alpha) / normal_quantile(alpha)
        return np.asarray(spread * (units - 1) / units * widening**2)


def _combined(parts: Sequence[Influence], factors: Sequence[float]) -> Influence:
    """Add up multiples of several influences on the same units."""
    first = parts[0]
    value = np.sum([factor * own.value for own, factor in zip(parts, factors, strict=True)], axis=0)
    drops = [factor * own.drop for own, factor in zip(parts, factors, strict=True)]
    if first.pairs is None:
        return replace(first, value=value, drop=sum(drops[1:], drops[0]))
    columns = [np.concatenate(own) for own in zip(*(own.pairs or () for own in parts), strict=True)]
    pair, (which, unit) = distinct(columns, [len(value), len(first.copies)])
    drop = sums(pair, np.concatenate(drops), len(which))
    return replace(first, value=value, drop=drop, pairs=(which, unit))
