"""Rules for tables that list an item several times: once for each model, or for each class."""

from collections.abc import Iterator

import numpy as np

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.names import Role, Strength
from classwise.inputs.schema.profile import Draft
from classwise.inputs.schema.schema import Candidate
from classwise.metrics.counts import Codes, sums
from classwise.text import quoted

SHORT_CYCLE = 20
LEAST_ITEMS = 4  # A model has at least this many rows.


def named_models(draft: Draft) -> Iterator[Candidate]:
    """Propose a column `model`, or the folders' keys, if each value has the same test rows."""
    keys = [c for c in draft.unused if c.name in draft.table.partition_keys]
    varying = [column.index for column in keys if len(column.whole.encoded[1]) > 1]
    if varying and _have_same_rows(draft, varying):
        yield Candidate(Role.MODEL, tuple(varying), Strength.USUAL)
    for column in (column for column in draft.unused if column.strength(Role.MODEL)):
        if len(column.whole.encoded[1]) == 1 or _have_same_rows(draft, [column.index]):
            yield Candidate(Role.MODEL, (column.index,), Strength.WEAK)
        else:
            reason = "may name models, but its values do not cover the same rows"
            yield Candidate(Role.MODEL, (column.index,), Strength.UNFIT, reason)


def stacked_models(draft: Draft) -> Iterator[Candidate]:
    """Doubt a column of any name under each of whose values the same truth is listed."""
    table, truth = draft.table, draft.schema.truth
    if not (draft.features and truth) or np.gcd.reduce(np.bincount(truth.codes)) == 1:
        return
    explained = draft.schema.columns(Role.SLICE) + draft.schema.columns(Role.GROUP)
    if any(_repeats_truth(table[index].encoded[0], truth.codes) for index in explained):
        return
    top = table.top.keys(draft.schema.columns(Role.TRUTH)).numbered[0]
    for column in sorted(draft.features, key=lambda column: column.top.numbers is not None):
        if LEAST_ITEMS * len(column.top.encoded[1]) > len(top):
            continue
        longest, *others = _parts(column.top.encoded[0], top)
        start_alike = all((part == longest[: len(part)]).all() for part in others)
        if start_alike and _repeats_truth(column.whole.encoded[0], truth.codes):
            reason = "may name several models, as each of its values lists the same true labels"
            yield Candidate(Role.MODEL, (column.index,), Strength.DOUBTFUL, reason)
            return


def check_pieces(draft: Draft) -> None:
    """Stop where each of the files that were put end to end has all the test rows."""
    table, schema = draft.table, draft.schema
    is_explained = schema.columns(Role.MODEL) or schema.columns(Role.COUNT)
    if (
        len(set(table.pieces)) != 1
        or is_explained
        or names.is_switched_off(draft.options, Role.MODEL)
    ):
        return
    pieces = np.repeat(np.arange(len(table.pieces)), table.pieces[0])
    is_whole = draft.truth_file and draft.truth_file.table.size == table.pieces[0]
    if is_whole or (schema.truth and _repeats_truth(pieces, schema.truth.codes)):
        raise InputError(
            f"each of the {len(table.pieces)} files under {table.origin} seems to predict the "
            "whole test set, so they are not pieces of one run",
            "--repeats takes them as repeats of one recipe; for different models, give each "
            "path; --model-column none puts them end to end all the same",
        )


def check_long_form(draft: Draft) -> None:
    """Stop where each item has a line for each class, with that class's score."""
    table, schema = draft.table, draft.schema
    has_scores = schema.columns(Role.SCORE) or any(c.top.has_fractions for c in draft.features)
    predicted = draft.predicted() if has_scores and draft.unused else None
    if predicted is None or schema.columns(Role.COUNT):
        return
    # At most one of an item's lines is right, which rules out nearly every table.
    if schema.truth and (predicted == draft.vocabulary.look_up(schema.truth)).mean() > 0.5:
        return
    truth, labels = schema.columns(Role.TRUTH), schema.columns(Role.PREDICTION)
    for item in (c for c in draft.unused if not c.top.has_fractions and (truth or c.index == 0)):
        if table.top.keys([item.index, *labels]).unique and not item.is_key:
            lines = np.bincount(item.whole.keys.numbered[0])
            are_items = len(lines) > 2 and lines.min() > 1 and draft.has_one_truth_for([item.index])
            if are_items and table.keys([item.index, *labels]).unique:
                raise InputError(
                    f"{table.origin} has a line for each {quoted(item.top.name)} and each class in "
                    f"{table.titles(labels)}, and not one prediction a line",
                    "keep each item's line with the highest score, or pivot to prob_CLASS columns",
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
    ends = np.bincount(values).cumsum()[:-1]
    return sorted(np.split(truth[np.argsort(values, kind="stable")], ends), key=len, reverse=True)


def _repeats_truth(values: Codes, truth: Codes) -> bool:
    if np.ptp(np.bincount(values)) or not values.any():
        return False
    first, *others = _parts(values, truth)
    return all(np.array_equal(first, other) for other in others) and is_telling(first)


def _have_same_rows(draft: Draft, columns: list[int]) -> bool:
    """Tell whether these columns' values share their ids, or else have classes of equal sizes."""
    table, schema = draft.table, draft.schema
    named = [c for c in draft.unused if c.strength(Role.ID) is Strength.STRONG]
    named += [
        c for c in draft.unused[:2] if names.ends_in_id(c.name) and not c.strength(Role.GROUP)
    ]
    named += [c for c in draft.unused if c.strength(Role.ID) is Strength.WEAK]
    ids = [*schema.columns(Role.ID)] or [column.index for column in named[:1]]
    if ids and not draft.options.no_id and draft.has_one_truth_for(ids):
        return table.keys(ids + columns).numbered[1] > table.keys(ids).numbered[1]
    values, count = table.keys(columns).numbered
    if draft.truth_file or not schema.truth:
        return bool(draft.truth_file and set(np.bincount(values)) == {draft.truth_file.table.size})

    truth, classes = schema.truth.codes, len(schema.truth.values)
    counts = [*schema.columns(Role.COUNT), *(c.index for c in draft.free if c.strength(Role.COUNT))]
    is_stacked = (values[1:] != values[:-1]).sum() < count
    if count * classes > table.size or not (counts or is_stacked):
        # Rows that are mixed can have equal class sizes by chance, but not one order.
        return (
            count * classes <= table.size and len({p.tobytes() for p in _parts(values, truth)}) == 1
        )
    cells = values.astype(np.intp) * classes + truth
    sizes = (
        sums(cells, rows, count * classes) for rows in [None, *(table[i].numbers for i in counts)]
    )
    return any(not np.ptp(own.reshape(count, classes), axis=0).any() for own in sizes)
