"""Splits a table that lists each item once for each model."""

from collections.abc import Sequence

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.names import Role
from classwise.inputs.schema.profile import Draft
from classwise.inputs.sources.source import check_run_count, public_names
from classwise.inputs.table.table import Table
from classwise.metrics.counts import Codes, rows_by_code
from classwise.text import quoted


def split_by_model(draft: Draft) -> list[Draft]:
    """Split a table by its model columns, in the order in which the models first appear."""
    table, columns = draft.table, draft.schema.columns(Role.MODEL)
    if not columns:
        return [draft]
    values, count = numbered(table, columns)
    if count == 1:
        return [draft]
    check_run_count(count)
    in_order = sorted(rows_by_code(values), key=lambda rows: rows[0])
    parts = [(_model_name(table, columns, rows[0]), rows) for rows in in_order]
    public = public_names(name for name, _ in parts)
    drafts = []
    for name, rows in parts:
        part = table.take(rows, f"{table.origin} (model {quoted(public[name])})")
        drafts.append(replace(draft, schema=replace(draft.schema, table=part, model=public[name])))
    return drafts


def _model_name(table: Table, columns: tuple[int, ...], row: int) -> str:
    """Name a row's model. A value that comes from a folder keeps its key, as in lr=0.1."""
    parts = []
    for index in columns:
        title, labels = table.names[index], table[index].labels
        if not (value := labels.values[labels.codes[row]]):
            raise InputError(f"{table.origin} has rows with no model's name in its model column")
        parts.append(f"{title}={value}" if title in table.partition_keys else value)
    return "/".join(parts)


def numbered(table: Table, columns: Sequence[int]) -> tuple[Codes, int]:
    """Give each row a code for its cells in these columns, and say how many codes there are."""
    if len(columns) > 1:
        return table.keys(columns).numbered
    labels = table[columns[0]].labels
    return labels.codes, len(labels.values)
