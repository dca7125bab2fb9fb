"""Parquet, Feather and NumPy's arrays."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.names import Role
from classwise.inputs.readers.content import Content
from classwise.inputs.table.arrow import from_numpy
from classwise.inputs.table.table import Table
from classwise.inputs.table.text import from_python, is_opaque
from classwise.options import Options


def read_parquet(content: Content, origin: str, options: Options) -> Table:
    """Read a Parquet file, with pandas' index first."""
    from pyarrow.parquet import ParquetFile

    schema = ParquetFile(content.open()).schema_arrow
    stored = _index_first(schema)
    plain = [name for name in stored if not is_opaque(schema.field(name).type)]
    # Labels are stored as a dictionary already; ids would only be slower as one.
    labels = [name for name in plain if names.strength(name, Role.TRUTH, Role.PREDICTION)]

    def read(wanted: list[int], rows: int | None) -> list[Any]:
        file = ParquetFile(content.open(), read_dictionary=labels, buffer_size=1 << 20)
        if rows is None:
            table = file.read([stored[index] for index in wanted])
            return [table[stored[index]] for index in wanted]
        top = next(file.iter_batches(rows, columns=plain))  # The others may be whole images.
        return [top[stored[i]] if stored[i] in plain else pa.nulls(len(top)) for i in wanted]

    return _with_range_index(Table(origin, stored, read), schema)


def read_feather(content: Content, origin: str, options: Options) -> Table:
    """Read Arrow's file format, or its streaming one, which Hugging Face writes."""
    open_arrow = pa.ipc.open_file if content.head().startswith(b"ARROW1") else pa.ipc.open_stream
    schema = open_arrow(content.open()).schema
    stored = _index_first(schema)

    def read(wanted: list[int], rows: int | None) -> list[pa.ChunkedArray]:
        fields = [schema.names.index(stored[index]) for index in wanted]
        file = open_arrow(content.open(), options=pa.ipc.IpcReadOptions(included_fields=fields))
        if rows is None:
            table = file.read_all()
        else:
            table = file.get_batch(0) if hasattr(file, "get_batch") else file.read_next_batch()
        table.validate(full=True)  # The format has no checksum.
        return [table[stored[index]][:rows] for index in wanted]

    return _with_range_index(Table(origin, stored, read), schema)


def read_array(content: Content, origin: str, options: Options) -> Table:
    """Read a .npy file, without ever unpickling."""
    if b"'descr': '|O'" in content.head()[:100]:
        raise InputError(
            f"{origin} holds pickled Python objects, which are never loaded",
            "save it as numbers or text: np.save(path, labels.astype(str))",
        )
    return array_table(np.load(content.open(), allow_pickle=False), origin)


def array_table(array: NDArray[Any], origin: str) -> Table:
    """Make a table of an array of labels, of scores or of records."""
    if array.dtype.names:
        return Table.of(origin, array.dtype.names, [_arrow(array[n]) for n in array.dtype.names])
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(
            f"{origin} has the shape {array.shape}",
            "give one label a row, or one score for each class; token-level data is not supported",
        )
    columns = np.ascontiguousarray(array.reshape(len(array), -1).T)
    table = Table.of(origin, [""] * len(columns), [_arrow(column) for column in columns])
    return replace(table, is_array=array.dtype.kind in "iufb")


def _pandas_index(schema: pa.Schema) -> list[Any]:
    return list(json.loads((schema.metadata or {}).get(b"pandas", "{}")).get("index_columns", []))


def _with_range_index(table: Table, schema: pa.Schema) -> Table:
    """pandas stores an index of consecutive ids as their range, and not as a column."""
    ranges = [index for index in _pandas_index(schema) if isinstance(index, dict) and index["name"]]
    if not ranges or ranges[0]["name"] in table.names:
        return table
    ids = from_numpy(np.arange(*(ranges[0][end] for end in ("start", "stop", "step"))))
    is_whole = len(ids) == table.size  # Another tool may have filtered the rows since.
    return table.with_column(0, str(ranges[0]["name"]), ids) if is_whole else table


def _index_first(schema: pa.Schema) -> list[str]:
    """pandas stores its index last, though it shows it first."""
    index = _pandas_index(schema)
    return sorted(schema.names, key=lambda name: name not in index)


def _arrow(column: NDArray[Any]) -> pa.Array:
    if column.dtype.kind == "f" and column.dtype.itemsize not in (4, 8):
        column = column.astype(np.float64)
    return from_numpy(column) if column.dtype.kind in "iufU" else from_python(column)
