"""Counts rows, in the only passes over them that rates and intervals need.

A code is a small integer that stands for a value, such as a class or a slice.
"""

import math
from collections.abc import Callable, Collection, Sequence
from typing import Any, Self, TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray

from classwise.threads import on_every_core

Codes = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Item = TypeVar("Item", bound=np.generic)

BLOCK = 1 << 15  # The arrays of this many rows fit the processor's cache.
BLOCKS_FOR_A_THREAD = 16  # Fewer would not repay its start.
MOST_COMBINATIONS = 2**62  # One code can stand for so many.


def blocks(rows: int, size: int = BLOCK) -> list[slice]:
    """Cut so many rows into blocks."""
    return [slice(start, start + size) for start in range(0, rows, size)]


def for_each_block(rows: int, work: Callable[[slice], object]) -> None:
    """Work on each block of so many rows, in no fixed order: on every core if they are many."""
    every = blocks(rows)

    def work_on(some: slice) -> None:
        for block in every[some]:
            work(block)

    on_every_core(work_on, blocks(len(every), BLOCKS_FOR_A_THREAD))


def sums(codes: Codes, values: NDArray[Any] | None, size: int) -> Floats:
    """Return the sum of the values that have each code; without values, count the codes."""
    if len(codes) <= BLOCK or not 0 < size <= BLOCK:
        return np.bincount(codes, values, size).astype(np.float64, copy=False)
    # NumPy first copies the codes at eight bytes each, which is quick only in cache.
    total = np.zeros(max(size, int(codes.max()) + 1))
    for rows in blocks(len(codes)):
        total += np.bincount(codes[rows], None if values is None else values[rows], len(total))
    return total


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """Divide as IEEE 754 does, so that 0 ÷ 0 is NaN, and without a warning."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.divide(numerator, denominator), np.float64)


def ratio_or_zero(numerator: Floats, denominator: Floats) -> Floats:
    """Divide arrays of one shape, and give 0 where the denominator is 0."""
    zeros = np.zeros(len(denominator))
    return np.divide(numerator, denominator, out=zeros, where=denominator != 0)


def clamp(values: Floats, least: Floats | float, most: Floats | float) -> Floats:
    """Return `values.clip(least, most)`, in a third of the time if they are few."""
    return np.minimum(np.maximum(values, least), most)


def lowest_first(values: Floats, chosen: Flags | bool = True) -> list[int]:
    """Return the indexes of the chosen finite values, lowest first. Ties keep their order."""
    indexes = np.flatnonzero(chosen & np.isfinite(values))
    return [int(index) for index in indexes[np.argsort(values[indexes].round(12), kind="stable")]]


def narrow(codes: ArrayLike, size: int) -> Codes:
    """Return codes from −1 to `size` in the smallest type that holds them."""
    return np.asarray(codes, np.min_scalar_type(-size - 1))


def look_up(table: NDArray[Item], codes: Codes) -> NDArray[Item]:
    """Return `table[codes]`.

    It works in blocks, because NumPy first widens narrow codes, which is quick only in cache.
    """
    if len(codes) <= BLOCK:
        return table.take(codes, mode="wrap")
    found = np.empty(len(codes), table.dtype)
    for_each_block(len(codes), lambda rows: table.take(codes[rows], out=found[rows], mode="wrap"))
    return found


def occurring(codes: Codes, size: int) -> Flags:
    """Tell for each code under `size` whether it occurs."""
    seen = np.zeros(size, bool)

    def mark(rows: slice) -> None:
        seen[codes[rows].astype(np.intp)] = True

    if size > BLOCK:
        for_each_block(len(codes), mark)
        return seen
    for rows in blocks(len(codes)):  # Few codes have usually all occurred within the first block.
        mark(rows)
        if seen.all():
            break
    return seen


def all_equal(ours: Collection[ArrayLike], theirs: Collection[ArrayLike]) -> bool:
    """Tell whether two lists hold equal arrays, in the same order."""
    return len(ours) == len(theirs) and all(map(np.array_equal, ours, theirs))


def rows_by_code(codes: Codes, size: int = 0) -> list[Codes]:
    """List the rows that have each code, in their own order."""
    ends = np.bincount(codes, minlength=size).cumsum()[:-1]
    return list(np.split(np.argsort(codes, kind="stable"), ends))


def combined(columns: Sequence[Codes], sizes: Sequence[int]) -> Codes:
    """Give each row one code for its codes in all the columns, as `np.ravel_multi_index` would."""
    key = np.empty(len(columns[0]), np.min_scalar_type(-math.prod(sizes) - 1))
    for rows in blocks(len(key), 4 * BLOCK):
        block = key[rows]
        block[:] = columns[0][rows]
        for column, size in zip(columns[1:], sizes[1:], strict=True):
            block *= size
            block += column[rows]
    return key


def distinct(columns: Sequence[Codes], sizes: Sequence[int]) -> tuple[Codes, list[Codes]]:
    """Number the combinations of codes that occur, in sorted order.

    Returns each row's number, and for each column its code in each combination.
    """
    space, key = math.prod(sizes), combined(columns, sizes)
    if space <= 8 * len(key):  # Marking is then cheaper than sorting.
        found = np.flatnonzero(occurring(key, space))
        numbers = np.empty(space, _index_type(len(found)))
        numbers[found] = np.arange(len(found))
        return look_up(numbers, key), _separated(found, sizes)
    # Keys often come as a few sorted stretches, which the stable sort only has to merge.
    is_nearly_sorted = 8 * np.count_nonzero(key[1:] < key[:-1]) < len(key)
    order = key.argsort(kind="stable" if is_nearly_sorted else None)
    key, is_new = key[order], np.ones(len(key), bool)
    np.not_equal(key[1:], key[:-1], out=is_new[1:])
    numbers = np.empty(len(key), _index_type(len(key)))
    numbers[order] = is_new.cumsum(dtype=numbers.dtype) - 1
    return numbers, _separated(key[is_new], sizes)


def _separated(key: Codes, sizes: Sequence[int]) -> list[Codes]:
    """Undo `combined`."""
    columns, key = [], key.astype(_index_type(math.prod(sizes)), copy=False)
    for size in sizes[:0:-1]:
        rest = key // size
        columns.append((key - rest * size).astype(_index_type(size), copy=False))
        key = rest
    return [key.astype(_index_type(sizes[0]), copy=False), *columns[::-1]]


def _index_type(size: int) -> type[np.signedinteger[Any]]:
    """Four bytes halve the memory of NumPy's own indexes, and leave room for arithmetic."""
    return np.int32 if size < 2**28 else np.int64


