"""A sparse confusion matrix, and the point values that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from classwise.metrics.counts import (
    Codes,
    Flags,
    Floats,
    Totals,
    distinct,
    ratio,
    sums,
    tabulate,
    tabulate_mean,
)


def adjust_for_chance(balanced_accuracy: float, classes: int) -> float:
    """Rescale so that chance is 0 and perfection 1. One class gives NaN or −∞."""
    chance = ratio(1, classes)
    return float(ratio(balanced_accuracy - chance, 1 - chance))


def mean_recall(right: Floats, total: Floats) -> float:
    """Balanced accuracy: the mean recall of the classes that have weight."""
    present = total > 0
    return float(ratio((right[present] / total[present]).sum(), present.sum()))


@dataclass(frozen=True, kw_only=True)
class Shift:
    """The cells where two confusion matrices differ: in share of the true class, and in weight."""

    true: Codes
    predicted: Codes
    share: Floats
    weight: Floats


@dataclass(frozen=True, kw_only=True)
class Confusion:
    """The cells that hold rows, in class order. A prediction from `classes` up is no class."""

    classes: int
    true: Codes
    predicted: Codes
    totals: Totals

    @classmethod
    def of(
        cls, truth: Codes, repeats: Sequence[Codes], classes: int, totals: Totals
    ) -> "Confusion":
        """Count the rows; with several repeats, the counts are their mean."""
        (true, predicted), cells = tabulate_mean(
            [tabulate([truth, codes], totals) for codes in repeats]
        )
        return cls(classes=classes, true=true, predicted=predicted, totals=cells)

    def merging_others(self) -> "Confusion":
        """With all the predictions that are no class in one column."""
        return self.of(
            self.true, [np.minimum(self.predicted, self.classes)], self.classes, self.totals
        )

    @cached_property
    def actual(self) -> Totals:
        """The rows of each true class."""
        return self.totals.total(self.true, self.classes)

    @cached_property
    def flagged(self) -> Totals:
        """The rows predicted to be of each class."""
        known = np.flatnonzero(self.predicted < self.classes)
        return self.totals.take(known).total(self.predicted[known], self.classes)

    @cached_property
    def right(self) -> Totals:
        return self.totals.times(self._diagonal.astype(np.float64)).total(self.true, self.classes)

    @property
    def _diagonal(self) -> Flags:
        return np.equal(self.true, self.predicted)

    @property
    def false_alarms(self) -> Floats:
        return (self.flagged.count - self.right.count).round(9)

    @property
    def mostly_false(self) -> Flags:
        """The classes with more false alarms than right ones."""
        return self.false_alarms > self.right.count.round(9)

    @cached_property
    def false_alarms_per_catch(self) -> Floats:
        return ratio(self.false_alarms, self.right.count)

    @cached_property
    def shares(self) -> Floats:
        """Each cell's share of its true class."""
        return np.nan_to_num(ratio(self.totals.weight, self.actual.weight[self.true]))

    def minus(self, other: "Confusion") -> "Shift":
        cell, (true, predicted) = distinct(
            [np.append(self.true, other.true), np.append(self.predicted, other.predicted)],
            [self.classes, self.classes + 1],
        )
        share = sums(cell, np.append(self.shares, -other.shares), len(true)).round(12)
        weight = sums(cell, np.append(self.totals.weight, -other.totals.weight), len(true)).round(9)
        moved = share != 0
        return Shift(
            true=true[moved], predicted=predicted[moved], share=share[moved], weight=weight[moved]
        )

    def invalid_share(self) -> float:
        """The share of the rows whose prediction is no class."""
        rows = self.totals.count
        return float(ratio(rows[self.predicted >= self.classes].sum(), rows.sum()))

    def f_beta(self, beta: float = 1) -> Floats:
        return ratio(
            (1 + beta**2) * self.right.weight, beta**2 * self.actual.weight + self.flagged.weight
        )

    def macro_f1(self) -> float:
        return float(self.f_beta()[self.actual.weight > 0].mean())

    def kappa(self) -> float:
        observed, expected, _, _ = self._agreement()
        return float(ratio(observed - expected, 1 - expected))

    def mcc(self) -> float:
        observed, expected, true, predicted = self._agreement()
        spread = (1 - true @ true) * (1 - predicted @ predicted)
        return float((observed - expected) / np.sqrt(spread)) if spread > 0 else np.nan

    def _agreement(self) -> tuple[float, float, Floats, Floats]:
        """The agreement observed and expected by chance, and the two margins as shares."""
        predicted = sums(self.predicted, self.totals.weight, self.classes)
        # Each margin is divided by its own sum, so that a constant one is exactly 1.
        true, predicted = (ratio(part, part.sum()) for part in (self.actual.weight, predicted))
        observed = ratio(self.right.weight.sum(), self.actual.weight.sum())
        return float(observed), float(true @ predicted[: self.classes]), true, predicted

    def at_prevalence(self, shares: Floats) -> tuple[float, Floats]:
        """Accuracy and each class's precision, were the true classes mixed in these shares."""
        weight = self.totals.weight * np.nan_to_num(ratio(shares, self.actual.weight))[self.true]
        right = sums(self.true, weight * self._diagonal, self.classes)
        flagged = sums(self.predicted, weight, self.classes)[: self.classes]
        return float(right.sum()), ratio(right, flagged)

    def mean_cost(self, costs: Floats) -> float:
        """From a (classes × classes + 1) table whose last column is "other"."""
        by_cell = costs[self.true, np.minimum(self.predicted, self.classes)]
        return float(np.average(by_cell, weights=self.totals.weight))
