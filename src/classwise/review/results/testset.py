"""Defines what is known of the rows that a run was scored on."""

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import Flags, Floats

SMALL_CLASS = 30  # A class with fewer rows than this is too small to judge well.


class TestSet(Struct, frozen=True, kw_only=True):
    """A test set describes the rows that a run was scored on.

    Attributes:
        support: This is each class's number of rows.
        weight: This is each class's weight, which without weights is its support.
        groups: This is the number of groups, if the rows come in groups.
    """

    __test__ = False  # Otherwise pytest would collect it by its name.

    support: Floats
    weight: Floats
    weighted: bool
    groups: int | None

    @property
    def rows(self) -> int:
        """Return the number of rows."""
        return round(float(self.support.sum()))

    @property
    def present(self) -> Flags:
        """Tell for each class whether it has weight, and so counts in balanced accuracy."""
        return self.weight > 0

    @property
    def large(self) -> Flags:
        """Tell for each class whether it is present and has enough rows to be judged well."""
        return self.present & (self.support >= SMALL_CLASS)

    @property
    def class_count(self) -> int:
        """Return the number of classes that balanced accuracy averages over."""
        return int(self.present.sum())

    @property
    def chance(self) -> float:
        """Return the balanced accuracy of guessing."""
        return 1 / self.class_count

    @property
    def shares(self) -> Floats:
        """Return each class's share of the weight."""
        return self.weight / float(self.weight.sum())

    @property
    def largest(self) -> int:
        """Return the class that has the most weight."""
        return int(self.weight.argmax())

    @property
    def commonest(self) -> tuple[int, ...]:
        """Return the one answer that gets most rows right, as its classes."""
        return (self.largest,)

    @property
    def majority_baseline(self) -> float:
        """Return the plain accuracy of always answering the largest class."""
        return float(self.shares[self.largest])

    @property
    def rarest(self) -> int:
        """Return the class that has the fewest rows, among those present."""
        return int(np.where(self.present, self.support, np.inf).argmin())


class LabelTestSet(TestSet, frozen=True, kw_only=True):
    """A test set whose rows have any number of labels, so that the labels' rows overlap."""

    all_rows: int
    all_weight: float
    commonest_set: tuple[int, ...]
    commonest_weight: float

    @property
    def rows(self) -> int:
        """Return the number of rows."""
        return self.all_rows

    @property
    def chance(self) -> float:
        """Return the balanced accuracy of guessing yes or no."""
        return 0.5

    @property
    def shares(self) -> Floats:
        """Return the share of the weight that has each label."""
        return self.weight / self.all_weight

    @property
    def commonest(self) -> tuple[int, ...]:
        """Return the commonest set of labels, which may be empty."""
        return self.commonest_set

    @property
    def majority_baseline(self) -> float:
        """Return the exact match of always answering that set."""
        return self.commonest_weight / self.all_weight
