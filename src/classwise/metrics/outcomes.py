"""Scored rows, counted by cell, and turned into the strata that an interval is drawn from."""

from dataclasses import dataclass

import numpy as np

from classwise.metrics.counts import Codes, Floats, Totals, distinct, look_up, ratio, sums
from classwise.metrics.intervals import Strata
from classwise.metrics.layout import Layout, Questions


@dataclass(frozen=True)
class Outcomes:
    """One entry for each kind of row in each cell."""

    cell: Codes
    mass: Totals
    up: Floats  # the part of such a row that scores +1: a fraction only with repeats
    down: Floats
    net_by_cluster: Floats | None

    @classmethod
    def of(cls, layout: Layout, kind: Codes, up: Floats, down: Floats) -> "Outcomes":
        """Count the rows, of which those of kind i score `up[i]` and `down[i]`."""
        entry, (cell, found) = distinct([layout.cell, kind], [layout.cells, len(up)])
        net = None
        if layout.clusters is not None:
            net = layout.clusters.total(layout.mass.weigh(look_up(up - down, kind)))
        return cls(cell, layout.mass.total(entry, len(cell)), up[found], down[found], net)

    def rows(self, cells: int) -> tuple[Floats, Floats]:
        """The number of rows in each cell that score +1, and that score −1."""
        count = self.mass.count
        return sums(self.cell, count * self.up, cells), sums(self.cell, count * self.down, cells)

    def strata(self, questions: Questions, alpha: float) -> Strata:
        stratum, count = questions.stratum[self.cell], len(questions.question)
        up, level, down = (
            self.mass.times(part).total(stratum, count)
            for part in (self.up, 1 - self.up - self.down, self.down)
        )
        weight = up.weight + level.weight + down.weight
        mean = np.nan_to_num(ratio(up.weight - down.weight, weight))
        size = _effective_size(weight, mean, {1: up, 0: level, -1: down})

        if questions.grouping is not None and self.net_by_cluster is not None:
            square = self.mass.square * questions.grouping.part[stratum] ** 2
            spread = square * (self.up - self.down - mean[stratum]) ** 2
            asked = questions.question[stratum]
            shrinkage = questions.grouping.shrinkage(
                self.net_by_cluster,
                mean,
                sums(asked, spread, questions.count),
                sums(asked, square, questions.count),
                alpha,
            )
            size = size * shrinkage[questions.question]

        kept = questions.share > 0
        return Strata(
            questions.question[kept],
            questions.count,
            questions.share[kept],
            np.fmax(size[kept], 1).round(9),  # so that two rows are never 1.999… and pooled
            up.weight[kept] / weight[kept],
            down.weight[kept] / weight[kept],
        )


def _effective_size(weight: Floats, mean: Floats, by_score: dict[int, Totals]) -> Floats:
    """Kish's size, or less where the heavy rows are also the unusual ones."""
    if not by_score[1].weighted:
        return weight
    kish = ratio(weight**2, sum(mass.square for mass in by_score.values()))
    spread = sum(mass.weight * (score - mean) ** 2 for score, mass in by_score.items())
    squared = sum(mass.square * (score - mean) ** 2 for score, mass in by_score.items())
    return np.fmin(kish, ratio(weight * spread, squared))
