"""Rules for multi-label data: whether it is, and which columns hold its labels and scores."""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.labels.multi_label import (
    SetVocabulary,
    as_lists,
    column_labels,
    tags_of,
    true_label,
)
from classwise.inputs.names import Role, Strength
from classwise.inputs.predictions import Note
from classwise.inputs.schema import truth
from classwise.inputs.schema.class_scores import is_array
from classwise.inputs.schema.first_line import HINT
from classwise.inputs.schema.profile import ColumnProfile, Draft
from classwise.inputs.schema.schema import Candidate, Schema
from classwise.inputs.table import spelling
from classwise.inputs.table.tags import flag_values, starts_as_a_list
from classwise.options import Options, flag
from classwise.text import code, folded, label, listed, quoted

FEW_LINES, LONG_LIST = 50, 8
NEEDS_ONE_CLASS = ("costs", "prevalence", "matrix", "positive", "extract")
_ANSWER_SUFFIX = re.compile(
    r"(.+)[\s_.-](pred(?:iction|icted)?|prob(?:a|ability)?|score|logit)", re.IGNORECASE
)

Family = dict[int, str]  # Each column leads to the label that it is named after.


def has_lists(draft: Draft) -> bool:
    """Tell whether a truth shows by itself that it is multi-label. One-hot lists do not."""
    options, [index, *others] = draft.options, draft.schema.columns(Role.TRUTH)
    if others or options.multi_label is False or options.match == "exact" or draft.table.log:
        return False
    if options.matrix or not starts_as_a_list(draft.table[index]):
        return False
    tags = tags_of(draft.table[index], options)
    rows = len(tags.cell)
    if rows == 1 or (rows <= FEW_LINES and tags.sizes.mean() > max(rows, LONG_LIST)):
        return False  # Each line may hold a whole column, as of one model or one fold.
    flags = tags.indicators()
    sizes = tags.sizes if flags is None else flags.sum(axis=1)
    return tags.are_lists and bool((sizes[~tags.is_blank] != 1).any())


def check_options(options: Options) -> None:
    """Refuse the options that have no meaning where a row has several labels."""
    for name in filter(options.is_given, NEEDS_ONE_CLASS):
        raise InputError(
            f"{flag(name)} needs one class a row, and this is multi-label data",
            "leave it out, or review one label by itself as two classes",
        )


def true_labels(draft: Draft, *, is_truth_file: bool) -> Iterator[Candidate]:
    """Propose a column by its name, or else a column of 0 and 1 for each label, or else tags."""
    if is_truth_file and not any(draft.table.names):
        yield from _unnamed_truth(draft)
        return
    flags = [c for c in draft.free if not _names_rows(c) and flag_values(c.top) is not None]
    flags = [c for c in flags if is_truth_file or not _is_an_answer(c, draft)]
    marked = [column.index for column in flags if true_label(column.name)]
    family = marked if len(marked) > 1 else [column.index for column in flags]
    family = family if len(family) > 1 else []
    if named := [own for own in truth.named_truth(draft) if own.columns[0] not in family]:
        yield from named
    elif tags := [column for column in draft.free if _is_named_as_tags(column, draft)]:
        yield from (Candidate(Role.TRUTH, (column.index,), Strength.WEAK) for column in tags)
    elif family:
        yield Candidate(Role.TRUTH, tuple(family), Strength.WEAK)
    elif is_truth_file:
        yield from truth.only_labels(draft)


def listed_answers(draft: Draft) -> Iterator[Candidate]:
    """Propose columns by name that list each row's labels; one named after a model is its run."""
    columns = [
        c for c in draft.free if draft.prediction_strength(c) or names.predicting_model(c.name)
    ]
    columns = [column for column in columns if not _are_numbers(column) or _fits(column)]
    named = [(column, draft.prediction_strength(column)) for column in columns]
    plain = [(c, strength) for c, strength in named if strength and _holds_labels(c)]
    for column, strength in plain:
        if strength > Strength.WEAK or _fits(column):
            yield Candidate(Role.PREDICTION, (column.index,), strength)
    in_families = {index for family in _families(draft, _free(draft)).values() for index in family}
    runs = {
        c.index: names.predicting_model(c.name)
        for c in columns
        if names.predicting_model(c.name) and c.index not in in_families
        if (_fits(c) if _holds_labels(c) else not names.may_list_scores(c.name))
    }
    if runs and not any(strength > Strength.WEAK for _, strength in plain):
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


PREDICTION_RULES = (listed_answers, flagged_answers, submitted_tags)


def label_scores(draft: Draft) -> Iterator[Candidate]:
    """Propose a column of scores for each label, or one that lists them."""
    yield from (own for own in _by_label(draft) if own.role is Role.SCORE)
    for column in draft.free:
        is_named = names.may_list_scores(column.name) or "{" in column.top.first_cell
        if is_named and not _holds_labels(column):
            yield Candidate(Role.SCORE, (column.index,), Strength.WEAK)


