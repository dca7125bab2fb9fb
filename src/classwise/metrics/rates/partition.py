"""Sorts a sample's rows into cells, and says how each rate averages those cells."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.metrics.counts import (
    Codes,
    Flags,
    Floats,
    Totals,
    distinct,
    ratio,
    ratio_or_zero,
    sums,
)
from classwise.metrics.rates.groups import Clusters, GroupEffect
from classwise.remember import lazy, remembered

HALF_EVIDENCE = 300  # A class of this many rows counts half as much as a very large one.


class Averages(Struct, frozen=True, kw_only=True, dict=True):
    """Averages define a set of rates, such as the balanced accuracy of each slice.

    Cells are pooled into strata, and each average is the mean of the rates of those of its
    strata that have weight.

    Attributes:
        cell_weight: This is the weight of each of the partition's cells.
        stratum: This is each cell's stratum.
        average: This is the average that each stratum belongs to.
        count: This is the number of averages.
        emphasis: This is how much each stratum counts in its average.
    """

    cell_weight: Floats
    clusters: Clusters | None
    stratum: Codes
    average: Codes
    count: int
    emphasis: Floats | float = 1

    def by_stratum(self, by_cell: Floats) -> Floats:
        """Add up a value of each cell within each stratum."""
        return sums(self.stratum, by_cell, len(self.average))

    @lazy
    def weight(self) -> Floats:
        """Return each stratum's weight."""
        return self.by_stratum(self.cell_weight)

    @lazy
    def strata(self) -> Floats:
        """Return the number of strata that each average is taken over."""
        return sums(self.average, self.weight > 0, self.count)

    @lazy
    def share(self) -> Floats:
        """Return each stratum's share of its average."""
        return ratio_or_zero(self._counted, self._total(self._counted)[self.average])

    def rates(self, right_by_cell: Floats) -> Floats:
        """Return each average, given the weight of the rows that are right in each cell."""
        own = ratio_or_zero(self.by_stratum(right_by_cell), self.weight)
        return np.minimum(ratio(self._total(own * self._counted), self._total(self._counted)), 1)

    @lazy
    def _counted(self) -> Floats:
        return np.asarray((self.weight > 0) * self.emphasis, np.float64)

    def _total(self, by_stratum: Floats) -> Floats:
        return sums(self.average, by_stratum, self.count)

    @lazy
    def group_effect(self) -> GroupEffect | None:
        """Return how the groups divide these averages, or None if the rows have no groups."""
        if self.clusters is None:
            return None
        unit_share = ratio_or_zero(self.share, self.weight)
        return GroupEffect.of(self.clusters, self.stratum, self.average, self.count, unit_share)


# An averaging chooses a kind of rate, such as `balanced`, by saying how it averages the cells.
Averaging = Callable[["Partition"], Averages]


class Partition(Struct, frozen=True, kw_only=True, dict=True):
    """A partition sorts a sample's rows into cells, one for each class in each slice.

    Attributes:
        cell: This is each row's cell.
        row_totals: These are each row's count and weight.
        label: This is each cell's class, of which there are `labels`.
        slice: This is each cell's slice, of which there are `slices`.
        clusters: They divide the cells by group, if the rows have groups.
    """

    cell: Codes
    row_totals: Totals
    label: Codes
    labels: int
    slice: Codes
    slices: int
    clusters: Clusters | None

    @classmethod
    def of(
        cls,
        label: Codes,
        labels: int,
        totals: Totals,
        group: Codes | None = None,
        row_slice: Codes | None = None,
        slices: int = 1,
    ) -> "Partition":
        """Sort rows into cells by their label and slice. Without slices, a cell is a class."""
        cell_label: Codes = np.arange(labels)
        cell, cell_slice = label, np.zeros_like(cell_label)
        if row_slice is not None:
            cell, (cell_slice, cell_label) = distinct([row_slice, label], [slices, labels])
        clusters = None if group is None else Clusters.of(cell, len(cell_label), group, totals)
        return cls(
            cell=cell,
            row_totals=totals,
            label=cell_label,
            labels=labels,
            slice=cell_slice,
            slices=slices,
            clusters=clusters,
        )

    @property
    def cells(self) -> int:
        """Return the number of cells."""
        return len(self.label)

    @lazy
    def cell_totals(self) -> Totals:
        """Return each cell's rows and weights."""
        return self.row_totals.total(self.cell, self.cells)

    @remembered
    def averages(self, averaging: Averaging) -> Averages:
        """Apply an averaging to these cells, only once for all the runs that share them."""
        return averaging(self)

    def pooled(self, stratum: Codes, average: Codes, count: int) -> Averages:
        """Pool the cells into strata, and those into so many averages."""
        return Averages(
            cell_weight=self.cell_totals.weight,
            clusters=self.clusters,
            stratum=stratum,
            average=average,
            count=count,
        )


def balanced(partition: Partition) -> Averages:
    """Define balanced accuracy in each slice, in which every class is a stratum."""
    return partition.pooled(np.arange(partition.cells), partition.slice, partition.slices)


def plain(partition: Partition) -> Averages:
    """Define plain accuracy in each slice, which is one stratum."""
    return partition.pooled(partition.slice, np.arange(partition.slices), partition.slices)


def by_class(partition: Partition) -> Averages:
    """Define the share of each class's rows that are right."""
    return partition.pooled(partition.label, np.arange(partition.labels), partition.labels)


def by_evidence(partition: Partition) -> Averages:
    """Define a mean recall in which a class counts for less while it has too few rows to tell."""
    rows = partition.cell_totals.count
    return replace(balanced(partition), emphasis=rows / (rows + HALF_EVIDENCE))


def balanced_over(chosen: Flags) -> Averaging:
    """Define two balanced accuracies: one over the chosen classes, and one over the rest."""
    return lambda partition: partition.pooled(partition.label, np.where(chosen, 0, 1), 2)
