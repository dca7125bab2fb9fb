"""Rules for a table's own ids, and for the groups that its rows belong to."""

from collections.abc import Iterator

import numpy as np

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.names import Role, Strength
from classwise.inputs.schema.profile import ColumnProfile, Draft
from classwise.inputs.schema.schema import Candidate
from classwise.text import counted, shorten

BY_POSITION = "--no-id pairs the rows by position"


def own_ids(draft: Draft) -> list[Candidate]:
    """Propose ids by their names or their place, strongest first."""
    found = []
    for column in draft.free:
        strength = column.strength(Role.ID)
        if column.is_index:
            strength = Strength.LAST_RESORT
        elif not strength and draft.is_first_id(column):
            strength = Strength.WEAK if column.name else Strength.USUAL
        if strength and _fits(column, strength, draft):
            found.append((column, strength))
    found.sort(key=lambda pair: (pair[1], pair[0].keys.unique, bool(pair[0].name)), reverse=True)
    # Of two ids either will do, unless a wrong join could pass unseen for lack of a truth.
    can_tie = draft.options.truth is not None and found and found[0][1] is Strength.STRONG
    found[1:] = [pair for pair in found[1:] if can_tie and pair[0].keys.unique]
    return [Candidate(Role.ID, (column.index,), strength) for column, strength in found]


def groups(draft: Draft) -> Iterator[Candidate]:
    """Propose the first column such as patient_id that has several values, of which some repeat."""
    titles = list(map(names.simplify, draft.table.names))
    for name in map(names.simplify, names.NAMES[Role.GROUP][Strength.WEAK].split()):
        if name in titles:
            keys = draft.table[titles.index(name)].keys
            blanks = int(keys.empty.sum())
            values = keys.distinct - bool(blanks)
            if values > 1 and (draft.schema.columns(Role.COUNT) or values < len(keys) - blanks):
                yield Candidate(Role.GROUP, (titles.index(name),), Strength.WEAK)
                return


def check_ids(draft: Draft) -> None:
    """Stop for ids that are empty or that repeat."""
    table, columns = draft.table, draft.schema.columns(Role.ID)
    if not columns:
        return
    keys = table.keys(columns)
    if keys.empty.any():
        row = table.describe_row(int(keys.empty.argmax()))
        raise InputError(
            f"{table.origin}: {row} has no id in {table.titles(columns)}",
            f"fill it in; or {BY_POSITION}",
        )
    if not keys.unique and not draft.options.drop_duplicates:
        repeated = np.flatnonzero(keys.repeated())
        first = ", ".join(shorten(keys.text(row), 60) for row in repeated[:3])
        raise InputError(
            f"{table.origin} has {counted(len(repeated), 'row')} whose id an earlier row has "
            f"(first: {first})",
            "; ".join(_remedies_for_repeats(draft, columns)),
        )


def _fits(column: ColumnProfile, strength: Strength, draft: Draft) -> bool:
    """A weak id must be unique. A strong one need not be, unless it names folds and not items."""
    if strength < Strength.USUAL:
        is_wanted = draft.options.drop_duplicates and not names.is_unnamed(column.name)
        is_sound = column.is_key and not column.keys.empty.any()
        return is_wanted or (is_sound and not draft.schema.columns(Role.COUNT))
    keys = column.keys
    return keys.unique or 4 * keys.distinct > len(keys) or draft.has_one_truth_for([column.index])


def _remedies_for_repeats(draft: Draft, ids: tuple[int, ...]) -> Iterator[str]:
    """Offer first what keeps every row."""
    schema, table = draft.schema, draft.table
    are_items = draft.has_one_truth_for(ids)
    is_stacked = are_items and 2 * table.keys(ids).distinct <= table.size
    if is_stacked and table.pieces:
        yield "--repeats takes a folder's files as repeats of one run"
    others = [c for c in draft.free if not (c.is_index or c.top.has_fractions or c.is_key)]
    table.load(column.index for column in others)
    if column := next((c for c in others if table.keys([*ids, c.index]).unique), None):
        if is_stacked:
            yield f"{schema.flags(Role.MODEL, column.index)} makes a run of each of its values"
        yield f"{schema.flags(Role.ID, column.index, *ids)} makes a longer key"
    last = ["--drop-duplicates keeps the first of each", "--no-id ignores ids"]
    yield from last if are_items else reversed(last)
