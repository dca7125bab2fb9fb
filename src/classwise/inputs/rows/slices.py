"""Reads the columns that a review is sliced by."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.names import Role
from classwise.inputs.rows.ranges import cut_into_ranges, fifths, parse_cuts
from classwise.inputs.rows.rows import Rows
from classwise.inputs.table.column import Column, Labels
from classwise.inputs.table.cuts import Cuts
from classwise.options import Options
from classwise.text import quoted, suggestion

MOST_SLICE_VALUES = 1000
Slices = dict[str, Cuts | None]  # Each slice column may have cuts that the user gave.


def named_slices(
    options: Options,
    scopes: Sequence[str],
    headers: Sequence[Sequence[str]],
    arrays: Collection[str],
) -> Slices:
    """List the columns that `--slice` names, and those of the rules' scopes that are no array."""

    def exists(name: str) -> bool:
        return any(names.matching(header, name) for header in headers)

    slices: Slices = {}
    for text in (*options.slice, *(scope for scope in scopes if scope not in arrays)):
        name, cuts = text, None
        before, colon, after = text.rpartition(":")
        if colon and not exists(text) and exists(before):
            name, cuts = before, parse_cuts(after, text)
        elif not exists(text) and text not in options.slice:
            known = [*(own for header in headers for own in header if own), *arrays]
            raise InputError(
                f"no input has a column {quoted(text)}, which a rule names",
                suggestion(text, dict.fromkeys(known)) if known else None,
            )
        if cuts and slices.get(name) not in (None, cuts):
            raise InputError(f"{quoted(name)} is cut into ranges in two ways", "give only one")
        slices[name] = cuts or slices.get(name)
    return slices


def with_slices(tables: Sequence[Rows], slices: Slices) -> list[Rows]:
    """Read each slice column of each table. The first that has a column decides its fifths."""
    read: list[dict[str, Labels]] = [{} for _ in tables]
    for name, cuts in slices.items():
        found = [
            (place, rows, rows.table[index])
            for place, rows in enumerate(tables)
            for index in names.matching(rows.table.names, name)[:1]
        ]
        if found and all(column.numbers is not None for *_, column in found):
            _, first, column = found[0]
            cuts = cuts or fifths(column, first.numbers.get(Role.COUNT))
        for place, rows, column in found:
            read[place][name] = (
                cut_into_ranges(column, cuts, rows.origin) if cuts else _values(column, name)
            )
    return [replace(rows, slices=own | rows.slices) for rows, own in zip(tables, read, strict=True)]


def slice_labels(column: Column, name: str) -> Labels:
    """Read an array's cells as the values of a slice."""
    cuts = fifths(column)
    return cut_into_ranges(column, cuts, name) if cuts else _values(column, name)


def _values(column: Column, name: str) -> Labels:
    if (count := len(column.encoded[1])) > MOST_SLICE_VALUES:
        raise InputError(
            f"the slice column {quoted(name)} has {count:,} values, "
            f"and the limit is {MOST_SLICE_VALUES:,}",
            "bin them into a few kinds first"
            if column.numbers is None
            else f"cut them into ranges, as in --slice {quoted(f'{name}:10,100')}",
        )
    return column.categories
