"""Parses delimited text a span of rows at a time, into the smallest types that lose nothing.

Arrow's own threads read far ahead, which takes a third longer and twice the memory.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from classwise.inputs.readers.content import Content
from classwise.inputs.table.arrow import chunked
from classwise.inputs.table.pieces import FEW_LABELS, LABELS, stack
from classwise.inputs.table.table import TOP_ROWS
from classwise.inputs.table.text import are_whole_numbers
from classwise.threads import on_every_core

SPAN = 1 << 21  # This many bytes and their cells fit the processor's cache.
SPAN_FOR_A_COLUMN = 1 << 14  # With less, a wide table would be a great many tiny arrays.
LOOK_AHEAD = 1 << 14  # A span ends at a line break within this many bytes, or else goes on.
_SCORE = re.compile(r"-?\d\d?\.\d{4,}|-?\d(\.\d+)?[eE]-\d+")


def cell_type(top: Sequence[str]) -> pa.DataType:
    """Choose a column's type by its first cells. Only scores lose their spelling."""
    if len(top) < TOP_ROWS // 2:
        return LABELS
    distinct = set(top)
    if len(distinct) > len(top) / 4 and _are_mostly_scores(top[:20]):
        return pa.float64()
    return LABELS if len(distinct) < 0.9 * len(top) else pa.string()


def parse_in_spans(
    content: Content, start: int, parse: Callable[[pa.NativeFile], pa.Table], width: int
) -> list[pa.ChunkedArray]:
    """Parse the text from `start` on, on every core, and give its `width` columns."""

    def parse_span(span: tuple[int, int]) -> list[pa.ChunkedArray]:
        first, end = span
        table = parse(pa.BufferReader(file.read_at(end - first, first)))
        return [_compact(column) for column in table.columns]

    with content.open() as file:
        step = max(SPAN, width * SPAN_FOR_A_COLUMN)
        spans = pairwise(_cuts(file, start, step, content.has_quotes))
        return [stack(pieces) for pieces in zip(*on_every_core(parse_span, spans), strict=True)]


def _are_mostly_scores(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(_SCORE.fullmatch(cell)) for cell in cells) > len(cells)


def _cuts(file: pa.NativeFile, start: int, step: int, has_quotes: bool) -> Iterator[int]:
    """Yield the start, a row's end about every `step` bytes, and the end."""
    yield start
    quotes = 0
    for offset in range(start + step, file.size() - 2 * LOOK_AHEAD, step):
        if has_quotes:
            quotes += int(np.count_nonzero(_text(file, offset - step, step) == ord('"')))
        ahead = _text(file, offset, LOOK_AHEAD)
        is_in_a_cell = (quotes + np.cumsum(ahead == ord('"'))) % 2 == 1
        if len(breaks := np.flatnonzero((ahead == ord("\n")) & ~is_in_a_cell)):
            yield offset + int(breaks[0]) + 1
    yield file.size()


def _text(file: pa.NativeFile, start: int, length: int) -> NDArray[np.uint8]:
    return np.frombuffer(file.read_at(length, start), np.uint8)


def _compact(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Narrow the codes of labels, and make whole numbers of text that is spelt just as they are."""
    if not len(column):
        return column
    if column.type == LABELS:
        are_few = all(len(own.dictionary) < 128 for own in column.chunks)
        return column.cast(FEW_LABELS) if are_few else column
    cells = pa.concat_arrays(column.chunks)  # The parser's own arrays have much room to spare.
    if cells.type == pa.string() and are_whole_numbers(cells).all():
        digits = pc.max(pc.binary_length(cells)).as_py()
        cells = cells.cast(pa.int32() if digits < 10 else pa.int64())
    return chunked(cells)
