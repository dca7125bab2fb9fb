"""Columns that pass for a model's answers, and would give a wrong number as such."""

import numpy as np

from classwise.errors import InputError
from classwise.inputs.columns.claims import Columns
from classwise.inputs.columns.roles import is_one_hot
from classwise.inputs.labels import spelling
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.tables.column import Column
from classwise.metrics.counts import Floats
from classwise.text import quoted

NAME_THE_COLUMN = "name the model's column with --prediction-column"


def rival_of_copy(columns: Columns, borrowed: int, vocabulary: Vocabulary) -> str | None:
    """Labels named like the truth may be a copy of it, if another column could be the answer.

    One that holds only classes stops the run. The name of a less likely one is returned, to stop
    it if the labels turn out to be perfect.
    """
    table = columns.table
    table.load(columns.free)
    others = [table[column] for column in columns.free]
    shares = [_share_of_classes(other, vocabulary) for other in others]
    if 1 in shares:
        raise InputError(
            f"{table.origin}: {quoted(table.title(borrowed))} may be a copy of the truth, "
            f"as {quoted(others[shares.index(1)].name)} holds classes too",
            NAME_THE_COLUMN,
        )
    for other, share in zip(others, shares, strict=True):
        if share >= 0.5 or other.fractions.size or spelling.are_lists([str(other.data[0].as_py())]):
            return other.name
    return None


def check_confidence(columns: Columns, score: int, vocabulary: Vocabulary) -> None:
    """A lone score that is never under a half is likely the confidence in some label column."""
    table, numbers = columns.table, columns.table[score].numbers
    if numbers is None or (numbers < 0.5).any():
        return
    table.load(columns.free)
    for other in (table[column] for column in columns.free):
        if _share_of_classes(other, vocabulary) == 1:
            raise InputError(
                f"{table.origin}: {quoted(table.title(score))} is never under 0.5, "
                "so it may be the "
                f"confidence in a predicted label, and {quoted(other.name)} holds classes too",
                f"{NAME_THE_COLUMN}, and the true labels with --truth-column",
            )


def check_array(values: Floats, origin: str, vocabulary: Vocabulary) -> None:
    """Rows of small whole numbers are the top few classes, several labels, or an id and a label."""
    if not np.isin(values[:, -1], np.arange(max(vocabulary.known, 2))).all():
        return
    if not is_one_hot(values) and (values == np.floor(values)).all():
        raise InputError(
            f"{origin} has {values.shape[1]} whole numbers a row, "
            "which look like classes and not like scores",
            "choose one with --prediction-column and its number; multi-label data is not supported",
        )


def _share_of_classes(column: Column, vocabulary: Vocabulary) -> float:
    """Of the filled cells; 0 for a column with far more values than there are classes."""
    if len(column.encoded[1]) > 10 * vocabulary.known + 1000:
        return 0
    labels = column.labels
    rows = {
        text: n for text, n in zip(labels.values, np.bincount(labels.codes), strict=True) if text
    }
    known = sum(
        n for text, n in rows.items() if vocabulary.find(vocabulary.true_spelling(text)) is not None
    )
    return float(known / max(sum(rows.values()), 1))
