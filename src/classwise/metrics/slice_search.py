"""Finds the slices in which rows do worse than the others of their class, beyond chance.

Each row has a loss: 1 for an error, or 1 if broken and −1 if fixed. Its excess is that less its
class's mean. docs/statistics.md gives the test.
"""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import Codes, Flags, Floats, distinct, look_up, narrow, ratio, sums
from classwise.metrics.intervals.quantiles import normal_quantile

LEAST_ROWS, LEAST_EXCESS = 30, 0.05
MOST_SLICES, SEEDS = 5, 10
GLANCED_ROWS = 20_000  # A seed's partners are chosen on about this many of its rows.
MEASURED_PAIRS = 3  # These best pairs are then measured on all the rows.
PAIR_DISCOUNT = 0.9  # A second condition that only trims a few rows is not worth reading.

Choice = tuple[int, int]  # These are a feature, and one of its conditions.


class Feature(Struct, frozen=True, eq=False):
    """A feature puts each row into one of a few bins, and each condition is a set of its bins.

    Attributes:
        members: This (conditions × bins) array says which bins meet each condition.
    """

    bins: Codes
    members: Flags

    def meets(self, condition: int, rows: slice = slice(None)) -> Flags:
        """Tell which of the rows meet a condition."""
        # A condition's bins are neighbours, and comparing is quicker than looking up.
        first, last = np.flatnonzero(self.members[condition])[[0, -1]].tolist()
        return np.asarray((self.bins[rows] >= first) & (self.bins[rows] <= last))


class Losses(Struct, frozen=True, kw_only=True):
    """Rows that have one class and one loss share a state, so that slices need only be counted.

    Attributes:
        label: This is each state's class, and `loss` its loss.
        state: This is each row's state. The one past the last is for rows that are out.
    """

    state: Codes
    label: Codes
    loss: Floats

    @classmethod
    def of(cls, truth: Codes, level: Codes, loss_by_level: Floats) -> Self:
        """Sort rows into states, given each one's index into a few possible losses."""
        state, (label, level) = distinct([truth, level], [int(truth.max()) + 1, len(loss_by_level)])
        return cls(state=narrow(state, len(label)), label=label, loss=loss_by_level[level])

    def without(self, rows: Flags) -> "Losses":
        """Take these rows out of the search."""
        state = self.state.copy()
        state[rows] = len(self.label)
        return Losses(state=state, label=self.label, loss=self.loss)

    def terms(self) -> tuple[Floats, Floats]:
        """Give what a row of each state adds to a slice's totals; and the totals of all rows.

        The totals are its rows, its excess, its classes' variance, and its squared excess.
        """
        rows = sums(self.state, None, len(self.label) + 1)[:-1]
        size = sums(self.label, rows, 0)
        mean = sums(self.label, rows * self.loss, 0) / size.clip(1)
        excess = self.loss - mean[self.label]
        variance = sums(self.label, rows * excess**2, 0) / (size - 1).clip(1)
        terms = np.array([np.ones(len(rows)), excess, variance[self.label], excess**2]).T
        return np.vstack([terms, np.zeros(4)]), rows @ terms


def evidence(totals: Floats, all_variance: float) -> Floats:
    """Give each slice's z by Bennett's bound, which unlike the normal one holds for rare errors.

    A slice in which many rows change both ways is noisier than its classes, and has that variance.
    """
    _, excess, variance, square = np.moveaxis(totals, -1, 0)
    spread = np.maximum(variance, square - excess) * (1 - ratio(variance, all_variance))
    is_worse = (excess > 0) & (spread > 1e-9)
    x, v = np.where(is_worse, excess, 0), np.where(is_worse, spread, 1)
    return np.asarray(np.sqrt(2 * ((v + x) * np.log1p(x / v) - x).clip(0)))


def bars(conditions: int, alpha: float) -> tuple[float, float]:
    """Give the z that one condition needs, and a pair. Each kind gets half of the allowed error."""
    pairs = max(conditions * (conditions - 1), 2 * conditions)
    return normal_quantile(alpha / conditions), normal_quantile(2 * alpha / pairs)


def find_slices(
    features: Sequence[Feature], losses: Losses, group: Codes | None, alpha: float
) -> Iterator[tuple[tuple[Choice, ...], Flags]]:
    """Give the clearest slice and its rows; then the clearest among the other rows, and so on."""
    for _ in range(MOST_SLICES if features else 0):
        search = _Round(features, losses, group)
        if not (choices := search.clearest(alpha)):
            return
        inside = search.rows_of(choices)
        yield choices, inside
        losses = losses.without(inside)


