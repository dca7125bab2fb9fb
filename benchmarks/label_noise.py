"""Measures multi-label intervals on labels that go together, and on mistakes that do too."""

import sys
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri
from simulation import ALPHA, SEED, print_heading, print_row

from classwise.inputs.predictions import Run, Sample
from classwise.metrics.counts import Flags, Totals
from classwise.metrics.kinds import MULTI_LABEL
from classwise.metrics.metric import Given
from classwise.metrics.multi_label.label_sets import LabelSets
from classwise.review.counted_sample import CountedSample

METRICS = ("macro_f1", "micro_f1", "balanced_accuracy", "accuracy", "label_balanced_accuracy")
POPULATION = 400_000


@dataclass(frozen=True)
class Design:
    """`together` is the share of a run's luck that all the labels of a row, or group, have."""

    title: str
    rows: int
    shares: np.ndarray
    together: float
    group_size: int = 1

    def draw(self, random: np.random.Generator, rows: int) -> list[Flags]:
        """Give the truth, and two equally good runs that have 80% recall."""
        shape = (rows, len(self.shares))

        def normal(together: float) -> np.ndarray:
            common = random.normal(size=(rows // self.group_size, 1)).repeat(self.group_size, 0)
            return together**0.5 * common + (1 - together) ** 0.5 * random.normal(size=shape)

        truth, hardness = normal(0.5) < ndtri(self.shares), normal(self.together)
        limit = ndtri(np.where(truth, 0.2, np.minimum(self.shares / 4, 0.2)))
        luck = ((hardness + normal(self.together)) / 2**0.5 for _ in range(2))
        return [truth, *(truth ^ (own < limit) for own in luck)]

    def counted(self, tables: list[Flags]) -> CountedSample:
        flags, rows = np.concatenate(tables), len(tables[0])
        marks = flags @ np.random.PCG64(0).random_raw(flags.shape[1])
        _, first, codes = np.unique(marks, return_index=True, return_inverse=True)
        truth, old, new = codes.reshape(3, rows)
        sample = Sample(
            truth=truth,
            totals=Totals.of(rows),
            runs={"old": Run({"": old}), "new": Run({"": new})},
            group=np.arange(rows) // self.group_size if self.group_size > 1 else None,
            sets=LabelSets(
                sizes=flags[first].sum(axis=1),
                labels=flags[first].nonzero()[1],
                classes=flags.shape[1],
            ),
        )
        return CountedSample(sample, [""] * flags.shape[1], {})


DESIGNS = [
    Design("6 labels, 200 rows", 200, np.geomspace(0.4, 0.04, 6), 0.5),
    Design("6 rare labels, 2,000 rows", 2000, np.geomspace(0.1, 0.003, 6), 0.5),
    Design("10 labels that err nearly as one, 500 rows", 500, np.full(10, 0.3), 0.95),
    Design("30 labels, 1,000 rows", 1000, 0.3 / np.arange(1, 31), 0.5),
    Design("A label on 90% of 500 rows, and 7 more", 500, np.geomspace(0.9, 0.05, 8), 0.5),
    Design("14 labels, 100 groups of 8 rows", 800, np.geomspace(0.4, 0.03, 14), 0.5, 8),
]


def simulate(design: Design, trials: int) -> list[str]:
    """Give each metric's false winners, and the coverage of one run's interval."""
    random = np.random.default_rng(SEED)
    methods = [MULTI_LABEL.metrics[name].method(Given()) for name in METRICS]
    whole = design.counted(design.draw(random, POPULATION)).run("old").rows
    true = [method.by_repeat(whole)[0, 0] for method in methods]
    winners, covered = np.zeros((2, len(methods)))
    for _ in range(trials):
        sample = design.counted(design.draw(random, design.rows))
        old, new = (sample.run(name).rows for name in ("old", "new"))
        for index, method in enumerate(methods):
            own = method.estimate(old, ALPHA).at(0)
            winners[index] += method.change(old, new, ALPHA).at(0).direction != "inconclusive"
            covered[index] += own.low <= true[index] <= own.high
    return [f"{w / trials:.1%} / {c / trials:.1%}" for w, c in zip(winners, covered, strict=True)]


if __name__ == "__main__":
    titles = ("Macro F1", "Micro F1", "Balanced", "Exact match", "The largest label's balanced")
    print_heading("Multi-label data: false winners / one run's coverage", "Design", *titles)
    for design in DESIGNS:
        print_row([design.title, *simulate(design, int(sys.argv[1]) if sys.argv[1:] else 1000)])