class Totals(Struct, frozen=True):
    """Totals say how many rows, and how much weight, each entry of a table stands for.

    Without weights, the three arrays are one.

    Attributes:
        count: This is each entry's number of rows.
        weight: This is the sum of their weights.
        square: This is the sum of their squared weights.
        single: It is true if every entry is one row, which is quicker to count.
    """

    count: Floats
    weight: Floats
    square: Floats
    single: bool = False

    @classmethod
    def of(cls, size: int, count: Floats | None = None, weight: Floats | None = None) -> Self:
        """Make `size` entries of `count` rows, each row weighing `weight`; both default to 1."""
        rows = np.broadcast_to(1.0, size) if count is None else count
        if weight is None:
            return cls(rows, rows, rows, count is None)
        return cls(rows, rows * weight, rows * weight**2, count is None)

    @property
    def weighted(self) -> bool:
        """Tell whether the rows were given weights."""
        return self.weight is not self.count

    @property
    def all_ones(self) -> bool:
        """Tell whether every entry is one row without a weight, so that counting is enough."""
        return self.single and not self.weighted

    def total(self, codes: Codes, size: int) -> "Totals":
        """Add up the entries that have the same code, into one entry for each code."""
        count = sums(codes, None if self.single else self.count, size)
        if not self.weighted:
            return Totals(count, count, count)
        return Totals(count, sums(codes, self.weight, size), sums(codes, self.square, size))

    def weigh(self, values: NDArray[Any]) -> NDArray[Any]:
        """Multiply each entry's value by its weight."""
        return values if self.all_ones else values * self.weight

    def take(self, rows: Codes) -> "Totals":
        """Return the totals of the entries at these indexes."""
        count = np.broadcast_to(1.0, len(rows)) if self.single else self.count[rows]
        if not self.weighted:
            return Totals(count, count, count, self.single)
        return Totals(count, self.weight[rows], self.square[rows], self.single)

    def times(self, share: Floats | float) -> "Totals":
        """Return the totals of this share of each entry's rows."""
        count = self.count * share
        if not self.weighted:
            return Totals(count, count, count)
        return Totals(count, self.weight * share, self.square * share)

    @classmethod
    def mean(cls, repeats: Sequence["Totals"]) -> "Totals":
        """Join the repeats' entries end to end, scaled so that their sums are means."""
        return repeats[0] if len(repeats) == 1 else cls.joined(repeats).times(1 / len(repeats))

    @classmethod
    def joined(cls, parts: Sequence["Totals"]) -> "Totals":
        """Join several tables' entries end to end."""
        count, weight, square = (
            np.concatenate([getattr(totals, name) for totals in parts])
            for name in ("count", "weight", "square")
        )
        return cls(count, weight, square) if parts[0].weighted else cls(count, count, count)


