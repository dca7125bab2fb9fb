"""Python's own tables: frames, series, arrays and lists."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.readers.columnar import array_table
from classwise.inputs.readers.engine_frames import engine_name
from classwise.inputs.readers.records.layouts import list_table, value_table
from classwise.inputs.readers.records.nested import asked_paths, name, pluck
from classwise.inputs.readers.records.structs import arrow_cells, arrow_fields
from classwise.inputs.table.indexes import is_pandas
from classwise.inputs.table.table import Table
from classwise.inputs.table.text import from_python
from classwise.options import Options

FROM_ZERO = range(2**62)  # This is the index of what has none of its own.


def object_table(data: Any, origin: str, options: Options | None = None) -> Table:
    """Make a table whose rows are named by their index. A matrix has that as a column too."""
    options = options or Options()
    if is_pandas(data, "DataFrame"):
        return _frame_table(data, origin, options)
    if is_pandas(data, "Series"):
        return replace(Table.of(origin, [""], [_cells(data)]), index=data.index)
    return replace(_plain_table(data, origin, options), index=FROM_ZERO)


def _plain_table(data: Any, origin: str, options: Options) -> Table:
    if isinstance(data, pa.Array | pa.ChunkedArray):
        return Table.of(origin, [""], [data])
    if hasattr(data, "__arrow_c_stream__") and engine_name(data) != "Spark":  # It may not fit here.
        if hasattr(type(data), "columns"):
            return _arrow_table(
                data if isinstance(data, pa.Table) else pa.table(data), origin, options
            )
        if not pa.types.is_nested((cells := pa.chunked_array(data)).type):
            return Table.of(origin, [""], [cells])
    if hasattr(data, "toarray"):  # It is one of SciPy's sparse matrices.
        return array_table(data.toarray(), origin)
    if hasattr(data, "__array__") and not engine_name(data):
        return array_table(np.asarray(data), origin)
    if isinstance(data, Mapping):
        return _mapping_table({str(key): item for key, item in data.items()}, origin, options)
    if not isinstance(data, Iterable) or engine_name(data) or isinstance(data, set | bytes):
        raise InputError(
            f"{origin} is a {type(data).__name__}, which classwise cannot read as one run",
            "give a path, a pandas frame, an array or a list; an engine's frame goes in alone",
        )
    items = list(data)
    if items and hasattr(items[0], "__array__") and np.ndim(items[0]):
        items = [np.asarray(item).tolist() for item in items]
    return list_table(items, origin, options)


def _arrow_table(table: pa.Table, origin: str, options: Options) -> Table:
    if not any(map(pa.types.is_nested, table.schema.types)):  # Its names may repeat.
        return Table.of(origin, table.column_names, table.columns)
    paths = arrow_fields(table.schema, options)
    return Table.of(origin, [name(p) for p in paths], [arrow_cells(table, p) for p in paths])


def _mapping_table(data: dict[str, Any], origin: str, options: Options) -> Table:
    """Take arrays of one length as columns, and anything else as the JSON that it would make."""
    are_arrays = all(len(getattr(item, "shape", ())) == 1 and len(item) for item in data.values())
    if are_arrays and len(set(map(len, data.values()))) == 1:
        arrays = [object_table(item, origin).read([0], None)[0] for item in data.values()]
        return Table.of(origin, list(data), arrays)
    return value_table({key: _plain(item) for key, item in data.items()}, origin, options)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def _frame_table(frame: Any, origin: str, options: Options) -> Table:
    frame = frame.copy(deep=False)  # Columns are read later, when the user's may be sorted anew.
    index, with_index = frame.index, options.matrix
    levels = [i for i, title in enumerate(index.names) if title is not None or with_index]
    levels = [i for i in levels if index.names[i] not in frame.columns]
    numbered = list(frame.columns) == list(range(frame.shape[1])) and not with_index
    names = [str(index.names[level] or "") for level in levels]
    names += ["" if numbered else str(title) for title in frame.columns]

    def read(wanted: list[int], rows: int | None) -> list[pa.Array]:
        part = frame.iloc[:rows]
        columns = [part.index.get_level_values(level) for level in levels]
        columns += [series for _, series in part.items()]
        return [_cells(columns[i]) if rows is None else _top_cells(columns[i]) for i in wanted]

    table = Table(origin, names, read, index=index)
    for steps in asked_paths(options):
        if steps[0] in frame.columns and name(steps) not in names:
            cells = from_python(pluck(frame[steps[0]].tolist(), steps[1:]))
            table = table.with_column(len(table.names), name(steps), cells)
    return table


def _top_cells(series: Any) -> pa.Array:
    """Leave out a column of arrays, which may be whole images."""
    is_bulky = series.dtype.kind == "O" and np.ndim(series.array[0]) > 0
    return pa.nulls(len(series)) if is_bulky else _cells(series)


def _cells(series: Any) -> pa.Array:
    """Spell the bins of `pd.cut` as text, where Arrow would make them records."""
    is_binned = "interval" in getattr(series.dtype, "categories", series).dtype.name
    return from_python(series.map(str, na_action="ignore") if is_binned else series)
