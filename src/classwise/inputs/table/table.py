"""The one table that every format is read into. A column is parsed only when it is asked for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec import Struct
from msgspec.structs import replace

from classwise.inputs.table.arrow import chunked, from_numpy, null_where
from classwise.inputs.table.column import Column
from classwise.inputs.table.keys import Keys
from classwise.metrics.counts import Codes, Floats
from classwise.remember import lazy
from classwise.text import listed, quoted

TOP_ROWS = 500

# A reader gives the Arrow arrays of these columns, down to this many rows or else whole.
Reader = Callable[[list[int], int | None], Sequence[Any]]


class Log(Struct, frozen=True, kw_only=True):
    """What the reader of an evaluation tool's log knows about its table."""

    tool: str
    task: str
    roles: Mapping[str, str]  # Each role leads to its column. Others get a role only by a flag.
    marks: str = ""  # In this column the tool marked each answer, from 0 for wrong to 1.
    repeat: str = ""  # This column numbers the repeats of the run.
    is_whole: bool = True  # The evaluation ran to its end.
    reducer: str = "mean"  # This is how the tool merged the repeats into its score.
    offered: frozenset[str] = frozenset()  # In multiple choice these are the classes, true or not.
    are_positions: bool = False  # The classes are only the places of each question's choices.


