"""Defines a number together with its confidence interval."""

from collections.abc import Callable
from typing import Any, Generic, Literal, TypeVar

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import Floats, clamp

Number = TypeVar("Number", float, Floats)
Direction = Literal["better", "worse", "inconclusive"]


class Estimate(Struct, Generic[Number], frozen=True):
    """An estimate is a value and the two ends of its interval, or a column of such.

    Whatever is undefined or unknown is NaN. A rough interval is known to hold the truth too seldom.
    """

    value: Number
    low: Number
    high: Number
    rough: bool = False

    @property
    def direction(self: "Estimate[float]") -> Direction:
        """Judge this estimate as a change, which is real only if its interval excludes 0."""
        return "better" if self.low > 0 else "worse" if self.high < 0 else "inconclusive"

    def at(self: "Estimate[Floats]", index: int) -> "Estimate[float]":
        """Return one estimate out of a column of them."""
        value, low, high = (float(own[index]) for own in (self.value, self.low, self.high))
        return Estimate(value, low, high, self.rough)

    def mapped(self, change: Callable[[Any], Any]) -> "Estimate[Number]":
        """Apply a function that only rises, or only falls, to the value and both ends."""
        one, other = change(self.low), change(self.high)
        return Estimate(
            change(self.value), np.minimum(one, other), np.maximum(one, other), self.rough
        )

    def within(self: "Estimate[Floats]", least: float, most: float) -> "Estimate[Floats]":
        """Keep all three inside a range, and the ends around the value, whatever rounding did."""
        value = clamp(self.value, least, most)
        return Estimate(
            value, clamp(self.low, least, value), clamp(self.high, value, most), self.rough
        )


UNDEFINED = Estimate(np.nan, np.nan, np.nan)
