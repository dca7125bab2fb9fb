"""A number with its interval."""

import math
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

import numpy as np

from classwise.metrics.counts import Floats

Number = TypeVar("Number", float, Floats)


@dataclass(frozen=True)
class Estimate(Generic[Number]):
    """One number, or a column of them. Whatever is undefined or unknown is NaN."""

    value: Number
    low: Number
    high: Number

    @property
    def direction(self: "Estimate[float]") -> Literal["better", "worse", "inconclusive"]:
        """Of a change: it is real where its interval excludes 0."""
        return "better" if self.low > 0 else "worse" if self.high < 0 else "inconclusive"

    def at(self: "Estimate[Floats]", index: int) -> "Estimate[float]":
        return Estimate(float(self.value[index]), float(self.low[index]), float(self.high[index]))


def point(value: float) -> Estimate[float]:
    """A number that has no interval."""
    return Estimate(float(value), math.nan, math.nan)


def points(values: Floats) -> Estimate[Floats]:
    unknown = np.broadcast_to(np.nan, values.shape)
    return Estimate(values, unknown, unknown)
