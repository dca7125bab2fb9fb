"""Rules for lines that stand for more than one row: counts, weights and subtotals."""

from collections.abc import Iterator, Sequence

import numpy as np

from classwise.errors import InputError
from classwise.inputs.names import Nested, Role, Strength
from classwise.inputs.schema.profile import ColumnProfile, Draft
from classwise.inputs.schema.schema import Candidate
from classwise.inputs.table.amounts import possible_amounts, read_counts
from classwise.inputs.table.table import Table
from classwise.metrics.counts import sums

FEW_LINES, SURELY_COUNTS = 30, 100  # So few lines with so large a mean are no test set.
TOTAL_WORDS = {"", "null", "all", "(all)", "total", "grand total", "sum", "overall"}


def weights(draft: Draft) -> Iterator[Candidate]:
    """Propose sample_weight. A column called weight may be a feature."""
    for column in draft.free:
        if strength := column.strength(Role.WEIGHT):
            yield Candidate(Role.WEIGHT, (column.index,), strength)


def counts(draft: Draft) -> Iterator[Candidate]:
    """Propose a column of whole numbers, where the lines all differ as after a GROUP BY."""
    if draft.schema.columns(Role.ID) or not draft.schema.truth:
        return
    unused = _possible_counts(draft, len(draft.schema.truth.values))
    # A GROUP BY does not nest its count, so there only a count's name raises a doubt.
    flat = [c for c in unused if c.strength(Role.COUNT) or not isinstance(c.name, Nested)]
    if whole := [column for column in flat if _is_whole(column) and not column.is_index]:
        count = next((column for column in whole if column.strength(Role.COUNT)), whole[-1])
        others = [column for column in unused if column is not count and not column.is_index]
        if strength := _strength_as_count(draft, count, others):
            reason = "may say how many rows a line stands for"
            yield Candidate(Role.COUNT, (count.index,), strength, reason)
    elif not _has_ids(draft) and (unused or not draft.schema.sets):
        yield from _shares(draft)


def check_subtotals(draft: Draft) -> None:
    """Stop where the counted lines that have a blank or "Total" add up to the others."""
    table, count = draft.table, draft.schema.columns(Role.COUNT)
    if not count or draft.options.matrix:
        return
    table.load(table.columns)
    is_total = np.zeros(table.size, bool)
    for index in set(table.columns) - set(count):
        labels = table[index].labels
        is_a_word = [text.casefold() in TOTAL_WORDS for text in labels.values]
        if not all(is_a_word):
            is_total |= labels.translated(is_a_word) > 0
    lines, totals = sums(is_total.view(np.int8), read_counts(table, *count), 2)
    if totals and lines and totals % lines == 0 and (~is_total).sum() > 1:
        raise InputError(
            f"{table.origin} holds subtotals, such as {table.describe_row(int(is_total.argmax()))}",
            "leave them out: group without ROLLUP or CUBE, and without margins",
        )


def check_not_a_matrix(draft: Draft) -> None:
    """Stop where each class has one line, and a column of counts under its name."""
    table, truth = draft.table, draft.schema.truth
    has_a_line_a_class = truth and 1 < len(truth.values) == table.size
    if draft.schema.columns(Role.PREDICTION) or not has_a_line_a_class:
        return
    columns = draft.named_as_classes
    if len(columns) < 2 or (cells := table.numbers(columns)) is None:
        return
    cells = np.nan_to_num(cells)  # A pivot table leaves its 0s empty.
    if (cells == cells.round()).all() and cells.max() > 1:
        raise InputError(
            f"{table.origin} looks like a confusion matrix",
            "if so, give --matrix; if its columns are scores, name them with --score-column",
        )


def _has_ids(draft: Draft) -> bool:
    return any(column.strength(Role.ID) is Strength.STRONG for column in draft.free)


def _possible_counts(draft: Draft, classes: int) -> list[ColumnProfile]:
    """List the columns that may be a count, or what the lines were grouped by beside the labels."""
    unused = [c for c in draft.features if not c.is_index or c.strength(Role.ID)]
    if _has_ids(draft) and draft.table.size <= classes:  # No line would be left for a mistake.
        return []
    # Ids may only number the lines, and sets are so many that lines may all differ by chance.
    needs_a_name = _has_ids(draft) or draft.schema.sets
    return [column for column in unused if column.strength(Role.COUNT) or not needs_a_name]


