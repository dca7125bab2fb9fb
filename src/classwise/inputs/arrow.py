"""Between Arrow and NumPy.

pyarrow's own `array` and `to_numpy` import pandas, which takes as long as a whole small report.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def to_numpy(data: pa.Array | pa.ChunkedArray | list[pa.Array], dtype: Any = None) -> NDArray[Any]:
    """Numbers or booleans, which must hold no null."""
    chunks = data if isinstance(data, list) else getattr(data, "chunks", [data])
    parts = [
        np.from_dlpack(chunk.cast(pa.uint8())).view(bool)
        if chunk.type == pa.bool_()
        else np.from_dlpack(chunk)
        for chunk in chunks
        if len(chunk)
    ]
    return np.concatenate(parts or [np.empty(0, bool)], dtype=dtype)


def from_numpy(numbers: NDArray[Any]) -> pa.Array:
    numbers = np.ascontiguousarray(numbers, numbers.dtype.newbyteorder("="))
    buffers = [None, pa.py_buffer(numbers)]
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), buffers)


def strings(texts: list[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(
        len(texts), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))
    )
