"""Parses delimited text a span of rows at a time, into the smallest types that lose nothing.

Arrow's own threads read far ahead, which takes a third longer and twice the memory.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from msgspec import Struct
from numpy.typing import NDArray

from classwise.errors import InputError
from classwise.inputs.readers.content import Content
from classwise.inputs.readers.faults import check_quotes, ragged_row, unclosed_quote
from classwise.inputs.table.arrow import chunked
from classwise.inputs.table.pieces import FEW_LABELS, LABELS, stack
from classwise.inputs.table.table import TOP_ROWS
from classwise.inputs.table.text import are_whole_numbers
from classwise.threads import on_every_core

Types = Mapping[int, pa.DataType]  # These are the wanted columns, by their places.

LONGEST_ROW = 1 << 22
SPAN = 1 << 21  # This many bytes and their cells fit the processor's cache.
SPAN_FOR_A_COLUMN = 1 << 14  # With less, a wide table would be a great many tiny arrays.
LOOK_AHEAD = 1 << 14  # A span ends at a line break within this many bytes, or else goes on.
_SCORE = re.compile(r"-?\d\d?\.\d{4,}|-?\d(\.\d+)?[eE]-\d+")


class Parser(Struct, frozen=True, kw_only=True):
    """A parser reads the rows of a text from `start` on, each of `width` cells."""

    content: Content
    start: int
    origin: str
    separator: str
    width: int
    quote: str | bool = '"'
    escape: str | bool = False
    keeps_empty_lines: bool = False

    def parse(self, types: Types) -> list[pa.ChunkedArray]:
        """Give these columns. A fault in a span, which may be a wrong guess, ends the guessing."""
        if self.content.is_blank(self.start):
            return [pa.chunked_array([], pa.string()) for _ in types]
        if not self.escape:  # Escaped quotes would put the cuts in the wrong places.
            with suppress(pa.ArrowInvalid):
                return self._in_spans(types)
        as_spelt = {i: LABELS if kind == LABELS else pa.string() for i, kind in types.items()}
        return list(self._whole(as_spelt).columns)

    @property
    def _has_quoting(self) -> bool:
        return bool(self.content.has_quotes and self.quote and not self.escape)

    def _in_spans(self, types: Types) -> list[pa.ChunkedArray]:
        def parse_span(span: tuple[int, int]) -> list[pa.ChunkedArray]:
            first, end = span
            text = file.read_at(end - first, first)
            table = self._read(pa.BufferReader(text), types, ragged=[])
            if self._has_quoting and self._leaves_a_quote_open(text, len(table)):
                raise pa.ArrowInvalid("Arrow accepts a last cell whose quote is never closed")
            return [_compact(column) for column in table.columns]

        with self.content.open() as file:
            step = max(SPAN, len(types) * SPAN_FOR_A_COLUMN)
            parsed = on_every_core(parse_span, pairwise(self._cuts(file, step)))
        return [stack(pieces) for pieces in zip(*parsed, strict=True)]

    def _cuts(self, file: pa.NativeFile, step: int) -> Iterator[int]:
        """Yield the start, what seems to be a row's end about every `step` bytes, and the end."""
        yield self.start
        quotes = 0
        for offset in range(self.start + step, file.size() - 2 * LOOK_AHEAD, step):
            ahead = _text(file, offset, LOOK_AHEAD)
            is_break = ahead == ord("\n")
            if self._has_quoting:  # After an odd number of quotes, a break is inside a cell.
                quotes += int(np.count_nonzero(_text(file, offset - step, step) == ord('"')))
                is_break &= (quotes + np.cumsum(ahead == ord('"'))) % 2 == 0
            if is_break.any():
                yield offset + int(is_break.argmax()) + 1
        yield file.size()

    def _leaves_a_quote_open(self, text: bytes, rows: int) -> bool:
        """With a line for each row, only the last can hide one, which spares a slow search."""
        lines = np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        start = text.rfind(b"\n", 0, -1) + 1 if lines == rows and text.endswith(b"\n") else 0
        return unclosed_quote(text, start, self.separator) is not None

    def _whole(self, types: Types) -> pa.Table:
        """Parse in one piece, and name the line of any fault."""
        if self._has_quoting:
            check_quotes(self.content.whole(), self.start, self.separator, self.origin)
        ragged: list[Any] = []
        file = self.content.open()
        file.seek(self.start)
        try:
            return self._read(file, types, ragged)
        except pa.ArrowInvalid as error:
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

    def _read(self, file: pa.NativeFile, types: Types, ragged: list[Any]) -> pa.Table:
        """Call Arrow. A row of another width is an error, and is added to `ragged`."""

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
                quote_char=self.quote if self.content.has_quotes or self.escape else False,
                escape_char=self.escape,
                newlines_in_values=self.content.has_quotes or bool(self.escape),
                invalid_row_handler=on_ragged,
                ignore_empty_lines=not self.keeps_empty_lines,
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=list(map(str, types)),
                column_types={str(index): kind for index, kind in types.items()},
                null_values=[""],
                check_utf8=False,
            ),
        )


def cell_type(top: Sequence[str], *, may_be_scores: bool) -> pa.DataType:
    """Choose by a column's first cells. All but scores are text: 007 is not 7, nor NA a null."""
    if len(top) < TOP_ROWS // 2:
        return LABELS
    distinct = len(set(top)) / len(top)
    if may_be_scores and distinct > 0.25 and sum(map(bool, map(_SCORE.fullmatch, top[:20]))) > 10:
        return pa.float64()
    return LABELS if distinct < 0.9 else pa.string()


def _text(file: pa.NativeFile, start: int, length: int) -> NDArray[np.uint8]:
    return np.frombuffer(file.read_at(length, start), np.uint8)


def _compact(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Narrow the codes of labels, and make whole numbers of text that is spelt just as they are."""
    if not len(column):
        return column
    if column.type == LABELS:
        are_few = all(len(own.dictionary) < 128 for own in column.chunks)
        return column.cast(FEW_LABELS) if are_few else column
    if column.type == pa.string() and all(are_whole_numbers(own).all() for own in column.chunks):
        digits = pc.max(pc.binary_length(column)).as_py()
        return column.cast(pa.int32() if digits < 10 else pa.int64())
    return chunked(pa.concat_arrays(column.chunks))  # The parser's arrays have much room to spare.
