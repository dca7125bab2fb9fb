"""Delimited text: CSV and its relatives, and one label a line."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.names import Role
from classwise.inputs.readers.body import Body
from classwise.inputs.readers.content import Content
from classwise.inputs.readers.faults import check_quotes, has_stray_quotes, with_doubled_quotes
from classwise.inputs.readers.header import (
    HEADER_ROWS,
    Row,
    find_header,
    find_separator,
    with_row_names,
)
from classwise.inputs.readers.spans import Parser
from classwise.inputs.table.table import TOP_ROWS, Table
from classwise.inputs.table.text import clean
from classwise.options import Options

NO_SEPARATOR = "\x1f"


def read(content: Content, origin: str, options: Options, separator: str | None = None) -> Table:
    """Find the separator and the header in the first rows, and leave the rest for later."""
    if b"\0" in content.head()[:1000]:
        raise InputError(
            f"{origin} holds NUL bytes, as no UTF-8 text does",
            "if it is UTF-16, give --encoding utf-16",
        )

    def split(separator: str) -> list[Row]:
        return [row for row, _ in islice(_rows(content, separator), HEADER_ROWS)]

    def recurs(line: str) -> bool:
        pattern = rb'[\r\n][ "]*' + re.escape(line.encode()) + rb'[ "]*(?![^\r\n])'
        return bool(re.compile(pattern).search(content.whole(), max(sample[0][1] - 1, 0)))

    separator = separator or find_separator(split, options) or NO_SEPARATOR
    content = with_doubled_quotes(content, separator)
    is_quoted = not (separator == "\t" and has_stray_quotes(content))
    sample = list(islice(_rows(content, separator, is_quoted=is_quoted), TOP_ROWS))
    if not sample:
        check_quotes(content.whole(), 0, separator, origin)
        raise InputError(f"{origin} has no rows")
    rows = with_row_names([row for row, _ in sample], separator, options)
    header = find_header(rows, recurs, options)
    above = header.rows_above_data
    start, heading = (sample[above - 1][1], rows[above - 1]) if above else (0, None)
    has_empty_rows = bool(options.multi_label) and not _has_key(header.names, rows[above:])
    parser = Parser(
        content=content,
        start=start,
        origin=origin,
        separator=separator,
        width=len(header.names),
        quote='"' if is_quoted else False,
        keeps_empty_lines=has_empty_rows and len(header.names) == 1,
    )
    body = Body(
        parser,
        rows[above:],
        heading,
        scores=names.score_columns(header.names, options),
        may_have_totals=options.matrix,
        has_empty_rows=has_empty_rows,
    )

    # Spreadsheets pad their rows with cells that have neither a name nor a value.
    used = [
        index
        for index, name in enumerate(header.names)
        if name or not above or any(row[index : index + 1] != [""] for row in rows[above:])
    ] or [0]
    return Table(
        origin,
        [header.names[index].strip('"') for index in used],
        lambda wanted, most: body.read([used[index] for index in wanted], most),
        decimal_comma=separator != ",",
        may_have_header=not above and options.header is None,
    )


def _has_key(titles: Row, rows: Sequence[Row]) -> bool:
    """Tell whether a column names the rows, so that a row with no cell at all is mere padding."""
    return len(titles) > 1 and any(
        all(cells) and len(set(cells)) == len(cells) and not _names_labels(title)
        for title, *cells in zip(titles, *rows, strict=False)
    )


def _names_labels(title: str) -> bool:
    return bool(names.strength(title, Role.TRUTH, Role.PREDICTION) or names.predicting_model(title))


def _rows(content: Content, separator: str, *, is_quoted: bool = True) -> Iterator[tuple[Row, int]]:
    """Yield the rows that are not blank, each with the offset of its end."""
    end, trim = 0, str.strip if content.is_ascii else clean

    def lines() -> Iterator[str]:
        nonlocal end
        for line in io.TextIOWrapper(io.BufferedReader(content.open()), "utf-8", newline=""):
            end += len(line.encode())
            yield line

    with suppress(csv.Error):  # A cell too long for the csv module ends the sample early.
        for row in csv.reader(
            lines(), delimiter=separator, quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
        ):
            if any(cells := list(map(trim, row))):
                yield cells, end
