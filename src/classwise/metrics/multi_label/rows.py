"""Counts a multi-label run's rows into what the metrics of any run are computed from."""

from collections.abc import Sequence

import numpy as np

from classwise.metrics.counts import (
    Codes,
    Flags,
    Floats,
    Totals,
    look_up,
    narrow,
    tabulate,
    tabulate_mean,
    unit_codes,
)
from classwise.metrics.intervals.units import Units
from classwise.metrics.labels.confusion import Confusion
from classwise.metrics.labels.table import LabelTable
from classwise.metrics.multi_label.confusion import SwapMatrix
from classwise.metrics.multi_label.label_sets import LabelSets, Overlay
from classwise.metrics.rates.hits import Hits
from classwise.metrics.rates.partition import Partition
from classwise.metrics.run_rows import RunRows, Tables
from classwise.remember import lazy, remembered


class SetTable(LabelTable, frozen=True, kw_only=True, dict=True):
    """One repeat's sets. A unit that is left out takes all its labels along, as they err together.

    Attributes:
        row: This is each pair's row.
        kind: This is four times each pair's label, plus its state.
    """

    sets: LabelSets
    row: Codes
    kind: Codes

    @property
    def is_invalid(self) -> Flags:
        """Whether each row is given a label that the truth lacks."""
        return look_up(self.sets.is_invalid, self.predicted)

    @lazy
    def _pairs(self) -> tuple[Codes, Codes]:
        return self.row, self.kind


class SetRows(RunRows, frozen=True, kw_only=True, eq=False, dict=True):
    """A run whose codes stand for sets. Its hits are the rows that it gets exactly right."""

    sets: LabelSets

    @property
    def classes(self) -> int:
        """The number of labels."""
        return self.sets.classes

    @lazy
    def confusion(self) -> Confusion:
        """The mean of the repeats' swaps."""
        totals, cells = self.hits.partition.row_totals, []
        for column in range(1, len(self.repeats) + 1):
            swaps = self._overlay.swaps(column, len(self.truth))
            cells.append(tabulate([swaps.missed, swaps.added], totals.take(swaps.row)))
        (missed, added), swapped = tabulate_mean(cells)
        return SwapMatrix(
            classes=self.classes,
            true=missed,
            predicted=added,
            totals=swapped,
            by_label=self.by_label.confusion,
        )

    @lazy
    def tables(self) -> Tables:
        """Each repeat's pairs of a row and a valid label."""
        units, overlay = Units(self.hits.partition.row_totals, self.group), self._overlay
        is_valid = overlay.label < self.classes
        valid = slice(None) if is_valid.all() else is_valid
        row, has = overlay.row[valid], overlay.has[:, valid].view(np.int8)
        as_true = 4 * narrow(overlay.label[valid], 4 * self.classes) + has[0]
        return [
            SetTable(
                units=units,
                truth=self.truth,
                predicted=predicted,
                classes=self.classes,
                sets=self.sets,
                row=row,
                kind=as_true + 2 * is_predicted,
            )
            for predicted, is_predicted in zip(self.repeats, has[1:], strict=True)
        ]

    @property
    def has_fixed_units(self) -> bool:
        """Its rows are never merged."""
        return True

    def predicted_rows(self, size: int) -> Floats:
        """Count the rows that are given each label, valid or not."""
        count = self.hits.partition.row_totals.count
        return np.array([self.sets.total(codes, count, size) for codes in self.repeats])

    @lazy
    def by_label(self) -> RunRows:
        """The run with each pair of a row and a label as a row of one class."""
        return self._laid_out(self._overlay, [len(self.repeats)])[0]

    @remembered
    def by_label_beside(self, old: RunRows) -> Sequence[RunRows]:
        """Give a paired run and this one in that way, on the pairs that either has."""
        overlay = self.sets.overlay([self.truth, *old.repeats, *self.repeats])
        return self._laid_out(overlay, [len(old.repeats), len(self.repeats)])

    @lazy
    def _overlay(self) -> Overlay:
        return self.sets.overlay([self.truth, *self.repeats])

    def _laid_out(self, overlay: Overlay, repeats: list[int]) -> list[RunRows]:
        """Make each pair a row of one class: its label, or else the next class, for none.

        No label has two pairs of one row, so each label's own interval is that of its rows. A last
        class holds every row once, since a label's negative rows are not listed.
        """
        totals, none = self.hits.partition.row_totals, self.classes
        facts = unit_codes(totals, self.group)
        (label, *columns), pairs = tabulate(
            [overlay.label, *overlay.has.view(np.int8), *(own[overlay.row] for own in facts)],
            totals.take(overlay.row),
        )
        (zero, *row_facts), rows = tabulate([np.zeros(len(self.truth), np.int8), *facts], totals)
        truth, *answers = (
            np.append(np.where(has, label, none), zero + none + 1)
            for has in columns[: len(overlay.has)]
        )
        group = None if self.group is None else np.append(columns[-1], row_facts[0])
        partition = Partition.of(truth, none + 2, Totals.joined([pairs, rows]), group)
        runs = []
        for count in repeats:
            own, answers = answers[:count], answers[count:]
            hits = Hits(partition, [codes == truth for codes in own])
            runs.append(RunRows(truth=truth, group=group, repeats=own, hits=hits))
        return runs
