"""Rules for the columns that hold a multi-label run's labels and scores."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from classwise.inputs import names
from classwise.inputs.labels.multi_label import (
    SetVocabulary,
    as_lists,
    column_labels,
    tags_of,
)
from classwise.inputs.names import Role, Strength
from classwise.inputs.schema.class_scores import Family, is_array
from classwise.inputs.schema.profile import ColumnProfile, Draft
from classwise.inputs.schema.schema import Candidate
from classwise.inputs.table.tags import flag_values

_ANSWER_SUFFIX = re.compile(
    r"(.+)[\s_.-](pred(?:iction|icted)?|prob(?:a|ability)?|score|logit)", re.IGNORECASE
)


def listed_answers(draft: Draft) -> Iterator[Candidate]:
    """Propose columns by name that list each row's labels; or else those named after models."""
    has_plain_name = False
    for column in draft.free:
        strength = draft.prediction_strength(column)
        if not (strength and lists_labels(column)):
            continue
        is_plain = strength > Strength.WEAK
        if (is_plain and not holds_numbers(column)) or _fits(column):
            has_plain_name |= is_plain
            yield Candidate(Role.PREDICTION, (column.index,), strength)
    if not has_plain_name and (runs := _models_lists(draft)):
        yield Candidate(Role.PREDICTION, tuple(runs), Strength.USUAL, subjects=tuple(runs.values()))


def flagged_answers(draft: Draft) -> Iterator[Candidate]:
    """Propose a column of 0 and 1 for each label."""
    return (own for own in _by_label(draft) if own.role is Role.PREDICTION)


def submitted_tags(draft: Draft) -> Iterator[Candidate]:
    """Propose a column named as the truth file's is, or the only one, as on Kaggle."""
    if not draft.truth_file or any(flagged_answers(draft)):
        return
    found = [c for c in draft.free if names.simplify(c.name) in {draft.truth_name} - {""}]
    found = [c for c in found if c.strength(Role.TRUTH) is not Strength.STRONG]
    if not found and len(draft.unexplained) == 1 and not any(label_scores(draft)):
        found = draft.unexplained
    yield from (Candidate(Role.PREDICTION, (c.index,), Strength.LAST_RESORT) for c in found)


def label_scores(draft: Draft) -> Iterator[Candidate]:
    """Propose a column of scores for each label, or one that lists them."""
    yield from (own for own in _by_label(draft) if own.role is Role.SCORE)
    for column in draft.free:
        is_named = names.may_list_scores(column.name) or "{" in column.top.first_cell
        if is_named and not lists_labels(column):
            yield Candidate(Role.SCORE, (column.index,), Strength.WEAK)


def named_by_flag(draft: Draft, chosen: Candidate) -> Candidate:
    """Find the labels of the columns that a flag names: by name, or else scores by their order."""
    columns, table = chosen.columns, draft.table
    if chosen.role not in (Role.PREDICTION, Role.SCORE) or chosen.strength is not Strength.FLAG:
        return chosen
    if not all(holds_numbers(draft.profile(index)) for index in columns):
        return chosen
    whole = [own for own in _families(draft, columns).values() if len(own) == len(columns)]
    if whole:
        return replace(chosen, subjects=tuple(whole[0].values()), is_by_label=True)
    if chosen.role is Role.PREDICTION and len(columns) == 1:
        return chosen
    labels = _vocabulary(draft).labels_in_order(len(columns), table.origin)
    return replace(chosen, subjects=tuple(labels), is_by_label=True)


def _models_lists(draft: Draft) -> dict[int, str]:
    """Find columns such as pred_svm that list a model's labels or scores, and name the models."""
    in_families = {index for family in _families(draft, _free(draft)).values() for index in family}
    runs = {}
    for column in draft.free:
        model = names.predicting_model(column.name)
        if not model or column.index in in_families:
            continue
        if _fits(column) if lists_labels(column) else not names.may_list_scores(column.name):
            runs[column.index] = model
    return runs


def _vocabulary(draft: Draft) -> SetVocabulary:
    assert isinstance(draft.vocabulary, SetVocabulary), "answers are decided after the truth"
    return draft.vocabulary


def _free(draft: Draft) -> list[int]:
    return [column.index for column in draft.free if column.name and not column.is_index]


