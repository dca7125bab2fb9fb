"""Defines the metrics that put a price on each mistake, and those that count one kind of it."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import Floats, ratio, sums
from classwise.metrics.intervals.jackknife import Influence
from classwise.metrics.labels.table import LabelTable


def invalid_share(table: LabelTable) -> Influence:
    """Give the share of the rows, never weighted, whose prediction is no class."""
    return table.units.unweighted.mean(table.is_invalid.astype(float))


class MeanCost(Struct, frozen=True, eq=False):
    """The mean cost of a row: in the test set's mix of classes, or in the given shares.

    The costs have true classes down, and predicted ones and then "other" across.
    """

    costs: Floats
    shares: Floats | None = None

    def __call__(self, table: LabelTable) -> Influence:
        """Give the influence of each unit."""
        known = np.nan_to_num(self.costs)
        loss = known[table.truth, np.minimum(table.predicted, table.classes)]
        least, most = known.min(axis=1).clip(max=0), known.max(axis=1)
        if self.shares is None:
            return table.units.mean(loss, float(least.min()), float(most.max()))
        return table.units.mean_by_stratum(loss, table.truth, self.shares, least, most)

    def of_margins(self, right: Floats, actual: Floats, _: Floats) -> Floats:
        """Give the cost where there are two classes, so that a mistake is the other class."""
        recall, costs = ratio(right, actual), self.costs[:, :2]
        by_class = recall * costs.diagonal() + (1 - recall) * costs[:, ::-1].diagonal()
        shares = actual / actual.sum(axis=-1, keepdims=True) if self.shares is None else self.shares
        return np.asarray((shares * by_class).sum(axis=-1))


class FalseAlarms(Struct, frozen=True):
    """The other classes' rows that are predicted as a class: as their share, or counted.

    Every unit moves every class's share, so only the `wanted` classes get an interval.
    """

    wanted: Sequence[int]
    as_share: bool

    def __call__(self, table: LabelTable) -> Influence:
        """Give the influence of each unit on the wanted classes."""
        units = table.units if self.as_share else table.units.unweighted
        wrong = units.weight * (table.truth != table.predicted)
        alarms = sums(table.predicted, wrong, table.classes)[: table.classes]
        actual = sums(table.truth, units.weight, table.classes)
        others = actual.sum() - actual
        per_alarm = np.ones(table.classes)
        if self.as_share:
            per_alarm = np.where(others > 0, ratio(1, others), np.nan)

        share = np.nan_to_num(ratio(alarms, others))
        step, drops = np.full(table.classes, np.nan), []
        for index in self.wanted:
            is_other = table.truth != index
            slope = is_other * ((table.predicted == index) - share[index]) * per_alarm[index]
            drops.append(units.drops(np.nan_to_num(slope), is_other.view(np.int8)))
            step[index] = per_alarm[index]
        count = len(units.copies)
        return Influence(
            value=alarms * per_alarm,
            step=step,
            drop=np.concatenate([[], *drops]),
            copies=units.copies,
            most=1 if self.as_share else float(others.max()),
            pairs=(
                np.repeat(np.array(self.wanted, np.intp), count),
                np.tile(np.arange(count), len(drops)),
            ),
        )

    def of_margins(self, right: Floats, actual: Floats, predicted: Floats) -> Floats:
        """Give the share of each of two classes; it orders thresholds as the count does."""
        return ratio(predicted - right, actual[..., ::-1])
