"""Recognising a table that has a line for each item and class, with that class's score."""

import numpy as np

from classwise.errors import InputError
from classwise.inputs.names import Role
from classwise.inputs.schema.profile import ColumnProfile, Draft
from classwise.metrics.counts import Codes
from classwise.text import quoted

LEAST_ITEMS = 20  # With no column to name them, fewer could take turns by chance.


def check_long_form(draft: Draft) -> None:
    """Stop for such a table, whose lines would pass for predictions that are mostly wrong."""
    table, schema = draft.table, draft.schema
    has_scores = schema.columns(Role.SCORE) or any(
        column.top.has_fractions or column.strength(Role.SCORE) for column in draft.features
    )
    predicted = draft.predicted() if has_scores and draft.unused else None
    if predicted is None or schema.columns(Role.COUNT):
        return
    # At most one of an item's lines is right, which rules out nearly every table.
    if schema.truth and (predicted == draft.vocabulary.look_up(schema.truth)).mean() > 0.5:
        return
    if columns := [column for column in draft.unused if _names_the_items(column, draft)]:
        item = quoted(columns[-1].top.name)
    elif schema.truth and _lists_every_class(predicted, schema.truth.codes):
        item = "item"
    else:
        return
    labels = table.titles(schema.columns(Role.PREDICTION))
    raise InputError(
        f"{table.origin} has a line for each {item} and each class in {labels}, "
        "and not one prediction a line",
        "keep each item's line with the highest score, or pivot to prob_CLASS columns",
    )


def _names_the_items(column: ColumnProfile, draft: Draft) -> bool:
    """Tell whether each of its values has several lines, one truth and no prediction twice."""
    table, schema = draft.table, draft.schema
    if column.top.has_fractions or not (schema.columns(Role.TRUTH) or column.index == 0):
        return False
    key = [column.index, *schema.columns(Role.PREDICTION)]
    if not table.top.keys(key).unique or column.is_key:
        return False
    lines = np.bincount(column.keys.numbered[0])
    are_items = len(lines) > 2 and lines.min() > 1 and draft.has_one_truth_for([column.index])
    return bool(are_items and table.keys(key).unique)


def _lists_every_class(predicted: Codes, truth: Codes) -> bool:
    """Tell whether the predictions go through the classes in turn, beside one true label."""
    classes = len(np.unique(predicted[:1000]))
    if classes < 2 or len(truth) % classes or len(truth) < LEAST_ITEMS * classes:
        return False
    turns, truths = predicted.reshape(-1, classes), truth.reshape(-1, classes)
    return bool((turns == turns[0]).all() and (truths == truths[:, :1]).all())
