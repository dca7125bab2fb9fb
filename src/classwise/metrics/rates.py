"""Estimates a run's rates, and the differences between two runs', with intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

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
from classwise.metrics.intervals import p_value, score_interval, square_and_add
from classwise.metrics.outcomes import OutcomeCounts
from classwise.metrics.partition import Averaging, Partition, by_class
from classwise.metrics.student import with_repeats


@dataclass(frozen=True)
class Hits:
    """Hits say which of a partition's rows a run gets right, in each of its repeats."""

    partition: Partition
    repeats: Sequence[Flags]

    def rate(self, averaging: Averaging, alpha: float) -> Estimate[Floats]:
        """Estimate the rates, with intervals that allow for the test rows and for the repeats."""
        estimate = with_repeats(
            self.rate_from_counts(averaging, alpha), [self.by_repeat(averaging)], alpha
        )
        return _within(estimate, 0, 1)

    def rate_from_counts(self, averaging: Averaging, alpha: float) -> Estimate[Floats]:
        """Estimate the rates, with intervals that allow for the test rows alone."""
        score = score_interval(
            self._outcomes.strata(self.partition.averages(averaging), alpha), alpha
        )
        value = self.by_repeat(averaging).mean(axis=0)
        return Estimate(value, (1 + score.low) / 2, (1 + score.high) / 2)

    def by_repeat(self, averaging: Averaging) -> Floats:
        """Return each repeat's own rates, as a (repeats × averages) array."""
        return np.array(
            [self.partition.averages(averaging).rates(right) for right in self._right_by_cell]
        )

    @cached_property
    def times_right(self) -> Codes:
        """Return for each row the number of repeats that get it right."""
        return reduce(np.add, (narrow(hit, len(self.repeats)) for hit in self.repeats))

    @cached_property
    def _outcomes(self) -> OutcomeCounts:
        right = np.linspace(0, 1, len(self.repeats) + 1)
        return OutcomeCounts.of(self.partition, self.times_right, right, 1 - right)

    @cached_property
    def _right_by_cell(self) -> list[Floats]:
        partition = self.partition
        if len(self.repeats) == 1:  # The rows are then already counted.
            counted = self._outcomes
            return [sums(counted.cell, counted.totals.weight * counted.up, partition.cells)]
        return [
            sums(partition.cell, partition.row_totals.weigh(hit), partition.cells)
            for hit in self.repeats
        ]


@dataclass(frozen=True)
class RunPair:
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
        repeats = [run.by_repeat(averaging) for run in (self.baseline, self.candidate)]
        return _within(with_repeats(counted, repeats, alpha), -1, 1)

    def difference_from_counts(self, averaging: Averaging, alpha: float) -> Estimate[Floats]:
        """Estimate the same differences, with intervals that allow for the test rows alone."""
        if self.paired:
            averages = self.baseline.partition.averages(averaging)
            return score_interval(self._outcomes.strata(averages, alpha), alpha)
        old, new = (
            run.rate_from_counts(averaging, alpha) for run in (self.baseline, self.candidate)
        )
        return square_and_add(
            new.value - old.value,
            [new.value - new.low, old.high - old.value],
            [new.high - new.value, old.value - old.low],
        )

    def p_value(self, averaging: Averaging, alpha: float) -> float:
        """Test the first average's difference. Unpaired runs and repeats have no test: NaN."""
        if not self.paired or max(len(self.baseline.repeats), len(self.candidate.repeats)) > 1:
            return math.nan
        return p_value(self._outcomes.strata(self.baseline.partition.averages(averaging), alpha))

    def fixed_and_broken(self) -> tuple[Floats, Floats]:
        """Count each cell's rows that only the candidate gets right, and only the baseline."""
        return self._outcomes.rows(self.baseline.partition.cells)

    @cached_property
    def _outcomes(self) -> OutcomeCounts:
        old, new = len(self.baseline.repeats), len(self.candidate.repeats)
        # The gain in the share of repeats that are right, in steps of 1 ÷ (old × new).
        steps = old * new
        gain = narrow(self.candidate.times_right, 2 * steps) * old
        gain += steps - narrow(self.baseline.times_right, 2 * steps) * new
        change = np.arange(-steps, steps + 1) / steps
        return OutcomeCounts.of(self.baseline.partition, gain, change.clip(0), (-change).clip(0))


def precision(
    truth: Codes,
    repeats: Sequence[Codes],
    classes: int,
    totals: Totals,
    group: Codes | None,
    alpha: float,
) -> Estimate[Floats]:
    """Estimate each class's precision, as a recall with the rows sorted by their prediction."""
    groups = [] if group is None else [group]
    tables = [
        tabulate([narrow(codes == truth, 2), codes.clip(max=classes), *groups], totals)
        for codes in repeats
    ]

    def hits_in(table: list[Codes], entries: Totals) -> Hits:
        partition = Partition.of(table[1], classes + 1, entries, table[2] if table[2:] else None)
        return Hits(partition, [table[0] == 1])

    estimate = hits_in(*tabulate_mean(tables)).rate_from_counts(by_class, alpha)
    if len(tables) > 1:
        own = [hits_in(table[:2], entries).by_repeat(by_class)[0] for table, entries in tables]
        estimate = with_repeats(estimate, [np.array(own)], alpha)
    estimate = _within(estimate, 0, 1)
    return Estimate(estimate.value[:classes], estimate.low[:classes], estimate.high[:classes])


def _within(estimate: Estimate[Floats], least: float, most: float) -> Estimate[Floats]:
    """Keep an interval inside its range, and around its value whatever rounding did."""
    value = estimate.value
    return Estimate(value, estimate.low.clip(least, value), estimate.high.clip(value, most))
