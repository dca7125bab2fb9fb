"""Holds the counterpart of a confusion matrix, where a row has any number of labels."""

import numpy as np

from classwise.metrics.counts import Floats, Totals, ratio_or_zero
from classwise.metrics.labels.confusion import Confusion
from classwise.remember import lazy


class SwapMatrix(Confusion, frozen=True, kw_only=True, dict=True):
    """Of multi-label data, it has the label missed down, and the label wrongly added across.

    A row lies in a cell for each such pair that it has, and none lies on the diagonal. The code
    `classes` is any invalid label, and the next one is nothing missed, or nothing added.

    Attributes:
        by_label: It gives each label's own counts, and has all the rows as its last class.
    """

    by_label: Confusion

    def merging_others(self) -> "Confusion":
        """Return it as it is, since the invalid labels already share a column."""
        return self

    @lazy
    def actual(self) -> Totals:
        """Return the totals of the rows that have each label."""
        return self.by_label.actual.take(np.arange(self.classes))

    @lazy
    def flagged(self) -> Totals:
        """Return the totals of the rows that are given each label."""
        return self.by_label.flagged.take(np.arange(self.classes))

    @lazy
    def right(self) -> Totals:
        """Return the totals of the rows that are rightly given each label."""
        return self.by_label.right.take(np.arange(self.classes))

    @lazy
    def shares(self) -> Floats:
        """Return each cell's share of the missed label's rows; with none missed, of all rows."""
        return ratio_or_zero(self.totals.weight, self.by_label.actual.weight[self.true])