def tabulate(columns: Sequence[Codes], totals: Totals) -> tuple[list[Codes], Totals]:
    """Merge the entries that are equal in every column."""
    sizes = [int(column.max(initial=0)) + 1 for column in columns]
    space = math.prod(sizes)
    if space <= len(columns[0]):  # A table of all the combinations is then the smaller one.
        key = combined(columns, sizes)
        table = totals.total(key, space)
        found = np.flatnonzero(table.count if totals.single else occurring(key, space))
        return _separated(found, sizes), table.take(found)
    if space < MOST_COMBINATIONS and totals.all_ones:  # Then no row need be followed.
        found, count = np.unique(combined(columns, sizes), return_counts=True)
        return _separated(found, sizes), Totals.of(len(found), count.astype(np.float64))
    if space < MOST_COMBINATIONS:
        entry, merged = distinct(columns, sizes)
        return merged, totals.total(entry, len(merged[0]))
    # One key cannot hold so many columns, so the first two become one.
    both, (first, second) = distinct(columns[:2], sizes[:2])
    (both, *others), totals = tabulate([both, *columns[2:]], totals)
    return [first[both], second[both], *others], totals


def unit_codes(totals: Totals, group: Codes | None) -> list[Codes]:
    """Give a column that keeps rows of different groups or else weights from merging, if any.

    In a large table, weights within 3% of each other merge, which hardly moves an interval.
    """
    if group is not None:
        return [group]
    if not totals.weighted:
        return []
    weight = ratio_or_zero(totals.square, totals.weight)
    if len(weight) <= BLOCK:
        return [np.unique(weight, return_inverse=True)[1]]
    leading_bits = weight.view(np.int64) >> 47
    return [distinct([leading_bits], [int(leading_bits.max()) + 1])[0]]


def tabulate_mean(repeats: Sequence[tuple[list[Codes], Totals]]) -> tuple[list[Codes], Totals]:
    """Merge several repeats' tables into one that holds their mean totals."""
    if len(repeats) == 1:
        return repeats[0]
    tables, repeat_totals = zip(*repeats, strict=True)
    return tabulate(
        [np.concatenate(parts) for parts in zip(*tables, strict=True)], Totals.mean(repeat_totals)
    )
