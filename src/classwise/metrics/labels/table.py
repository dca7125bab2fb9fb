"""Finds each class's margins without each unit, and from them any formula's exact jackknife."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import Codes, Flags, Floats, distinct, sums
from classwise.metrics.intervals.jackknife import Influence
from classwise.metrics.intervals.units import Units
from classwise.metrics.labels.formulas import Formula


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


def _or_zero(values: Floats) -> Floats:
    return np.where(np.isnan(values), 0, values)
