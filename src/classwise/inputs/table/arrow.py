"""Conversions between Arrow and NumPy that do not import pandas.

pyarrow's own `array` and `to_numpy` do, and that alone takes 0.15 s, a third of a small report.
"""

from collections.abc import Sequence
from operator import methodcaller
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def to_numpy(data: pa.Array | pa.ChunkedArray | list[pa.Array], dtype: Any = None) -> NDArray[Any]:
    """Convert numbers or booleans, which must hold no null."""
    chunks = data if isinstance(data, list) else getattr(data, "chunks", [data])
    parts = [
        np.from_dlpack(chunk.cast(pa.uint8())).view(bool)
        if chunk.type == pa.bool_()
        else np.from_dlpack(chunk)
        for chunk in chunks
        if len(chunk)
    ]
    return np.concatenate(parts or [np.empty(0, bool)], dtype=dtype, casting="unsafe")


def from_numpy(values: NDArray[Any]) -> pa.Array:
    """Convert numbers, flags or fixed-width text. Of text, only the distinct values are decoded."""
    if values.dtype.kind == "b":
        words = strings(["False", "True"])
        return pa.DictionaryArray.from_arrays(from_numpy(values.astype(np.int8)), words)
    values = np.ascontiguousarray(values, values.dtype.newbyteorder("="))
    buffers = [None, pa.py_buffer(values.view(np.uint8))]
    if values.dtype.kind != "U":
        return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)
    encoded = pa.Array.from_buffers(
        pa.binary(values.itemsize), len(values), buffers
    ).dictionary_encode()
    found = np.frombuffer(encoded.dictionary.buffers()[1], values.dtype, len(encoded.dictionary))
    return pa.DictionaryArray.from_arrays(encoded.indices, strings(found.tolist()))


def number_lists(numbers: NDArray[Any], lengths: Any) -> pa.Array:
    """Cut numbers into lists of these lengths."""
    offsets = from_numpy(np.append(0, np.cumsum(lengths)))
    return pa.LargeListArray.from_arrays(offsets, from_numpy(numbers.ravel().astype(np.float64)))


def text_buffers(text: pa.Array) -> tuple[NDArray[np.intp], NDArray[np.uint8]]:
    """Give where each string starts and the last ends, and the bytes of them all."""
    _, offsets, data = text.buffers()
    starts = np.frombuffer(offsets, np.int32)[text.offset :][: len(text) + 1].astype(np.intp)
    return starts - starts[0], np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]]


def chunked(data: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    """Give either kind of array as a chunked one."""
    return data if isinstance(data, pa.ChunkedArray) else pa.chunked_array([data], data.type)


def filled(data: Any, blank: float | str) -> Any:
    """Replace the nulls. Arrow imports pandas to do so, even where there are none."""
    return data.fill_null(blank) if data.null_count else data


def null_where(is_null: NDArray[np.bool_] | pa.Array | pa.ChunkedArray, data: Any) -> Any:
    """Replace these cells by nulls."""
    if isinstance(is_null, np.ndarray):
        is_null = from_numpy(is_null.view(np.uint8)).cast(pa.bool_())
    return pc.if_else(is_null, pa.nulls(len(data), data.type), data)


def strings(texts: Sequence[str]) -> pa.Array:
    """Convert Python's strings. JSON can hold half of an emoji, which becomes a question mark."""
    joined, encode = "".join(texts), methodcaller("encode", "utf-8", "replace")
    lengths = map(len, texts if joined.isascii() else map(encode, texts))
    offsets = np.append(0, np.fromiter(lengths, np.int64, len(texts)).cumsum())
    buffers = pa.py_buffer(offsets), pa.py_buffer(encode(joined))
    return pa.LargeStringArray.from_buffers(len(texts), *buffers).cast(pa.string())
