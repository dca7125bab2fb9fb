"""Holds the sets of labels that multi-label rows have.

A row's code stands for its whole set, so rows are joined, merged and compared as any others are.
Only counting opens the sets, and only for the labels that a row has.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from classwise.metrics.counts import Codes, Flags, Floats, look_up, narrow, sums
from classwise.remember import lazy

COMMON_SETS = 50  # So many sets are strata of their own, and the rest go by their size.


def spans(starts: Codes, sizes: Codes) -> tuple[Codes, Codes]:
    """Lay ranges end to end. Give for each number in them which range it is in, and the number."""
    ends = sizes.cumsum()
    kind = np.min_scalar_type(-int(starts.max(initial=0)) - int(sizes.sum()) - len(sizes) - 1)
    numbers = np.repeat((starts - (ends - sizes)).astype(kind), sizes)
    numbers += np.arange(len(numbers), dtype=kind)
    return np.repeat(np.arange(len(sizes), dtype=kind), sizes), numbers


class LabelSets(Struct, frozen=True, kw_only=True, eq=False, dict=True):
    """The distinct sets, by their codes.

    Attributes:
        sizes: This is each set's number of labels.
        labels: These are all the sets' labels, end to end.
        classes: This is the number of true labels. One from there up is invalid.
    """

    sizes: Codes
    labels: Codes
    classes: int

    @lazy
    def _starts(self) -> Codes:
        return np.asarray(self.sizes.cumsum() - self.sizes)

    def of(self, code: int) -> tuple[int, ...]:
        """Give one set's labels in order, with one code for all that are invalid."""
        own = self.labels[self._starts[code] :][: self.sizes[code]]
        return tuple(sorted({min(label, self.classes) for label in own.tolist()}))

    def opened(self, codes: Codes) -> tuple[Codes, Codes]:
        """Give each label of each of these rows: its row, and the label."""
        rows, places = spans(self._starts[codes], self.sizes[codes])
        return rows, look_up(self.labels, places)

    def total(self, codes: Codes, amounts: Floats, size: int) -> Floats:
        """Add up the amounts of the rows that have each label."""
        if len(codes) >= len(self.sizes):  # Then there is less to open among the sets.
            by_set = sums(codes, amounts, len(self.sizes))
            return sums(self.labels, by_set.repeat(self.sizes), size)[:size]
        rows, labels = self.opened(codes)
        return sums(labels, amounts[rows], size)

    def sum_over(self, by_label: NDArray[Any]) -> NDArray[Any]:
        """Add up a whole number of each label within each set, as 0 past those that have one."""
        by_label = np.append(
            by_label, np.zeros(int(self.labels.max(initial=0)) + 1, by_label.dtype)
        )
        running = np.zeros(len(self.labels) + 1, by_label.dtype)
        np.cumsum(look_up(by_label, self.labels), out=running[1:])
        return np.asarray(running[self._starts + self.sizes] - running[self._starts])

    def having(self, chosen: Flags) -> Flags:
        """Tell which sets have any of the chosen entries of `labels`."""
        found = np.zeros(len(self.sizes), bool)
        found[np.searchsorted(self._starts, np.flatnonzero(chosen), "right") - 1] = True
        return found

    @lazy
    def is_invalid(self) -> Flags:
        """Whether each set has a label that the truth lacks."""
        return self.having(self.labels >= self.classes)

    def strata(self, truth: Codes) -> Codes:
        """Sort rows into a few kinds that are about equally hard, as classes are."""
        commonest = np.argsort(-np.bincount(truth), kind="stable")[:COMMON_SETS]
        stratum = np.minimum(self.sizes, COMMON_SETS).astype(np.int8)
        stratum[commonest] = COMMON_SETS + 1 + np.arange(len(commonest))
        return look_up(stratum, truth)

    def overlay(self, columns: Sequence[Codes]) -> "Overlay":
        """Lay several columns of sets over each other, the truth first."""
        label_bits, column_bits = self.classes.bit_length(), (len(columns) - 1).bit_length()
        kind: Any = np.int32 if len(columns[0]) << label_bits + column_bits < 2**31 else np.int64
        keys: Codes = np.concatenate(
            [
                (rows.astype(kind) << label_bits | labels.clip(max=self.classes)) << column_bits
                | number
                for number, (rows, labels) in enumerate(map(self.opened, columns))
            ],
            dtype=kind,
        )
        keys.sort()
        column = narrow(keys & (1 << column_bits) - 1, len(columns))
        keys >>= column_bits
        is_new = np.ones(len(keys), bool)
        np.not_equal(keys[1:], keys[:-1], out=is_new[1:])
        keys, pair = keys.compress(is_new), is_new.cumsum(dtype=kind) - 1
        has = np.zeros((len(columns), len(keys)), bool)
        for number, own in enumerate(has):
            own[pair.compress(column == number)] = True
        return Overlay(
            row=narrow(keys >> label_bits, len(columns[0])),
            label=narrow(keys & (1 << label_bits) - 1, self.classes + 2),
            has=has,
            classes=self.classes,
        )


class Swaps(Struct, frozen=True, kw_only=True):
    """Each label that a row misses, with each that it wrongly adds.

    The code `classes` is any invalid label, and the next one is nothing: a row that only misses
    labels adds nothing. Each row's swaps are neighbours.

    Attributes:
        is_new_miss: It is true once for each label that a row misses, as `is_new_add` is for each
            that it adds.
    """

    row: Codes
    missed: Codes
    added: Codes
    is_new_miss: Flags
    is_new_add: Flags


class Overlay(Struct, frozen=True, kw_only=True):
    """Each pair of a row and a label that any of some columns has, in the order of the rows.

    Attributes:
        label: The code `classes` stands for all the invalid labels.
        has: This (columns × pairs) array says which columns have each pair.
    """

    row: Codes
    label: Codes
    has: Flags
    classes: int

    def swaps(self, column: int, rows: int) -> Swaps:
        """Set a column's mistakes against each other, within each row."""
        truth, said = self.has[0], self.has[column]
        sides = [np.flatnonzero(own) for own in (truth & ~said, said & ~truth)]
        misses, adds = (np.bincount(self.row[side], minlength=rows) for side in sides)
        width = np.maximum(adds, 1)
        row, place = spans(
            np.zeros(rows, np.int8), np.maximum(misses, 1) * width * (misses + adds > 0)
        )
        down, across = np.divmod(place, width.astype(place.dtype)[row])

        def labels(side: Codes, counts: Codes, offset: Codes) -> Codes:
            listed = np.append(self.label[side], self.label.dtype.type(self.classes + 1))
            first = narrow(np.where(counts, counts.cumsum() - counts, len(side)), len(side) + 1)
            return look_up(listed, first[row] + offset)

        return Swaps(
            row=row,
            missed=labels(sides[0], misses, down),
            added=labels(sides[1], adds, across),
            is_new_miss=across == 0,
            is_new_add=down == 0,
        )
