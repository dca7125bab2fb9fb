"""A run's rates, and the differences between two runs', each with its interval."""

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
from classwise.metrics.layout import Ask, Layout, by_class
from classwise.metrics.outcomes import Outcomes
from classwise.metrics.student import with_repeats


@dataclass(frozen=True)
class Marks:
    """Which rows a run gets right, in each of its repeats."""

    layout: Layout
    hits: Sequence[Flags]

    def rate(self, ask: Ask, alpha: float) -> Estimate[Floats]:
        estimate = with_repeats(self.rate_from_counts(ask, alpha), [self.by_repeat(ask)], alpha)
        return _within(estimate, 0, 1)

    def rate_from_counts(self, ask: Ask, alpha: float) -> Estimate[Floats]:
        score = score_interval(self._outcomes.strata(self.layout.questions(ask), alpha), alpha)
        value = self.by_repeat(ask).mean(axis=0)
        return Estimate(value, (1 + score.low) / 2, (1 + score.high) / 2)

    def by_repeat(self, ask: Ask) -> Floats:
        """The rates of each repeat: (repeats × questions)."""
        return np.array([self.layout.questions(ask).answer(right) for right in self._right_by_cell])

    @cached_property
    def times_right(self) -> Codes:
        """For each row, the number of repeats that get it right."""
        return reduce(np.add, (narrow(hit, len(self.hits)) for hit in self.hits))

    @cached_property
    def _outcomes(self) -> Outcomes:
        right = np.linspace(0, 1, len(self.hits) + 1)
        return Outcomes.of(self.layout, self.times_right, right, 1 - right)

    @cached_property
    def _right_by_cell(self) -> list[Floats]:
        layout = self.layout
        if len(self.hits) == 1:  # already counted
            counted = self._outcomes
            return [sums(counted.cell, counted.mass.weight * counted.up, layout.cells)]
        return [sums(layout.cell, layout.mass.weigh(hit), layout.cells) for hit in self.hits]


@dataclass(frozen=True)
class Contrast:
    """A candidate against the baseline: row by row where they share their rows."""

    baseline: Marks
    candidate: Marks

    @property
    def paired(self) -> bool:
        return self.baseline.layout is self.candidate.layout

    def difference(self, ask: Ask, alpha: float) -> Estimate[Floats]:
        counted = self.difference_from_counts(ask, alpha)
        repeats = [run.by_repeat(ask) for run in (self.baseline, self.candidate)]
        return _within(with_repeats(counted, repeats, alpha), -1, 1)

    def difference_from_counts(self, ask: Ask, alpha: float) -> Estimate[Floats]:
        if self.paired:
            questions = self.baseline.layout.questions(ask)
            return score_interval(self._outcomes.strata(questions, alpha), alpha)
        old, new = (run.rate_from_counts(ask, alpha) for run in (self.baseline, self.candidate))
        return square_and_add(
            new.value - old.value,
            [new.value - new.low, old.high - old.value],
            [new.high - new.value, old.value - old.low],
        )

    def p_value(self, ask: Ask, alpha: float) -> float:
        """Of the first question; NaN for unpaired runs and for repeats, which have no test."""
        if not self.paired or max(len(self.baseline.hits), len(self.candidate.hits)) > 1:
            return math.nan
        return p_value(self._outcomes.strata(self.baseline.layout.questions(ask), alpha))

    def fixed_and_broken(self) -> tuple[Floats, Floats]:
        """The rows of each cell that only the candidate gets right, and only the baseline."""
        return self._outcomes.rows(self.baseline.layout.cells)

    @cached_property
    def _outcomes(self) -> Outcomes:
        old, new = len(self.baseline.hits), len(self.candidate.hits)
        # The gain in the share of repeats that are right, in steps of 1 ÷ (old × new).
        steps = old * new
        gain = narrow(self.candidate.times_right, 2 * steps) * old
        gain += steps - narrow(self.baseline.times_right, 2 * steps) * new
        change = np.arange(-steps, steps + 1) / steps
        return Outcomes.of(self.baseline.layout, gain, change.clip(0), (-change).clip(0))


def precision(
    truth: Codes,
    repeats: Sequence[Codes],
    classes: int,
    mass: Totals,
    group: Codes | None,
    alpha: float,
) -> Estimate[Floats]:
    """Each class's precision: its recall, with the rows laid out by what is predicted."""
    groups = [] if group is None else [group]
    tables = [
        tabulate([narrow(codes == truth, 2), codes.clip(max=classes), *groups], mass)
        for codes in repeats
    ]

    def marks(table: list[Codes], entries: Totals) -> Marks:
        layout = Layout.of(table[1], classes + 1, entries, table[2] if table[2:] else None)
        return Marks(layout, [table[0] == 1])

    estimate = marks(*tabulate_mean(tables)).rate_from_counts(by_class, alpha)
    if len(tables) > 1:
        own = [marks(table[:2], entries).by_repeat(by_class)[0] for table, entries in tables]
        estimate = with_repeats(estimate, [np.array(own)], alpha)
    estimate = _within(estimate, 0, 1)
    return Estimate(estimate.value[:classes], estimate.low[:classes], estimate.high[:classes])


def _within(estimate: Estimate[Floats], least: float, most: float) -> Estimate[Floats]:
    """The interval inside its range, and around its value whatever rounding did."""
    value = estimate.value
    return Estimate(value, estimate.low.clip(least, value), estimate.high.clip(value, most))
