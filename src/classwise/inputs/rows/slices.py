"""Reads the columns that a review is sliced by."""

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.names import Role
from classwise.inputs.schema.schema import Schema
from classwise.inputs.table.arrow import strings
from classwise.inputs.table.column import Column, Labels
from classwise.inputs.table.text import normal
from classwise.options import Options
from classwise.text import quoted

MOST_SLICE_VALUES = 1000


def read_slices(schema: Schema, options: Options) -> dict[str, Labels]:
    """Read each slice column that this table has."""
    table = schema.table
    return {
        name: slice_labels(table[index], name)
        for name in options.slice
        for index in names.matching(table.names, name)[:1]
        if index in schema.columns(Role.SLICE)
    }


def slice_labels(column: Column, name: str) -> Labels:
    """Read one column's cells as the values of a slice."""
    if (count := len(column.encoded[1])) > MOST_SLICE_VALUES:
        raise InputError(
            f"the slice column {quoted(name)} has {count:,} values, "
            f"and the limit is {MOST_SLICE_VALUES:,}",
            "bin them into a few ranges or kinds first",
        )
    return column.labels.renamed(normal(strings(column.labels.values)).to_pylist())
