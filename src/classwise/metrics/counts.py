"""Counting rows: the only passes over them that rates and intervals need."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Codes = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Item = TypeVar("Item", bound=np.generic)

BLOCK = 1 << 15  # rows whose arrays fit the processor's cache


def sums(codes: Codes, values: NDArray[Any] | None, size: int) -> Floats:
    """The sum of the values (or the number of entries) that have each code."""
    return np.bincount(codes, values, size).astype(np.float64, copy=False)


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """Division as IEEE 754 has it, so 0 ÷ 0 is NaN, and without a warning."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.divide(numerator, denominator), np.float64)


def lowest_first(values: Floats, chosen: Flags | bool = True) -> list[int]:
    """The indexes of the chosen values that are defined; ties stay in their order."""
    indexes = np.flatnonzero(chosen & np.isfinite(values))
    return [int(index) for index in indexes[np.argsort(values[indexes].round(12), kind="stable")]]


def narrow(codes: ArrayLike, size: int) -> Codes:
    """Codes from −1 to `size` in the smallest type that holds them."""
    return np.asarray(codes, np.min_scalar_type(-size - 1))


def look_up(table: NDArray[Item], codes: Codes) -> NDArray[Item]:
    """`table[codes]`, in blocks: NumPy first widens narrow codes, which is quick only in cache."""
    found = np.empty(len(codes), table.dtype)
    for start in range(0, len(codes), BLOCK):
        table.take(codes[start : start + BLOCK], out=found[start : start + BLOCK], mode="wrap")
    return found


def occurring(codes: Codes, size: int) -> Flags:
    """Which codes occur. It stops as soon as all have."""
    seen, step = np.zeros(size, bool), max(BLOCK, size)
    for start in range(0, len(codes), step):
        seen[codes[start : start + step].astype(np.intp)] = True
        if seen.all():
            break
    return seen


def distinct(columns: Sequence[Codes], sizes: Sequence[int]) -> tuple[Codes, list[Codes]]:
    """Number the combinations of codes that occur, in sorted order.

    Returns each row's number, and for each column its code in each combination.
    """
    space = math.prod(sizes)
    key = columns[0].astype(np.min_scalar_type(-space - 1))
    for column, size in zip(columns[1:], sizes[1:], strict=True):
        key *= size
        key += column
    if space <= 8 * len(key):  # marking is then cheaper than sorting
        found = np.flatnonzero(occurring(key, space))
        numbers = np.empty(space, np.intp)
        numbers[found] = np.arange(len(found))
        numbered = look_up(numbers, key)
    else:
        found, numbered = np.unique(key, return_inverse=True)
    return numbered, list(np.unravel_index(found, sizes))


@dataclass(frozen=True)
class Totals:
    """What each entry of a table stands for: its number of rows, their Σw and their Σw².

    Without weights the three are one array.
    """

    count: Floats
    weight: Floats
    square: Floats
    single: bool = False  # every entry is one row, which is quicker to count

    @classmethod
    def of(cls, size: int, count: Floats | None = None, weight: Floats | None = None) -> Self:
        """Entries of `count` rows, each row weighing `weight`; both default to 1."""
        rows = np.broadcast_to(1.0, size) if count is None else count
        if weight is None:
            return cls(rows, rows, rows, count is None)
        return cls(rows, rows * weight, rows * weight**2, count is None)

    @property
    def weighted(self) -> bool:
        return self.weight is not self.count

    def total(self, codes: Codes, size: int) -> "Totals":
        count = sums(codes, None if self.single else self.count, size)
        if not self.weighted:
            return Totals(count, count, count)
        return Totals(count, sums(codes, self.weight, size), sums(codes, self.square, size))

    def weigh(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if self.single and not self.weighted else values * self.weight

    def take(self, rows: Codes) -> "Totals":
        count = np.broadcast_to(1.0, len(rows)) if self.single else self.count[rows]
        if not self.weighted:
            return Totals(count, count, count, self.single)
        return Totals(count, self.weight[rows], self.square[rows], self.single)

    def times(self, share: Floats | float) -> "Totals":
        """That share of each entry's rows."""
        count = self.count * share
        if not self.weighted:
            return Totals(count, count, count)
        return Totals(count, self.weight * share, self.square * share)

    @classmethod
    def mean(cls, repeats: Sequence["Totals"]) -> "Totals":
        """Their entries end to end, each repeat with an equal share."""
        if len(repeats) == 1:
            return repeats[0]
        count, weight, square = (
            np.concatenate([getattr(totals, name) for totals in repeats]) / len(repeats)
            for name in ("count", "weight", "square")
        )
        return cls(count, weight, square) if repeats[0].weighted else cls(count, count, count)


def tabulate(columns: Sequence[Codes], totals: Totals) -> tuple[list[Codes], Totals]:
    """Merge the entries that are equal in every column."""
    entry, merged = distinct(columns, [int(column.max()) + 1 for column in columns])
    return merged, totals.total(entry, len(merged[0]))


def tabulate_mean(repeats: Sequence[tuple[list[Codes], Totals]]) -> tuple[list[Codes], Totals]:
    """The mean of several repeats' tables."""
    if len(repeats) == 1:
        return repeats[0]
    tables, repeat_totals = zip(*repeats, strict=True)
    return tabulate(
        [np.concatenate(parts) for parts in zip(*tables, strict=True)], Totals.mean(repeat_totals)
    )
