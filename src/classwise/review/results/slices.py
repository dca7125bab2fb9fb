"""Defines the results of slices: those that the user names, and those that a search finds."""

from dataclasses import dataclass

from classwise.metrics.counts import Floats
from classwise.metrics.estimate import Estimate


@dataclass(frozen=True, kw_only=True)
class RateTable:
    """A rate table holds one run's rate as (classes × slices) arrays, with NaN where undefined.

    Attributes:
        change: This is a candidate's change from the baseline.
        count: These are the rows of "141 of 249": never weighted, and with repeats a mean.
    """

    estimate: Estimate[Floats]
    change: Estimate[Floats] | None
    count: Floats
    out_of: Floats


@dataclass(frozen=True, kw_only=True)
class ClassRates:
    """Class rates are each class's recall, precision and false-positive rate in each slice.

    Attributes:
        classes: These are the tables' classes: all that have rows, or those that matter most.
        by_run: It is keyed by run, and then by the name of the metric.
        change_level: This is the confidence level of the changes.
    """

    classes: list[int]
    by_run: dict[str, dict[str, RateTable]]
    change_level: float
