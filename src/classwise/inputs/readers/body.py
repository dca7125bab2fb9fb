"""The rows of delimited text under its header, parsed by Arrow."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from msgspec import Struct

from classwise.errors import InputError
from classwise.inputs.readers.content import Content
from classwise.inputs.readers.faults import (
    check_footer,
    check_last_cell,
    check_quotes,
    footer_word,
    ragged_row,
)
from classwise.inputs.readers.header import Row
from classwise.inputs.readers.spans import cell_type, parse_in_spans
from classwise.inputs.table.arrow import from_numpy, strings, to_numpy
from classwise.inputs.table.column import Column
from classwise.inputs.table.pieces import LABELS
from classwise.inputs.table.text import as_text
from classwise.metrics.counts import Codes, Flags

LONGEST_ROW = 1 << 22


class Body(Struct):
    """The text from `start` on. The `sample` is its first rows, which are known already."""

    content: Content
    start: int
    origin: str
    separator: str
    width: int
    sample: Sequence[Row]
    heading: Row | None = None
    quote: str | bool = '"'
    escape: str | bool = False
    may_have_totals: bool = False
    has_empty_rows: bool = False  # A row with no labels may have nothing else either.
    _checked: bool = False
    _kept: Codes | None = None

    def read(self, wanted: list[int], rows: int | None) -> list[Any]:
        """Act as a table's `Reader`, leaving out blank rows and repeats of the header."""
        top = [row for row in self.sample[:rows] if len(row) == self.width and row != self.heading]
        if rows is not None and top and not self.has_empty_rows:
            return [strings([row[index] for row in top]) for index in wanted]
        columns = self._parse(wanted)
        if not self._checked and len(columns[wanted[0]]):
            self._check(columns)
            self._kept, self._checked = self._rows_with_data(columns), True
        if self._kept is None:
            return [column[:rows] for column in columns.values()]
        return [column.take(from_numpy(self._kept[:rows])) for column in columns.values()]

    def _parse(self, wanted: list[int]) -> dict[int, pa.ChunkedArray]:
        """Parse cells as text, since 007 is not 7 and NA may be a class; but scores as numbers."""
        if self.content.is_blank(self.start):
            return {index: pa.chunked_array([], pa.string()) for index in wanted}
        rows = [row for row in self.sample if len(row) == self.width]
        types = {index: cell_type([row[index] for row in rows]) for index in wanted}
        if not self.escape:  # An escaped quote would put the cuts between spans in the wrong place.
            with suppress(pa.ArrowInvalid):  # A word may be among scores, or the file broken.
                parse = partial(self._read_csv, types=types, ragged=[])
                columns = parse_in_spans(self.content, self.start, parse, len(wanted))
                return dict(zip(wanted, columns, strict=True))
        as_spelt = {i: LABELS if kind == LABELS else pa.string() for i, kind in types.items()}
        return dict(zip(wanted, self._parse_or_explain(as_spelt).columns, strict=True))

    def _parse_or_explain(self, types: dict[int, pa.DataType]) -> pa.Table:
        ragged: list[Any] = []
        file = self.content.open()
        file.seek(self.start)
        try:
            return self._read_csv(file, types, ragged)
        except pa.ArrowInvalid as error:
            self._check_quotes()
            if ragged:
                raise ragged_row(
                    self.content.whole(), self.start, ragged[0], self.origin
                ) from error
            if "straddl" in str(error):
                raise InputError(
                    f"{self.origin} has a row of over {LONGEST_ROW >> 20} MB, which is the limit",
                    "leave out its longest column, or save it as Parquet or JSON Lines",
                ) from error
            raise

    def _read_csv(
        self, file: pa.NativeFile, types: dict[int, pa.DataType], ragged: list[Any]
    ) -> pa.Table:
        """Read these columns. A row of another width is an error, and is added to `ragged`."""

        def on_ragged(row: Any) -> str:
            if not row.text.strip(self.separator + " \t"):
                return "skip"
            ragged.append(row)
            return "error"

        return pyarrow.csv.read_csv(
            file,
            pyarrow.csv.ReadOptions(
                column_names=map(str, range(self.width)), block_size=LONGEST_ROW, use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                quote_char=self.quote,
                escape_char=self.escape,
                newlines_in_values=self.content.has_quotes or bool(self.escape),
                invalid_row_handler=on_ragged,
                ignore_empty_lines=not (self.has_empty_rows and self.width == 1),
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=list(map(str, types)),
                column_types={str(index): kind for index, kind in types.items()},
                null_values=["", "NA"],  # These apply to scores alone.
                check_utf8=False,
            ),
        )

    def _check(self, columns: dict[int, pa.ChunkedArray]) -> None:
        rows, tail = len(next(iter(columns.values()))), self.content.tail()
        if self.content.has_quotes:
            # With a line for each row, only the last row can hide a quote that never closes.
            lines = sum(block.count(b"\n") for block in self.content.blocks(self.start))
            if lines != rows or tail[:-1].rpartition(b"\n")[2].count(b'"') % 2:
                self._check_quotes()
        is_plain = self.heading and self.width > 1 and not self.may_have_totals
        if is_plain and (found := footer_word(tail, self.separator)):
            index, word = found
            cells = columns[index] if index in columns else self._parse([index])[index]
            check_footer(Column("", cells), word, self.origin)
        if not tail.endswith((b"\n", b"\r")) and self.heading and self.width - 1 in columns:
            check_last_cell([Column("", data) for data in columns.values()], self.origin)

    def _check_quotes(self) -> None:
        if self.content.has_quotes and self.quote and not self.escape:
            check_quotes(self.content.whole(), self.start, self.separator, self.origin)

    def _rows_with_data(self, columns: dict[int, pa.ChunkedArray]) -> Codes | None:
        """Find the rows that are neither blank nor the header again; None means all."""
        junk = [self._rows_spelling(self.heading, columns)] if self.heading else []
        if self.has_empty_rows:
            pass
        elif self.width > 1:
            junk.append(self._rows_spelling([""] * self.width, columns))
        else:  # A line of spaces is blank, but "" is an empty prediction.
            junk.append(_where(columns[0], lambda text: pc.utf8_is_space(text)))
        found = [rows for rows in junk if rows is not None]
        return np.flatnonzero(~np.any(found, axis=0)) if found else None

    def _rows_spelling(self, row: Row, columns: dict[int, pa.ChunkedArray]) -> Flags | None:
        """Find the rows equal to this one, parsing other columns only if these leave a doubt."""

        def every_column() -> Iterator[tuple[int, pa.ChunkedArray]]:
            yield from sorted(columns.items(), key=lambda item: not _are_labels(item[1]))
            if others := [index for index in range(self.width) if index not in columns]:
                yield from self._parse(others).items()

        rows: Any = True
        for index, column in every_column():
            if pa.types.is_integer(column.type) and not row[index].isdigit():
                return None
            cell = strings([row[index]])
            found = _where(
                column, lambda text, c=cell: pc.is_in(pc.utf8_trim(text, " \t\ufeff"), c)
            )
            if found is None or not (rows := rows & found).any():
                return None
        return np.asarray(rows)


def _are_labels(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_dictionary(column.type))


def _where(column: pa.ChunkedArray, test: Any) -> Flags | None:
    """Find the rows that pass a test, trying each distinct value once; None if none do."""
    if not _are_labels(column):
        found = to_numpy(test(as_text(column)))
        return found if found.any() else None
    passing = [to_numpy(test(chunk.dictionary)) for chunk in column.chunks]
    if not any(values.any() for values in passing):
        return None
    chunks = zip(passing, column.chunks, strict=True)
    return np.concatenate([values[to_numpy(chunk.indices)] for values, chunk in chunks])
