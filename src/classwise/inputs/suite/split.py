"""Splits tables into test sets, by the column that `--test-set-column` names."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.names import Role
from classwise.inputs.schema.resolve import resolve
from classwise.inputs.side_files.label_names import read_label_names
from classwise.inputs.sources.tables import SourceTable
from classwise.inputs.table.column import Labels
from classwise.inputs.table.spelling import sort_order
from classwise.inputs.table.table import Table
from classwise.metrics.counts import rows_by_code
from classwise.options import Options
from classwise.text import counted, quoted, suggestion

MOST_TEST_SETS = 500


def check_set_count(count: int) -> None:
    """Refuse more test sets than a report can show."""
    if count > MOST_TEST_SETS:
        raise InputError(f"there are {count:,} test sets, and the limit is {MOST_TEST_SETS}")


def split_tables(read: Sequence[SourceTable], options: Options) -> list[dict[str, SourceTable]]:
    """Split each table, of which the truth is the last if there is one."""
    column, tables = str(options.test_set_column), [own.table for own in read]
    found = [_read_column(table, column) for table in tables]
    having = [(table, own) for table, own in zip(tables, found, strict=True) if own]
    if not having:
        raise InputError(
            f"no input has a column {quoted(column)}, which --test-set-column names",
            suggestion(column, tables[0].names),
        )
    ids = _id_columns(tables, options) if None in found else {}
    return [
        _split(own, labels or _look_up(own.table, *having[-1], ids, column), column)
        for own, labels in zip(read, found, strict=True)
    ]


def lone_models(
    whole: Table, parts: Mapping[str, SourceTable], options: Options
) -> dict[str, list[str]]:
    """List each set's models where a set has only one of a long table's, and would not name it."""
    named = [i for i in whole.columns if names.strength(whole.names[i], Role.MODEL)]
    found = names.matching(whole.names, options.model_column) if options.model_column else named
    for index in sorted({*found} - {*names.matching(whole.names, str(options.test_set_column))}):
        models = {name: list(own.table[index].labels.values) for name, own in parts.items()}
        if any(len(own) == 1 for own in models.values()):
            return models
    return {}


def _read_column(table: Table, name: str) -> Labels | None:
    if not (found := names.matching(table.names, name)):
        return None
    column = table[found[0]]
    check_set_count(len(column.encoded[1]))
    labels = column.categories
    if "" in labels.values:
        row = int(np.argmax(labels.codes == labels.values.index("")))
        raise InputError(
            f"{table.origin} names no test set in {quoted(name)}, in {table.describe_row(row)}"
        )
    return labels


def _id_columns(tables: Sequence[Table], options: Options) -> dict[Table, tuple[int, ...]]:
    """Find the ids as a review of all the rows would."""
    runs, truth = (tables, None) if options.truth is None else (tables[:-1], tables[-1])
    resolved = resolve(runs, truth, options, read_label_names(options))
    schemas = [*(own[0] for own in resolved.runs), *filter(None, [resolved.truth])]
    return {table: own.columns(Role.ID) for table, own in zip(tables, schemas, strict=True)}


def _look_up(
    table: Table, source: Table, labels: Labels, ids: dict[Table, tuple[int, ...]], column: str
) -> Labels:
    """Give a table that lacks the column its rows' sets, by id or else by position."""
    lacks, hint = f"{table.origin} has no column {quoted(column)}", "save that column in it too"
    if not (ids[table] and ids[source]):
        if table.size != source.size:
            raise InputError(f"{lacks}, and no ids to look it up by in {source.origin}", hint)
        return labels
    known = source.keys(ids[source])
    _, first, same = np.unique(known.fingerprints, return_index=True, return_inverse=True)
    if (labels.codes[first[same]] != labels.codes).any():
        raise InputError(f"{lacks}, and an id of {source.origin} is in several test sets", hint)
    [places] = table.keys(ids[table]).locate([known])
    if places is not None and (unknown := int((places < 0).sum())):
        raise InputError(f"{lacks}, and {counted(unknown, 'id')} that {source.origin} lacks", hint)
    return labels if places is None else Labels(labels.codes[places], labels.values)


def _split(read: SourceTable, labels: Labels, column: str) -> dict[str, SourceTable]:
    rows = dict(zip(labels.values, rows_by_code(labels.codes, len(labels.values)), strict=True))
    table = read.table
    return {
        name: replace(read, table=table.take(rows[name], f"{table.origin} ({column} {name})"))
        for name in sorted(rows, key=sort_order)
        if len(rows[name])
    }
