"""Parquet, Feather and NumPy's arrays."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec.structs import replace
from numpy.typing import NDArray

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.names import Role
from classwise.inputs.readers.archives import open_zip
from classwise.inputs.readers.content import Content
from classwise.inputs.readers.records.layouts import column_lists
from classwise.inputs.readers.records.nested import Steps, name
from classwise.inputs.readers.records.structs import arrow_cells, arrow_fields
from classwise.inputs.table.amounts import is_one_hot
from classwise.inputs.table.arrow import from_numpy, number_lists
from classwise.inputs.table.table import Table
from classwise.inputs.table.text import from_python, is_opaque
from classwise.options import Options
from classwise.text import quoted
from classwise.threads import CORES, on_every_core

PICKLED = b"'descr': '|O'"


def read_parquet(content: Content, origin: str, options: Options) -> Table:
    """Read a Parquet file, with pandas' index first."""
    from pyarrow.parquet import ParquetFile

    whole = ParquetFile(content.open())
    schema = whole.schema_arrow
    fields = arrow_fields(_index_first(schema), options)
    paths, titles = list(fields), [name(steps) for steps in fields]
    plain = {steps for steps, kind in fields.items() if not is_opaque(kind)}
    # Labels are stored as a dictionary already; ids would only be slower as one.
    labels = [name(p) for p in plain if names.strength(name(p), Role.TRUTH, Role.PREDICTION)]

    def stored(wanted: Iterable[Steps]) -> list[str]:
        """Parquet can read a record's field alone, but not a list's item."""
        return [name(steps) if steps in plain else steps[0] for steps in wanted]

    def reopened() -> Any:
        settings = {"read_dictionary": labels, "buffer_size": 1 << 20}
        return ParquetFile(content.open(), metadata=whole.metadata, **settings)

    def read_whole(columns: list[str]) -> pa.Table:
        """Arrow gives a thread to each column, which leaves all but one waiting for long ids."""
        groups = np.array_split(range(whole.num_row_groups), min(whole.num_row_groups, CORES) or 1)
        parts = on_every_core(lambda own: reopened().read_row_groups(own.tolist(), columns), groups)
        return pa.concat_tables(parts)

    def read(wanted: list[int], rows: int | None) -> list[Any]:
        own = [paths[index] for index in wanted]
        if rows is None:
            table = read_whole(stored(own))
            return [arrow_cells(table, steps) for steps in own]
        top = next(reopened().iter_batches(rows, columns=stored(plain)))  # Others may be images.
        return [arrow_cells(top, s) if s in plain else pa.nulls(len(top)) for s in own]

    return _with_range_index(Table(origin, titles, read), schema)


def read_feather(content: Content, origin: str, options: Options) -> Table:
    """Read Arrow's file format, or its streaming one, which Hugging Face writes."""
    open_arrow = pa.ipc.open_file if content.head().startswith(b"ARROW1") else pa.ipc.open_stream
    schema = open_arrow(content.open()).schema
    paths = list(arrow_fields(_index_first(schema), options))

    def read(wanted: list[int], rows: int | None) -> list[pa.ChunkedArray]:
        fields = sorted({schema.names.index(paths[index][0]) for index in wanted})
        file = open_arrow(content.open(), options=pa.ipc.IpcReadOptions(included_fields=fields))
        if rows is None:
            table = file.read_all()
        else:
            table = file.get_batch(0) if hasattr(file, "get_batch") else file.read_next_batch()
        table.validate(full=True)  # The format has no checksum.
        return [arrow_cells(table[:rows], paths[index]) for index in wanted]

    return _with_range_index(Table(origin, [name(steps) for steps in paths], read), schema)


def read_array(content: Content, origin: str, options: Options) -> Table:
    """Read a .npy file, without ever unpickling."""
    if PICKLED in content.head()[:100]:
        raise _pickled(origin)
    return array_table(np.load(content.open(), allow_pickle=False), origin)


def read_arrays(content: Content, origin: str, options: Options) -> Table:
    """Read a .npz file, in which each array of a value or of numbers for each row is a column."""
    arrays = {}
    with open_zip(content.open(), origin) as archive:
        for member in archive.namelist():
            title = member.removesuffix(".npy")
            is_wanted = names.is_known(title) or bool(names.flagged_columns([title], options))
            with archive.open(member) as file:
                is_pickled = PICKLED in file.read(100)
                if not is_pickled:
                    file.seek(0)
                    arrays[title] = np.lib.format.read_array(file, allow_pickle=False)
                elif is_wanted:
                    raise _pickled(f"{quoted(title)} in {origin}")
    arrays = {title: a for title, a in arrays.items() if a.ndim == 1 or _is_matrix(a)}
    if not arrays:
        raise InputError(f"{origin} has no array of one label, or of scores, for each row")
    if list(arrays) == ["arr_0"]:
        return array_table(arrays["arr_0"], origin)
    columns = column_lists(arrays, origin)
    return Table.of(origin, list(columns), [_cells(title, columns[title]) for title in columns])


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


def _pickled(origin: str) -> InputError:
    return InputError(
        f"{origin} holds pickled Python objects, which are never loaded",
        "save it as numbers or text, as with labels.astype(str)",
    )


def _is_matrix(array: NDArray[Any]) -> bool:
    return array.ndim == 2 and (array.shape[1] == 1 or array.dtype.kind in "iufb")


def _cells(title: str, array: Any) -> pa.Array:
    """Give a matrix as a list for each row, unless it is one-hot labels."""
    if isinstance(array, list):
        return from_python(array)
    if array.size == len(array):
        return _arrow(array.ravel())
    if names.strength(title, Role.TRUTH, Role.PREDICTION) and is_one_hot(array):
        return _arrow(array.argmax(axis=1))
    return number_lists(array, np.full(len(array), array.shape[1]))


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


def _index_first(schema: pa.Schema) -> list[pa.Field]:
    """pandas stores its index last, though it shows it first."""
    index = _pandas_index(schema)
    return sorted(schema, key=lambda field: field.name not in index)


def _arrow(column: NDArray[Any]) -> pa.Array:
    if column.dtype.kind == "f" and column.dtype.itemsize not in (4, 8):
        column = column.astype(np.float64)
    return from_numpy(column) if column.dtype.kind in "biufU" else from_python(column)
