"""Counts how rows turned out, and makes the strata that an interval is drawn from."""

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import (
    Codes,
    Floats,
    Totals,
    look_up,
    ratio,
    ratio_or_zero,
    sums,
    tabulate,
)
from classwise.metrics.intervals.score import Strata
from classwise.metrics.rates.partition import Averages, Partition


class OutcomeCounts(Struct, frozen=True, kw_only=True):
    """Outcome counts have one entry for each way in which the rows of a cell turned out.

    A row scores +1 if it is right or fixed, −1 if it is wrong or broken, and 0 if it is unchanged.

    Attributes:
        cell: This is each entry's cell.
        totals: These are each entry's rows and weights.
        up: This is the part of such a row that scores +1, which is a fraction only with repeats.
        down: This is the part that scores −1.
        net_by_cluster: This is each cluster's weighted sum of scores, if the rows have groups.
    """

    cell: Codes
    totals: Totals
    up: Floats
    down: Floats
    net_by_cluster: Floats | None

    @classmethod
    def of(cls, partition: Partition, kind: Codes, up: Floats, down: Floats) -> "OutcomeCounts":
        """Count the rows, of which those of kind i score `up[i]` and `down[i]`."""
        (cell, found), totals = tabulate([partition.cell, kind], partition.row_totals)
        net = None
        if partition.clusters is not None:
            net = partition.clusters.total(partition.row_totals.weigh(look_up(up - down, kind)))
        return cls(
            cell=cell,
            totals=totals,
            up=up[found],
            down=down[found],
            net_by_cluster=net,
        )

    def rows(self, cells: int) -> tuple[Floats, Floats]:
        """Return the number of rows in each cell that score +1, and the number that score −1."""
        count = self.totals.count
        return sums(self.cell, count * self.up, cells), sums(self.cell, count * self.down, cells)

    def strata(self, averages: Averages, alpha: float) -> Strata:
        """Pool the counts into these averages' strata, discounted for weights and groups."""
        stratum, count = averages.stratum[self.cell], len(averages.average)
        up, level, down = (
            self.totals.times(part).total(stratum, count)
            for part in (self.up, 1 - self.up - self.down, self.down)
        )
        weight = up.weight + level.weight + down.weight
        mean = ratio_or_zero(up.weight - down.weight, weight)
        size = _effective_size(weight, mean, {1: up, 0: level, -1: down})

        if averages.group_effect is not None and self.net_by_cluster is not None:
            square = self.totals.square * averages.group_effect.unit_share[stratum] ** 2
            spread = square * (self.up - self.down - mean[stratum]) ** 2
            average = averages.average[stratum]
            shrinkage = averages.group_effect.shrinkage(
                self.net_by_cluster,
                mean,
                sums(average, spread, averages.count),
                sums(average, square, averages.count),
                alpha,
            )
            size = size * shrinkage[averages.average]

        kept = averages.share > 0
        return Strata(
            average=averages.average[kept],
            averages=averages.count,
            share=averages.share[kept],
            # Rounding keeps two rows from being 1.999…, which would be pooled.
            size=np.fmax(size[kept], 1).round(9),
            up=up.weight[kept] / weight[kept],
            down=down.weight[kept] / weight[kept],
        )


def _effective_size(weight: Floats, mean: Floats, by_score: dict[int, Totals]) -> Floats:
    """Return Kish's size, or less where the heavy rows are also the unusual ones."""
    if not by_score[1].weighted:
        return weight
    kish = ratio(weight**2, sum(totals.square for totals in by_score.values()))
    spread = sum(totals.weight * (score - mean) ** 2 for score, totals in by_score.items())
    squared = sum(totals.square * (score - mean) ** 2 for score, totals in by_score.items())
    return np.fmin(kish, ratio(weight * spread, squared))
