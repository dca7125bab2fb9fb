"""Holds one run's answers on a set of test rows, and counts them once for all the metrics."""

from collections.abc import Container, Sequence
from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.metrics.counts import Codes, Floats, sums, tabulate, unit_codes
from classwise.metrics.intervals.jackknife import Influence
from classwise.metrics.intervals.units import Units
from classwise.metrics.labels.confusion import Confusion
from classwise.metrics.labels.table import LabelTable
from classwise.metrics.rates.hits import Hits
from classwise.metrics.scores.table import ScoreTable
from classwise.remember import lazy, remembered

FEW_ENTRIES = 2000
Tables = list[LabelTable]  # There is one for each repeat.


class RunInfluence(Struct, frozen=True):
    """A metric's mean influence over a run's repeats, and each repeat's own values."""

    mean: Influence
    by_repeat: Floats


class RunRows(Struct, frozen=True, kw_only=True, eq=False, dict=True):
    """What a metric is computed from. Runs whose hits share a partition are paired.

    Attributes:
        repeats: These are each repeat's predicted classes.
        scores: These are each repeat's scores, if the run has usable ones.
        influences: These have been worked out so far, by method.
    """

    truth: Codes
    group: Codes | None
    repeats: Sequence[Codes]
    hits: Hits
    scores: Sequence[ScoreTable] = ()
    influences: dict[object, RunInfluence] = {}

    @property
    def classes(self) -> int:
        """The number of classes."""
        return self.hits.partition.labels

    @lazy
    def confusion(self) -> Confusion:
        """The mean of the repeats' confusion matrices."""
        return Confusion.of(self.truth, self.repeats, self.classes, self.hits.partition.row_totals)

    @lazy
    def tables(self) -> Tables:
        """The rows, with those merged that are alike for this run."""
        return self._tables(self.repeats)

    @property
    def by_label(self) -> "RunRows":
        """The run with one class a row, which it is already unless its rows have sets."""
        return self

    def by_label_beside(self, old: "RunRows") -> Sequence["RunRows"]:
        """Give a paired run and this one in that way, still paired."""
        return old, self

    def predicted_rows(self, size: int) -> Floats:
        """Count the rows that are given each class or stray, as a (repeats × size) array."""
        totals = self.hits.partition.row_totals
        count = None if totals.single else totals.count
        return np.array([sums(codes, count, size) for codes in self.repeats])

    def is_paired_with(self, other: "RunRows") -> bool:
        """Tell whether both runs predicted the same rows."""
        return self.hits.partition is other.hits.partition

    @property
    def has_fixed_units(self) -> bool:
        """Whether its tables have the same units as those of any run that it is paired with.

        Its influences then serve every comparison. Otherwise the rows are merged again for each,
        which does not pay if they are few, or in groups, where few are still alike.
        """
        return self.group is not None or len(self.truth) <= FEW_ENTRIES

    @remembered
    def beside(self, old: "RunRows") -> tuple[Tables, Tables]:
        """Give a paired run's tables and this one's, merging the rows that are alike for both."""
        both = self._tables([*old.repeats, *self.repeats])
        return both[: len(old.repeats)], both[len(old.repeats) :]

    def lightened(self, kept: Container[object]) -> Self:
        """Give the run without its rankings and tables, and with only these methods' influences."""
        influences = {method: own for method, own in self.influences.items() if method in kept}
        return replace(self, scores=[replace(own) for own in self.scores], influences=influences)

    def _tables(self, repeats: Sequence[Codes]) -> Tables:
        totals = self.hits.partition.row_totals
        truth, columns = self.truth, list(repeats)
        if not self.has_fixed_units:  # A row that is left out takes its own weight along.
            apart = unit_codes(totals, self.group)
            (truth, *columns), totals = tabulate([truth, *repeats, *apart], totals)
        units = Units(totals, self.group)
        return [
            LabelTable(units=units, truth=truth, predicted=predicted, classes=self.classes)
            for predicted in columns[: len(repeats)]
        ]
