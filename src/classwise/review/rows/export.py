"""Exports the rows of all the test sets as one table, or as the content of a file."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from classwise.inputs.sets import ONLY, in_test_set
from classwise.review.rows.answers import EveryRow
from classwise.review.rows.files import to_csv, to_parquet
from classwise.review.rows.table import row_table, spelt, stacked

COLUMN = "test_set"


def rows_file(sets: Mapping[str, EveryRow], format: str) -> bytes:
    """Write every row as "csv" or "parquet". A CSV has no types, so none need be found."""
    if format == "csv":
        return to_csv(every_set_table(sets, is_typed=False))
    return to_parquet(every_set_table(sets))


def every_set_table(sets: Mapping[str, EveryRow], *, is_typed: bool = True) -> pa.Table:
    """Give every row. Several test sets follow each other, named in a first column."""
    if ONLY in sets:
        return row_table(sets[ONLY], is_typed)
    return stacked([_named(name, rows, is_typed) for name, rows in sets.items()])


def _named(name: str, rows: EveryRow, is_typed: bool) -> pa.Table:
    with in_test_set(name):
        table = row_table(rows, is_typed)
    names = spelt([name], np.zeros(len(table), np.int8))
    if COLUMN in table.column_names:
        is_the_same = set(map(str, table[COLUMN].unique().to_pylist())) == {name}
        renamed = table.rename_columns({COLUMN: f"input({COLUMN})"})
        table = table.drop_columns([COLUMN]) if is_the_same else renamed
    return table.add_column(0, COLUMN, names)
