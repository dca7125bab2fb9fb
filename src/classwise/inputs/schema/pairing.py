"""Rules for the columns that match two tables' rows. Position is the last resort."""

from collections.abc import Sequence
from itertools import islice, product

import numpy as np

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.names import Role, Strength
from classwise.inputs.schema.ids import BY_POSITION, own_ids
from classwise.inputs.schema.models import is_telling
from classwise.inputs.schema.profile import ColumnProfile, Draft
from classwise.inputs.schema.schema import Candidate
from classwise.inputs.table.keys import Keys

MOST_KEY_COLUMNS = 8
ROUNDING = 1e-5  # A number that went through single precision is this close to itself.
LEAST_ROWS = 10
Pair = tuple[ColumnProfile, ColumnProfile]


def propose_ids(drafts: Sequence[Draft]) -> list[list[Candidate]]:
    """Propose each table's own ids, and the columns that it shares with the first table."""
    first, proposals = drafts[0], [own_ids(draft) for draft in drafts]
    ours = proposals[0][:1]
    for draft, proposed in zip(drafts[1:], proposals[1:], strict=True):
        strengths = [candidate.strength for candidate in ours + proposed[:1]]
        if strengths == [Strength.STRONG] * 2 or draft.schema.columns(Role.COUNT):
            continue
        truth = first.schema.truth
        if truth and _have_one_truth(first, draft) and is_telling(truth.codes):
            # The order is proven, so a weak id that says otherwise is a feature.
            if ours and proposed:
                our_keys = first.table.keys(ours[0].columns)
                if not our_keys.same_as(draft.table.keys(proposed[0].columns)):
                    proposed.clear()
        elif shared := _shared_key(first, draft, ours, proposed[:1]):
            proposed.append(shared[1])
            if shared[0] not in proposals[0]:
                proposals[0].append(shared[0])
    return proposals


def check_not_restarted(truth_file: Draft, run: Draft) -> None:
    """Stop where one index numbers its rows afresh, and the other kept its numbers in a shuffle."""
    ids = [d.profile(index) for d in (truth_file, run) for index in d.schema.columns(Role.ID)]
    if len(ids) != 2 or run.options.id_column or not any(column.is_index for column in ids):
        return
    starts = (0, 1) if any(names.is_unnamed(column.name) for column in ids) else (0,)
    is_fresh = [any(map(column.keys.counts_from, starts)) for column in ids]
    if is_fresh[0] != is_fresh[1]:
        counting, other = ids if is_fresh[0] else reversed(ids)
        remedies = [BY_POSITION, "--id-column with its name or number joins on the index"]
        raise InputError(
            f"the index in {counting.table.origin} just counts its rows, but the one in "
            f"{other.table.origin} does not, so the two may not name the same rows",
            # A run that kept a shuffled index most likely has it from the truth's own table.
            "; ".join(reversed(remedies) if is_fresh[0] else remedies),
        )


def _have_one_truth(one: Draft, other: Draft) -> bool:
    if one.schema.true_sets is not None and other.schema.true_sets is not None:
        return np.array_equal(one.schema.true_sets, other.schema.true_sets)
    ours, theirs, look_up = one.schema.truth, other.schema.truth, one.vocabulary.look_up
    return bool(ours and theirs and np.array_equal(look_up(ours), look_up(theirs)))


def _shared_key(
    one: Draft, other: Draft, our_id: list[Candidate], their_id: list[Candidate]
) -> list[Candidate]:
    """Find columns that hold the same values in both tables, and that tell the rows apart."""
    theirs = {names.simplify(c.name): c for c in other.free if c.name and not c.is_index}
    namesakes = [(c, theirs[name]) for c in one.free if (name := names.simplify(c.name)) in theirs]
    namesakes.sort(key=lambda pair: not _is_named_as_id(pair[0]))
    if single := next(filter(_is_one_key, namesakes), None):
        return _candidates([single], Strength.SHARED)

    if together := _longer_key(one, other, namesakes):
        return together
    if our_id and their_id:
        return []

    # A column of another name is an id if it holds the values of the other table's.
    pairs = product(_possible_ids(one, our_id), _possible_ids(other, their_id))
    renamed = list(islice(pairs, MOST_KEY_COLUMNS))
    if found := next(filter(_is_one_key, renamed), None):
        return _candidates([found], Strength.SHARED)

    is_unchecked = other.truth_file and one.table.size == other.table.size
    if is_unchecked and (found := next(filter(_is_reordered, namesakes + renamed), None)):
        reason = "has another table's values in another order, but for their spelling or rounding"
        remedy = f"save an id that is spelt alike in both; {BY_POSITION} all the same"
        return _candidates([found], Strength.DOUBTFUL, reason, remedy)
    return []


