"""Whether a column named "model" splits a table into runs, or is a feature such as a car's."""

import numpy as np

from classwise.inputs.columns import names, roles
from classwise.inputs.columns.claims import Columns
from classwise.inputs.predictions import Note
from classwise.inputs.sheet import COUNT
from classwise.inputs.tables.keys import Keys
from classwise.metrics.counts import distinct, sums
from classwise.options import Options
from classwise.text import code, counted


def find_model_column(
    columns: Columns, true_rows: int | None, options: Options, notes: list[Note]
) -> int | None:
    """`true_rows` is the size of the truth file, where there is one."""
    if options.model_column:
        return columns.one(roles.MODEL)
    table = columns.table
    others = [columns.named("slice", name) for name in options.slice]
    others += [columns.named("prediction_column", name) for name in options.prediction_column]
    others += [columns.named("truth_column", options.truth_column)]
    found = [column for column in columns.tiers(names.MODEL)[0] if column not in others]
    for column in found:
        codes, values = table[column].encoded
        if len(values) == 1 or _share_ids(columns, column, options):
            return column
        if (np.bincount(codes) == true_rows).all() or _share_supports(columns, column, options):
            return column
    if found:
        name = table.title(found[0])
        message = (
            f"The {counted(len(table[found[0]].encoded[1]), 'value')} of {code(name)} in "
            f"{code(table.origin)} do not cover the same rows, so they were pooled as one run. "
            f"If they are models, give {code(f'--model-column {name}')}."
        )
        notes.append(Note("pooled", "Rows were pooled.", message, grave=True))
    return None


def _share_ids(columns: Columns, model: int, options: Options) -> bool:
    table = columns.table
    first = [column for column in table.columns if column != model][:1]
    first = [
        c for c in first if names.ends_in_id(table.names[c]) and not names.is_known(table.names[c])
    ]
    by_name = next(filter(None, [*columns.tiers(names.ID), first]), [])
    ids = columns.roles.get(roles.ID) or by_name[:1]
    if not ids or options.no_id:
        return False
    alone, with_model = (Keys.of([table[column] for column in key]) for key in (ids, [*ids, model]))
    return bool(alone.repeated().sum() > with_model.repeated().sum())


def _share_supports(columns: Columns, model: int, options: Options) -> bool:
    if options.truth is not None:
        return False
    table, named = columns.table, columns.named("truth_column", options.truth_column)
    if (truth := roles.find_truth(columns) if named is None else named) is None:
        return False
    (models, model_names), (labels, classes) = table[model].encoded, table[truth].encoded
    cell, (found, _) = distinct([models, labels], [len(model_names), len(classes)])
    if len(found) != len(model_names) * len(classes):
        return False
    counts = columns.roles.get(COUNT) or columns.tiers(names.COUNT)[0]
    for rows in [None, *(table[column].numbers for column in counts)]:
        supports = sums(cell, rows, len(found)).reshape(len(model_names), -1)
        if (supports == supports[0]).all():
            return True
    return False
