"""Defines the metrics that follow from each class's right, actual and predicted weight."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import Floats, ratio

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


def one_rows_effect(sizes: Floats) -> float:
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
    step=lambda actual, predicted: one_rows_effect((actual + predicted)[actual > 0] / 2),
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
