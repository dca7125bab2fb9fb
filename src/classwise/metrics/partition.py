"""How a sample's rows fall into cells, and the questions that can be asked of those cells."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from classwise.metrics.counts import Codes, Flags, Floats, Totals, distinct, ratio, sums
from classwise.metrics.groups import Clusters, GroupEffect


@dataclass(frozen=True, kw_only=True)
class Averages:
    """Cells gathered into strata, and strata into questions.

    A question's answer is the plain mean over those of its strata that have weight.
    """

    partition: "Partition"
    stratum: Codes  # of each cell
    average: Codes  # of each stratum
    count: int

    def by_stratum(self, by_cell: Floats) -> Floats:
        return sums(self.stratum, by_cell, len(self.average))

    @cached_property
    def weight(self) -> Floats:
        return self.by_stratum(self.partition.cell_totals.weight)

    @cached_property
    def strata(self) -> Floats:
        """How many strata each question averages over."""
        return sums(self.average, self.weight > 0, self.count)

    @cached_property
    def share(self) -> Floats:
        """Each stratum's share of its question's answer."""
        return (self.weight > 0) / np.maximum(self.strata, 1)[self.average]

    def rates(self, right_by_cell: Floats) -> Floats:
        """The rates, given the weight of the rows that are right in each cell."""
        own = np.nan_to_num(ratio(self.by_stratum(right_by_cell), self.weight))
        return np.minimum(ratio(sums(self.average, own, self.count), self.strata), 1)

    @cached_property
    def group_effect(self) -> GroupEffect | None:
        if self.partition.clusters is None:
            return None
        unit_share = np.nan_to_num(ratio(self.share, self.weight))
        return GroupEffect.of(
            self.partition.clusters, self.stratum, self.average, self.count, unit_share
        )


Averaging = Callable[["Partition"], Averages]


@dataclass(frozen=True, kw_only=True)
class Partition:
    """A sample's rows in cells: one for each class that occurs in each slice."""

    cell: Codes  # of each row
    row_totals: Totals
    label: Codes  # of each cell
    labels: int
    slice: Codes  # each cell's slice
    slices: int
    clusters: Clusters | None
    _averages: dict[Averaging, Averages] = field(default_factory=dict)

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
        return len(self.label)

    @cached_property
    def cell_totals(self) -> Totals:
        return self.row_totals.total(self.cell, self.cells)

    def averages(self, averaging: Averaging) -> Averages:
        """The questions, prepared once for all the runs that share these rows."""
        if averaging not in self._averages:
            self._averages[averaging] = averaging(self)
        return self._averages[averaging]


def balanced(partition: Partition) -> Averages:
    """Balanced accuracy in each slice."""
    return Averages(
        partition=partition,
        stratum=np.arange(partition.cells),
        average=partition.slice,
        count=partition.slices,
    )


def plain(partition: Partition) -> Averages:
    """Plain accuracy in each slice."""
    return Averages(
        partition=partition,
        stratum=partition.slice,
        average=np.arange(partition.slices),
        count=partition.slices,
    )


def by_class(partition: Partition) -> Averages:
    """The share of each class's rows that are right."""
    return Averages(
        partition=partition,
        stratum=partition.label,
        average=np.arange(partition.labels),
        count=partition.labels,
    )


def balanced_over(chosen: Flags) -> Averaging:
    """Two balanced accuracies: over the chosen classes, and over the rest."""
    return lambda partition: Averages(
        partition=partition, stratum=partition.label, average=np.where(chosen, 0, 1), count=2
    )
