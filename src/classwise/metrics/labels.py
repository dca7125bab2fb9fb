"""Defines the metrics that follow from each class's right, actual and predicted weight."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import Codes, Flags, Floats, distinct, ratio, sums
from classwise.metrics.jackknife import Influence
from classwise.metrics.units import Units

Terms = Callable[[Floats, Floats, Floats], Sequence[Floats]]


class Formula(Struct, frozen=True, kw_only=True):
    """A metric as a function of a few sums over the classes, or of one class's own terms.

    Leaving out a unit changes only the terms of the classes that it touches, so the exact
    jackknife takes one pass.

    Attributes:
        terms: It makes them of each class's right, actual and predicted weight.
        step: It gives the effect of one mistake, from the actual and the predicted weights.
        is_rough: It tells from the actual weights whether the interval covers too seldom.
    """

    terms: Terms
    value: Callable[..., Floats]
    step: Callable[[Floats, Floats], Floats | float]
    least: float = 0
    per_class: bool = False
    is_rough: Callable[[Floats], bool] = lambda _: False

    def of(self, right: Floats, actual: Floats, predicted: Floats) -> Floats:
        """Give the value, where the classes are on the last axis."""
        terms = self.terms(right, actual, predicted)
        return self.value(*(terms if self.per_class else (term.sum(axis=-1) for term in terms)))


class LabelTable(Struct, frozen=True, kw_only=True, dict=True):
    """One repeat's predictions for the entries of a table. Codes past `classes` are no class."""

    units: Units
    truth: Codes
    predicted: Codes
    classes: int
    _known: dict[object, Influence] = {}

    def influence(self, measure: Callable[["LabelTable"], Influence]) -> Influence:
        """Apply a measure only once, however many runs this one is compared with."""
        if measure not in self._known:
            self._known[measure] = measure(self)
        return self._known[measure]

    @property
    def is_invalid(self) -> Flags:
        """Whether each entry's prediction is no class."""
        return self.predicted >= self.classes

    @cached_property
    def margins(self) -> tuple[Floats, Floats, Floats]:
        """Each class's right, actual and predicted weight."""
        size, weight = max(self.classes, int(self.predicted.max()) + 1), self.units.weight
        right = sums(self.truth, weight * (self.truth == self.predicted), size)
        return right, sums(self.truth, weight, size), sums(self.predicted, weight, size)

    def _touched(self) -> tuple[Codes, Codes, list[Floats]]:
        """Give each class that an entry touches, its unit, and its part of the class's margins."""
        lost, group = self.units.lost, self.units.group
        wrong = np.flatnonzero(self.truth != self.predicted)
        unit = np.arange(len(lost)) if group is None else group
        label, unit = np.append(self.truth, self.predicted[wrong]), np.append(unit, unit[wrong])
        right, nothing = lost * (self.truth == self.predicted), np.zeros(len(wrong))
        parts = [np.append(right, nothing), np.append(lost, nothing), np.append(right, lost[wrong])]
        return label, unit, parts

    @cached_property
    def _without_units(self) -> tuple[Codes, Codes, list[Floats]]:
        """Each class that a unit touches, that unit, and the class's margins without it."""
        label, unit, parts = self._touched()
        if self.units.group is not None:
            sizes = [len(self.units.copies), len(self.margins[0])]
            pair, (unit, label) = distinct([unit, label], sizes)
            parts = [sums(pair, part, len(unit)) for part in parts]
        label, unit, left = label.astype(np.intp), unit.astype(np.intp, copy=False), []
        for margin, part in zip(self.margins, parts, strict=True):
            whole = margin[label]
            left.append((whole - part) * (part < whole * (1 - 1e-12)))  # Rounding must leave 0.
        return label, unit, left

    def _by_unit(self, values: Floats) -> Floats:
        """Add up, within each unit, a value of each class that it touches."""
        return sums(self._without_units[1], values, len(self.units.copies))

    def jackknife(self, formula: Formula) -> Influence:
        """Give a formula's exact jackknife."""
        (label, unit, left), (_, actual, predicted) = self._without_units, self.margins
        value, copies, pairs = np.atleast_1d(formula.of(*self.margins)), self.units.copies, None
        step = np.atleast_1d(formula.step(actual, predicted))
        if formula.per_class:
            known = np.flatnonzero(label < self.classes)
            value, step = value[: self.classes], step[: self.classes]
            pairs = label[known], unit[known]
            drop = value[pairs[0]] - _or_zero(formula.of(*left)[known])
        else:
            terms = zip(formula.terms(*self.margins), formula.terms(*left), strict=True)
            without = [old.sum() + self._by_unit(new - old[label]) for old, new in terms]
            drop = value - _or_zero(formula.value(*without))
        return Influence(
            value=value,
            step=step,
            drop=_or_zero(drop),
            copies=copies,
            least=formula.least,
            pairs=pairs,
            rough=formula.is_rough(actual[actual > 0]),
        )


