"""Puts pieces end to end: the files of one run, or the spans of one column."""

from collections.abc import Sequence

import pyarrow as pa
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.table.table import Table
from classwise.inputs.table.text import as_text

FEW_LABELS, LABELS = pa.dictionary(pa.int8(), pa.string()), pa.dictionary(pa.int32(), pa.string())
_NARROW_AND_WIDE = ({pa.int32(), pa.int64()}, {FEW_LABELS, LABELS})


def concatenate(tables: Sequence[Table], origin: str) -> Table:
    """Put the pieces of one run end to end. Their columns may be in any order."""
    first = tables[0]
    if len(tables) == 1:
        return first
    for table in tables:
        if sorted(table.names) != sorted(first.names):
            raise InputError(
                f"{table.origin} has the columns {table.titles(table.columns)}, but "
                f"{first.origin}, a piece of the same run, has {first.titles(first.columns)}",
                "if they are different models, give each file as a run of its own",
            )

    def places(table: Table, wanted: list[int]) -> list[int]:
        is_alike = table.names == first.names
        return wanted if is_alike else [table.names.index(first.names[i]) for i in wanted]

    def read(wanted: list[int], rows: int | None) -> list[pa.ChunkedArray]:
        needed = tables if rows is None or first.size < rows else [first]
        parts = [table.cells(places(table, wanted), rows) for table in needed]
        return [stack(pieces)[:rows] for pieces in zip(*parts, strict=True)]

    return replace(
        first,
        origin=origin,
        read=read,
        decimal_comma=any(table.decimal_comma for table in tables),
        may_have_header=any(table.may_have_header for table in tables),
        pieces=tuple(table.size for table in tables),
    )


def stack(pieces: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """Put pieces of a column end to end, as text if their types differ by more than width."""
    kinds = {piece.type for piece in pieces}
    if kinds in _NARROW_AND_WIDE:
        widest = max(kinds, key=lambda kind: kind.bit_width)
        pieces = [piece.cast(widest) for piece in pieces]
    elif len(kinds) > 1:
        pieces = [as_text(piece) for piece in pieces]
    return pa.chunked_array([chunk for piece in pieces for chunk in piece.chunks], pieces[0].type)
