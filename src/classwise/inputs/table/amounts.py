"""Columns that must hold numbers: scores, weights, counts and costs."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from classwise.errors import InputError
from classwise.inputs.table.arrow import strings
from classwise.inputs.table.column import Column
from classwise.inputs.table.table import Table
from classwise.metrics.counts import Flags, Floats
from classwise.text import quoted

MOST_ROWS = 2**53  # A float counts no further exactly.
WEIGHT_RANGE = (1e-100, 1e100)  # The largest weight's square must be a float too.


def read_scores(table: Table, columns: tuple[int, ...]) -> Floats:
    """Read a (rows × columns) array, with NaN for an empty cell."""
    if (scores := table.numbers(columns)) is None:
        index = next(index for index in columns if table[index].numbers is None)
        raise _bad_cell(table, index, table[index].first_word(), "score", "a number")
    return scores


def is_one_hot(cells: Floats | None) -> bool:
    """Tell whether each row is all zeros but for a single 1."""
    return cells is not None and bool(np.isin(cells, (0, 1)).all() and (cells.sum(1) == 1).all())


def read_weights(table: Table, index: int) -> Floats:
    """Read each row's weight."""
    weights = read_amounts(table, index, "weight")
    _check(table, index, ~(weights >= 0), "weight", "given, and not negative")
    if (largest := weights.max()) and not WEIGHT_RANGE[0] <= largest <= WEIGHT_RANGE[1]:
        raise InputError(
            f"the largest weight in {table.origin} is {largest:g}", "scale them to near 1"
        )
    return weights


def read_counts(table: Table, index: int, blank: float = np.nan) -> Floats:
    """Read how many rows each line stands for. An empty cell counts as `blank`."""
    counts = np.nan_to_num(read_amounts(table, index, "count"), nan=blank)
    _check(table, index, (counts < 0) | (counts != counts.round()), "count", "whole, from 0 up")
    if counts.sum() > MOST_ROWS:
        raise InputError(
            f"{table.origin} counts {counts.sum():g} rows, and the limit is {MOST_ROWS:,}"
        )
    return counts


def read_amounts(table: Table, index: int, kind: str) -> Floats:
    """Read finite numbers whose thousands may be grouped, with NaN for an empty cell."""
    column = table[index]
    readings = possible_amounts(column, are_whole=kind == "count")
    if not readings:
        raise _bad_cell(table, index, column.first_word(), kind, "a plain number, with no unit")
    _check(table, index, np.isinf(readings[0]), kind, "finite")
    if (differs := abs(readings[0] - readings[-1]) > 0).any():
        rule = "plainly thousands or a fraction: write it with no thousands separator, or as 1.25"
        raise _bad_cell(table, index, int(differs.argmax()), kind, rule)
    return readings[0]


def possible_amounts(column: Column, *, are_whole: bool) -> list[Floats]:
    """Read a column in each way that all its cells allow: 1,250 may be 1250 or 1.25."""
    cells = column.encoded[1] if pa.types.is_dictionary(column.data.type) else column.data
    marks = r"\d[,.'’\pZ]\d{3}\b" if are_whole else r"\d[,'’\pZ]\d"
    is_text = cells.type in (pa.string(), pa.large_string())
    if not (is_text and pc.any(pc.match_substring_regex(cells, marks)).as_py()):
        return [] if column.numbers is None else [column.numbers]

    texts = column.labels.values
    is_padded = all(text.endswith(".000") for text in texts if text)
    has_commas = any("," in text for text in texts)
    point, comma = _with_decimal_mark(texts, ".", ","), _with_decimal_mark(texts, ",", ".")
    if point is not None and (is_padded or (has_commas and not column.decimal_comma)):
        comma = None  # Whoever separates cells by commas does not mark decimals with one.
    readings = [numbers[column.labels.codes] for numbers in (point, comma) if numbers is not None]
    whole = [numbers for numbers in readings if not (numbers % 1 > 0).any()]
    is_settled = are_whole and (has_commas or column.decimal_comma)
    return whole if whole and is_settled else readings


def _with_decimal_mark(texts: Sequence[str], mark: str, other: str) -> Floats | None:
    grouped = re.compile(rf"[-−]?[1-9]\d{{0,2}}(?:[{other}'’\s]\d{{3}})+(?:[{mark}]\d*)?")
    plain = [re.sub(rf"[{other}'’\s]", "", t) if grouped.fullmatch(t) else t for t in texts]
    if any(other in text for text in plain):
        return None
    return Column.of("", strings(plain), decimal_comma=True).numbers


def _check(table: Table, index: int, bad: Flags, kind: str, rule: str) -> None:
    if bad.any():
        raise _bad_cell(table, index, int(bad.argmax()), kind, rule)


def _bad_cell(table: Table, index: int, row: int, kind: str, rule: str) -> InputError:
    cell = table[index].data[row].as_py()
    return InputError(
        f"{table.origin}: the {kind} in {table.describe_row(row)} of "
        f"{quoted(table.title(index))} is {'empty' if cell in (None, '') else quoted(cell)}",
        f"a {kind} must be {rule}",
    )
