"""Delimited text, and ARFF, which is delimited text under a list of its columns."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from classwise.errors import InputError
from classwise.inputs.arrow import from_numpy, strings, to_numpy
from classwise.inputs.column import Column, clean
from classwise.inputs.formats.faults import check_last_cell, check_quotes, ragged_row
from classwise.inputs.formats.header import TOP_ROWS, Row, find_header, find_separator
from classwise.inputs.table import Table
from classwise.metrics.counts import Codes, Flags
from classwise.options import Options

SAMPLE_ROWS = 500
BLOCK = 1 << 22  # bytes that one thread parses at a time, and so the longest row
NO_SEPARATOR = "\x1f"
_ARFF_ATTRIBUTE = re.compile(rb"""(?im)^\s*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))""")


def read(data: bytes, origin: str, options: Options, separator: str | None = None) -> Table:
    if b"\0" in data[:1000]:
        raise InputError(f"{origin} is not UTF-8 text", "if it is UTF-16, give --encoding utf-16")

    def split(separator: str) -> list[Row]:
        return [row for row, _ in islice(_rows(data, separator), TOP_ROWS)]

    def recurs(line: str) -> bool:
        pattern = rb'[\r\n][ "]*' + re.escape(line.encode()) + rb'[ "]*(?![^\r\n])'
        return bool(re.compile(pattern).search(data, max(sample[0][1] - 1, 0)))

    separator = separator or find_separator(split, options) or NO_SEPARATOR
    sample = list(islice(_rows(data, separator), SAMPLE_ROWS))
    if not sample:
        check_quotes(data, 0, separator, origin)
        raise InputError(f"{origin} has no rows")
    rows = [row for row, _ in sample]
    header = find_header(rows, recurs, ".csv" in origin.lower(), options)
    above = header.rows_above_data
    start, heading = (sample[above - 1][1], rows[above - 1]) if above else (0, None)
    body = _Body(data, start, origin, separator, len(header.names), rows[above:], heading)

    # Spreadsheets pad their rows with cells that have neither a name nor a value.
    used = [
        index
        for index, name in enumerate(header.names)
        if name or not above or any(row[index : index + 1] != [""] for row in rows[above:])
    ] or [0]
    return Table(
        origin,
        [header.names[index].strip('"') for index in used],
        lambda wanted: body.read([used[index] for index in wanted]),
        decimal_comma=separator != ",",
        header_doubt=header.doubt,
    )


def read_arff(data: bytes, origin: str, options: Options) -> Table:
    marker = re.search(rb"(?im)^\s*@data\s*?$", data)
    if not marker:
        raise InputError(f"{origin} is not ARFF: it has no @data line")
    names = [b"".join(name).decode() for name in _ARFF_ATTRIBUTE.findall(data, 0, marker.start())]
    # Comments become blank lines, so that line numbers still hold.
    data = data[: marker.end()] + re.sub(rb"\n%[^\n]*", b"\n", data[marker.end() :])
    quote = "'" if data.find(b"'", marker.end()) >= 0 else '"'
    data = re.sub(rb", +(?=['\"])", b",", data)
    sample = [row for row, _ in islice(_rows(data[marker.end() :], ","), SAMPLE_ROWS)]
    body = _Body(data, marker.end(), origin, ",", len(names), sample, None, quote, "\\")
    return Table(origin, names, body.read)


def _rows(data: bytes, separator: str) -> Iterator[tuple[Row, int]]:
    """The rows that are not blank, each with the offset of its end."""
    end = 0

    def lines() -> Iterator[str]:
        nonlocal end
        for line in io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=""):
            end += len(line.encode())
            yield line

    with suppress(csv.Error):  # a cell too long for the csv module ends the sample early
        for row in csv.reader(lines(), delimiter=separator):
            if any(cells := [clean(cell) for cell in row]):
                yield cells, end


@dataclass
class _Body:
    """The rows under the header."""

    data: bytes
    start: int
    origin: str
    separator: str
    width: int
    sample: list[Row]
    heading: Row | None
    quote: str = '"'
    escape: str | bool = False
    _checked: bool = False
    _kept: Codes | None = None

    def read(self, wanted: list[int]) -> list[pa.ChunkedArray]:
        columns = self._parse(wanted)
        if not self._checked and len(columns[wanted[0]]):
            self._check(columns)
            self._kept, self._checked = self._rows_with_data(columns), True
        if self._kept is None:
            return list(columns.values())
        return [column.take(from_numpy(self._kept)) for column in columns.values()]

    def _parse(self, wanted: list[int]) -> dict[int, pa.ChunkedArray]:
        """As text, since 007 is not 7 and NA may be a class."""
        if re.compile(rb"\S").search(self.data, self.start) is None:
            return {index: pa.chunked_array([], pa.string()) for index in wanted}
        ragged: list[Any] = []

        def on_ragged(row: Any) -> str:
            if not row.text.strip(self.separator + " \t"):
                return "skip"
            ragged.append(row)
            return "error"

        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(self.data)[self.start :],
                pyarrow.csv.ReadOptions(column_names=map(str, range(self.width)), block_size=BLOCK),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator,
                    quote_char=self.quote,
                    escape_char=self.escape,
                    newlines_in_values=self._has_quotes,
                    invalid_row_handler=on_ragged,
                ),
                pyarrow.csv.ConvertOptions(
                    include_columns=[str(index) for index in wanted],
                    column_types={str(index): self._type(index) for index in wanted},
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid as error:
            self._check_quotes()
            if ragged:
                raise ragged_row(self.data, self.start, ragged[0], self.origin) from error
            raise
        return dict(zip(wanted, table.columns, strict=True))

    @property
    def _has_quotes(self) -> bool:
        return self.data.find(self.quote.encode(), self.start) >= 0

    def _type(self, index: int) -> pa.DataType:
        """A dictionary where the top rows repeat their values; this only affects speed."""
        cells = [row[index] for row in self.sample if len(row) == self.width]
        repeats = len(set(cells)) < 0.9 * len(cells) or len(cells) < SAMPLE_ROWS // 2
        return pa.dictionary(pa.int32(), pa.string()) if repeats else pa.string()

    def _check(self, columns: dict[int, pa.ChunkedArray]) -> None:
        rows, whole = len(next(iter(columns.values()))), self.data.endswith((b"\n", b"\r"))
        if self._has_quotes:
            # With a line for each row, only the last row can hide a quote that never closes.
            last_line = self.data.rfind(b"\n", 0, -1) + 1
            if self.data.count(b"\n", self.start) != rows or self.data.count(b'"', last_line) % 2:
                self._check_quotes()
        if not whole and self.heading and self.width - 1 in columns:
            check_last_cell([Column("", data) for data in columns.values()], self.origin)

    def _check_quotes(self) -> None:
        if not self.escape:
            check_quotes(self.data, self.start, self.separator, self.origin)

    def _rows_with_data(self, columns: dict[int, pa.ChunkedArray]) -> Codes | None:
        """Not rows of bare separators, nor repeats of the header; None if there are no such."""
        junk = [self._rows_spelling(self.heading, columns)] if self.heading else []
        if self.width > 1:
            junk.append(self._rows_spelling([""] * self.width, columns))
        else:  # a line of spaces is blank, but "" is an empty prediction
            junk.append(_where(columns[0], lambda text: pc.utf8_is_space(text)))
        found = [rows for rows in junk if rows is not None]
        return np.flatnonzero(~np.any(found, axis=0)) if found else None

    def _rows_spelling(self, row: Row, columns: dict[int, pa.ChunkedArray]) -> Flags | None:
        """The rows equal to this one. The other columns are parsed only if these leave a doubt."""

        def every_column() -> Iterator[tuple[int, pa.ChunkedArray]]:
            yield from sorted(columns.items(), key=lambda item: item[1].type == pa.string())
            if others := [index for index in range(self.width) if index not in columns]:
                yield from self._parse(others).items()

        rows: Any = True
        for index, column in every_column():
            cell = strings([row[index]])
            found = _where(
                column, lambda text, c=cell: pc.is_in(pc.utf8_trim(text, " \t\ufeff"), c)
            )
            if found is None or not (rows := rows & found).any():
                return None
        return np.asarray(rows)


def _where(column: pa.ChunkedArray, test: Any) -> Flags | None:
    """The rows that pass a test, which a dictionary's values take once each; None if none do."""
    if not pa.types.is_dictionary(column.type):
        found = to_numpy(test(column))
        return found if found.any() else None
    passing = [to_numpy(test(chunk.dictionary)) for chunk in column.chunks]
    if not any(values.any() for values in passing):
        return None
    chunks = zip(passing, column.chunks, strict=True)
    return np.concatenate([values[to_numpy(chunk.indices)] for values, chunk in chunks])
