"""Defines a number together with its confidence interval."""

import math
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

import numpy as np

from classwise.metrics.counts import Floats

Number = TypeVar("Number", float, Floats)


@dataclass(frozen=True)
class Estimate(Generic[Number]):
    """An estimate is a value and the two ends of its interval, or a column of such.

    Whatever is undefined or unknown is NaN.
    """

    value: Number
    low: Number
    high: Number

    @property
    def direction(self: "Estimate[float]") -> Literal["better", "worse", "inconclusive"]:
        """Judge this estimate as a change, which is real only if its interval excludes 0."""
        return "better" if self.low > 0 else "worse" if self.high < 0 else "inconclusive"

    def at(self: "Estimate[Floats]", index: int) -> "Estimate[float]":
        """Return one estimate out of a column of them."""
        return Estimate(float(self.value[index]), float(self.low[index]), float(self.high[index]))


def point(value: float) -> Estimate[float]:
    """Make an estimate of a number that has no interval."""
    return Estimate(float(value), math.nan, math.nan)


def points(values: Floats) -> Estimate[Floats]:
    """Make a column of estimates of numbers that have no intervals."""
    unknown = np.broadcast_to(np.nan, values.shape)
    return Estimate(values, unknown, unknown)
