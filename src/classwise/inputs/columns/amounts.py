"""Weights and counts."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from classwise.errors import InputError
from classwise.inputs.columns import names
from classwise.inputs.columns.claims import Columns
from classwise.inputs.columns.roles import ID, UNUSED_ID
from classwise.inputs.predictions import Note
from classwise.inputs.sheet import COUNT, WEIGHT
from classwise.inputs.tables.arrow import from_numpy, strings
from classwise.inputs.tables.column import Column
from classwise.inputs.tables.keys import Keys
from classwise.inputs.tables.table import chunked
from classwise.metrics.counts import Flags, Floats
from classwise.options import Options
from classwise.text import code, quoted

MOST_ROWS = 2**53  # what a float counts exactly
SURELY_COUNTS, FEW_LINES = 100, 30  # a mean count, and too few lines to be a test set
WEIGHT_RANGE = (1e-100, 1e100)  # the largest weight's square must be a float too
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[,.'’\s]\d{3})+")


def claim_count(columns: Columns, options: Options, notes: list[Note]) -> bool:
    """Take a column such as "count" as one, if no other is unused and no row of labels repeats."""
    table, [found] = columns.table, columns.tiers(names.COUNT)
    if options.count_column or len(found) != 1:
        return False
    numbering = [*columns.roles.get(ID, []), *columns.roles.get(UNUSED_ID, [])]
    described = [column for column in table.columns if column not in found + numbering]
    table.load(described)
    name, column = table.title(found[0]), table[found[0]]
    if columns.free == found and described and Keys.of([table[c] for c in described]).unique:
        columns.claim(COUNT, *found)
        columns.roles.pop(ID, None)
        return True
    if column.numbers is None or column.fractions.size or not np.isfinite(column.numbers).all():
        return False
    is_by_row = table.size >= FEW_LINES and any(
        columns.keys(c).unique for c in columns.free if c not in found
    )
    if (columns.free == found and table.pieces > 1) or (
        column.numbers.mean() > SURELY_COUNTS and not is_by_row
    ):
        raise InputError(
            f"in {table.origin}, {quoted(name)} may say how many rows a line stands for, "
            "or be a feature",
            f"give --count-column {quoted(name)}, or --count-column none",
        )
    if not is_by_row:
        title = "A column that may hold counts was not used."
        message = (
            f"Each line of {code(table.origin)} was taken as one row. "
            f"If {code(name)} says how many "
            f"rows it stands for, give {code(f'--count-column {name}')}."
        )
        notes.append(Note("count-unused", title, message, grave=True))
    return False


def read_amounts(columns: Columns) -> dict[str, Floats]:
    origin, amounts = columns.table.origin, {}
    if (weight := columns.one(WEIGHT)) is not None:
        amounts[WEIGHT] = read_numbers(columns.table[weight], WEIGHT, origin)
        check_weights(amounts[WEIGHT], origin)
    if (count := columns.one(COUNT)) is not None:
        amounts[COUNT] = read_counts(columns.table[count], origin)
    return amounts


def check_weights(weights: Floats, origin: str) -> None:
    largest = weights.max()
    if largest and not WEIGHT_RANGE[0] <= largest <= WEIGHT_RANGE[1]:
        raise InputError(f"the largest weight in {origin} is {largest:g}", "scale them to near 1")


def read_counts(column: Column, origin: str, blank: float = np.nan) -> Floats:
    counts = read_numbers(_without_thousands(column, origin), COUNT, origin, blank)
    _check_rows(column, counts != np.floor(counts), COUNT, origin, "a whole number")
    if counts.sum() > MOST_ROWS:
        raise InputError(f"{origin} counts {counts.sum():g} rows, and the limit is {MOST_ROWS:,}")
    return counts


def read_numbers(column: Column, role: str, origin: str, blank: float = np.nan) -> Floats:
    if column.numbers is None:
        row, word = column.first_word()
        raise InputError(
            f"{origin}: the {role} in row {row + 1:,} of {quoted(column.name)} is {quoted(word)}, "
            "which is not a number"
        )
    numbers = np.where(np.isnan(column.numbers), blank, column.numbers)
    _check_rows(
        column, ~np.isfinite(numbers) | (numbers < 0), role, origin, "finite and not negative"
    )
    return numbers


def _check_rows(column: Column, bad: Flags, role: str, origin: str, rule: str) -> None:
    if bad.any():
        row = int(bad.argmax())
        cell = column.data[row].as_py()
        raise InputError(
            f"{origin}: the {role} in row {row + 1:,} of {quoted(column.name)} is "
            f"{'empty' if cell in (None, '') else quoted(cell)}",
            f"a {role} must be {rule}",
        )


def _without_thousands(column: Column, origin: str) -> Column:
    """Counts are whole, so the mark in 95,712 or 95 712 can only group thousands."""
    if not pa.types.is_string(getattr(column.data.type, "value_type", column.data.type)):
        return column
    labels = column.labels
    grouped = [text for text in labels.values if _THOUSANDS.fullmatch(text)]
    point = "," if column.decimal_comma else "."
    doubtful = [t for t in grouped if t[-4] in (point, ".") and t.count(t[-4]) == 1]
    if doubtful and not all(text[-4:] in (".000", ",000") for text in labels.values if text):
        raise InputError(
            f"{origin}: the count {quoted(doubtful[0])} in {quoted(column.name)} may be thousands "
            "or a fraction",
            "write counts as whole numbers, without a thousands separator",
        )
    if not grouped or doubtful:
        return column
    digits = [
        re.sub(r"\D", "", text) if _THOUSANDS.fullmatch(text) else text for text in labels.values
    ]
    return replace(column, data=chunked(strings(digits).take(from_numpy(labels.codes))))
