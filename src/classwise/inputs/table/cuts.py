"""Chooses where to cut a column of numbers, at ends that are short enough to read and to type."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from classwise.inputs.table.column import Column
from classwise.inputs.table.text import as_text
from classwise.metrics.counts import Floats

Cuts = tuple[float, ...]


def round_quantiles(numbers: Floats, shares: Sequence[float], count: Floats | None = None) -> Cuts:
    """Give each quantile as a short number that is within half a percent of the rows of it."""
    around = np.add.outer(shares, [-0.005, 0, 0.005])
    found = np.quantile(numbers, around, weights=count, method="inverted_cdf")
    return tuple(sorted({_shortest(*own) for own in found.tolist()}))


def _shortest(low: float, value: float, high: float) -> float:
    rounded = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return next(number for number in rounded if low <= number <= high)


def exact_numbers(column: Column) -> Floats | None:
    """Give the numbers as they are written, so that 0.1 in 32 bits is not over 0.1."""
    if column.data.type == pa.float32():
        column = Column(column.name, as_text(column.data))
    return column.numbers
