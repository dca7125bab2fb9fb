"""Finds each class's margins without each unit, and from them any formula's exact jackknife."""

import math

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from classwise.metrics.counts import (
    Codes,
    Flags,
    Floats,
    Item,
    blocks,
    distinct,
    look_up,
    narrow,
    sums,
)
from classwise.metrics.intervals.jackknife import Influence
from classwise.metrics.intervals.units import Units
from classwise.metrics.labels.formulas import Formula
from classwise.remember import lazy

# A pair of an entry and a class has one of four states: in neither, true, predicted, and in both.
# The three rows say in which of them it is right, true and predicted.
STATES = np.array([[0, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 1]], float)


class _Touches(Struct, frozen=True, kw_only=True):
    """A touch is one class that one unit is true of, or predicts.

    Attributes:
        unit: This is each touch's unit.
        kind: Touches that take as much from the same class are of one kind. Without this, each
            is a kind of its own.
        label: This is each kind's class, and `left` are that class's margins without it.
    """

    unit: Codes
    kind: Codes | None
    label: Codes
    left: list[Floats]

    def of_each(self, by_kind: NDArray[Item]) -> NDArray[Item]:
        """Give each touch its kind's value."""
        return by_kind if self.kind is None else look_up(by_kind, self.kind)


class LabelTable(Struct, frozen=True, kw_only=True, dict=True):
    """One repeat's predictions for the entries of a table. Codes past `classes` are no class."""

    units: Units
    truth: Codes
    predicted: Codes
    classes: int

    @property
    def is_invalid(self) -> Flags:
        """Whether each entry's prediction is no class."""
        return self.predicted >= self.classes

    @lazy
    def margins(self) -> tuple[Floats, Floats, Floats]:
        """Each class's right, actual and predicted weight."""
        entry, kind = self._pairs
        weight = None if self.units.totals.all_ones else self.units.weight[entry]
        size = max(self.classes, int(kind.max(initial=0)) // 4 + 1)
        right, actual, predicted = STATES @ sums(kind, weight, 4 * size).reshape(-1, 4).T
        return right, actual, predicted

    @lazy
    def _pairs(self) -> tuple[Codes, Codes]:
        """Each class that an entry is or predicts: the entry, and 4 × the class plus its state."""
        is_right = self.truth == self.predicted
        entry = narrow(np.arange(len(is_right)), len(is_right))
        wrong = np.flatnonzero(~is_right)
        size = 4 * (max(self.classes, int(self.predicted.max())) + 1)
        as_true = 4 * narrow(self.truth, size) + 2 * is_right.view(np.int8) + 1
        as_predicted = 4 * narrow(self.predicted[wrong], size) + 2
        return np.append(entry, entry[wrong]), np.append(as_true, as_predicted)

    @lazy
    def _touches(self) -> _Touches:
        (unit, kind), size = self._pairs, len(self.margins[0])
        touch_kind: Codes | None = None
        label: Codes
        if self.units.are_alike:
            touch_kind, label = kind, np.arange(size).repeat(4)
            parts = np.tile(STATES, size)
        elif self.units.group is None:
            label, parts = kind >> 2, STATES[:, kind & 3] * self.units.lost[unit]
        else:
            lost, group = self.units.lost[unit], self.units.group[unit]
            touch, (unit, label) = distinct([group, kind >> 2], [len(self.units.copies), size])
            parts = STATES @ sums(4 * touch + (kind & 3), lost, 4 * len(unit)).reshape(-1, 4).T
            if not self.units.totals.weighted:
                touch_kind, label, parts = _by_kind(label, parts, size)
        left = []
        for margin, part in zip(self.margins, parts, strict=True):
            whole = look_up(margin, label)
            left.append((whole - part) * (part < whole * (1 - 1e-12)))  # Rounding must leave 0.
        return _Touches(unit=unit, kind=touch_kind, label=label, left=left)

    def jackknife(self, formula: Formula) -> Influence:
        """Give a formula's exact jackknife."""
        touches, (_, actual, predicted) = self._touches, self.margins
        copies, pairs = self.units.copies, None
        step = np.atleast_1d(formula.step(actual, predicted))
        if formula.per_class:
            value = formula.of(*self.margins)
            drop = look_up(value, touches.label) - _or_zero(formula.of(*touches.left))
            drop, pairs = (
                touches.of_each(_or_zero(drop)),
                (touches.of_each(touches.label), touches.unit),
            )
            if len(value) > self.classes:
                known = pairs[0] < self.classes
                drop, pairs = drop[known], (pairs[0][known], pairs[1][known])
                value, step = value[: self.classes], step[: self.classes]
        else:
            wholes, without, unit = [], [], touches.unit.astype(np.intp)
            for old, new in zip(
                formula.terms(*self.margins), formula.terms(*touches.left), strict=True
            ):
                change = touches.of_each(new - old[touches.label])
                wholes.append(old.sum(keepdims=True))
                without.append(wholes[-1] + sums(unit, change, len(copies)))
            value = formula.value(*wholes)
            drop = np.concatenate(
                [
                    _or_zero(value - _or_zero(formula.value(*(own[block] for own in without))))
                    for block in blocks(len(copies))
                ]
            )
        return Influence(
            value=value,
            step=step,
            drop=drop,
            copies=copies,
            least=formula.least,
            pairs=pairs,
            rough=formula.is_rough(actual[actual > 0]),
        )


def _by_kind(label: Codes, parts: Floats, classes: int) -> tuple[Codes | None, Codes, Floats]:
    """Merge the touches that take the same whole numbers from one class, as small groups do."""
    whole_parts = parts.astype(np.int32)
    sizes = [classes, *(whole_parts.max(axis=1, initial=0) + 1).tolist()]
    if math.prod(sizes) > len(label) or (whole_parts != parts).any():
        return None, label, parts
    kind, (label, *columns) = distinct([label, *whole_parts], sizes)
    return kind, label, np.array(columns, float)


def _or_zero(values: Floats) -> Floats:
    return np.where(np.isnan(values), 0, values)
