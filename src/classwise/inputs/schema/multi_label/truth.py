"""Rules for the true labels of multi-label data."""

from collections.abc import Iterator

from classwise.inputs import names
from classwise.inputs.labels.multi_label import tags_of, true_label
from classwise.inputs.names import Role, Strength
from classwise.inputs.schema import truth
from classwise.inputs.schema.multi_label.answers import holds_numbers, name_readings
from classwise.inputs.schema.profile import ColumnProfile, Draft
from classwise.inputs.schema.schema import Candidate
from classwise.inputs.table.tags import flag_values

FEW_LINES, LONG_LIST = 50, 8


def has_lists(draft: Draft) -> bool:
    """Tell whether a truth shows by itself that it is multi-label. One-hot lists do not."""
    if not truth.may_be_lists(draft):
        return False
    tags = tags_of(draft.table[draft.schema.columns(Role.TRUTH)[0]], draft.options)
    rows = len(tags.cell)
    if rows == 1 or (rows <= FEW_LINES and tags.sizes.mean() > max(rows, LONG_LIST)):
        return False  # Each line may hold a whole column, as of one model or one fold.
    flags = tags.indicators()
    sizes = tags.sizes if flags is None else flags.sum(axis=1)
    return tags.are_lists and bool((sizes[~tags.is_blank] != 1).any())


def true_labels(draft: Draft) -> Iterator[Candidate]:
    """Propose a column by its name, or else tags, or else a column of 0 and 1 for each label."""
    if draft.is_truth_file and not any(draft.table.names):
        yield from _unnamed_truth(draft)
        return
    family = _column_for_each_label(draft)
    if named := [own for own in truth.named_truth(draft) if own.columns[0] not in family]:
        yield from named
    elif tags := [column for column in draft.free if _is_named_as_tags(column, draft)]:
        yield from (Candidate(Role.TRUTH, (column.index,), Strength.WEAK) for column in tags)
    elif family:
        yield Candidate(Role.TRUTH, family, Strength.WEAK)
    else:
        yield from truth.only_labels(draft)


def copy_of_truth(draft: Draft) -> Iterator[Candidate]:
    """Beside a truth file, propose a run's own true labels, which are only compared with it."""
    for column in draft.free:
        if column.strength(Role.TRUTH) is Strength.STRONG:
            yield Candidate(Role.TRUTH, (column.index,), Strength.USUAL)
            return


def _column_for_each_label(draft: Draft) -> tuple[int, ...]:
    """Find several columns of 0 and 1: those named as true_cat is, or else them all."""
    flags = [c for c in draft.free if not _names_rows(c) and flag_values(c.top) is not None]
    if not draft.is_truth_file:
        flags = [column for column in flags if not _is_an_answer(column, draft)]
    for family in ([column for column in flags if true_label(column.name)], flags):
        if len(family) > 1:
            return tuple(column.index for column in family)
    return ()


def _unnamed_truth(draft: Draft) -> Iterator[Candidate]:
    """Take all of an array. Beside ids and texts, the labels are what repeats."""
    columns = draft.unexplained
    if len(columns) > 1 and not all(map(holds_numbers, columns)):
        few = [c for c in columns if len(c.top.encoded[1]) < 0.9 * len(c.top)]
        yield from (Candidate(Role.TRUTH, (c.index,), Strength.LAST_RESORT) for c in few)
    elif columns:
        yield Candidate(Role.TRUTH, tuple(c.index for c in columns), Strength.LAST_RESORT)


def _names_rows(column: ColumnProfile) -> bool:
    is_named = column.strength(Role.ID, Role.GROUP) or names.ends_in_id(column.name)
    return bool(column.is_index or is_named)


def _is_an_answer(column: ColumnProfile, draft: Draft) -> bool:
    """Recognise pred_cat, where another column may be the truth of cat."""
    labels = {names.simplify(true_label(title) or title) for title in draft.table.names}
    return any(names.simplify(rest) in labels for _, rest in name_readings(column.name))


def _is_named_as_tags(column: ColumnProfile, draft: Draft) -> bool:
    """Recognise tags, true_topics, and the topics of pred_topics."""
    name = names.simplify(column.name)
    predicted = {names.simplify(names.predicting_model(title)) for title in draft.table.names}
    is_named = names.is_tags(name) or name in predicted - {""} or true_label(column.name)
    return bool(is_named) and not holds_numbers(column)
