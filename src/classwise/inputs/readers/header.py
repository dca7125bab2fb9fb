"""Which separator delimited text uses, and which of its top rows is the header."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from classwise.inputs import names
from classwise.inputs.table.spelling import are_numbers, is_missing, is_number
from classwise.options import Options

Row = list[str]

HEADER_ROWS = 50  # The header is among this many rows.
SEPARATORS = "\t;|,"
PANDAS_INDEX = "Unnamed: 0"
NEVER_LABELS = {"y_true", "y_pred", "y_test", "pred", "prediction", "predictions", "label"}
OPPOSITES = {"true": "false", "True": "False", "TRUE": "FALSE"}
OPPOSITES |= {"y": "n", "Y": "N", "n": "y", "N": "Y"}


class Header(Struct, frozen=True):
    """The columns' names, and where the data starts."""

    names: Row
    rows_above_data: int


def known_names(row: Row, options: Options) -> list[int]:
    """Find the cells that name a column we know, or one that an option names."""
    flagged = names.flagged_names(options)
    return [
        index
        for index, cell in enumerate(row)
        if len(cell) < 200
        if names.is_known(cell)
        or names.simplify(cell) in flagged
        or (options.multi_label and names.is_tags(cell))
    ]


def find_separator(split: Callable[[str], list[Row]], options: Options) -> str | None:
    """Choose one that reveals a header, or else splits most rows evenly; None for one column."""

    def merit(separator: str) -> tuple[bool, int]:
        rows = split(separator)
        widths = Counter(len(row) for row in rows if len(row) > 1 and not _ends_in_brackets(row[0]))
        even = max(widths.values(), default=0)
        has_header = even > 0 and any(len(known_names(row, options)) > 1 for row in rows)
        return has_header, even if has_header or 2 * even > len(rows) else 0

    merits = {separator: merit(separator) for separator in SEPARATORS}
    best = max(merits, key=merits.__getitem__)
    if merits[best][1]:
        return best
    spaced = split(" ")  # This is how numpy.savetxt writes.
    return " " if all(len(row) > 1 and are_numbers(row) for row in spaced) else None


def with_row_names(rows: Sequence[Row], separator: str, options: Options) -> Sequence[Row]:
    """R's write.table gives the header no cell above the row names."""
    header, *below = rows
    is_short = len(below) > 1 and all(len(row) == len(header) + 1 and row[-1] for row in below)
    # With commas, an unquoted one in every row would look the same.
    is_plausible = options.matrix or (separator != "," and len(known_names(header, options)) > 1)
    if is_short and is_plausible and len(header) > 1 and len({r[0] for r in below}) == len(below):
        return [["", *header], *below]
    return rows


def find_header(rows: Sequence[Row], recurs: Callable[[str], bool], options: Options) -> Header:
    """Find the header among rows that are not blank. `recurs` tells if a line comes back later."""
    width = Counter(map(len, rows[:HEADER_ROWS])).most_common(1)[0][0]
    unnamed = [""] * len(rows[0])
    if options.header is False:
        return Header(unnamed, 0)
    if not options.matrix and (found := _by_known_names(rows, recurs, options)) is not None:
        return Header(rows[found], found + 1)

    first = next((i for i, row in enumerate(rows[:HEADER_ROWS]) if _is_full(row, width)), 0)
    row, below = rows[first], rows[first + 1 :]
    if _is_pandas_default(row, below, options) and not options.matrix:
        return Header(["" if cell else PANDAS_INDEX for cell in row], first + 1)
    if options.header or options.matrix or _is_word_above_numbers(row, below):
        return Header(row, first + 1)
    return Header(unnamed, 0)


def _by_known_names(
    rows: Sequence[Row], recurs: Callable[[str], bool], options: Options
) -> int | None:
    """Find the row with most known names. Rows above it must be titles, with fewer cells."""
    merits, fullest = {}, 0
    widest = max(map(_filled, rows[:HEADER_ROWS]))
    for index, row in enumerate(rows[:HEADER_ROWS]):
        is_under_titles = _filled(row) > fullest and 2 * _filled(row) >= widest
        fullest = max(fullest, _filled(row))
        if not (is_under_titles or _has_plain_names(row)):
            continue
        known = {row[i] for i in known_names(row, options) if not _is_label(row, i, rows, recurs)}
        if (known and is_under_titles) or _has_plain_names(known):
            merits[index] = (len(known), _filled(row[1:]))
    return max(merits, key=merits.__getitem__, default=None)


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _has_plain_names(cells: Iterable[str]) -> bool:
    return len(names.KNOWN.keys() & map(names.simplify, cells)) > 1


def _is_label(row: Row, column: int, rows: Sequence[Row], recurs: Callable[[str], bool]) -> bool:
    """A word such as True is a label if it, or its opposite, is a value in its column."""
    cell = row[column]
    if cell in NEVER_LABELS or not row[0]:  # Only a header leaves its index unnamed.
        return False
    words = {cell, OPPOSITES.get(cell, cell)}
    if len(row) == 1:
        return any(map(recurs, words))
    return any(other[column] in words and other != row for other in rows if len(other) == len(row))


def _ends_in_brackets(cell: str) -> bool:
    """Recognise a label such as Cause-Effect(e1,e2), split at its comma."""
    return cell.count("(") > cell.count(")")


def _is_full(row: Row, width: int) -> bool:
    """Tell whether a row is no title, which has text in its first cell alone."""
    return len(row) == width and (width == 1 or any(row[1:]))


def _is_pandas_default(row: Row, below: Sequence[Row], options: Options) -> bool:
    """Recognise a row like ",0" above an index, or "0,1,2" above fractions or labels' flags."""
    numbered = row[1:] if not row[0] else row
    if len(row) < 2 or numbered != [str(number) for number in range(len(numbered))]:
        return False
    cells = {cell.lower() for other in below[:HEADER_ROWS] for cell in other}
    if options.multi_label and len(row) > 2 and cells <= {"0", "1", "true", "false"}:
        return True
    return not row[0] or all("." in other[0] or "e" in other[0] for other in below[:HEADER_ROWS])


def _is_word_above_numbers(row: Row, below: Sequence[Row]) -> bool:
    return any(
        cell
        and not (is_number(cell.replace(",", ".")) or is_missing(cell))
        and are_numbers([other[i].replace(",", ".") for other in below if len(other) == len(row)])
        for i, cell in enumerate(row)
    )
