"""What the simulations share. Each trial is a slice, so one call to classwise answers them all."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import ndtri

from classwise.metrics.counts import Codes, Flags, Floats, Totals, narrow
from classwise.metrics.estimate import Estimate
from classwise.metrics.rates.hits import Hits
from classwise.metrics.rates.partition import Partition

ALPHA = 0.05
SEED = 0


def truth_of(sizes: Sequence[int]) -> Codes:
    """The true labels of a test set with this many rows in each class."""
    return narrow(np.repeat(np.arange(len(sizes)), sizes), len(sizes))


def long_tail(classes: int, largest: int) -> Codes:
    """Class sizes that fall off as 1 ÷ rank."""
    return np.maximum(largest // np.arange(1, classes + 1), 1)


def partition_of(
    truth: Codes, trials: int, weight: Floats | None = None, group: Codes | None = None
) -> Partition:
    """Partition the test set, once for each trial. `weight` is (trials × rows)."""
    return Partition.of(
        np.tile(truth, trials),
        int(truth.max()) + 1,
        Totals.of(trials * len(truth), weight=None if weight is None else weight.ravel()),
        None if group is None else np.tile(group, trials),
        narrow(np.arange(trials), trials).repeat(len(truth)),
        trials,
    )


def run_of(partition: Partition, *repeats: Flags) -> Hits:
    """Make a run from each repeat's (trials × rows) table of the rows that it gets right."""
    return Hits(partition, [hits.ravel() for hits in repeats])


class Rows:
    """Test rows that are hard or easy for every model alike, so that models err together."""

    SHARED = 0.7  # of the variance in how hard a model finds a row

    def __init__(self, random: np.random.Generator, trials: int, rows: int) -> None:
        self._random, self._shape = random, (trials, rows)
        self._difficulty = self._normal(self.SHARED)

    def hits(self, recall: Floats | float, luck: Floats | float = 0, spread: float = 0) -> Flags:
        """The rows that a new model gets right, each with probability `recall`.

        `luck` is standard normal and common to many rows, such as a group's. It makes up
        `spread` of the variance.
        """
        own = self._normal(1 - self.SHARED - spread)
        return self._difficulty + own + spread**0.5 * luck < ndtri(recall)

    def _normal(self, variance: float) -> Floats:
        return self._random.standard_normal(self._shape, np.float32) * variance**0.5


def covers(estimate: Estimate[Floats], truth: Floats | float) -> float:
    """The share of the trials whose interval holds the truth."""
    return float(np.mean((estimate.low <= truth) & (truth <= estimate.high)))


def print_heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    print_row(columns)
    print("|---" * len(columns) + "|")


def print_row(cells: Iterable[object]) -> None:
    """A line of a Markdown table, in which a float is a share."""
    texts = (f"{cell:.1%}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)
