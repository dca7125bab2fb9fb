"""Tables with true classes down and predicted ones across: confusion matrices, and costs."""

import re
from dataclasses import dataclass

import numpy as np

from classwise.errors import InputError
from classwise.inputs.columns import names
from classwise.inputs.columns.amounts import read_counts
from classwise.inputs.labels import spelling
from classwise.inputs.sheet import COUNT, Answer, Sheet
from classwise.inputs.tables.arrow import from_numpy, strings
from classwise.inputs.tables.column import clean
from classwise.inputs.tables.table import Table
from classwise.metrics.counts import Floats
from classwise.text import listed, quoted

MARGINS = ("All", "Total", "Sum")
# These are margins if they add up, and else classes: ALL is a leukaemia, and support a department.
_MAY_BE_MARGIN = re.compile(r"_*all_*|support|(?:.*[\s_])?(?:totals?|sum)", re.IGNORECASE)
_SHAPE = "put the true classes down the first column, and the predicted ones across the header"


@dataclass(frozen=True)
class Matrix:
    origin: str
    true: list[str]
    predicted: list[str]
    cells: Floats


def counted_table(matrix: Table) -> Table:
    """A confusion matrix as the counted table that it is."""
    true, predicted = _names(matrix, "a confusion matrix")
    cells = np.array([read_counts(matrix[c], matrix.origin, blank=0) for c in matrix.columns[1:]]).T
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
        matrix.origin, ["true", "predicted", COUNT], [*labels, from_numpy(across.T[rows, columns])]
    )


def matrix_sheet(counted: Table) -> Sheet:
    answer, counts = Answer("", labels=counted[1].labels), read_counts(counted[2], counted.origin)
    return Sheet(
        counted.origin, counted.size, counted[0].labels, (answer,), numbers={COUNT: counts}
    )


def read_costs(table: Table) -> Matrix:
    true, predicted = _names(table, "a table of costs")
    _check_named(table.origin, true, predicted, table.names[0])
    cells = []
    for column in (table[index] for index in table.columns[1:]):
        if column.numbers is None or np.isinf(column.numbers).any():
            word = "inf" if column.numbers is not None else column.first_word()[1]
            raise InputError(
                f"{table.origin}: the cost {quoted(word)} under {quoted(column.name)} is no number",
                "write each cost as a plain number, with no unit or thousands separator",
            )
        cells.append(column.numbers)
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
    if any(names.simplify(corner) in tier for tier in names.PREDICTION):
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
