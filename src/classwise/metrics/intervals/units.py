"""Sorts rows into the units that the jackknife leaves out, and finds their effect on a mean."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import Codes, Floats, Totals, distinct, ratio, ratio_or_zero, sums
from classwise.metrics.intervals.jackknife import Influence


class Units(Struct, frozen=True, dict=True):
    """The entries of a table as units: each is some equal rows, or else a part of its group."""

    totals: Totals
    group: Codes | None

    @cached_property
    def weight(self) -> Floats:
        """Each entry's weight, scaled so that their sum is Kish's effective number of rows."""
        totals = self.totals
        if not totals.weighted:
            return totals.weight
        return totals.weight * ratio(totals.weight.sum(), totals.square.sum())

    @cached_property
    def copies(self) -> Floats:
        """The number of equal units that each unit stands for.

        An engine's entry has rows of unequal weights, which count as Kish's number of equal ones.
        """
        totals = self.totals
        if self.group is not None:
            return (sums(self.group, totals.weight, 0) > 0).astype(np.float64)
        if not totals.weighted:
            return totals.count
        return ratio_or_zero(totals.weight**2, totals.square)

    @cached_property
    def lost(self) -> Floats:
        """The weight that each entry loses when one of its units is left out."""
        if self.group is not None:
            return self.weight
        if not self.totals.weighted:
            return np.ones(len(self.weight))
        return ratio_or_zero(self.weight, self.copies)

    @cached_property
    def unweighted(self) -> "Units":
        """The same units, with every row weighing the same."""
        count = self.totals.count
        return Units(Totals(count, count, count), self.group) if self.totals.weighted else self

    def within(self, stratum: Codes) -> Callable[[Floats], Floats]:
        """Make a function from a metric's slope in each entry's weight to each unit's drop.

        Leaving a unit out scales up the rest of its stratum, so the slope understates the drop.
        """
        whole, lost, group = sums(stratum, self.weight, 0), self.lost, self.group
        if group is not None:
            part, _ = distinct([group, stratum], [len(self.copies), len(whole)])
            lost = sums(part, lost, 0)[part]
        left = 1 - ratio(lost, whole[stratum])
        factor = np.divide(self.lost, left, out=np.zeros(len(left)), where=left > 1e-12)
        if group is None:
            return lambda slope: slope * factor
        return lambda slope: sums(group, slope * factor, len(self.copies))

    @cached_property
    def _drops(self) -> Callable[[Floats], Floats]:
        return self.within(np.zeros(len(self.weight), np.intp))

    def mean(self, loss: Floats, least: float = 0, most: float = 1) -> Influence:
        """Give the influence on the mean of a loss that lies between two bounds."""
        rows = float(self.weight.sum())
        value = np.einsum("i,i->", self.weight, loss) / rows
        return Influence(
            value=np.array([value]),
            step=np.array([(most - least) / rows]),
            drop=self._drops((loss - value) / rows),
            copies=self.copies,
            least=least,
            most=most,
        )

    def mean_by_stratum(
        self, loss: Floats, stratum: Codes, shares: Floats, least: Floats, most: Floats
    ) -> Influence:
        """Give the influence on a mean whose strata have fixed shares, and bounds of their own."""
        rows = sums(stratum, self.weight, len(shares))
        means = ratio_or_zero(sums(stratum, self.weight * loss, len(shares)), rows)
        per_row = np.where(rows > 0, ratio(shares, rows), 0)
        steps = per_row * (most - least)
        return Influence(
            value=np.array([shares @ means if rows @ shares else np.nan]),
            step=np.nan_to_num(ratio([steps @ steps], steps.sum())),
            drop=self.within(stratum)((loss - means[stratum]) * per_row[stratum]),
            copies=self.copies,
            least=float(shares @ least),
            most=float(shares @ most),
        )
