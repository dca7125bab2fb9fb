"""Rules for tables that list each item once for each model."""

from collections.abc import Iterator
from enum import IntEnum

import numpy as np

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.names import Role, Strength
from classwise.inputs.schema.by_model import numbered
from classwise.inputs.schema.profile import ColumnProfile, Draft
from classwise.inputs.schema.schema import Candidate
from classwise.metrics.counts import Codes, narrow, rows_by_code, sums
from classwise.text import code

SHORT_CYCLE = 20
FOLDS = ("fold", "part", "shard")  # Stratified ones have classes of equal sizes, as models do.
STAGES, SPLITS = ("epoch", "checkpoint", "seed"), ("split", "set", "subset", "phase", "dataset")
MOST_LOST = 3  # A model that lacks no more rows, and one in 200 at most, is nearly complete.
LEAST_ITEMS = 4  # A model has at least this many rows.


class Likeness(IntEnum):
    """How alike the rows under a column's values are."""

    UNLIKE = 0
    NEAR = 1  # Their classes have nearly equal sizes, or equal ones in rows that are mixed.
    SAME = 2


def partitioned_models(draft: Draft) -> Iterator[Candidate]:
    """Propose the keys of folders such as lr=0.1, if each value has the same test rows."""
    keys = [c for c in draft.unused if c.name in draft.table.partition_keys and c.name not in FOLDS]
    varying = [column.index for column in keys if len(column.whole.encoded[1]) > 1]
    if varying and _likeness(draft, varying) is Likeness.SAME:
        yield Candidate(Role.MODEL, tuple(varying), Strength.USUAL)


def named_models(draft: Draft) -> Iterator[Candidate]:
    """Propose a column `model`, if each of its values has the same test rows."""
    for column in draft.unused:
        if not column.strength(Role.MODEL):
            continue
        values = column.whole.labels.values
        if len(values) == 2 and "" in values and isinstance(column.name, names.Nested):
            continue  # A failed request has no response to name the model in.
        likeness = Likeness.SAME if len(values) == 1 else _likeness(draft, [column.index])
        if likeness is Likeness.SAME:
            yield Candidate(Role.MODEL, (column.index,), Strength.WEAK)
        elif likeness is Likeness.NEAR:
            reason = "may name several models, as its values have classes of about the same sizes"
            yield Candidate(Role.MODEL, (column.index,), Strength.DOUBTFUL, reason)
        else:
            reason = "may name models, but its values do not cover the same rows"
            yield Candidate(Role.MODEL, (column.index,), Strength.UNFIT, reason)


def training_stages(draft: Draft) -> Iterator[Candidate]:
    """Doubt a column such as epoch that repeats the test set, and point out one such as split."""
    for column in draft.unused:
        name = names.simplify(column.name)
        values = column.whole.labels.values if name in STAGES + SPLITS else []
        if len(values) < 2:
            continue
        if name in STAGES and _likeness(draft, [column.index]) is Likeness.SAME:
            reason = "may name several models, as its values have the same classes"
            yield Candidate(Role.MODEL, (column.index,), Strength.DOUBTFUL, reason)
        elif any(value.lower().startswith("train") for value in values):
            reason = "marks training rows, which are scored with the others"
            remedy = f"give {code(draft.schema.flags(Role.SLICE, column.index))}"
            yield Candidate(Role.MODEL, (column.index,), Strength.UNFIT, reason, remedy)


def stacked_models(draft: Draft) -> Iterator[Candidate]:
    """Doubt a column of any name under each of whose values the same truth is listed."""
    table, truth = draft.table, draft.schema.truth
    if not (draft.features and truth):
        return
    if np.gcd.reduce(sums(truth.codes, None, len(truth.values)).astype(int)) == 1:
        return  # Every class's size would be a multiple of the number of models.
    explained = draft.schema.columns(Role.SLICE) + draft.schema.columns(Role.GROUP)
    if any(_repeats_truth(table[index].encoded[0], truth.codes) for index in explained):
        return
    top = table.top.keys(draft.schema.columns(Role.TRUTH)).numbered[0]
    # Unless the first rows come again, a column that is constant in them is not worth reading.
    starts_again = truth.codes.tobytes().find(truth.codes[: len(top)].tobytes(), 1) > 0
    items = [c.index for c in _item_ids(draft) if c.strength(Role.ID) is not Strength.STRONG]
    for column in sorted(draft.features, key=lambda column: column.top.numbers is not None):
        if LEAST_ITEMS * len(column.top.encoded[1]) > len(top) or column.index in items:
            continue
        longest, *others = _parts(column.top.encoded[0], top)
        start_alike = all((part == longest[: len(part)]).all() for part in others)
        start_alike = start_alike and (bool(others) or starts_again)
        is_stacked = start_alike and _repeats_truth(column.whole.encoded[0], truth.codes)
        if is_stacked or (items and _is_crossed(draft, items[0], column.index)):
            reason = "may name several models, as each of its values lists the same true labels"
            yield Candidate(Role.MODEL, (column.index,), Strength.DOUBTFUL, reason)
            return


