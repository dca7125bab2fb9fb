"""Tables with true classes down and predicted ones across: confusion matrices, and costs."""

import re

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.table import spelling
from classwise.inputs.table.amounts import read_amounts, read_counts
from classwise.inputs.table.arrow import from_numpy, strings
from classwise.inputs.table.table import Table
from classwise.inputs.table.text import clean
from classwise.metrics.counts import Floats
from classwise.options import Options, flag
from classwise.text import listed, quoted

DOWN, ACROSS, CELLS = "first column", "header", "cells"  # A counted table gets these names.
MARGINS = ("All", "Total", "Sum")
# These are margins if they add up, and else classes: ALL is a leukaemia, and support a department.
_MAY_BE_MARGIN = re.compile(r"_*all_*|support|(?:.*[\s_])?(?:totals?|sum)", re.IGNORECASE)
_SHAPE = "put the true classes down the first column, and the predicted ones across the header"


class Matrix(Struct, frozen=True):
    """A number for each true class and each predicted one, as the file names them."""

    origin: str
    true: list[str]
    predicted: list[str]
    cells: Floats


def counted_options(options: Options) -> Options:
    """Name the columns of the counted tables that matrices become."""
    given = [
        flag(name) for name in ("truth", "threshold", "drop_duplicates") if options.is_given(name)
    ]
    if needless := given + [role.flag for role, _ in names.flagged(options)]:
        raise InputError(f"{needless[0]} needs rows, and --matrix reads only their counts")
    return replace(options, truth_column=DOWN, prediction_column=(ACROSS,), count_column=CELLS)


def counted_table(matrix: Table) -> Table:
    """Turn a confusion matrix into the counted table that it is."""
    true, predicted = _names(matrix, "a confusion matrix")
    cells = np.array([read_counts(matrix, c, blank=0) for c in matrix.columns[1:]]).T
    true, cells = _without_margins(true, cells, matrix.origin)
    predicted, across = _without_margins(predicted, cells.T, matrix.origin)
    _check_named(matrix.origin, true, predicted, matrix.names[0])

    rows, columns = np.nonzero(across.T)
    if not len(rows):
        raise InputError(f"{matrix.origin} has no rows: every count is 0")
    labels = [
        strings(side).take(from_numpy(at)) for side, at in ((true, rows), (predicted, columns))
    ]
    return Table.of(
        matrix.origin, [DOWN, ACROSS, CELLS], [*labels, from_numpy(across.T[rows, columns])]
    )


def read_costs(table: Table) -> Matrix:
    """Read a table of costs, with NaN for an empty cell."""
    true, predicted = _names(table, "a table of costs")
    _check_named(table.origin, true, predicted, table.names[0])
    cells = [read_amounts(table, index, "cost") for index in table.columns[1:]]
    return Matrix(table.origin, true, predicted, np.array(cells).T)


def _names(table: Table, what: str) -> tuple[list[str], list[str]]:
    table.load(table.columns)
    if len(table.names) < 2 or not table.size or not any(table.names[1:]):
        raise InputError(f"{table.origin} is not {what} with named rows and columns", _SHAPE)
    down = table[0].labels
    true, predicted = [down.values[c] for c in down.codes], [clean(n) for n in table.names[1:]]
    for side in (true, predicted):
        if len(set(side)) < len(side):
            twice = next(name for index, name in enumerate(side) if name in side[:index])
            raise InputError(f"{table.origin} names the class {quoted(twice)} twice", _SHAPE)
    return true, predicted


def _check_named(origin: str, true: list[str], predicted: list[str], corner: str) -> None:
    """Without row names, the first column of counts would be taken for them."""
    if names.strength(corner, names.Role.PREDICTION):
        raise InputError(f"{origin} has {quoted(corner)} down its first column", _SHAPE)
    shared = set(map(spelling.key, true)) & set(map(spelling.key, predicted))
    if spelling.is_number(corner) or (spelling.are_numbers(true) and not shared):
        raise InputError(
            f"{origin} has no row names: its first column holds {listed(true, quoted)}", _SHAPE
        )


def _without_margins(labels: list[str], cells: Floats, origin: str) -> tuple[list[str], Floats]:
    for index in (i for i, name in enumerate(labels) if _MAY_BE_MARGIN.fullmatch(name)):
        rest = np.delete(cells, index, axis=0)
        if (rest.sum(axis=0) == cells[index]).all():
            return labels[:index] + labels[index + 1 :], rest
        if labels[index] in MARGINS:
            raise InputError(
                f"{origin}: {quoted(labels[index])} is not the sum of the other counts",
                "mend or remove the margin; if it is a class, rename it",
            )
    return labels, cells
