"""Puts the rows of all the test sets into one table."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from classwise.inputs.sets import ONLY, in_test_set
from classwise.review.rows.table import EveryRow, spelt, stacked

COLUMN = "test_set"


def every_set_table(sets: Mapping[str, EveryRow]) -> pa.Table:
    """Give every row. Several test sets follow each other, named in a first column."""
    if ONLY in sets:
        return sets[ONLY].table()
    return stacked([_named(name, rows) for name, rows in sets.items()])


def _named(name: str, rows: EveryRow) -> pa.Table:
    with in_test_set(name):
        table = rows.table()
    names = spelt([name], np.zeros(len(table), np.int8))
    if COLUMN in table.column_names:
        is_the_same = set(map(str, table[COLUMN].unique().to_pylist())) == {name}
        renamed = table.rename_columns({COLUMN: f"input({COLUMN})"})
        table = table.drop_columns([COLUMN]) if is_the_same else renamed
    return table.add_column(0, COLUMN, names)