def holds_numbers(column: ColumnProfile) -> bool:
    """Tell whether its first rows are numbers, or flags such as yes and no."""
    if column.top.data.null_count == len(column.top):  # A table's top leaves lists out.
        return False
    return column.top.numbers is not None or flag_values(column.top) is not None


def lists_labels(column: ColumnProfile) -> bool:
    """Tell lists of labels, and tags, from lists of scores."""
    is_left_out = column.top.data.null_count == len(column.top)
    if is_left_out and column.strength(Role.PREDICTION, Role.SCORE):
        column.table.load([column.index])
    cells = column.at_hand
    return not cells.lists_scores or column.holds_labels


def _fits(column: ColumnProfile) -> bool:
    """Tell whether most of what a column lists is true labels, or a 0 or 1 for each."""
    cells = column.at_hand
    tags = tags_of(replace(cells, data=cells.data[: len(column.top)]), column.vocabulary.options)
    if not tags.items.codes.size or tags.indicators() is not None:
        return tags.are_lists or bool(tags.is_blank.all())
    return bool((column.vocabulary.look_up(tags.items) >= 0).mean() >= 0.5)


def name_readings(title: str) -> list[tuple[str, str]]:
    """List the ways to read a name such as prob_cat or cat_pred as a family and a label."""
    suffix = _ANSWER_SUFFIX.fullmatch(title)
    readings = names.score_readings(title)
    return [*readings, (f"_{suffix[2].lower()}", suffix[1])] if suffix else readings


def _families(draft: Draft, columns: Sequence[int]) -> dict[str, Family]:
    """Group columns by what stands beside a label in their names. "" is for nothing."""
    vocabulary, titles = draft.vocabulary, draft.table.names
    spelt = partial(vocabulary.spelling_in_name, aliases=_truths_titles(draft))
    shared = os.path.commonprefix([titles[index] for index in columns])  # noqa: RUF071
    found = defaultdict[str, Family](dict)
    for index in columns:
        title = titles[index]
        if not holds_numbers(draft.profile(index)):
            continue
        if vocabulary.find(spelt(title)) is not None:
            found[""][index] = spelt(title)
        elif readings := name_readings(title):
            for family, rest in readings:
                found[family][index] = spelt(rest)
        elif shared:
            found[shared][index] = spelt(title.removeprefix(shared))

    def has_labels(family: Family) -> bool:
        known = sum(vocabulary.find(text) is not None for text in family.values())
        return known >= min(2, len(vocabulary.classes))

    return {name: family for name, family in found.items() if has_labels(family)}


def _truths_titles(draft: Draft) -> dict[str, str]:
    """Give the label of each of a truth file's columns, whose names a run may use too."""
    if not draft.truth_file or len(columns := draft.truth_file.columns(Role.TRUTH)) < 2:
        return {}
    table = draft.truth_file.table
    labels = map(draft.vocabulary.true_spelling, column_labels(table, columns, draft.options))
    return {names.simplify(table.names[i]): text for i, text in zip(columns, labels, strict=True)}


def _by_label(draft: Draft) -> Iterator[Candidate]:
    """Propose each family of columns: as labels if they hold only 0 and 1, and else as scores."""
    table, unnamed = draft.table, tuple(column.index for column in draft.unexplained)
    if len(unnamed) > 1 and is_array(draft, unnamed) and draft.truth_file:
        if as_lists(table, unnamed) and not draft.options.threshold:
            yield Candidate(Role.PREDICTION, unnamed, Strength.LAST_RESORT)
            return
        labels = _vocabulary(draft).labels_in_order(len(unnamed), table.origin)
        families = {"": dict(zip(unnamed, labels, strict=True))}
    else:
        families = _families(draft, _free(draft))
    for name, family in families.items():
        table.load(family)
        flags = [i for i in family if _holds_flags(draft.profile(i))]
        role = Role.PREDICTION if len(flags) == len(family) else Role.SCORE
        if role is Role.SCORE and not name and any(table.names):
            # Among scores, a namesake of the truth's that holds 0 and 1 is a feature in both.
            shared = [i for i in flags if len(table[i].encoded[1]) > 1]
            family = {index: text for index, text in family.items() if index not in shared}
        strength = Strength.USUAL if name else Strength.LAST_RESORT
        subjects = tuple(family.values())
        yield Candidate(role, tuple(family), strength, subjects=subjects, is_by_label=True)


def _holds_flags(column: ColumnProfile) -> bool:
    return flag_values(column.top) is not None and flag_values(column.whole) is not None
