"""Estimates a run's rates, and the differences between two runs', with intervals."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import (
    Codes,
    Flags,
    Floats,
    Totals,
    narrow,
    sums,
    tabulate,
    tabulate_mean,
)
from classwise.metrics.estimate import Estimate
from classwise.metrics.intervals.combining import change_with_repeats, unpaired_change, with_repeats
from classwise.metrics.intervals.score import Strata, p_value, score_interval
from classwise.metrics.rates.outcomes import OutcomeCounts
from classwise.metrics.rates.partition import Averaging, Partition, by_class
from classwise.remember import lazy, remembered


class TimesRight(Struct, frozen=True, eq=False):
    """How many of a run's repeats get each row right, which is all that a change needs of it."""

    by_row: Codes
    repeats: int


class Hits(Struct, frozen=True, eq=False, dict=True):
    """Hits say which of a partition's rows a run gets right, in each of its repeats."""

    partition: Partition
    repeats: Sequence[Flags]

    def rate(self, averaging: Averaging, alpha: float) -> Estimate[Floats]:
        """Estimate the rates, with intervals that allow for the test rows and for the repeats."""
        from_rows = self.rate_from_counts(averaging, alpha)
        return with_repeats(from_rows, self.by_repeat(averaging), alpha).within(0, 1)

    def against(self, baseline: "Hits") -> "RunPair":
        """Set this run against another."""
        return RunPair(baseline, self)

    @remembered
    def rate_from_counts(self, averaging: Averaging, alpha: float) -> Estimate[Floats]:
        """Estimate the rates, with intervals that allow for the test rows alone."""
        score = score_interval(self.strata(averaging, alpha), alpha)
        value = self.by_repeat(averaging).mean(axis=0)
        return Estimate(value, (1 + score.low) / 2, (1 + score.high) / 2)

    def strata(self, averaging: Averaging, alpha: float) -> Strata:
        """Return the strata of these rates, in which a right row scores +1 and a wrong one −1."""
        return self._outcomes.strata(self.partition.averages(averaging), alpha)

    @remembered
    def by_repeat(self, averaging: Averaging) -> Floats:
        """Return each repeat's own rates, as a (repeats × averages) array."""
        return np.array(
            [self.partition.averages(averaging).rates(right) for right in self._right_by_cell]
        )

    @remembered
    def changes(self, baseline: TimesRight) -> OutcomeCounts:
        """Count the rows that this run fixes and breaks, of a baseline on the same rows."""
        old, new = baseline.repeats, len(self.repeats)
        # The gain in the share of repeats that are right, in steps of 1 ÷ (old × new).
        steps = old * new
        gain = narrow(self.times_right.by_row, 2 * steps) * old
        gain += steps - narrow(baseline.by_row, 2 * steps) * new
        change = np.arange(-steps, steps + 1) / steps
        return OutcomeCounts.of(self.partition, gain, change.clip(0), (-change).clip(0))

    @remembered
    def change_strata(self, baseline: TimesRight, averaging: Averaging, alpha: float) -> Strata:
        """Return the strata in which a fixed row scores +1, and a broken one −1."""
        return self.changes(baseline).strata(self.partition.averages(averaging), alpha)

    @remembered
    def paired_change(
        self, baseline: TimesRight, averaging: Averaging, alpha: float
    ) -> Estimate[Floats]:
        """Estimate these rates minus the baseline's, allowing for the shared test rows alone."""
        return score_interval(self.change_strata(baseline, averaging, alpha), alpha)

    @lazy
    def times_right(self) -> TimesRight:
        """Return for each row the number of repeats that get it right."""
        count = len(self.repeats)
        return TimesRight(reduce(np.add, (narrow(hit, count) for hit in self.repeats)), count)

    @lazy
    def _outcomes(self) -> OutcomeCounts:
        right = np.linspace(0, 1, len(self.repeats) + 1)
        return OutcomeCounts.of(self.partition, self.times_right.by_row, right, 1 - right)

    @lazy
    def _right_by_cell(self) -> list[Floats]:
        partition = self.partition
        if len(self.repeats) == 1:  # The rows are then already counted.
            counted = self._outcomes
            return [sums(counted.cell, counted.totals.weight * counted.up, partition.cells)]
        return [
            sums(partition.cell, partition.row_totals.weigh(hit), partition.cells)
            for hit in self.repeats
        ]


class RunPair(Struct, frozen=True):
    """A run pair sets a candidate against the baseline, row by row if they share their rows."""

    baseline: Hits
    candidate: Hits

    @property
    def paired(self) -> bool:
        """Tell whether both runs predicted the same rows."""
        return self.baseline.partition is self.candidate.partition

    def difference(self, averaging: Averaging, alpha: float) -> Estimate[Floats]:
        """Estimate the candidate's rates minus the baseline's, allowing for rows and repeats."""
        counted = self.difference_from_counts(averaging, alpha)
        old, new = (run.by_repeat(averaging) for run in (self.baseline, self.candidate))
        return change_with_repeats(counted, old, new, alpha).within(-1, 1)

    def difference_from_counts(self, averaging: Averaging, alpha: float) -> Estimate[Floats]:
        """Estimate the same differences, with intervals that allow for the test rows alone."""
        if not self.paired:
            return unpaired_change(
                *(run.rate_from_counts(averaging, alpha) for run in (self.baseline, self.candidate))
            )
        return self.candidate.paired_change(self.baseline.times_right, averaging, alpha)

    def p_value(self, averaging: Averaging, alpha: float) -> float:
        """Test the first average's difference. Unpaired runs and repeats have no test: NaN."""
        if not self.paired or max(len(self.baseline.repeats), len(self.candidate.repeats)) > 1:
            return math.nan
        return p_value(self.candidate.change_strata(self.baseline.times_right, averaging, alpha))

    def fixed_and_broken(self) -> tuple[Floats, Floats]:
        """Count each cell's rows that only the candidate gets right, and only the baseline."""
        return self.candidate.changes(self.baseline.times_right).rows(self.baseline.partition.cells)


def precision(
    truth: Codes,
    repeats: Sequence[Codes],
    classes: int,
    totals: Totals,
    group: Codes | None,
    alpha: float,
) -> Estimate[Floats]:
    """Estimate each class's precision from the rows, as a recall with them sorted by prediction."""
    groups = [] if group is None else [group]
    tables = [
        tabulate([*groups, codes.clip(max=classes), narrow(codes == truth, 2)], totals)
        for codes in repeats
    ]
    (*grouped, predicted, is_right), entries = tabulate_mean(tables)
    partition = Partition.of(predicted, classes + 1, entries, grouped[0] if grouped else None)
    estimate = Hits(partition, [is_right == 1]).rate_from_counts(by_class, alpha)
    return estimate.mapped(lambda values: values[:classes])