def _labels_and_others(draft: Draft) -> tuple[list[int], list[int]]:
    """Part the columns that have a role into those that hold labels, and the rest."""
    schema = draft.schema
    labels = [i for i in schema.columns(Role.PREDICTION) if draft.profile(i).holds_labels]
    labels += schema.columns(Role.TRUTH)
    return labels, [i for winner in schema.chosen for i in winner.columns if i not in labels]


def _strength_as_count(
    draft: Draft, count: ColumnProfile, others: list[ColumnProfile]
) -> Strength | None:
    """Rate a column of whole numbers, by whether the lines look grouped and by its name."""
    table, (labels, given) = draft.table, _labels_and_others(draft)
    is_named, has_ids = bool(count.strength(Role.COUNT)), _has_ids(draft)
    discrete = [column for column in others if not column.top.has_fractions]
    if _is_grouped(table, labels, given):
        return Strength.WEAK if is_named and not (discrete or has_ids) else Strength.DOUBTFUL
    words = [column for column in discrete if column.top.numbers is None]
    keys = [words, discrete, others] if is_named else [words, discrete]  # A score may be rounded.
    for key in filter(None, keys):
        if _is_grouped(table, labels, given + [column.index for column in key]):
            return Strength.DOUBTFUL
    if is_named and _is_grouped_in_pieces(table, labels + given):
        return Strength.DOUBTFUL
    if is_named and table.size < FEW_LINES and not has_ids:
        readings = possible_amounts(count.top, are_whole=True)
        is_large = any(numbers.mean() > SURELY_COUNTS for numbers in readings)
        return Strength.DOUBTFUL if is_large else Strength.UNFIT
    return None


def _shares(draft: Draft) -> Iterator[Candidate]:
    """Doubt a column that sums to 1 or 100, in all or for each class, as `value_counts` writes."""
    if not draft.unused or draft.schema.columns(Role.WEIGHT):
        return
    labels, given = _labels_and_others(draft)
    wholes = np.outer([1, 100], [1, *(len(draft.table.top[i].encoded[1]) for i in labels)])
    for column in draft.unused:
        total = np.array(column.top.numbers).sum() if column.top.has_fractions else 0
        are_shares = (abs(total - wholes) <= 0.01 * wholes).any()
        are_percentages = str(column.top.data[0].as_py()).endswith("%")
        if (are_shares or are_percentages) and _is_grouped(draft.table, labels, given):
            reason = "may be each line's share of the rows"
            remedy = (
                "if so, save the counts, which an interval needs; if not, give --count-column none"
            )
            yield Candidate(Role.COUNT, (column.index,), Strength.DOUBTFUL, reason, remedy)


def _is_whole(column: ColumnProfile) -> bool:
    """Under a count's name a bad cell changes nothing, so that reading it will name that cell."""
    readings = possible_amounts(column.top, are_whole=True)
    if column.strength(Role.COUNT) and not (readings and column.top.has_fractions):
        cells = column.top.labels.values
        return 2 * sum(cell[:1].isdigit() for cell in cells) >= len(cells)
    return any(((numbers >= 0) & (numbers == numbers.round())).all() for numbers in readings)


def _is_grouped(table: Table, labels: list[int], others: list[int]) -> bool:
    """Tell whether no two lines are alike in these columns, although many items would be."""
    top = table.top
    if not top.keys(labels + others).unique:
        return False
    same_labels, every_pair = _pairs_alike(top, labels), top.size * (top.size - 1) / 2
    by_chance = same_labels * _pairs_alike(top, others) / every_pair if same_labels else 0
    is_surprising = by_chance >= min(top.size / 8, 8) or (len(labels) > 1 and not same_labels)
    return is_surprising and table.keys(labels + others).unique


def _is_grouped_in_pieces(table: Table, columns: list[int]) -> bool:
    ends = np.cumsum(table.pieces, dtype=int)[:-1]
    pieces = np.split(table.keys(columns).fingerprints, ends) if table.pieces else []
    return bool(pieces) and all(len(np.unique(piece)) == len(piece) for piece in pieces)


def _pairs_alike(table: Table, columns: Sequence[int]) -> float:
    sizes = np.bincount(table.keys(columns).numbered[0])
    return float((sizes * (sizes - 1)).sum() / 2)
