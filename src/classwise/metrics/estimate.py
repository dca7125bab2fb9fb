"""Defines a number together with its confidence interval."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

import numpy as np

from classwise.metrics.counts import Floats

Number = TypeVar("Number", float, Floats)


@dataclass(frozen=True)
class Estimate(Generic[Number]):
    """An estimate is a value and the two ends of its interval, or a column of such.

    Whatever is undefined or unknown is NaN. A rough interval is known to hold the truth too seldom.
    """

    value: Number
    low: Number
    high: Number
    rough: bool = False

    @property
    def direction(self: "Estimate[float]") -> Literal["better", "worse", "inconclusive"]:
        """Judge this estimate as a change, which is real only if its interval excludes 0."""
        return "better" if self.low > 0 else "worse" if self.high < 0 else "inconclusive"

    def at(self: "Estimate[Floats]", index: int) -> "Estimate[float]":
        """Return one estimate out of a column of them."""
        ends = (float(end[index]) for end in (self.value, self.low, self.high))
        return Estimate(next(ends), next(ends), next(ends), self.rough)

    def mapped(self, change: Callable[[Any], Any]) -> "Estimate[Number]":
        """Apply a function that only rises, or only falls, to the value and both ends."""
        one, other = change(self.low), change(self.high)
        return Estimate(
            change(self.value), np.minimum(one, other), np.maximum(one, other), self.rough
        )

    def within(self: "Estimate[Floats]", least: float, most: float) -> "Estimate[Floats]":
        """Keep the interval inside a range, and around its value whatever rounding did."""
        low, high = self.low.clip(least, self.value), self.high.clip(self.value, most)
        return Estimate(self.value, low, high, self.rough)