def check_pieces(draft: Draft) -> None:
    """Stop where each of the files that were put end to end has all the test rows."""
    table, schema = draft.table, draft.schema
    is_explained = schema.columns(Role.MODEL) or schema.columns(Role.COUNT)
    is_off = names.is_switched_off(draft.options, Role.MODEL)
    if len(set(table.pieces)) != 1 or is_explained or is_off:
        return
    count = len(table.pieces)
    pieces = np.repeat(narrow(np.arange(count), count), table.pieces[0])
    is_whole = draft.truth_file and draft.truth_file.table.size == table.pieces[0]
    if is_whole or (schema.truth and _repeats_truth(pieces, schema.truth.codes)):
        raise InputError(
            f"each of the {count} files under {table.origin} seems to predict the "
            "whole test set, so they are not pieces of one run",
            "--repeats takes them as repeats of one recipe; for different models, give each "
            "path; --model-column none puts them end to end all the same",
        )


def is_telling(truth: Codes) -> bool:
    """Tell whether labels are in an order that no other rows would have: not sorted, no cycle."""
    start = truth[:100_000]
    classes = len(np.unique(start))
    if (start[1:] != start[:-1]).sum() < classes + 3:
        return False
    periods = (period for period in {*range(2, SHORT_CYCLE), classes} if 2 * period <= len(start))
    return not any(np.array_equal(start[period:], start[:-period]) for period in periods)


def _parts(values: Codes, truth: Codes) -> list[Codes]:
    """Split the truth by a column's values, longest part first."""
    return sorted((truth[rows] for rows in rows_by_code(values)), key=len, reverse=True)


def _repeats_truth(values: Codes, truth: Codes) -> bool:
    if not values.any() or np.ptp(sums(values, None, int(values.max()) + 1)):
        return False
    first, *others = _parts(values, truth)
    return all(np.array_equal(first, other) for other in others) and is_telling(first)


def _item_ids(draft: Draft) -> list[ColumnProfile]:
    """List the columns that may name the items, likeliest first."""
    named = [c for c in draft.unused if c.strength(Role.ID) is Strength.STRONG]
    named += [
        c for c in draft.unused[:2] if names.ends_in_id(c.name) and not c.strength(Role.GROUP)
    ]
    named += [c for c in draft.unused if c.strength(Role.ID) is Strength.WEAK]
    return [] if draft.options.no_id else named


def _is_crossed(draft: Draft, item: int, column: int) -> bool:
    """Tell whether each item has one truth, and one line under each of a column's values."""
    table = draft.table
    if table.top.keys([item]).unique or not table.top.keys([item, column]).unique:
        return False
    is_full = table.keys([item]).distinct * len(table[column].encoded[1]) == table.size
    return is_full and table.keys([item, column]).unique and draft.has_one_truth_for([item])


def _likeness(draft: Draft, columns: list[int]) -> Likeness:
    """Compare the rows under these columns' values: by their ids, or else by their truth."""
    table, schema = draft.table, draft.schema
    ids = [*schema.columns(Role.ID)] or [column.index for column in _item_ids(draft)[:1]]
    if ids and draft.has_one_truth_for(ids):
        items, pairs = table.keys(ids).distinct, table.keys(ids + columns).distinct
        # A customer or a shop has several rows under one value, which an item has not.
        is_sure = schema.columns(Role.ID) or draft.profile(ids[0]).strength(Role.ID)
        if is_sure or pairs == table.size:
            return Likeness.SAME if pairs > items else Likeness.UNLIKE
    values, count = numbered(table, columns)
    if draft.truth_file or not schema.truth:
        is_whole = draft.truth_file and set(np.bincount(values)) == {draft.truth_file.table.size}
        return Likeness.SAME if is_whole else Likeness.UNLIKE

    truth, classes = schema.truth.codes, len(schema.truth.values)
    if count * classes > table.size:
        return Likeness.UNLIKE
    counts = [*schema.columns(Role.COUNT), *(c.index for c in draft.free if c.strength(Role.COUNT))]
    cells = values.astype(np.intp) * classes + truth
    gap = min(
        np.ptp(sums(cells, rows, count * classes).reshape(count, classes), axis=0).sum()
        for rows in [None, *(table[index].numbers for index in counts)]
    )
    # Rows that are mixed can have equal class sizes by chance, but not one order.
    is_stacked = (values[1:] != values[:-1]).sum() < count
    if not gap and (counts or is_stacked or len({p.tobytes() for p in _parts(values, truth)}) == 1):
        return Likeness.SAME
    is_near = table.size >= 100 and gap <= min(MOST_LOST, table.size / 200)
    return Likeness.NEAR if is_near else Likeness.UNLIKE