def thin(sizes: Floats) -> float:
    """Give the typical effect of one row on a mean over classes of these sizes."""
    return float(ratio((sizes**-2.0).sum(), (1 / sizes).sum() * len(sizes)))


def f_beta(beta: float) -> Formula:
    """Define each class's F-beta, which counts recall beta times as much as precision."""
    return Formula(
        terms=lambda right, actual, predicted: [
            (1 + beta**2) * right,
            beta**2 * actual + predicted,
        ],
        value=ratio,
        step=lambda actual, predicted: (1 + beta**2) / np.maximum(beta**2 * actual + predicted, 1),
        per_class=True,
    )


def _or_zero(values: Floats) -> Floats:
    return np.where(np.isnan(values), 0, values)


def _f1(right: Floats, actual: Floats, predicted: Floats) -> Floats:
    return 2 * right / np.maximum(actual + predicted, 1e-300)


def _agreement(right: Floats, actual: Floats, predicted: Floats) -> list[Floats]:
    return [right, actual, actual * predicted, actual**2, predicted**2]


def _beyond_chance(right: Floats, rows: Floats, by_chance: Floats, *squares: Floats) -> Floats:
    """Give the agreement beyond chance, over the geometric mean of what the margins leave open."""
    room = [1 - ratio(square, rows**2) for square in squares]
    scale = np.sqrt(np.prod([np.where(own > 1e-13, own, np.nan) for own in room], axis=0))
    return ratio(ratio(right, rows) - ratio(by_chance, rows**2), scale)


def _agreement_step(actual: Floats, predicted: Floats) -> float:
    return float(2 / max(actual.sum() - actual @ predicted / actual.sum(), 1))


F1 = f_beta(1)
PRECISION = Formula(
    terms=lambda right, _, predicted: [right, predicted],
    value=ratio,
    step=lambda _, predicted: 1 / np.maximum(predicted, 1),
    per_class=True,
)
MACRO_F1 = Formula(
    terms=lambda *margins: [_f1(*margins), 1.0 * (margins[1] > 0)],
    value=ratio,
    step=lambda actual, predicted: thin((actual + predicted)[actual > 0] / 2),
    is_rough=lambda actual: len(actual) >= 20 and bool(np.median(actual) < 10),
)
WEIGHTED_F1 = Formula(
    terms=lambda *margins: [margins[1] * _f1(*margins), margins[1]],
    value=ratio,
    step=lambda actual, _: ratio(1, actual.sum()),
)
MICRO_F1 = Formula(terms=F1.terms, value=ratio, step=lambda actual, _: 1 / max(actual.sum(), 0.5))
KAPPA = Formula(
    terms=lambda *margins: _agreement(*margins)[:3],
    value=lambda right, rows, by_chance: _beyond_chance(
        right, rows, by_chance, by_chance, by_chance
    ),
    step=_agreement_step,
    least=-1,
)
MCC = Formula(terms=_agreement, value=_beyond_chance, step=_agreement_step, least=-1)
