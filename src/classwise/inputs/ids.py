"""Stage 2, continued: which column says which row is which."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from classwise.inputs import names
from classwise.inputs.columns import Columns
from classwise.inputs.keys import Keys
from classwise.inputs.roles import ID, MODEL, PREDICTION, SCORE, TRUTH, UNUSED_ID, is_one_hot
from classwise.inputs.sheet import Ids, Sheet
from classwise.options import Options


def claim_id(columns: Columns, options: Options, partners: Sequence[str] = ()) -> Ids | None:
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
    return _claim_first_column(columns, options)


def _claim_first_column(columns: Columns, options: Options) -> Ids | None:
    table = columns.table
    first = next(c for c in table.columns if c != columns.one(MODEL) or c == len(table.names) - 1)
    name, has_labels = table.names[first], columns.roles.keys() & {TRUTH, PREDICTION, SCORE}
    if first not in columns.free or (len(columns.free) == 1 and not has_labels) or table.is_array:
        return None
    has_header = any(table.names)
    is_index = has_header and names.is_unnamed(name)
    is_certain = is_index or not has_header or names.ends_in_id(name)
    if not is_certain and (options.truth is None or names.is_known(name)):
        return None
    if not (has_header and is_certain) and table[first].fractions.size:
        return None

    keys = columns.keys(first)
    is_key = keys.unique and not keys.empty.any()
    if not has_header and len(table.names) == 2 and options.truth is not None:
        is_key = is_key or not is_one_hot(table, [0, 1])  # so that its repeats are refused
    if is_key and not options.no_id:
        columns.claim(ID, first)
        return Ids(keys, name, is_index, is_guess=not is_certain)
    if is_key or is_index:
        columns.claim(UNUSED_ID, first)
    return None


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


def _overlap(one: Keys, other: Keys) -> bool:
    """Whether most keys of the shorter are in the longer."""
    shared = np.isin(one.fingerprints, other.fingerprints).sum()
    return bool(2 * shared > min(len(one), len(other)))


def _is_named(name: str) -> bool:
    return not names.is_unnamed(name)
