"""Sorts rows into the units that the jackknife leaves out, and finds their effect on a mean."""

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import (
    Codes,
    Floats,
    Totals,
    distinct,
    look_up,
    ratio,
    ratio_or_zero,
    sums,
)
from classwise.metrics.intervals.jackknife import Influence
from classwise.remember import lazy


class Units(Struct, frozen=True, dict=True):
    """The entries of a table as units: each is some equal rows, or else a part of its group."""

    totals: Totals
    group: Codes | None

    @lazy
    def weight(self) -> Floats:
        """Each entry's weight, scaled so that their sum is Kish's effective number of rows."""
        return self.totals.weight * self._scale if self.totals.weighted else self.totals.weight

    @lazy
    def _scale(self) -> float:
        totals = self.totals
        return float(ratio(totals.weight.sum(), totals.square.sum())) if totals.weighted else 1

    @lazy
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

    @lazy
    def lost(self) -> Floats:
        """The weight that each entry loses when one of its units is left out."""
        if self.group is not None:
            return self.weight
        if not self.totals.weighted:
            return np.broadcast_to(1.0, len(self.weight))
        return ratio_or_zero(self.weight, self.copies)

    @property
    def are_alike(self) -> bool:
        """Whether every unit is one row of weight 1."""
        return self.group is None and not self.totals.weighted

    @property
    def unweighted(self) -> "Units":
        """The same units, with every row weighing the same."""
        count = self.totals.count
        return Units(Totals(count, count, count), self.group) if self.totals.weighted else self

    def drops(self, slope: Floats, stratum: Codes | None = None) -> Floats:
        """Turn a metric's slope in each entry's weight into each unit's drop."""
        return self.by_unit(slope * self.leverage(stratum))

    def leverage(self, stratum: Codes | None) -> Floats:
        """Give the factor from a metric's slope in each entry's weight to that entry's drop.

        Leaving a unit out scales up the rest of its stratum, so the slope understates the drop.
        Without strata, all the entries are one.
        """
        if stratum is None:
            whole = self.weight.sum(keepdims=True)
            if self.are_alike:
                return _scaled_up(np.ones(1), whole)
            lost = self.lost if self.group is None else self.by_unit(self.lost)[self.group]
            return self.lost * _scaled_up(lost, whole)
        whole = self.totals.total(stratum, int(stratum.max()) + 1).weight * self._scale
        if self.are_alike:
            return look_up(_scaled_up(np.ones(1), whole), stratum)
        if self.group is None:
            return self.lost * _scaled_up(self.lost, whole[stratum])
        part, (_, its_stratum) = distinct([self.group, stratum], [len(self.copies), len(whole)])
        return self.lost * look_up(_scaled_up(sums(part, self.lost, 0), whole[its_stratum]), part)

    def by_unit(self, values: Floats) -> Floats:
        """Add up a value of each entry within each unit."""
        return values if self.group is None else sums(self.group, values, len(self.copies))

    def mean(self, loss: Floats, least: float = 0, most: float = 1) -> Influence:
        """Give the influence on the mean of a loss that lies between two bounds."""
        rows = float(self.weight.sum())
        value = np.einsum("i,i->", self.weight, loss) / rows
        return Influence(
            value=np.array([value]),
            step=np.array([(most - least) / rows]),
            drop=self.drops((loss - value) / rows),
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
            drop=self.drops((loss - means[stratum]) * per_row[stratum], stratum),
            copies=self.copies,
            least=float(shares @ least),
            most=float(shares @ most),
        )


def _scaled_up(lost: Floats, whole: Floats) -> Floats:
    """Give the factor by which the rest of a stratum makes up for a loss; 0 if nothing is left."""
    left = 1 - ratio(lost, whole)
    return np.divide(1, left, out=np.zeros(len(left)), where=left > 1e-12)
