"""Which column says which row is which."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from classwise.inputs.columns import names
from classwise.inputs.columns.claims import Columns
from classwise.inputs.columns.roles import (
    ID,
    MODEL,
    PREDICTION,
    SCORE,
    TRUTH,
    UNUSED_ID,
    is_one_hot,
    numbers_of,
)
from classwise.inputs.predictions import Note
from classwise.inputs.sheet import Ids, Sheet
from classwise.inputs.tables.keys import Keys
from classwise.options import Options
from classwise.text import code

POSSIBLE_ID = "possible id"


def claim_id(
    columns: Columns, options: Options, partners: Sequence[str] = (), *, may_guess: bool = True
) -> Ids | None:
    """`partners` name the ids of the files that this one is joined with."""
    table = columns.table
    if options.id_column:
        found = columns.roles[ID]
        return Ids(columns.keys(*found), "/".join(options.id_column))

    wanted = {names.simplify(name) for name in partners if not names.is_unnamed(name)}
    shared = columns.where(lambda name: names.simplify(name) in wanted)
    tiers = [shared[:1], *columns.tiers(names.ID)]
    if options.no_id:
        columns.claim(UNUSED_ID, *(column for tier in tiers for column in tier))
    elif (column := columns.best(tiers, "id_column")) is not None:
        columns.claim(ID, column)
        columns.claim(UNUSED_ID, *(c for c in columns.where(names.is_unnamed) if c == 0))
        name = table.names[column]
        return Ids(columns.keys(column), name, is_index=names.simplify(name) in names.ID[1])
    return _claim_first_column(columns, options, may_guess and not options.no_id)


def _claim_first_column(columns: Columns, options: Options, may_guess: bool) -> Ids | None:
    table = columns.table
    first = next((column for column in table.columns if column != columns.one(MODEL)), None)
    holds_the_labels = len(columns.free) == 1 and not columns.roles.keys() & {
        TRUTH,
        PREDICTION,
        SCORE,
    }
    if first not in columns.free or holds_the_labels or table.is_array:
        return None
    if not any(table.names):
        return _claim_unheaded(columns, options)
    name = table.names[first]
    if not (names.is_unnamed(name) or names.ends_in_id(name)):
        return _guess(columns, first, options) if may_guess and not names.is_known(name) else None

    keys, is_index = columns.keys(first), names.is_unnamed(name)
    if keys.is_key and not options.no_id:
        columns.claim(ID, first)
        return Ids(keys, name, is_index)
    if is_index or keys.is_key:
        columns.claim(UNUSED_ID, first)
    return None


def _claim_unheaded(columns: Columns, options: Options) -> Ids | None:
    """Without a header, two columns are an id and a label, unless they are an array."""
    table = columns.table
    if table[0].fractions.size:
        return None
    is_pair = (
        len(table.names) == 2
        and options.truth is not None
        and not is_one_hot(numbers_of(table, [0, 1]))
    )
    if not (is_pair or columns.keys(0).is_key):
        return None
    columns.claim(UNUSED_ID if options.no_id else ID, 0)
    return None if options.no_id else Ids(columns.keys(0), table.title(0))


def _guess(columns: Columns, first: int, options: Options) -> Ids | None:
    """An id only if another file bears it out, which `settle_guessed_ids` asks."""
    column = columns.table[first]
    if column.fractions.size:
        return None
    if options.truth is not None:  # the labels may be "the only other column", so decide now
        if not columns.keys(first).is_key:
            return None
        columns.claim(POSSIBLE_ID, first)
    return Ids(columns.keys(first), column.name, is_guess=True)


def shared_id(run: Columns, truth: Columns) -> list[str]:
    """The name of a column that both files have and that tells their rows apart, if any.

    Pairing by position or by an index would go against it.
    """
    theirs = {names.simplify(truth.table.names[c]): c for c in truth.where(_is_named)}
    pairs = [
        (column, theirs[name], name)
        for column in run.where(_is_named)
        if (name := names.simplify(run.table.names[column])) in theirs
    ]
    if run.tiers(names.ID)[0] and truth.tiers(names.ID)[0]:
        return []
    for ours, other, name in pairs:
        title = run.table.names[ours]
        if (name in names.KNOWN and not names.ends_in_id(title)) or run.table[ours].fractions.size:
            continue
        one, two = run.keys(ours), truth.keys(other)
        if (ours == 0 or names.ends_in_id(title)) and (one.unique or two.unique):
            return [title]
        if one.unique and two.unique and _overlap(one, two):
            return [title]
    return []


def settle_guessed_ids(truth: Sheet, runs: Sequence[Sheet]) -> tuple[Sheet, list[Sheet]]:
    """A first column of unique values is an id if the other side has its values."""

    def agree(one: Ids | None, other: Ids | None) -> bool:
        if one is None or other is None:
            return False
        return not (one.is_guess or other.is_guess) or _overlap(one.keys, other.keys)

    def settled(sheet: Sheet, is_confirmed: bool) -> Sheet:
        is_dropped = sheet.ids is not None and sheet.ids.is_guess and not is_confirmed
        return replace(sheet, ids=None) if is_dropped else sheet

    confirmed = [agree(truth.ids, run.ids) for run in runs]
    return settled(truth, any(confirmed)), list(map(settled, runs, confirmed))


def settle_guesses_among(runs: Sequence[Sheet], notes: list[Note]) -> list[Sheet]:
    """Without a truth file: a first column is an id if all runs list its values, reordered."""
    guesses = [run.ids for run in runs if run.ids and run.ids.is_guess]
    is_shared = len(guesses) == len(runs) and len({ids.name for ids in guesses}) == 1
    if is_shared and not all(ids.keys.same_as(guesses[0].keys) for ids in guesses):
        first, *others = (ids.keys for ids in guesses)
        if (
            first.is_key
            and all(len(keys) == len(first) for keys in others)
            and all(rows is None or rows.min() >= 0 for rows in first.locate(others))
        ):
            message = (
                f"The files list the same values of {code(guesses[0].name)}, in different orders. "
                f"{code('--no-id')} ignores it."
            )
            notes.append(Note("id-guessed", "Rows were joined on their first column.", message))
            return list(runs)
    return [replace(run, ids=None) if run.ids and run.ids.is_guess else run for run in runs]


def _overlap(one: Keys, other: Keys) -> bool:
    """Whether most keys of the shorter are in the longer."""
    shared = np.isin(one.fingerprints, other.fingerprints).sum()
    return bool(2 * shared > min(len(one), len(other)))


def _is_named(name: str) -> bool:
    return not names.is_unnamed(name)
