"""Keys that are only ever compared, as one number each.

A whole number's fingerprint is the next number, and other text gets a hash of 64 bits. Making and
sorting those finds the repeats among five million ids in 0.2 s, where Arrow's hash table takes
1.4 s. The chance that any two of so many share a hash is under one in a million.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from classwise.inputs.table.arrow import from_numpy, text_buffers, to_numpy
from classwise.inputs.table.text import MOST_DIGITS, are_whole_numbers, as_text, normal
from classwise.metrics.counts import Codes, for_each_block, look_up

Words = NDArray[np.unsignedinteger[Any]]

EMPTY = 0  # This is the fingerprint of "".
_ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


def fingerprint(columns: Sequence[pa.ChunkedArray]) -> Words:
    """Give each row one number for its cells in these columns."""
    return reduce(lambda left, right: mixed(left) * _ODD[0] + right, map(_of_column, columns))


def mixed(words: Words) -> Words:
    """Scramble fingerprints, so that neighbours end far apart and different ones still differ."""
    return _mix(words.astype(np.uint64))


def slots(words: Words, bits: int) -> Codes:
    """Spread fingerprints over 2 ** bits places, whatever pattern they follow."""
    return ((words * _ODD[0]) >> np.uint64(64 - bits)).view(np.int64)


def _of_column(data: pa.ChunkedArray) -> Words:
    if pa.types.is_dictionary(data.type):  # A `Column` keeps it in one chunk, with no nulls.
        [chunk] = data.chunks
        return look_up(_of_text(as_text(chunk.dictionary)), to_numpy(chunk.indices))
    if pa.types.is_integer(data.type) and len(data) and not data.null_count:
        least, most = pc.min_max(data).as_py().values()
        if least >= 0 and most < 10**MOST_DIGITS:
            words = to_numpy(data, np.min_scalar_type(most + 1))
            words += 1
            return words
    result = np.empty(len(data), np.uint64)

    def fill(rows: slice) -> None:
        result[rows] = _of_text(as_text(data[rows]).combine_chunks())

    for_each_block(len(data), fill)
    return result


def _of_text(text: pa.Array) -> Words:
    """Give text that spells a whole number that number's fingerprint, and hash the rest."""
    text = text if _is_normal(text) else normal(text)
    result = _hash(text)
    if len(rows := np.flatnonzero(are_whole_numbers(text))):
        result[rows] = to_numpy(text.take(from_numpy(rows)).cast(pa.uint64())) + 1
    return result


def _is_normal(text: pa.Array) -> bool:
    """Spare most ids the slow `normal`."""
    offsets, data = text_buffers(text)
    if not (offsets[1:] > offsets[:-1]).all() or data.max() > 127:
        return False
    first, last = data.take(offsets[:-1]), data.take(offsets[1:] - 1)
    ends_in_zeros = (last == ord("0")).any() and (data == ord(".")).any()
    are_times = (data.take(offsets[:-1] + len("2024-01-31 12"), mode="clip") == ord(":")).any()
    return min(first.min(), last.min()) > ord(" ") and not (ends_in_zeros or are_times)


def _hash(text: pa.Array) -> Words:
    """Mix in the strings eight bytes at a time, all rows at once."""
    offsets, data = text_buffers(text)
    padded = np.concatenate([data, np.zeros(8, np.uint8)])
    word_at: Words = np.ndarray(len(data) + 1, "<u8", padded, strides=(1,))
    position, left = offsets[:-1], np.diff(offsets)
    result = left.astype(np.uint64) * _ODD[0]
    if (width := int(left[0])) and (left == width).all():  # Then the words are evenly spaced.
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
    """Apply SplitMix64's finalizer in place: every input bit moves every output bit."""
    words ^= words >> 30
    words *= _ODD[1]
    words ^= words >> 27
    words *= _ODD[2]
    words ^= words >> 31
    return words
