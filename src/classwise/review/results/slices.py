"""Defines the results of slices: those that the user names, and those that a search finds."""

from typing import Literal

from msgspec import Struct

from classwise.metrics.counts import Floats
from classwise.metrics.estimate import Estimate

Operator = Literal["=", "<=", ">", "length <=", "length >", "has word", "has character"]


class RateTable(Struct, frozen=True, kw_only=True):
    """A rate table holds one run's rate as (classes × slices) arrays, with NaN where undefined.

    Attributes:
        change: This is a candidate's change from the baseline.
        count: These are the rows of "141 of 249": never weighted, and with repeats a mean.
    """

    estimate: Estimate[Floats]
    change: Estimate[Floats] | None
    count: Floats
    out_of: Floats


class ClassRates(Struct, frozen=True, kw_only=True):
    """Class rates are each class's recall, precision and false-positive rate in each slice.

    Attributes:
        classes: These are the tables' classes: all that have rows, or those that matter most.
        by_run: It is keyed by run, and then by the name of the metric.
    """

    classes: list[int]
    by_run: dict[str, dict[str, RateTable]]


class Condition(Struct, frozen=True, kw_only=True):
    """A condition picks rows by one column. Its texts are the user's, and are not escaped.

    Attributes:
        value: An empty text stands for the empty cells. A character is one punctuation mark, or
            the name of a kind, such as "a digit".
        is_public: It is true if the user slices by the column, so that a comment may name values.
    """

    column: str
    operator: Operator
    value: str | float
    is_public: bool = False


class FoundSlice(Struct, frozen=True, kw_only=True):
    """A found slice is the rows that meet one or two conditions. Its numbers are never weighted.

    Attributes:
        against: This is the baseline, or None for a slice in which a run is weak by itself.
        inside: This is the change in plain accuracy there; without a baseline, the error rate.
        elsewhere: This is the same in all the other rows.
        expected: This is what `inside` would be if its rows did as their classes do overall.
        mistakes: These are its broken rows, of `all_mistakes`; without a baseline, its wrong ones.
    """

    model: str
    against: str | None
    conditions: tuple[Condition, ...]
    rows: int
    inside: float
    elsewhere: float
    expected: float
    mistakes: int
    all_mistakes: int

    @property
    def columns(self) -> set[str]:
        """Return the columns that pick its rows."""
        return {condition.column for condition in self.conditions}


class SliceSearch(Struct, frozen=True, kw_only=True):
    """A slice search says what was tried, and what was found. Found slices may overlap.

    Attributes:
        found: Those of comparisons come first, and each run's clearest before its others.
        conditions: This many were tried in the `columns`: each alone, and the likeliest in pairs.
        left_out: These columns seem to derive from the truth, the predictions or the scores.
    """

    found: tuple[FoundSlice, ...]
    conditions: int
    columns: tuple[str, ...]
    left_out: tuple[str, ...]
