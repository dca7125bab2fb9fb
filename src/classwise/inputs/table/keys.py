"""Ids and groups, and finding one file's among another's."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from classwise.inputs.table.arrow import chunked, from_numpy, to_numpy
from classwise.inputs.table.fingerprints import EMPTY, Words, fingerprint
from classwise.inputs.table.lazy import lazy
from classwise.inputs.table.text import as_text, normal
from classwise.metrics.counts import Codes, Flags, narrow

# Arrow parses one file on all cores; a second keeps them busy while the first is in NumPy.
SIDE_BY_SIDE = 2


class Keys(Struct, frozen=True, eq=False, dict=True):
    """A key for each row, compared by its fingerprint and spelt only for a message."""

    compute: Callable[[], Words]
    cells: Sequence[pa.ChunkedArray]
    rows: Codes | None = None  # Once rows have been taken, this says where their cells are.

    @classmethod
    def of(cls, cells: Sequence[pa.ChunkedArray]) -> "Keys":
        """Make keys of one column or of several together."""
        return cls(lambda: fingerprint(cells), cells)

    @classmethod
    def loose(cls, cells: pa.ChunkedArray) -> "Keys":
        """Make keys that ignore letter case, leading zeros, and a path's folder and extension."""
        text = pc.utf8_lower(as_text(cells))
        return cls.of([pc.replace_substring_regex(text, r"^(.*[/\\])?0*|\.[a-z]\w*$", "")])

    @lazy
    def fingerprints(self) -> Words:
        """Each row's key as a number."""
        return self.compute()

    def __len__(self) -> int:
        return len(self.fingerprints)

    def text(self, row: int) -> str:
        """Spell one row's key."""
        place = int(row if self.rows is None else self.rows[row])
        return "/".join(normal(as_text(data[place : place + 1]))[0].as_py() for data in self.cells)

    def take(self, rows: Codes) -> "Keys":
        """Choose some rows' keys."""
        places = rows if self.rows is None else self.rows[rows]
        return Keys(lambda: self.fingerprints[rows], self.cells, places)

    @lazy
    def empty(self) -> Flags:
        """The rows that have no key."""
        return np.equal(self.fingerprints, EMPTY)

    @lazy
    def unique(self) -> bool:
        """Whether no key repeats."""
        ordered = self.ordering[1] if "ordering" in vars(self) else np.sort(self.fingerprints)
        return not (ordered[1:] == ordered[:-1]).any()

    @lazy
    def ordering(self) -> tuple[Codes, Words]:
        """The rows sorted by fingerprint, and their fingerprints, as a join needs them."""
        return _sort(self.fingerprints)

    @lazy
    def numbered(self) -> tuple[Codes, int]:
        """A code from 0 for each row's key, and the number of different keys."""
        return number(self.fingerprints)

    def repeated(self) -> Flags:
        """Find the rows whose key an earlier row has."""
        later = np.ones(len(self), bool)
        later[np.unique(self.fingerprints, return_index=True)[1]] = False
        return later

    def same_as(self, other: "Keys") -> bool:
        """Tell whether both list the same keys in the same order."""
        return self is other or np.array_equal(self.fingerprints, other.fingerprints)

    def same_values(self, other: "Keys") -> bool:
        """Tell whether both list each key equally often, in any order."""
        return self.same_as(other) or np.array_equal(self.ordering[1], other.ordering[1])

    def counts_from(self, start: int) -> bool:
        """Tell whether the keys are just the rows' numbers."""
        numbers = chunked(from_numpy(np.arange(start, start + len(self))))
        return self.text(0) == str(start) and self.same_as(Keys.of([numbers]))

    def locate(self, others: Sequence["Keys"]) -> list[Codes | None]:
        """Find each of our rows in each other, or give −1; None means that all are in place."""
        moved = list(dict.fromkeys(other for other in others if not self.same_as(other)))
        if not moved:
            return [None] * len(others)
        with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
            sorted_here = pool.submit(lambda: self.ordering)
            rows = pool.map(lambda other: _match(other.ordering, sorted_here.result()), moved)
            found = dict(zip(moved, rows, strict=True))
        return [found.get(other) for other in others]


def number(fingerprints: Words) -> tuple[Codes, int]:
    """Give the distinct fingerprints codes from 0, and say how many there are."""
    encoded = pc.dictionary_encode(from_numpy(fingerprints))
    return narrow(to_numpy(encoded.indices), len(encoded.dictionary)), len(encoded.dictionary)


def _match(other: tuple[Codes, Words], own: tuple[Codes, Words]) -> Codes:
    (found, theirs), (order, ours) = other, own
    if not np.array_equal(ours, theirs):
        place = np.searchsorted(theirs, ours).clip(max=len(theirs) - 1)
        found = np.where(theirs[place] == ours, found[place], -1)
    rows = np.empty(len(ours), found.dtype)
    rows[order] = found
    return rows


def _sort(fingerprints: Words) -> tuple[Codes, Words]:
    """Beat `argsort` by sorting the values with their row in the lowest bits."""
    size = len(fingerprints)
    low_bits = np.uint64((1 << size.bit_length()) - 1)
    packed = fingerprints & ~low_bits
    packed |= np.arange(size, dtype=np.uint64)
    packed.sort()
    packed &= low_bits
    order = narrow(packed, size)
    ordered = fingerprints[packed.view(np.int64)]
    # The few that differ only in the bits which the row took may still be out of order.
    while len(swaps := np.flatnonzero(ordered[1:] < ordered[:-1])):
        touched = np.union1d(swaps, swaps + 1)
        mended = touched[ordered[touched].argsort()]
        order[touched], ordered[touched] = order[mended], ordered[mended]
    return order, ordered