def named_by_flag(draft: Draft, chosen: Candidate) -> Candidate:
    """Find the labels of the columns that a flag names: by name, or else scores by their order."""
    columns, table = chosen.columns, draft.table
    if chosen.role not in (Role.PREDICTION, Role.SCORE) or chosen.strength is not Strength.FLAG:
        return chosen
    if not all(_are_numbers(draft.profile(index)) for index in columns):
        return chosen
    whole = [own for own in _families(draft, columns).values() if len(own) == len(columns)]
    if whole:
        return replace(chosen, subjects=tuple(whole[0].values()), is_by_label=True)
    if chosen.role is Role.PREDICTION and len(columns) == 1:
        return chosen
    labels = _vocabulary(draft).labels_in_order(len(columns), table.origin)
    return replace(chosen, subjects=tuple(labels), is_by_label=True)


def own_truth(draft: Draft) -> Iterator[Candidate]:
    """Beside a truth file, propose a run's own true labels, which are only compared with it."""
    for column in draft.free:
        if column.strength(Role.TRUTH) is Strength.STRONG:
            yield Candidate(Role.TRUTH, (column.index,), Strength.USUAL)
            return


def check_not_tokens(draft: Draft) -> None:
    """Stop where the truth repeats its tags, and a run gives just as many for every row."""
    schema, answers = draft.truth_file or draft.schema, draft.schema.candidate(Role.PREDICTION)
    [index, *others] = schema.columns(Role.TRUTH)
    if (
        others
        or not answers
        or answers.is_by_label
        or not _holds_labels(draft.profile(answers.columns[0]))
    ):
        return
    true = tags_of(schema.table[index], draft.options)
    said = tags_of(draft.table[answers.columns[0]], draft.options)
    ours, theirs = (np.bincount(own.sizes[own.cell]) for own in (true, said))
    if np.array_equal(ours, theirs) and true.indicators() is None and true.repeats:
        raise InputError(
            f"{draft.table.origin} seems to have a tag for each token, as its lists are as long "
            "as the truth's, which repeat their tags: token-level data is not supported",
            "give one row for each token",
        )


def check_first_lines(schemas: Sequence[Schema]) -> None:
    """Stop where a first line that may be a header holds a word that no other line has."""
    for schema in (schema for schema in schemas if schema.table.may_have_header and schema.sets):
        [index, *others] = schema.columns(Role.TRUTH) or schema.columns(Role.PREDICTION) or (0, 0)
        if others or not schema.sets:
            _check_not_numbered(schema)
            continue
        tags = tags_of(schema.table[index], schema.sets.options)
        first = schema.table[index].first_cell
        is_alone = first in tags.items.values and not spelling.is_number(first)
        if (
            is_alone
            and (tags.items.codes == tags.items.values.index(first)).sum() == 1
            and (tags.cell == tags.cell[0]).sum() == 1
        ):
            raise InputError(
                f"{schema.table.origin} starts with {quoted(first)}, "
                "which may be a label or a header",
                HINT,
            )


def _check_not_numbered(schema: Schema) -> None:
    table = schema.table
    if [table.top[index].first_cell for index in table.columns] == ["0", "1"]:
        raise InputError(f"{table.origin} starts with 0,1, which may be a row or a header", HINT)


def choose_labels(vocabulary: SetVocabulary, drafts: Sequence[Draft]) -> None:
    """Score only the labels that the runs have columns for, which must be the same in each."""
    schema, options = drafts[0].truth_file or drafts[0].schema, vocabulary.options
    sliced = {schema.table.names[index] for index in schema.columns(Role.SLICE)}
    wanted, covered = vocabulary.classes, {}
    for draft in drafts:
        answer = draft.schema.candidate(Role.PREDICTION) or draft.schema.candidate(Role.SCORE)
        is_by_label = answer and answer.is_by_label
        own = answer.subjects if answer and is_by_label else set(wanted) - sliced
        covered[draft.table.origin] = set(own)
    scored = [text for text in wanted if options.label or any(text in c for c in covered.values())]
    for origin, own in covered.items():
        if lacking := [text for text in scored if text not in own]:
            flags = " ".join(f"--ignore-label {shlex.quote(text)}" for text in lacking[:20])
            raise InputError(
                f"{origin} has no column for {listed(lacking, quoted)}, which "
                f"{'--label names' if options.label else 'another run is scored on'}",
                f"add it; or give {flags}, which scores no run on it",
            )
    if left := sorted(set(wanted) - set(scored) - sliced):
        message = (
            f"No run has a column for {folded(left, label)}, so the numbers are of the other "
            f"{len(scored):,}. {code('--label')} fixes which labels a run must have."
        )
        vocabulary.notes.append(Note("labels-left-out", "Some labels were left out.", message))
    vocabulary.classes = scored


