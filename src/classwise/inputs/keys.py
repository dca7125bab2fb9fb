"""Ids, groups and slice values: text that is only ever compared, as 64-bit fingerprints.

Sorting integers is several times faster than hashing text. Among five million different ids, the
chance that any two share a fingerprint is under one in a million.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from classwise.inputs.arrow import from_numpy, to_numpy
from classwise.inputs.column import Column, as_text
from classwise.inputs.table import chunked
from classwise.metrics.counts import Codes, Flags, narrow

Words = NDArray[np.uint64]

BATCH = 1 << 15  # rows whose arrays fit the processor's cache
EMPTY = 0  # the fingerprint of ""
_ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


@dataclass(frozen=True)
class Keys:
    fingerprints: Words
    cells: Sequence[pa.ChunkedArray]  # kept to name a key in a message
    rows: Codes | None = None  # where each fingerprint's cells are, once rows have been taken

    @classmethod
    def of(cls, columns: Sequence[Column]) -> "Keys":
        parts = (_fingerprints(column) for column in columns)
        combined = reduce(lambda left, right: _mix(left * _ODD[0] + right), parts)
        return cls(combined, [column.data for column in columns])

    def __len__(self) -> int:
        return len(self.fingerprints)

    def text(self, row: int) -> str:
        return self.texts(np.array([row]))[0]

    def texts(self, rows: Codes) -> list[str]:
        places = (rows if self.rows is None else self.rows[rows]).tolist()
        # Slices, because `take` would first join all of a column's chunks.
        columns = (
            _normal(pa.concat_arrays([as_text(cells[p : p + 1]).combine_chunks() for p in places]))
            for cells in self.cells
        )
        return ["/".join(parts) for parts in zip(*(c.to_pylist() for c in columns), strict=True)]

    def take(self, rows: Codes) -> "Keys":
        return Keys(
            self.fingerprints[rows], self.cells, rows if self.rows is None else self.rows[rows]
        )

    @property
    def empty(self) -> Flags:
        return np.equal(self.fingerprints, EMPTY)

    @cached_property
    def unique(self) -> bool:
        ordered = np.sort(self.fingerprints)
        return not (ordered[1:] == ordered[:-1]).any()

    def repeated(self) -> Flags:
        """The rows whose key an earlier row has."""
        later = np.ones(len(self), bool)
        later[np.unique(self.fingerprints, return_index=True)[1]] = False
        return later

    def same_as(self, other: "Keys") -> bool:
        return np.array_equal(self.fingerprints, other.fingerprints)

    def counts_from(self, start: int) -> bool:
        """Whether the keys are just the rows' numbers."""
        numbers = chunked(from_numpy(np.arange(start, start + len(self))))
        return self.text(0) == str(start) and self.same_as(Keys.of([Column("", numbers)]))

    def locate(self, others: Sequence["Keys"]) -> list[Codes | None]:
        """For each of our rows, the other's row with its key or −1; None where all are in place."""
        in_place = [self.same_as(other) for other in others]
        if all(in_place):
            return [None] * len(others)
        order, ours = _sort(self.fingerprints)

        def rows_in(other: Keys) -> Codes:
            found, theirs = _sort(other.fingerprints)
            if not np.array_equal(ours, theirs):
                place = np.searchsorted(theirs, ours).clip(max=len(theirs) - 1)
                found = np.where(theirs[place] == ours, found[place], -1)
            rows = np.empty(len(ours), found.dtype)
            rows[order] = found
            return rows

        return [None if same else rows_in(o) for o, same in zip(others, in_place, strict=True)]


def number(fingerprints: Words) -> tuple[Codes, int]:
    """Codes from 0 for the distinct fingerprints, and how many there are."""
    encoded = pc.dictionary_encode(from_numpy(fingerprints))
    return narrow(to_numpy(encoded.indices), len(encoded.dictionary)), len(encoded.dictionary)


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


def _fingerprints(column: Column) -> Words:
    if pa.types.is_dictionary(column.data.type):
        codes, values = column.encoded
        return _hash(_normal(as_text(values)))[codes]
    result, done = np.empty(len(column), np.uint64), 0
    for chunk in as_text(column.data).chunks:
        for start in range(0, len(chunk), BATCH):
            batch = chunk[start : start + BATCH]
            result[done : done + len(batch)] = _hash(batch if _is_normal(batch) else _normal(batch))
            done += len(batch)
    return result


def _normal(text: pa.Array) -> pa.Array:
    """Trimmed and in NFC, with 7.0 as 7."""
    text = pc.utf8_normalize(pc.utf8_trim_whitespace(text), "NFC")
    return pc.replace_substring_regex(text, r"^(-?\d+)\.0+$", r"\1")


def _is_normal(text: pa.Array) -> bool:
    """A quick test that spares most ids the slow `_normal`."""
    offsets, data = _buffers(text)
    if not (offsets[1:] > offsets[:-1]).all() or data.max() > 127:
        return False
    first, last = data[offsets[:-1]], data[offsets[1:] - 1]
    ends_in_zeros = (last == ord("0")).any() and b".0" in data.tobytes()
    return min(first.min(), last.min()) > ord(" ") and not ends_in_zeros


def _buffers(text: pa.Array) -> tuple[NDArray[np.intp], NDArray[np.uint8]]:
    """Where each string starts, and the last ends; and the bytes of them all."""
    _, offsets, data = text.buffers()
    width = np.int64 if pa.types.is_large_string(text.type) else np.int32
    starts = np.frombuffer(offsets, width)[text.offset : text.offset + len(text) + 1].astype(
        np.intp
    )
    return starts - starts[0], np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]]


def _hash(text: pa.Array) -> Words:
    """Mix in the strings eight bytes at a time, all rows at once."""
    offsets, data = _buffers(text)
    padded = np.concatenate([data, np.zeros(8, np.uint8)])
    word_at: Words = np.ndarray(len(data) + 1, "<u8", padded, strides=(1,))
    position, left = offsets[:-1], np.diff(offsets)
    result = left.astype(np.uint64) * _ODD[0]
    rows: slice | Codes = slice(None)
    while len(left):
        result[rows] = _mix(result[rows] ^ (word_at[position] & _FIRST_BYTES[left.clip(max=8)]))
        position, left = position + 8, left - 8
        if left.min() <= 0:
            longer = np.flatnonzero(left > 0)
            rows = longer if isinstance(rows, slice) else rows[longer]
            position, left = position[longer], left[longer]
    return result


def _mix(words: Words) -> Words:
    """SplitMix64's finalizer, in place: every input bit moves every output bit."""
    words ^= words >> 30
    words *= _ODD[1]
    words ^= words >> 27
    words *= _ODD[2]
    words ^= words >> 31
    return words
