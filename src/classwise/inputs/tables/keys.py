"""Ids, groups and slice values, and finding one file's among another's."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Lock

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from classwise.inputs.tables.arrow import from_numpy, to_numpy
from classwise.inputs.tables.column import Column, as_text
from classwise.inputs.tables.fingerprints import EMPTY, Words, fingerprint, normal
from classwise.inputs.tables.lazy import lazy
from classwise.inputs.tables.table import chunked
from classwise.metrics.counts import Codes, Flags, narrow

# Arrow parses one file on all cores; a second keeps them busy while the first is in NumPy.
SIDE_BY_SIDE = 2


@dataclass(frozen=True, eq=False)
class Keys:
    compute: Callable[[], Words]
    cells: Sequence[pa.ChunkedArray]  # kept to name a key in a message
    rows: Codes | None = None  # where each fingerprint's cells are, once rows have been taken

    @classmethod
    def of(cls, columns: Sequence[Column]) -> "Keys":
        return cls(lambda: fingerprint(columns), [column.data for column in columns])

    @lazy
    def fingerprints(self) -> Words:
        return self.compute()

    def __len__(self) -> int:
        return len(self.fingerprints)

    def text(self, row: int) -> str:
        return self.texts(np.array([row]))[0]

    def texts(self, rows: Codes) -> list[str]:
        places = (rows if self.rows is None else self.rows[rows]).tolist()
        # Slices, because `take` would first join all of a column's chunks.
        columns = (
            normal(pa.concat_arrays([as_text(cells[p : p + 1]).combine_chunks() for p in places]))
            for cells in self.cells
        )
        return ["/".join(parts) for parts in zip(*(c.to_pylist() for c in columns), strict=True)]

    def take(self, rows: Codes) -> "Keys":
        return Keys(
            lambda: self.fingerprints[rows],
            self.cells,
            rows if self.rows is None else self.rows[rows],
        )

    @lazy
    def empty(self) -> Flags:
        return np.equal(self.fingerprints, EMPTY)

    @lazy
    def unique(self) -> bool:
        ordered = self.ordering[1] if "ordering" in vars(self) else np.sort(self.fingerprints)
        return not (ordered[1:] == ordered[:-1]).any()

    @lazy
    def ordering(self) -> tuple[Codes, Words]:
        """The rows by fingerprint, and their fingerprints: what a join needs."""
        return _sort(self.fingerprints)

    @property
    def is_key(self) -> bool:
        """Whether it tells all the rows apart."""
        return self.unique and not self.empty.any()

    @lazy
    def numbered(self) -> tuple[Codes, int]:
        return number(self.fingerprints)

    def repeated(self) -> Flags:
        """The rows whose key an earlier row has."""
        later = np.ones(len(self), bool)
        later[np.unique(self.fingerprints, return_index=True)[1]] = False
        return later

    def same_as(self, other: "Keys") -> bool:
        return self is other or np.array_equal(self.fingerprints, other.fingerprints)

    def counts_from(self, start: int) -> bool:
        """Whether the keys are just the rows' numbers."""
        numbers = chunked(from_numpy(np.arange(start, start + len(self))))
        return self.text(0) == str(start) and self.same_as(Keys.of([Column("", numbers)]))

    def locate(self, others: Sequence["Keys"]) -> list[Codes | None]:
        """For each of our rows, the other's row with its key or −1; None where all are in place."""
        moved = list(dict.fromkeys(other for other in others if not self.same_as(other)))
        if not moved:
            return [None] * len(others)
        with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
            sorted_here = pool.submit(lambda: self.ordering)
            rows = pool.map(lambda other: _match(other.ordering, sorted_here.result()), moved)
            found = dict(zip(moved, rows, strict=True))
        return [found.get(other) for other in others]


@dataclass
class KeyPool:
    """Files that list the same ids in the same order share one `Keys`, and so its work."""

    _known: list[Keys] = field(default_factory=list)
    _lock: Lock = field(default_factory=Lock)

    def keys(self, columns: Sequence[Column]) -> Keys:
        keys = Keys.of(columns)
        with self._lock:
            # Arrow's `==` compares whole arrays, and stops at the first difference.
            twin = next((known for known in self._known if known.cells == keys.cells), None)
            if twin is None:
                self._known.append(keys)
        return keys if twin is None else twin


def number(fingerprints: Words) -> tuple[Codes, int]:
    """Codes from 0 for the distinct fingerprints, and how many there are."""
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
    """`argsort` and its result, quicker: sort the values with their row in the lowest bits."""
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