def _unnamed_truth(draft: Draft) -> Iterator[Candidate]:
    """Take all of an array. Beside ids and texts, the labels are what repeats."""
    columns = draft.unexplained
    if len(columns) > 1 and not all(map(_are_numbers, columns)):
        few = [c for c in columns if len(c.top.encoded[1]) < 0.9 * len(c.top)]
        yield from (Candidate(Role.TRUTH, (c.index,), Strength.LAST_RESORT) for c in few)
    elif columns:
        yield Candidate(Role.TRUTH, tuple(c.index for c in columns), Strength.LAST_RESORT)


def _vocabulary(draft: Draft) -> SetVocabulary:
    assert isinstance(draft.vocabulary, SetVocabulary), "answers are decided after the truth"
    return draft.vocabulary


def _free(draft: Draft) -> list[int]:
    return [column.index for column in draft.free if column.name and not column.is_index]


def _names_rows(column: ColumnProfile) -> bool:
    return bool(
        column.is_index or column.strength(Role.ID, Role.GROUP) or names.ends_in_id(column.name)
    )


def _is_an_answer(column: ColumnProfile, draft: Draft) -> bool:
    """Recognise pred_cat, where another column may be the truth of cat."""
    labels = {names.simplify(true_label(title) or title) for title in draft.table.names}
    return any(names.simplify(rest) in labels for _, rest in _readings(column.name))


def _is_named_as_tags(column: ColumnProfile, draft: Draft) -> bool:
    """Recognise tags, true_topics, and the topics of pred_topics."""
    name = names.simplify(column.name)
    predicted = {names.simplify(names.predicting_model(title)) for title in draft.table.names}
    is_named = names.is_tags(name) or name in predicted - {""} or true_label(column.name)
    return bool(is_named) and not _are_numbers(column)


def _are_numbers(column: ColumnProfile) -> bool:
    if column.top.data.null_count == len(column.top):  # A table's top leaves lists out.
        return False
    return column.top.numbers is not None or flag_values(column.top) is not None


def _holds_labels(column: ColumnProfile) -> bool:
    """Tell lists of labels, and tags, from lists of scores."""
    is_left_out = column.top.data.null_count == len(column.top)
    if is_left_out and column.strength(Role.PREDICTION, Role.SCORE):
        column.table.load([column.index])
    cells = column.table.loaded.get(column.index) or column.top
    return not cells.lists_scores or column.holds_labels


def _fits(column: ColumnProfile) -> bool:
    """Tell whether most of what a column lists is true labels, or a 0 or 1 for each."""
    cells = column.table.loaded.get(column.index) or column.top
    tags = tags_of(replace(cells, data=cells.data[: len(column.top)]), column.vocabulary.options)
    if not tags.items.codes.size or tags.indicators() is not None:
        return tags.are_lists or bool(tags.is_blank.all())
    return bool((column.vocabulary.look_up(tags.items) >= 0).mean() >= 0.5)


def _readings(title: str) -> list[tuple[str, str]]:
    """List the ways to read a name such as prob_cat or cat_pred as a family and a label."""
    suffix = _ANSWER_SUFFIX.fullmatch(title)
    return names.score_readings(title) + ([(f"_{suffix[2].lower()}", suffix[1])] if suffix else [])


def _families(draft: Draft, columns: Sequence[int]) -> dict[str, Family]:
    """Group columns by what stands beside a label in their names. "" is for nothing."""
    vocabulary, titles = draft.vocabulary, draft.table.names
    loosely = {names.simplify(text): text for text in vocabulary.true_labels}
    if draft.truth_file and len(own := draft.truth_file.columns(Role.TRUTH)) > 1:
        table = draft.truth_file.table
        for index, text in zip(own, column_labels(table, own, draft.options), strict=True):
            loosely[names.simplify(table.names[index])] = vocabulary.true_spelling(text)
    shared = os.path.commonprefix([titles[index] for index in columns])  # noqa: RUF071

    def spelt(rest: str) -> str:
        text = vocabulary.true_spelling(rest)
        return loosely.get(names.simplify(text), text) if vocabulary.find(text) is None else text

    found = defaultdict[str, Family](dict)
    for index in (index for index in columns if _are_numbers(draft.profile(index))):
        title = titles[index]
        if vocabulary.find(spelt(title)) is not None:
            found[""][index] = spelt(title)
            continue
        readings = _readings(title) or [(shared, title.removeprefix(shared))] * bool(shared)
        for family, rest in readings:
            found[family][index] = spelt(rest)
    return {
        name: family
        for name, family in found.items()
        if sum(vocabulary.find(text) is not None for text in family.values())
        >= min(2, len(vocabulary.classes))
    }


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
