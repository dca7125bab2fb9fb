"""Defines how the metrics of multi-label data are estimated, where that differs from classes."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from classwise.metrics.counts import Floats, ratio
from classwise.metrics.estimate import Estimate
from classwise.metrics.intervals.jackknife import Influence
from classwise.metrics.labels.formulas import Formula, one_rows_effect
from classwise.metrics.labels.table import LabelTable
from classwise.metrics.methods import Method, OfLabels
from classwise.metrics.run_rows import RunRows


class OfEachLabel(Method, frozen=True):
    """A class's metric, for each label as a yes or no of its own."""

    method: Method

    def by_repeat(self, run: RunRows) -> Floats:
        """Give each repeat's value for each label."""
        return self.method.by_repeat(run.by_label)[:, : run.classes]

    def from_rows(self, run: RunRows, alpha: float) -> Estimate[Floats]:
        """Estimate each label's value."""
        return self.method.from_rows(run.by_label, alpha).mapped(lambda x: x[: run.classes])

    def paired(self, old: RunRows, new: RunRows, alpha: float) -> Estimate[Floats]:
        """Estimate each label's change."""
        before, after = new.by_label_beside(old)
        return self.method.paired(before, after, alpha).mapped(lambda x: x[: new.classes])


def _with_negatives(define: Callable[[float], Formula], *, in_rows: bool = False) -> Method:
    """Estimate a label's metric that needs the weight of all the rows, which the last class has.

    That weight is held fixed, as if a row that is left out became a true negative. Among equal
    units this shifts every drop alike, and so the variance is exact.
    """

    def influence(table: LabelTable) -> Influence:
        if in_rows:
            table = replace(table, units=table.units.unweighted)
        units, rows = table.units, float(table.margins[1][-1])
        copies = (
            units.copies[table.truth == table.classes - 1] if units.group is None else units.copies
        )
        own = replace(table.jackknife(define(rows)), units=float(copies.sum()))
        return replace(own, most=rows) if in_rows else own

    return OfEachLabel(OfLabels(influence))


def _negatives(rows: float, actual: Floats) -> Floats:
    return (rows - actual) * (actual < rows * (1 - 1e-9))  # Rounding must leave 0.


def _balanced(rows: float, right: Floats, actual: Floats, predicted: Floats) -> Floats:
    """As in scikit-learn, a label that every row has gets just its recall."""
    negatives, recall = _negatives(rows, actual), ratio(right, actual)
    alarms = ratio(predicted - right, np.where(negatives > 0, negatives, np.nan))
    return np.where(negatives > 0, (recall + 1 - alarms) / 2, recall)


def _own_balanced(rows: float) -> Formula:
    def step(actual: Floats, _: Floats) -> Floats:
        one, other = 1 / np.maximum([actual, _negatives(rows, actual)], 1)
        return np.asarray((one**2 + other**2) / (one + other) / 2)

    return Formula(
        terms=lambda *margins: margins,
        value=lambda *margins: _balanced(rows, *margins),
        step=step,
        per_class=True,
    )


def _false_positive_rate(rows: float) -> Formula:
    return Formula(
        terms=lambda right, actual, predicted: [predicted - right, _negatives(rows, actual)],
        value=lambda alarms, negatives: np.where(negatives > 0, ratio(alarms, negatives), np.nan),
        step=lambda actual, _: 1 / np.maximum(rows - actual, 1),
        per_class=True,
    )


def _false_alarms(_: float) -> Formula:
    return Formula(
        terms=lambda right, _, predicted: [predicted - right],
        value=lambda alarms: alarms,
        step=lambda actual, _: np.ones(len(actual)),
        per_class=True,
    )


def _mean_balanced(table: LabelTable) -> Influence:
    rows = float(table.units.weight.sum())

    def step(actual: Floats, _: Floats) -> float:
        sizes = np.append(actual[actual > 0], _negatives(rows, actual[actual > 0]))
        return one_rows_effect(sizes[sizes > 0])

    def terms(right: Floats, actual: Floats, predicted: Floats) -> list[Floats]:
        present = actual > 0
        return [np.where(present, _balanced(rows, right, actual, predicted), 0), 1.0 * present]

    return table.jackknife(Formula(terms=terms, value=ratio, step=step))


def _adjusted(table: LabelTable) -> Influence:
    own = _mean_balanced(table)
    return replace(own, value=2 * own.value - 1, step=2 * own.step, drop=2 * own.drop, least=-1)


MEAN_BALANCED, ADJUSTED = OfLabels(_mean_balanced), OfLabels(_adjusted)
OWN_BALANCED, FALSE_POSITIVE_RATE = map(_with_negatives, (_own_balanced, _false_positive_rate))
FALSE_ALARMS = _with_negatives(_false_alarms, in_rows=True)
