"""Holds a sparse confusion matrix, and the metrics that follow from it."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import (
    Codes,
    Flags,
    Floats,
    Totals,
    distinct,
    ratio,
    ratio_or_zero,
    sums,
    tabulate,
    tabulate_mean,
)
from classwise.metrics.labels.formulas import KAPPA
from classwise.remember import lazy


def adjust_for_chance(balanced_accuracy: float, classes: int) -> float:
    """Rescale a score so that chance is 0 and perfection 1. One class gives NaN or −∞."""
    chance = ratio(1, classes)
    return float(ratio(balanced_accuracy - chance, 1 - chance))


def mean_recall(right: Floats, total: Floats) -> float:
    """Return balanced accuracy, which is the mean recall of the classes that have weight."""
    present = total > 0
    return float(ratio((right[present] / total[present]).sum(), present.sum()))


class Shift(Struct, frozen=True, kw_only=True):
    """A shift lists the cells in which two confusion matrices differ.

    Attributes:
        share: This is each cell's change in its share of the true class.
        weight: This is each cell's change in weight, which without weights is in rows.
    """

    true: Codes
    predicted: Codes
    share: Floats
    weight: Floats


class Confusion(Struct, frozen=True, kw_only=True, dict=True):
    """A confusion matrix lists only the cells that hold rows, in the order of the classes.

    Attributes:
        classes: This is the number of classes. A predicted code from there up is no class.
        true: This is each cell's true class.
        predicted: This is each cell's prediction.
        totals: These are each cell's rows and weights.
    """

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
        return cls(
            classes=classes,
            true=true.astype(np.intp),
            predicted=predicted.astype(np.intp),
            totals=cells,
        )

    def merging_others(self) -> "Confusion":
        """Return the matrix with all the predictions that are no class in one column."""
        return self.of(
            self.true, [np.minimum(self.predicted, self.classes)], self.classes, self.totals
        )

    @lazy
    def actual(self) -> Totals:
        """Return the totals of the rows that belong to each class."""
        return self.totals.total(self.true, self.classes)

    @lazy
    def flagged(self) -> Totals:
        """Return the totals of the rows that are predicted to be of each class."""
        known = np.flatnonzero(self.predicted < self.classes)
        return self.totals.take(known).total(self.predicted[known], self.classes)

    @lazy
    def right(self) -> Totals:
        """Return the totals of each class's rows that are predicted rightly."""
        return self.totals.times(self._diagonal.astype(np.float64)).total(self.true, self.classes)

    @property
    def _diagonal(self) -> Flags:
        return np.equal(self.true, self.predicted)

    @property
    def false_alarms(self) -> Floats:
        """Return the number of rows that are wrongly predicted to be of each class."""
        return (self.flagged.count - self.right.count).round(9)

    @property
    def mostly_false(self) -> Flags:
        """Tell for each class whether it has more false alarms than right ones."""
        return self.false_alarms > self.right.count.round(9)

    @lazy
    def false_alarms_per_catch(self) -> Floats:
        """Return each class's number of false alarms for each right one."""
        return ratio(self.false_alarms, self.right.count)

    @lazy
    def shares(self) -> Floats:
        """Return each cell's share of its true class."""
        return ratio_or_zero(self.totals.weight, self.actual.weight[self.true])

    @property
    def decimals(self) -> int:
        """Return how many decimals of a cell's weight are no rounding error: more for tiny ones."""
        mean_weight = self.totals.weight.sum() / max(self.totals.count.sum(), 1)
        return 9 - math.ceil(math.log10(mean_weight)) if 0 < mean_weight < 1 else 9

    def minus(self, other: "Confusion") -> "Shift":
        """Return how this matrix differs from another of the same classes."""
        cell, (true, predicted) = distinct(
            [np.append(self.true, other.true), np.append(self.predicted, other.predicted)],
            [self.classes + 2] * 2,
        )
        share = sums(cell, np.append(self.shares, -other.shares), len(true)).round(12)
        weight = sums(cell, np.append(self.totals.weight, -other.totals.weight), len(true))
        weight = weight.round(self.decimals)
        moved = share != 0
        return Shift(
            true=true[moved], predicted=predicted[moved], share=share[moved], weight=weight[moved]
        )

    def kappa(self) -> float:
        """Return Cohen's kappa, the agreement beyond chance."""
        margins = (
            own.weight / self.actual.weight.sum() for own in (self.right, self.actual, self.flagged)
        )
        return float(KAPPA.of(*margins))

    def at_prevalence(self, shares: Floats) -> tuple[float, Floats]:
        """Return accuracy and each class's precision, were the true classes in these shares."""
        weight = self.totals.weight * np.nan_to_num(ratio(shares, self.actual.weight))[self.true]
        right = sums(self.true, weight * self._diagonal, self.classes)
        flagged = sums(self.predicted, weight, self.classes)[: self.classes]
        return float(right.sum()), ratio(right, flagged)
