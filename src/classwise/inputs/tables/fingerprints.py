"""Text that is only ever compared, as 64-bit fingerprints.

Sorting integers is several times faster than hashing text. Among five million different ids, the
chance that any two share a fingerprint is under one in a million.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from classwise.inputs.tables.column import Column, as_text
from classwise.metrics.counts import BLOCK, Codes, look_up

Words = NDArray[np.uint64]

EMPTY = 0  # the fingerprint of ""
_ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


def fingerprint(columns: Sequence[Column]) -> Words:
    return reduce(lambda left, right: _mix(left * _ODD[0] + right), map(_of_column, columns))


def _of_column(column: Column) -> Words:
    if pa.types.is_dictionary(column.data.type):
        codes, values = column.encoded
        return look_up(_hash(normal(as_text(values))), codes)
    result, done = np.empty(len(column), np.uint64), 0
    for chunk in as_text(column.data).chunks:
        for start in range(0, len(chunk), BLOCK):
            batch = chunk[start : start + BLOCK]
            result[done : done + len(batch)] = _hash(batch if _is_normal(batch) else normal(batch))
            done += len(batch)
    return result


def normal(text: pa.Array) -> pa.Array:
    """Trimmed and in NFC, with 7.0 as 7."""
    text = pc.utf8_normalize(pc.utf8_trim_whitespace(text), "NFC")
    return pc.replace_substring_regex(text, r"^(-?\d+)\.0+$", r"\1")


def _is_normal(text: pa.Array) -> bool:
    """A quick test that spares most ids the slow `normal`."""
    offsets, data = _buffers(text)
    if not (offsets[1:] > offsets[:-1]).all() or data.max() > 127:
        return False
    first, last = data.take(offsets[:-1]), data.take(offsets[1:] - 1)
    ends_in_zeros = (last == ord("0")).any() and (data == ord(".")).any()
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
    if (width := int(left[0])) and (left == width).all():  # then a word's rows are evenly spaced
        for start in range(0, width, 8):
            result ^= word_at[start::width][: len(left)] & _FIRST_BYTES[min(width - start, 8)]
            _mix(result)
        return result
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
