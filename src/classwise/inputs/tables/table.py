"""The one table that every format is read into. A column is parsed only when it is asked for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from classwise.errors import InputError
from classwise.inputs.tables.arrow import from_numpy
from classwise.inputs.tables.column import Column, as_text
from classwise.metrics.counts import Codes
from classwise.text import listed, quoted


@dataclass(frozen=True)
class Table:
    origin: str  # how errors refer to it
    names: Sequence[str]  # "" for a column without one
    read: Callable[[list[int]], Sequence[pa.ChunkedArray]]
    decimal_comma: bool = False
    header_doubt: str | None = None  # why its first row might be a header and not data
    index: Any = None  # of the pandas object that it came from
    pieces: int = 1  # the files that it was joined from
    is_array: bool = False  # so that its first column is no id
    _loaded: dict[int, Column] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, origin: str, names: Sequence[str], arrays: Sequence[Any]) -> "Table":
        return cls(origin, names, lambda wanted: [chunked(arrays[index]) for index in wanted])

    @property
    def columns(self) -> range:
        return range(len(self.names))

    @property
    def size(self) -> int:
        return len(next(iter(self._loaded.values()), None) or self[0])

    def load(self, columns: Iterable[int]) -> None:
        """Parse these columns in one pass over the file."""
        if wanted := sorted(set(columns) - self._loaded.keys()):
            for index, data in zip(wanted, self.read(wanted), strict=True):
                self._loaded[index] = Column(self.title(index), data, self.decimal_comma)

    def __getitem__(self, index: int) -> Column:
        self.load([index])
        return self._loaded[index]

    def title(self, index: int) -> str:
        return self.names[index] or f"column {index + 1}"

    def describe_columns(self) -> str:
        return listed([self.title(index) for index in self.columns], quoted, 12)

    def take(self, rows: Codes, origin: str) -> "Table":
        def read(wanted: list[int]) -> list[pa.ChunkedArray]:
            self.load(wanted)
            return [self[index].data.take(from_numpy(rows)) for index in wanted]

        return replace(self, origin=origin, read=read, index=None)


def chunked(data: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    return data if isinstance(data, pa.ChunkedArray) else pa.table([data], ["data"]).column(0)


def concatenate(tables: Sequence[Table], origin: str) -> Table:
    """The pieces of one run, end to end. Their columns may be in any order."""
    first = tables[0]
    if len(tables) == 1:
        return first
    for table in tables:
        if sorted(table.names) != sorted(first.names):
            raise InputError(
                f"{table.origin} has the columns {table.describe_columns()}, but {first.origin}, "
                f"a piece of the same run, has {first.describe_columns()}",
                "if they are different models, give each file as a run of its own",
            )

    def position(table: Table, index: int) -> int:
        return index if table.names == first.names else table.names.index(first.names[index])

    def read(wanted: list[int]) -> list[pa.ChunkedArray]:
        for table in tables:
            table.load(position(table, index) for index in wanted)
        return [_stack([table[position(table, i)].data for table in tables]) for i in wanted]

    doubts = [table.header_doubt for table in tables]
    return Table(
        origin,
        first.names,
        read,
        any(table.decimal_comma for table in tables),
        doubts[0] if len(set(doubts)) == 1 else next(filter(None, doubts)),
        pieces=len(tables),
        is_array=first.is_array,
    )


def _stack(pieces: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    if len({piece.type for piece in pieces}) > 1:
        pieces = [as_text(piece).cast(pa.string()) for piece in pieces]
    return pa.chunked_array([chunk for piece in pieces for chunk in piece.chunks], pieces[0].type)
