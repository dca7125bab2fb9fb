"""Parquet, Feather, NumPy and workbooks."""

import csv
import io
import json
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from classwise.errors import InputError
from classwise.inputs.columns import names
from classwise.inputs.formats import delimited
from classwise.inputs.formats.content import Content
from classwise.inputs.formats.header import TOP_ROWS
from classwise.inputs.tables.arrow import from_numpy
from classwise.inputs.tables.column import from_python, spell
from classwise.inputs.tables.table import Table, chunked
from classwise.options import Options, suggestion
from classwise.text import listed, quoted

LABEL_COLUMNS = frozenset().union(*names.TRUTH, *names.PREDICTION)


def read_parquet(content: Content, origin: str, options: Options) -> Table:
    import pyarrow.parquet

    schema = pyarrow.parquet.ParquetFile(content.open()).schema_arrow
    stored = _index_first(schema)
    # Labels are stored as a dictionary already; ids would only be slower as one.
    as_dictionary = [
        name
        for name in stored
        if names.simplify(name) in LABEL_COLUMNS and not pa.types.is_nested(schema.field(name).type)
    ]

    def read(wanted: list[int]) -> list[pa.ChunkedArray]:
        file = pyarrow.parquet.ParquetFile(content.open(), read_dictionary=as_dictionary)
        table = file.read([stored[index] for index in wanted])
        return [table[stored[index]] for index in wanted]

    return _with_range_index(Table(origin, stored, read), schema)


def read_feather(content: Content, origin: str, options: Options) -> Table:
    # Hugging Face's .arrow files are of the streaming kind.
    open_arrow = pa.ipc.open_file if content.head().startswith(b"ARROW1") else pa.ipc.open_stream
    schema = open_arrow(content.open()).schema
    stored = _index_first(schema)

    def read(wanted: list[int]) -> list[pa.ChunkedArray]:
        fields = [schema.names.index(stored[index]) for index in wanted]
        file = open_arrow(content.open(), options=pa.ipc.IpcReadOptions(included_fields=fields))
        table = file.read_all()
        table.validate(full=True)  # the format has no checksum
        return [table[stored[index]] for index in wanted]

    return _with_range_index(Table(origin, stored, read), schema)


def read_array(content: Content, origin: str, options: Options) -> Table:
    if b"'descr': '|O'" in content.head()[:100]:
        raise InputError(
            f"{origin} holds pickled Python objects, which are never loaded",
            "save it as numbers or text: np.save(path, labels.astype(str))",
        )
    return array_table(np.load(content.open(), allow_pickle=False), origin)


def array_table(array: NDArray[Any], origin: str) -> Table:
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


def read_workbook(content: Content, origin: str, options: Options) -> Table:
    """The sheet as CSV, so that titles, blank rows and headers are found by the same code."""
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(io.BytesIO(content.whole()))
    if options.sheet and options.sheet not in book.sheet_names:
        raise InputError(
            f"{origin} has no sheet {quoted(options.sheet)}",
            suggestion(options.sheet, book.sheet_names),
        )
    titles = [options.sheet] if options.sheet else book.sheet_names
    sheets = {
        title: rows
        for title in titles
        if (rows := book.get_sheet_by_name(title, load_merged_cells=False).to_python())
    }
    if not sheets:
        raise InputError(f"{origin} has no rows")
    chosen = [title for title, rows in sheets.items() if _names_a_column(rows)] or list(sheets)
    if len(chosen) > 1:
        raise InputError(
            f"{origin} has several sheets that may hold predictions: {listed(chosen, quoted, 6)}",
            "choose one with --sheet",
        )
    text = io.StringIO()
    csv.writer(text).writerows(
        [cell if cell.__class__ is str else spell(cell) for cell in row]
        for row in sheets[chosen[0]]
    )
    table = delimited.read(Content.of(text.getvalue().encode()), origin, options, separator=",")
    return replace(table, decimal_comma=False)


def _names_a_column(rows: list[list[Any]]) -> bool:
    return any(
        names.simplify(str(cell)) in LABEL_COLUMNS for row in rows[:TOP_ROWS] for cell in row
    )


def _pandas_index(schema: pa.Schema) -> list[Any]:
    return list(json.loads((schema.metadata or {}).get(b"pandas", "{}")).get("index_columns", []))


def _with_range_index(table: Table, schema: pa.Schema) -> Table:
    """pandas stores an index of consecutive ids as their range, and not as a column."""
    ranges = [index for index in _pandas_index(schema) if isinstance(index, dict) and index["name"]]
    if not ranges or ranges[0]["name"] in table.names:
        return table
    ids = chunked(from_numpy(np.arange(*(ranges[0][end] for end in ("start", "stop", "step")))))
    if len(ids) != table.size:  # another tool has filtered the rows since
        return table

    def read(wanted: list[int]) -> list[pa.ChunkedArray]:
        table.load(index - 1 for index in wanted if index)
        return [table[index - 1].data if index else ids for index in wanted]

    return Table(table.origin, [str(ranges[0]["name"]), *table.names], read)


def _index_first(schema: pa.Schema) -> list[str]:
    """pandas stores its index last, though it shows it first."""
    index = _pandas_index(schema)
    return sorted(schema.names, key=lambda name: name not in index)


def _arrow(column: NDArray[Any]) -> pa.Array:
    if column.dtype.kind == "f" and column.dtype.itemsize not in (4, 8):
        column = column.astype(np.float64)
    return from_numpy(column) if column.dtype.kind in "iufU" else from_python(column)