def _is_named_as_id(column: ColumnProfile) -> bool:
    return bool(column.strength(Role.ID)) or names.ends_in_id(column.name)


def _longer_key(one: Draft, other: Draft, namesakes: list[Pair]) -> list[Candidate]:
    """Find namesakes that together tell the rows apart, and list them in another order."""
    if one.table.size != other.table.size or not (pairs := _same_values(namesakes)):
        return []
    ours, theirs = _candidates(pairs, Strength.SHARED)
    keys, their_keys = one.table.keys(ours.columns), other.table.keys(theirs.columns)
    if keys.same_as(their_keys) or not keys.same_values(their_keys):
        return []
    if keys.unique:
        return [ours, theirs]
    would_be_paired = other.truth_file or _have_one_truth(one, other)
    if would_be_paired and 2 * keys.distinct > len(keys):
        reason = "nearly tell the rows apart, and another file lists them in another order"
        remedy = f"save an id in both, or sort them alike; {BY_POSITION} all the same"
        return _candidates(pairs, Strength.DOUBTFUL, reason, remedy)
    return []


def _possible_ids(draft: Draft, own_id: list[Candidate]) -> list[ColumnProfile]:
    if own_id:
        return [draft.profile(*own_id[0].columns)]
    return [column for column in draft.free if _may_be_id(column, draft)]


def _may_be_id(column: ColumnProfile, draft: Draft) -> bool:
    """Numbers need a sign of being ids, as any ranking has the values of the rows' numbers."""
    if column.index == draft.first:
        return True
    is_counter = not draft.truth_file and any(map(column.top.keys.counts_from, (0, 1)))
    is_likely = names.ends_in_id(column.name) or column.top.numbers is None or is_counter
    return is_likely and column.top.keys.unique


def _is_reordered(pair: Pair) -> bool:
    """Tell whether both columns have nearly the same distinct values, but in other places."""
    if all(column.top.has_fractions for column in pair):
        ours, theirs = (np.array(column.top.numbers, float) for column in pair)
        if np.allclose(ours, theirs, ROUNDING, ROUNDING * ours.std(), equal_nan=True):
            return False
        ours, theirs = (np.sort(np.array(column.whole.numbers, float), None) for column in pair)
        is_alike = ours.shape == theirs.shape and np.allclose(ours, theirs, ROUNDING, 0)
        return bool(is_alike and 2 * len(np.unique(ours)) > len(ours) > LEAST_ROWS)
    if not all(column.top.keys.unique for column in pair):
        return False
    if Keys.loose(pair[0].top.data).same_as(Keys.loose(pair[1].top.data)):
        return False
    keys, their_keys = (Keys.loose(column.whole.data) for column in pair)
    return keys.unique and keys.same_values(their_keys)


def _candidates(
    pairs: list[Pair], strength: Strength, reason: str = "", remedy: str = ""
) -> list[Candidate]:
    sides = (tuple(column.index for column in side) for side in zip(*pairs, strict=True))
    return [Candidate(Role.ID, columns, strength, reason, remedy) for columns in sides]


def _is_one_key(pair: Pair) -> bool:
    """Tell whether one side is unique, and the other has most of its values."""
    unique, other = pair if pair[0].is_key else reversed(pair)
    if not unique.is_key or other.top.has_fractions:
        return False
    [rows] = unique.keys.locate([other.keys])
    return rows is None or 2 * int((rows >= 0).sum()) > min(len(unique.whole), len(other.whole))


def _same_values(pairs: list[Pair]) -> list[Pair]:
    """Keep, of the pairs with most values, those that list each equally often on both sides."""
    pairs = sorted(pairs, key=lambda pair: -len(pair[0].top.encoded[1]))[:MOST_KEY_COLUMNS]
    for side in zip(*pairs, strict=True):
        side[0].table.load(column.index for column in side)
    return [(ours, theirs) for ours, theirs in pairs if ours.keys.same_values(theirs.keys)]
