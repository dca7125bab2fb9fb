"""Tables with true classes down and predicted ones across: confusion matrices, and costs."""

from dataclasses import dataclass

import numpy as np

from classwise.errors import InputError
from classwise.inputs import spelling
from classwise.inputs.amounts import read_counts
from classwise.inputs.column import Labels, clean
from classwise.inputs.sheet import COUNT, Answer, Sheet
from classwise.inputs.table import Table
from classwise.metrics.counts import Floats
from classwise.text import listed, quoted

MARGINS = {"all", "total", "sum", "totals", "grand total", "__all__"}


@dataclass(frozen=True)
class Matrix:
    origin: str
    true: list[str]
    predicted: list[str]
    cells: Floats


def matrix_sheet(table: Table) -> Sheet:
    """A confusion matrix as the counted table that it is."""
    true, predicted = _names(table, "a confusion matrix")
    cells = np.array([read_counts(table[c], table.origin, blank=0) for c in table.columns[1:]]).T
    true, cells = _without_margin(true, cells, table.origin)
    predicted, across = _without_margin(predicted, cells.T, table.origin)
    _check_named(table.origin, true, predicted, table.names[0])

    rows, columns = np.nonzero(across.T)
    if not len(rows):
        raise InputError(f"{table.origin} has no rows: every count is 0")
    answer = Answer("", labels=_used(columns, predicted))
    counts = {COUNT: across.T[rows, columns]}
    return Sheet(table.origin, len(rows), _used(rows, true), (answer,), numbers=counts)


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


_SHAPE = "put the true classes down the first column, and the predicted ones across the header"


def _check_named(origin: str, true: list[str], predicted: list[str], corner: str) -> None:
    """Without row names, the first column of counts would be taken for them."""
    shared = set(map(spelling.key, true)) & set(map(spelling.key, predicted))
    if spelling.is_number(corner) or (spelling.are_numbers(true) and not shared):
        raise InputError(
            f"{origin} has no row names: its first column holds {listed(true, quoted)}", _SHAPE
        )


def _without_margin(names: list[str], cells: Floats, origin: str) -> tuple[list[str], Floats]:
    for index in (i for i, name in enumerate(names) if name.casefold() in MARGINS):
        rest = np.delete(cells, index, axis=0)
        if (rest.sum(axis=0) == cells[index]).all() or not cells[index].any():
            return names[:index] + names[index + 1 :], rest
        if names[index] != "ALL":  # which is also a leukaemia
            raise InputError(
                f"{origin}: {quoted(names[index])} is not the sum of the other counts",
                "mend or remove the margin; if it is a class, rename it",
            )
    return names, cells


def _used(codes: np.ndarray, names: list[str]) -> Labels:
    used, renumbered = np.unique(codes, return_inverse=True)
    return Labels(renumbered, [names[code] for code in used])