class Table(Struct, frozen=True, eq=False, dict=True):
    """Named columns of equal length. A column that has no name is called ""."""

    origin: str  # This is how messages refer to it.
    names: Sequence[str]
    read: Reader
    decimal_comma: bool = False
    may_have_header: bool = False  # Nothing showed whether its first line is data.
    is_array: bool = False  # All its columns are of one kind, so the first is no id.
    index: Any = None  # Python's objects name their rows, by a pandas index or by a range.
    pieces: tuple[int, ...] = ()  # These are the sizes of the files that it was joined from.
    partition_keys: tuple[str, ...] = ()  # These columns come from folders such as site=x.
    log: Log | None = None

    @classmethod
    def of(cls, origin: str, names: Sequence[str], arrays: Sequence[Any]) -> "Table":
        """Make a table of Arrow arrays."""
        return cls(origin, names, lambda wanted, rows: [arrays[i][:rows] for i in wanted])

    @lazy
    def loaded(self) -> dict[int, Column]:
        """The columns that have been parsed. A copy of the table starts with none."""
        return {}

    @lazy
    def shelved(self) -> dict[int, Keys]:
        """The columns of ids of which only the fingerprints are kept."""
        return {}

    @property
    def columns(self) -> range:
        """The columns' positions."""
        return range(len(self.names))

    @property
    def size(self) -> int:
        """The number of rows."""
        return len(next(iter(self.loaded.values()), None) or self[0]) if self.names else 0

    @lazy
    def top(self) -> "Table":
        """The first rows, which rule out most columns for a role at almost no cost."""
        top = Table.of(self.origin, self.names, self.read(list(self.columns), TOP_ROWS))
        return replace(top, decimal_comma=self.decimal_comma)

    def load(self, columns: Iterable[int]) -> None:
        """Parse these columns in one pass over the file."""
        if wanted := sorted(set(columns) - self.loaded.keys()):
            for index, data in zip(wanted, self.read(wanted, None), strict=True):
                self.loaded[index] = Column.of(self.title(index), data, self.decimal_comma)

    def __getitem__(self, index: int) -> Column:
        self.load([index])
        return self.loaded[index]

    def keys(self, columns: Sequence[int]) -> Keys:
        """Give these columns together as each row's key."""
        if len(columns) == 1 and columns[0] in self.shelved:
            return self.shelved[columns[0]]
        self.load(columns)
        first, *others = (self[index] for index in columns)
        return Keys.of([column.data for column in (first, *others)]) if others else first.keys

    def shelve(self, index: int) -> None:
        """Free the text of a column of ids. It is parsed again only to spell one in a message."""
        fingerprints = self.loaded.pop(index).keys.fingerprints
        self.shelved[index] = Keys(lambda: fingerprints, lambda: [self[index].data])

    def numbers(self, columns: Sequence[int]) -> Floats | None:
        """Give these columns as a (rows × columns) array; None if any holds a word."""
        if (wanted := tuple(columns)) not in self._matrices:
            self.load(wanted)
            self._matrices[wanted] = self._matrix(wanted)
        return self._matrices[wanted]

    def _matrix(self, columns: Sequence[int]) -> Floats | None:
        """Move columns' numbers into one array, so that wide scores are in memory only once."""
        if not all(self[index].holds_numbers for index in columns):
            return None
        matrix = np.empty((len(columns), self.size))
        for done, (index, numbers) in enumerate(zip(columns, matrix, strict=True), 1):
            column = self[index]
            numbers[:] = column.numbers
            if column.data.type == pa.float64() and not column.data.null_count:
                self.loaded[index] = column = replace(column, data=chunked(from_numpy(numbers)))
            vars(column)["numbers"] = numbers
            if done % 100 == 0:  # Arrow keeps what it frees, until it is told to give it back.
                pa.default_memory_pool().release_unused()
        return matrix.T

    @lazy
    def _matrices(self) -> dict[tuple[int, ...], Floats | None]:
        return {}

    def title(self, index: int) -> str:
        """Name a column in a message."""
        return self.names[index] or f"column {index + 1}"

    def titles(self, columns: Iterable[int], write: Callable[[str], str] = quoted) -> str:
        """List columns in a message."""
        return listed([self.title(index) for index in columns], write, 12)

    def describe_row(self, row: int) -> str:
        """Name a row in a message: by its index in Python, and in a file by its place from 1."""
        return f"row {row + 1:,}" if self.index is None else f"index {self.index[row]}"

    def take(self, rows: Codes, origin: str) -> "Table":
        """Make a table of some of the rows."""

        def read(wanted: list[int], most: int | None) -> list[pa.ChunkedArray]:
            self.load(wanted)
            return [self[index].in_one_piece.take(from_numpy(rows[:most])) for index in wanted]

        index = None
        if self.index is not None:
            index = rows if isinstance(self.index, range) else self.index[rows]
        return replace(self, origin=origin, read=read, index=index, pieces=())

    def with_column(self, place: int, name: str, data: pa.Array) -> "Table":
        """Insert a column that the file does not store as one."""

        def read(wanted: list[int], rows: int | None) -> list[Any]:
            stored = iter(self.cells([i - (i > place) for i in wanted if i != place], rows))
            return [data[:rows] if index == place else next(stored) for index in wanted]

        return replace(self, names=[*self.names[:place], name, *self.names[place:]], read=read)

    def cells(self, wanted: list[int], rows: int | None) -> list[pa.ChunkedArray]:
        """Act as the `Reader` of a table that is made from this one."""
        table = self if rows is None else self.top
        table.load(wanted)
        return [table[index].data for index in wanted]


class TableRows(Struct, frozen=True):
    """Some of a table's rows, in any order. Place −1 stands for a row that the table lacks."""

    table: Table
    places: Codes | None = None  # None means all the rows, in the table's order.

    def take(self, rows: Codes) -> "TableRows":
        """Choose among these rows."""
        places = rows if self.places is None else np.where(rows < 0, -1, self.places[rows])
        return TableRows(self.table, places)

    def place(self, row: int) -> int:
        """Find one of these rows in the table."""
        return int(row if self.places is None else self.places[row])

    def column(self, index: int) -> Column:
        """Read a column for these rows, with an empty cell where the table lacks one."""
        column = self.table[index]
        if self.places is None:
            return column
        places = null_where(self.places < 0, from_numpy(self.places))
        return Column.of(column.name, column.data.take(places), column.decimal_comma)
