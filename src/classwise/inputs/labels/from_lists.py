"""A column whose cells list scores, as a score for each row and class."""

import re
from collections.abc import Sequence
from itertools import chain
from string import ascii_letters

import numpy as np

from classwise.errors import InputError
from classwise.inputs.labels.from_scores import classes_in_order
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.predictions import Scores
from classwise.inputs.table import spelling
from classwise.inputs.table.arrow import strings
from classwise.inputs.table.column import Column, Labels
from classwise.inputs.table.lists import ScoreLists, parse_lists, parse_score_lists
from classwise.inputs.table.table import Table
from classwise.inputs.table.text import spell
from classwise.metrics.counts import Codes, Floats
from classwise.metrics.multi_label.label_sets import spans
from classwise.text import counted, quoted

CLASS_LISTS = ("classes", "labels", "displayNames", "class_names")


def read_score_lists(table: Table, index: int, vocabulary: Vocabulary) -> Scores | Labels:
    """Give each class's score; or each row's best class, if only its top few are listed."""
    values, listed, classes = listed_scores(table, index, vocabulary)
    width = values.shape[1]
    if listed is None:
        return Scores(values, classes_in_order(vocabulary, width, table.origin))
    if len(classes) > width or not set(vocabulary.classes) <= set(classes):
        best = listed[np.arange(table.size), values.argmax(axis=1)]
        best[np.isnan(values).any(axis=1)] = len(classes)
        return Labels(best, [*classes, ""])
    placed = np.full((table.size, len(classes) + 1), np.nan)
    np.put_along_axis(placed, listed, values, axis=1)
    return Scores(placed[:, :-1], tuple(classes))


def listed_scores(
    table: Table, index: int, vocabulary: Vocabulary, *, is_ragged: bool = False
) -> tuple[Floats, Codes | None, Sequence[str]]:
    """Give the scores as they are listed; and if they name their classes, each one's and those.

    Named lists may differ in length if `is_ragged`. A gap is NaN, of the class past the last.
    """
    column = table[index]
    if (lists := column.score_lists) is None:
        row = table.describe_row(_first_unreadable(column))
        raise InputError(f"{table.origin}: {row} of {quoted(column.name)} is no list of scores")
    if not (is_ragged and names_its_classes(table, index)):
        width = int(np.bincount(lists.lengths[lists.lengths > 0]).argmax())
        _check_lengths(table, column, lists, np.full(table.size, width), "most rows have")
    filled = np.arange(lists.lengths.max()) < lists.lengths[:, None]
    values = np.full(filled.shape, np.nan)
    values[filled] = lists.scores
    if (named := _classes(table, index, lists)) is None:
        return values, None, ()
    named = named.renamed([vocabulary.true_spelling(text) for text in named.values])
    if _names_numbers(table, index, named.values, vocabulary):
        named = Labels(
            filled.nonzero()[1], [vocabulary.true_spelling(str(n)) for n in range(filled.shape[1])]
        )
    listed = np.full(filled.shape, len(named.values))
    listed[filled] = named.codes
    return values, listed, named.values


def _names_numbers(table: Table, index: int, names: Sequence[str], vocabulary: Vocabulary) -> bool:
    """Tell whether the true labels are places in the one list of names that all rows have."""
    sibling = class_column(table, index)
    return (
        sibling is not None
        and table.names[sibling] in ("classes", "class_names")
        and len(table[sibling].labels.values) == 1
        and not any(spelling.is_number(spelling.key(name)) for name in names)
        and set(map(spelling.key, vocabulary.classes)) <= set(map(str, range(len(names))))
    )


def names_its_classes(table: Table, index: int) -> bool:
    """Tell whether the lists' classes are given, and do not go by their order."""
    lists = table[index].score_lists
    return bool(lists and lists.classes) or class_column(table, index) is not None


def class_column(table: Table, index: int) -> int | None:
    """Find the list of classes beside a list of scores. One of numbers may be true labels."""
    name = table.names[index]
    prefixes = (name.rstrip(ascii_letters), name[: name.rfind(".") + 1])  # As top_ or prediction.
    for sibling in (prefix + title for prefix in prefixes for title in CLASS_LISTS):
        start = r"\[." if sibling.endswith("classes") else r"""\[\s*['"]"""
        if sibling in table.names and re.match(start, table[table.names.index(sibling)].first_cell):
            return table.names.index(sibling)
    return None


def _classes(table: Table, index: int, lists: ScoreLists) -> Labels | None:
    """Give the class of each score."""
    if lists.classes:
        return Column.of("", strings(lists.classes)).labels
    if (sibling := class_column(table, index)) is None:
        return None
    cells, title = table[sibling].labels, table.titles([sibling])
    try:
        distinct = parse_lists(list(cells.values))
        lengths = np.array(list(map(len, distinct)))
    except (ValueError, SyntaxError, TypeError) as error:
        raise InputError(f"{table.origin}: {title} holds more than lists") from error
    _check_lengths(table, table[index], lists, lengths[cells.codes], f"{title} has")
    flat = Column.of("", strings([spell(item) for item in chain(*distinct)])).labels
    _, places = spans((lengths.cumsum() - lengths)[cells.codes], lists.lengths)
    return Labels(flat.codes[places], flat.values)


def _check_lengths(
    table: Table, column: Column, lists: ScoreLists, expected: Codes, others: str
) -> None:
    if (odd := (lists.lengths != expected) & (lists.lengths > 0)).any():
        row = int(odd.argmax())
        raise InputError(
            f"{table.origin}: {table.describe_row(row)} has {counted(lists.lengths[row], 'score')} "
            f"in {quoted(column.name)}, but {others} {expected[row]:,}",
            "give every row one score for each class",
        )


def _first_unreadable(column: Column) -> int:
    return column.first_failing(lambda part: parse_score_lists(part, column.first_cell) is None)
