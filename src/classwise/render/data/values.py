"""Turns arrays and estimates into the plain values that JSON can hold."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from classwise.metrics.counts import Floats
from classwise.metrics.estimate import Estimate

Data = dict[str, Any]
Members = Iterator[tuple[str, Any]]  # This is a large object, made only as it is encoded.


def by_name(names: list[str], columns: Mapping[str, Sequence[Any]]) -> Data:
    """Turn columns into a record for each name."""
    rows = zip(*columns.values(), strict=True)
    return {
        name: dict(zip(columns, row, strict=True)) for name, row in zip(names, rows, strict=True)
    }


def matrix_cells(classes: list[str], true: Any, predicted: Any, weights: Floats) -> list[list[Any]]:
    """List the cells of a confusion matrix; a prediction that is no class is None."""
    names = np.array([*classes, None], object)
    return list(map(list, zip(names[true], names[predicted], amounts(weights), strict=True)))


def estimate_data(estimate: Estimate[float]) -> Data:
    """Return a value with the ends of its interval."""
    data: Data = {end: number(float(getattr(estimate, end))) for end in ("value", "low", "high")}
    return data | {"rough": True} if estimate.rough else data


def estimates_data(estimate: Estimate[Floats]) -> list[Data]:
    """Return each estimate of a column."""
    ends = map(numbers, (estimate.value, estimate.low, estimate.high))
    rough = {"rough": True} if estimate.rough else {}
    return [
        {"value": value, "low": low, "high": high, **rough}
        for value, low, high in zip(*ends, strict=True)
    ]


def number(value: float) -> float | None:
    """Return a number, or None if it is undefined."""
    return value if math.isfinite(value) else None


def numbers(values: Floats) -> list[float | None]:
    """Return each number of a column."""
    plain = values.astype(object)
    plain[~np.isfinite(values)] = None
    return list(plain)


def amounts(values: Floats) -> list[float]:
    """Return counts as integers, unless repeats or weights made them fractional."""
    rounded = values.round()
    is_whole = (abs(values - rounded) <= 1e-9 * abs(values)) & (abs(values) < 2**53)
    plain = values.astype(object)
    plain[is_whole] = rounded[is_whole].astype(np.int64)
    return list(plain)
