"""Where a sample's rows came from, so that other columns can be read when they are asked for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct
from msgspec.structs import replace

from classwise.inputs import names
from classwise.inputs.names import Role, Strength
from classwise.inputs.table.arrow import from_numpy, strings
from classwise.inputs.table.column import Column
from classwise.inputs.table.keys import Keys
from classwise.inputs.table.table import TableRows
from classwise.inputs.table.text import as_text, from_python, is_opaque, normal
from classwise.metrics.counts import Codes

GLANCE = 500  # This many rows show whether two files hold the same column.


class Origin(Struct, frozen=True, kw_only=True, eq=False):
    """One table's part in a sample.

    Attributes:
        owner: This names the table's run, or the truth.
        roles: These are the roles of its columns, for those that have one.
    """

    rows: TableRows
    owner: str
    roles: dict[int, Role]

    @property
    def folder(self) -> Path:
        """The folder that a relative path in one of its cells may start from."""
        path = Path(self.rows.table.origin)
        return path if path.is_dir() else path.parent


class InputColumn(Struct, frozen=True, kw_only=True):
    """A column of the inputs, not read yet.

    Attributes:
        title: This is its name, and after that its owner if it `is_per_run`.
        is_per_run: It is true if another file has a column of this name with other cells.
    """

    origin: Origin
    index: int
    title: str
    is_per_run: bool = False

    @property
    def role(self) -> Role | None:
        """What the review uses it for, if anything."""
        return self.origin.roles.get(self.index)

    @property
    def has_a_roles_name(self) -> bool:
        """Whether its name alone could make it the truth, a run, an id or the weight of a file."""
        role, strength = names.KNOWN.get(names.simplify(self.title), (None, Strength.WEAK))
        is_strong = role in (Role.TRUTH, Role.ID, Role.WEIGHT) and strength is Strength.STRONG
        is_a_run = role is Role.MODEL or (role is Role.PREDICTION and strength > Strength.WEAK)
        return is_strong or is_a_run or bool(names.predicting_model(self.title))

    @property
    def is_bulky(self) -> bool:
        """Whether it holds images, lists or such, which a table's top leaves out."""
        kind = self.origin.rows.table.top[self.index].data.type
        return pa.types.is_null(kind) or is_opaque(kind)

    def read(self) -> Column:
        """Read it in the sample's order."""
        return self.origin.rows.column(self.index)

    def at(self, rows: Codes) -> pa.ChunkedArray:
        """Read a few rows' cells."""
        places = rows if self.origin.rows.places is None else self.origin.rows.places[rows]
        return _cells_at(self.origin.rows.table[self.index].data, places)


class RowOrigins(Struct, frozen=True, kw_only=True):
    """The tables that a sample's rows came from, of which the first gave the truth.

    Attributes:
        has_private_ids: It is true if rows were joined on columns that are not named as ids,
            which may be their whole text.
    """

    origins: tuple[Origin, ...]
    ids: Keys | None
    groups: Keys | None
    has_private_ids: bool = False

    @property
    def tables(self) -> list[TableRows]:
        """The sample's rows in each table."""
        return [origin.rows for origin in self.origins]

    def names(self, rows: Codes) -> list[str]:
        """Name rows by their id or index; by their place where that would give something away."""
        table, places = self.tables[0].table, [self.tables[0].place(row) for row in rows]
        by_place = [f"row {place + 1:,}" for place in places]
        if self.ids is not None and not self.has_private_ids:
            found = _key_texts(self.ids, rows)
        elif table.index is not None:
            found = [str(table.index[place]) for place in places]
        else:
            return by_place
        if self.groups is None:
            return found
        is_position = self.ids is None and found == list(map(str, places))
        return [
            name if is_position or not _gives_away(name, group) else place
            for name, group, place in zip(
                found, _key_texts(self.groups, rows), by_place, strict=True
            )
        ]

    def every_id(self) -> Column:
        """Give all the rows' ids, or else their index, or else their places from 1."""
        rows = self.tables[0]
        if self.ids is not None:
            ids, *others = self.ids.cells
            if others:
                ids = pc.binary_join_element_wise(*map(as_text, self.ids.cells), strings(["/"])[0])
            return Column.of(
                "id", ids if self.ids.rows is None else ids.take(from_numpy(self.ids.rows))
            )
        places = np.arange(rows.table.size) if rows.places is None else rows.places
        if (index := rows.table.index) is None or isinstance(index, range):
            first_number = 1 if index is None else 0
            return Column.of("id", from_numpy(places.astype(np.int64) + first_number))
        return Column.of("id", from_python(index[places].tolist()))

    @property
    def column_names(self) -> list[str]:
        """The names of all the tables' columns, each once."""
        titles = (rows.table.title(index) for rows in self.tables for index in rows.table.columns)
        return list(dict.fromkeys(titles))

    def named(self, name: str) -> list[InputColumn]:
        """Find the columns that an option names."""
        return _merged(
            InputColumn(origin=origin, index=index, title=origin.rows.table.title(index))
            for origin in self.origins
            for index in names.matching(origin.rows.table.names, name)
        )

    def others(self) -> list[InputColumn]:
        """List the columns that hold no label, score, id, weight or model's name."""
        return _merged(self._with_roles(None, Role.SLICE, Role.GROUP))

    def unused(self) -> list[InputColumn]:
        """List the columns that have no role, and hold plain cells."""
        return _merged(column for column in self._with_roles(None) if not column.is_bulky)

    @property
    def has_unused_columns(self) -> bool:
        """Whether any column has no role."""
        return any(self._with_roles(None))

    @property
    def has_group_column(self) -> bool:
        """Whether the groups came from a column, and not as an array."""
        return any(self._with_roles(Role.GROUP))

    def _with_roles(self, *roles: Role | None) -> Iterator[InputColumn]:
        for origin in self.origins:
            for index in origin.rows.table.columns:
                if origin.roles.get(index) in roles:
                    yield InputColumn(
                        origin=origin, index=index, title=origin.rows.table.title(index)
                    )