class _Round:
    """A round looks for one slice among the rows that are still in."""

    def __init__(self, features: Sequence[Feature], losses: Losses, group: Codes | None) -> None:
        self.features, self.group = features, group
        self.choices = [(f, c) for f, own in enumerate(features) for c in range(len(own.members))]
        terms, (self.rows, _, self.variance, _) = losses.terms()
        # Small classes often have the same terms, so many classes still make few states.
        self.terms, merged = np.unique(terms, axis=0, return_inverse=True)
        self.state = look_up(narrow(merged, len(self.terms)), losses.state)

    def clearest(self, alpha: float) -> tuple[Choice, ...]:
        """Give the conditions of the slice that clears its bar by most, if any does."""
        singles = self._totals(slice(None))
        is_tried = (singles[:, 0] >= LEAST_ROWS) & (singles[:, 0] < self.rows)
        if not is_tried.any():
            return ()
        single_bar, pair_bar = bars(int(is_tried.sum()), alpha)
        z = evidence(singles, self.variance) * is_tried
        backed = z.copy()  # This is as much of each z as the groups bear out.
        for index in np.flatnonzero(z >= single_bar).tolist():
            backed[index] = min(z[index], self._group_evidence([self.choices[index]]))

        margins: dict[tuple[Choice, ...], float] = {
            (self.choices[index],): z[index] ** 2 - single_bar**2
            for index in np.flatnonzero((backed >= single_bar) & _is_large(singles))
        }
        seeds = [seed for seed in np.argsort(-backed, kind="stable")[:SEEDS].tolist() if z[seed]]
        is_partner = is_tried & ((backed >= single_bar) | (z < single_bar))
        pairs = sorted((self._best_pair(s, singles[s, 0], is_partner) for s in seeds), reverse=True)
        for _, pair in pairs[:MEASURED_PAIRS]:
            rows = np.flatnonzero(self.rows_of(pair))
            totals = sums(self.state[rows], None, len(self.terms)) @ self.terms
            own = float(evidence(totals, self.variance))
            if _is_large(totals) and own >= pair_bar and self._group_evidence(pair) >= pair_bar:
                margins[pair] = (own**2 - pair_bar**2) * PAIR_DISCOUNT
        return max(margins, key=margins.__getitem__, default=())

    def rows_of(self, choices: Sequence[Choice]) -> Flags:
        """Find all the rows that meet these conditions, whether they are still in or not."""
        first, *others = (self.features[f].meets(c) for f, c in choices)
        return first & others[0] if others else first

    def _group_evidence(self, choices: Sequence[Choice]) -> float:
        """Give a slice's z with its groups as the units, which a few bad ones cannot make high."""
        if self.group is None:
            return np.inf
        rows = np.flatnonzero(self.rows_of(choices))
        by_group = sums(self.group[rows], look_up(self.terms[:, 1], self.state[rows]), 0)
        return float(ratio(by_group.sum(), np.sqrt(by_group @ by_group)))

    def _best_pair(
        self, seed: int, rows: float, is_partner: Flags
    ) -> tuple[float, tuple[Choice, ...]]:
        (feature, condition), step = self.choices[seed], int(rows) // GLANCED_ROWS + 1
        some = np.flatnonzero(self.features[feature].meets(condition, slice(None, None, step)))
        totals = self._totals(some * step) * step
        z = evidence(totals, self.variance) * (_is_large(totals) & is_partner)
        return float(z.max()), (self.choices[seed], self.choices[int(z.argmax())])

    def _totals(self, rows: Codes | slice) -> Floats:
        """Give each condition's totals among these rows."""
        widest, states = max(own.members.shape[1] for own in self.features), len(self.terms)
        offset, totals = narrow(self.state[rows], states * widest) * widest, []
        for feature in self.features:
            counts = sums(offset + feature.bins[rows], None, states * widest).reshape(states, -1)
            totals.append(feature.members @ (counts.T[: feature.members.shape[1]] @ self.terms))
        return np.concatenate(totals)


def _is_large(totals: Floats) -> Flags:
    rows, excess = totals[..., 0], totals[..., 1]
    return (rows >= LEAST_ROWS) & (excess >= LEAST_EXCESS * rows)
