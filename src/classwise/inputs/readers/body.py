"""The rows of delimited text under its header, without those that are no test rows."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from classwise.inputs.readers.faults import (
    check_footer,
    check_last_cell,
    footer_word,
)
from classwise.inputs.readers.header import Row
from classwise.inputs.readers.spans import Parser, cell_type
from classwise.inputs.table.arrow import from_numpy, strings, to_numpy
from classwise.inputs.table.column import Column
from classwise.inputs.table.text import as_text
from classwise.metrics.counts import Codes, Flags


class Body(Struct):
    """The text that a parser reads. The `sample` is its first rows, which are known already."""

    parser: Parser
    sample: Sequence[Row]
    heading: Row | None = None
    scores: Collection[int] = ()  # These columns are named as scores.
    may_have_totals: bool = False
    has_empty_rows: bool = False  # A row with no labels may have nothing else either.
    _checked: bool = False
    _kept: Codes | None = None

    @property
    def width(self) -> int:
        """The number of cells in a row."""
        return self.parser.width

    def read(self, wanted: list[int], rows: int | None) -> list[Any]:
        """Act as a table's `Reader`, leaving out blank rows and repeats of the header."""
        top = [row for row in self.sample[:rows] if len(row) == self.width and row != self.heading]
        if rows is not None and top and not self.has_empty_rows:
            return [strings([row[index] for row in top]) for index in wanted]
        columns = self._parse(wanted)
        if not self._checked and len(columns[wanted[0]]):
            self._check_end(columns)
            self._kept, self._checked = self._rows_with_data(columns), True
        if self._kept is None:
            return [column[:rows] for column in columns.values()]
        return [column.take(from_numpy(self._kept[:rows])) for column in columns.values()]

    def _parse(self, wanted: list[int]) -> dict[int, pa.ChunkedArray]:
        rows = [row for row in self.sample if len(row) == self.width]
        types = {
            index: cell_type([row[index] for row in rows], may_be_scores=index in self.scores)
            for index in wanted
        }
        return dict(zip(wanted, self.parser.parse(types), strict=True))

    def _check_end(self, columns: dict[int, pa.ChunkedArray]) -> None:
        """Stop for a last row that is a summary, or that was cut short."""
        tail, origin = self.parser.content.tail(), self.parser.origin
        is_plain = self.heading and self.width > 1 and not self.may_have_totals
        if is_plain and (found := footer_word(tail, self.parser.separator)):
            index, word = found
            cells = columns[index] if index in columns else self._parse([index])[index]
            check_footer(Column("", cells), word, origin)
        if not tail.endswith((b"\n", b"\r")) and self.heading and self.width - 1 in columns:
            check_last_cell([Column("", data) for data in columns.values()], origin)

    def _rows_with_data(self, columns: dict[int, pa.ChunkedArray]) -> Codes | None:
        """Find the rows that are neither blank nor the header again; None means all."""
        junk = [self._rows_spelling(self.heading, columns)] if self.heading else []
        if self.width > 1 and not self.has_empty_rows:
            junk.append(self._rows_spelling([""] * self.width, columns))
        elif not self.has_empty_rows:  # A line of spaces is blank, but "" is an empty prediction.
            junk.append(_where(columns[0], pc.utf8_is_space))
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