def load_columns(columns: Iterable[InputColumn]) -> None:
    """Parse these columns with one pass over each file."""
    by_origin: dict[Origin, list[int]] = defaultdict(list)
    for column in columns:
        by_origin[column.origin].append(column.index)
    for origin, indexes in by_origin.items():
        origin.rows.table.load(indexes)


def _merged(columns: Iterable[InputColumn]) -> list[InputColumn]:
    """Keep one of the columns that several files share, and each of those in which they differ."""
    namesakes: dict[str, list[InputColumn]] = defaultdict(list)
    for column in columns:
        namesakes[column.title].append(column)
    load_columns(first for first, *_ in namesakes.values())
    merged = []
    for first, *others in namesakes.values():
        if all(_agree(first, other) for other in others):
            merged.append(first)
        else:
            merged += [
                replace(own, title=f"{own.title} ({own.origin.owner})", is_per_run=True)
                for own in (first, *others)
            ]
    return merged


def _agree(known: InputColumn, other: InputColumn) -> bool:
    """Compare a column with the top of another, whose file then need not be parsed again."""
    places, top = other.origin.rows.places, other.origin.rows.table.top[other.index]
    if known.is_bulky or other.is_bulky:
        return True
    if places is None:
        rows = places = np.arange(min(len(top), GLANCE))
    else:
        rows = np.flatnonzero((places >= 0) & (places < min(len(top), GLANCE)))
        places = places[rows]
    if (own_places := known.origin.rows.places) is not None:
        rows, places = rows[own_places[rows] >= 0], places[own_places[rows] >= 0]
    ours = Column("", known.at(rows), known.origin.rows.table.decimal_comma)
    theirs = replace(top, data=top.data.take(from_numpy(places)))
    if ours.numbers is not None and theirs.numbers is not None:
        # A number that one tool saved with fewer digits is still the same number.
        return bool(np.allclose(ours.numbers, theirs.numbers, 1e-5, 0, equal_nan=True))
    ours_spelt, theirs_spelt = (
        [text.casefold().split() for text in _texts(own.data)] for own in (ours, theirs)
    )
    return ours_spelt == theirs_spelt


def _cells_at(data: pa.ChunkedArray, places: Codes) -> pa.ChunkedArray:
    """Take a few cells, with a null for place −1. Arrow's `take` would first join all chunks."""
    ends = np.cumsum([len(chunk) for chunk in data.chunks])
    chunk = np.where(places < 0, -1, np.searchsorted(ends, places, "right"))
    parts = [pa.nulls(int((chunk < 0).sum()), data.type)] if (chunk < 0).any() else []
    for number in sorted(set(chunk.tolist()) - {-1}):
        start = ends[number] - len(data.chunk(number))
        parts.append(data.chunk(number).take(from_numpy(places[chunk == number] - start)))
    back = np.argsort(np.argsort(chunk, kind="stable"))
    return pa.chunked_array(parts, data.type).take(from_numpy(back))


def _texts(data: pa.ChunkedArray) -> list[str]:
    return list(normal(as_text(data)).to_pylist())


def _key_texts(keys: Keys, rows: Codes) -> list[str]:
    places = rows if keys.rows is None else keys.rows[rows]
    parts = [_texts(_cells_at(data, places)) for data in keys.cells]
    return list(map("/".join, zip(*parts, strict=True)))


def _gives_away(name: str, group: str) -> bool:
    """Tell whether an id holds its group's name, as 007_2 holds 7, and not just its digits."""
    return bool(group and group in name and re.search(rf"(?<!\d)0*{re.escape(group)}(?!\d)", name))
