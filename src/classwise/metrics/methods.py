"""Defines how a metric is estimated: for one run, and as the change between two."""

from collections.abc import Callable, Iterator
from typing import Self

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import Floats, ratio
from classwise.metrics.estimate import Estimate
from classwise.metrics.intervals.combining import change_with_repeats, unpaired_change, with_repeats
from classwise.metrics.intervals.jackknife import Influence
from classwise.metrics.labels.formulas import Formula
from classwise.metrics.labels.table import LabelTable
from classwise.metrics.rates.hits import precision
from classwise.metrics.rates.partition import Averaging, balanced
from classwise.metrics.run_rows import RunInfluence, RunRows
from classwise.metrics.scores.table import ScoreTable

Margins = tuple[Floats, Floats, Floats]  # Each class has a right, an actual and a predicted weight.


class Method(Struct, frozen=True):
    """A way to estimate a metric. It gives one value, or one for each class.

    A subclass allows for the test rows; the spread between repeats is added here.
    """

    def is_available(self, run: RunRows) -> bool:
        """Tell whether a run has what the metric needs."""
        return True

    def by_repeat(self, run: RunRows) -> Floats:
        """Give each repeat's own values, as a (repeats × values) array."""
        raise NotImplementedError

    def from_rows(self, run: RunRows, alpha: float) -> Estimate[Floats]:
        """Estimate the values, allowing for the test rows alone."""
        raise NotImplementedError

    def paired(self, old: RunRows, new: RunRows, alpha: float) -> Estimate[Floats]:
        """Estimate the change on shared rows, allowing for those alone."""
        raise NotImplementedError

    def at_margins(self, margins: Margins) -> Floats | None:
        """Give the values of two classes' margins at each threshold, if they decide the metric."""
        return None

    def estimate(self, run: RunRows, alpha: float) -> Estimate[Floats]:
        """Estimate the values."""
        from_rows = self.from_rows(run, alpha)
        if len(run.repeats) == 1:
            return from_rows
        return with_repeats(from_rows, self.by_repeat(run), alpha)

    def change_from_rows(self, old: RunRows, new: RunRows, alpha: float) -> Estimate[Floats]:
        """Estimate the change, allowing for the test rows alone."""
        if new.is_paired_with(old):
            return self.paired(old, new, alpha)
        return unpaired_change(self.from_rows(old, alpha), self.from_rows(new, alpha))

    def change(self, old: RunRows, new: RunRows, alpha: float) -> Estimate[Floats]:
        """Estimate the new run's values minus the old one's."""
        from_rows = self.change_from_rows(old, new, alpha)
        if len(old.repeats) == len(new.repeats) == 1:
            return from_rows
        return change_with_repeats(from_rows, self.by_repeat(old), self.by_repeat(new), alpha)


class Rate(Method, frozen=True):
    """A mean of the shares of rows that are right, which has the stratified score interval."""

    averaging: Averaging
    of_margins: Callable[[Floats, Floats], Floats]

    def by_repeat(self, run: RunRows) -> Floats:
        return run.hits.by_repeat(self.averaging)

    def from_rows(self, run: RunRows, alpha: float) -> Estimate[Floats]:
        return run.hits.rate_from_counts(self.averaging, alpha)

    def paired(self, old: RunRows, new: RunRows, alpha: float) -> Estimate[Floats]:
        return new.hits.against(old.hits).difference_from_counts(self.averaging, alpha)

    def at_margins(self, margins: Margins) -> Floats:
        return self.of_margins(*margins[:2])


BALANCED = Rate(balanced, lambda right, actual: ratio(right, actual).mean(axis=-1))


class Adjusted(Method, frozen=True):
    """Balanced accuracy on the scale where chance is 0, which needs two classes."""

    def by_repeat(self, run: RunRows) -> Floats:
        return self._scaled(BALANCED.by_repeat(run), run)

    def from_rows(self, run: RunRows, alpha: float) -> Estimate[Floats]:
        return BALANCED.from_rows(run, alpha).mapped(lambda values: self._scaled(values, run))

    def paired(self, old: RunRows, new: RunRows, alpha: float) -> Estimate[Floats]:
        zero = self._scaled(np.zeros(1), new)
        return BALANCED.paired(old, new, alpha).mapped(lambda x: self._scaled(x, new) - zero)

    def at_margins(self, margins: Margins) -> Floats:
        return 2 * BALANCED.at_margins(margins) - 1

    @staticmethod
    def _scaled(values: Floats, run: RunRows) -> Floats:
        classes = int((run.hits.partition.cell_totals.weight > 0).sum())
        return (classes * values - 1) / (classes - 1) if classes > 1 else values * np.nan


class Jackknife(Method, frozen=True):
    """Any other metric, from the influence of each unit."""

    def influences(self, run: RunRows) -> Iterator[Influence]:
        """Give each repeat's influence."""
        raise NotImplementedError

    def paired_influences(self, old: RunRows, new: RunRows) -> list[Influence]:
        """Give both runs' mean influences, on the same units."""
        return [self._of_run(run).mean for run in (old, new)]

    def by_repeat(self, run: RunRows) -> Floats:
        return self._of_run(run).by_repeat

    def from_rows(self, run: RunRows, alpha: float) -> Estimate[Floats]:
        return self._of_run(run).mean.interval(alpha)

    def paired(self, old: RunRows, new: RunRows, alpha: float) -> Estimate[Floats]:
        before, after = self.paired_influences(old, new)
        return after.change_from(before, alpha)

    def _of_run(self, run: RunRows) -> RunInfluence:
        """Average the repeats' influences, only once for all the comparisons."""
        values = []

        def noted(own: Influence) -> Influence:
            values.append(own.value)
            return own

        if self not in run.influences:
            mean = Influence.mean(map(noted, self.influences(run)))
            run.influences[self] = RunInfluence(mean, np.array(values))
        return run.influences[self]


class OfLabels(Jackknife, frozen=True):
    """A metric of the predicted labels."""

    influence: Callable[[LabelTable], Influence]
    of_margins: Callable[[Floats, Floats, Floats], Floats] | None = None

    @classmethod
    def of(cls, formula: Formula) -> Self:
        """Estimate a formula of the classes' margins."""
        return cls(lambda table: table.jackknife(formula), formula.of)

    def influences(self, run: RunRows) -> Iterator[Influence]:
        return map(self.influence, run.tables)

    def paired_influences(self, old: RunRows, new: RunRows) -> list[Influence]:
        if new.has_fixed_units:
            return super().paired_influences(old, new)
        return [Influence.mean(map(self.influence, tables)) for tables in new.beside(old)]

    def at_margins(self, margins: Margins) -> Floats | None:
        return self.of_margins(*margins) if self.of_margins else None


class Precision(OfLabels, frozen=True):
    """Each class's precision, which for one run is a plain rate of the rows that it flags."""

    def from_rows(self, run: RunRows, alpha: float) -> Estimate[Floats]:
        totals = run.hits.partition.row_totals
        return precision(run.truth, run.repeats, run.classes, totals, run.group, alpha)


class OfScores(Jackknife, frozen=True):
    """A metric of the scores, for runs whose scores are of the right kind."""

    influence: Callable[[ScoreTable], Influence]
    suits: Callable[[ScoreTable], bool] = lambda _: True

    def is_available(self, run: RunRows) -> bool:
        return bool(run.scores) and all(map(self.suits, run.scores))

    def influences(self, run: RunRows) -> Iterator[Influence]:
        return map(self.influence, run.scores)
