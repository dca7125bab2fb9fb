"""Rules for the column of true labels."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.labels.from_lists import class_column
from classwise.inputs.names import Role, Strength
from classwise.inputs.schema.profile import ColumnProfile, Draft
from classwise.inputs.schema.schema import Candidate
from classwise.inputs.table import spelling
from classwise.inputs.table.amounts import is_one_hot
from classwise.metrics.counts import Codes
from classwise.text import quoted

OPENML = {"repeat", "fold", "rowid"}  # Beside these, "correct" is the truth, even of 0 and 1.
KAGGLE_SPLIT = "Usage"  # It says which rows of a solution are public.
SAMPLE = 500
YES_OR_NO = {"0", "1", "", "t", "f", "y", "n"}


def named_truth(draft: Draft) -> Iterator[Candidate]:
    """Propose columns by name. Among several, one whose content does not fit comes last."""
    named = _named(draft)
    for column, strength in named:
        if len(named) > 1 and not _fits(column, strength, draft):
            strength = Strength.LAST_RESORT
        elif len(named) > 1 and draft.is_truth_file and strength is Strength.USUAL:
            strength = Strength.WEAK  # A truth file has no predictions to bear such a name out.
        yield Candidate(Role.TRUTH, (column.index,), strength)


def one_hot_truth(draft: Draft) -> Iterator[Candidate]:
    """Propose columns such as label_cat and label_dog that have a single 1 in each row."""
    families = defaultdict(list)
    for column in draft.free:
        families[names.one_hot_prefix(column.name)].append(column.index)
    for prefix, columns in families.items():
        is_family = prefix and len(columns) > 1 and not _named(draft)
        if is_family and is_one_hot(draft.table.numbers(columns)):
            yield Candidate(Role.TRUTH, tuple(columns), Strength.WEAK)


def only_labels(draft: Draft) -> Iterator[Candidate]:
    """In a truth file, propose the one column that is no id, or one-hot columns."""
    if not draft.is_truth_file:
        return
    left = [column for column in draft.unexplained if column.name != KAGGLE_SPLIT]
    if len(left) > 1 and any(column.name for column in left):
        left = [column for column in left if _holds_flags(column)]
        left = left if len(left) > 1 else []
    if left and not _named(draft):
        yield Candidate(Role.TRUTH, tuple(column.index for column in left), Strength.LAST_RESORT)


def copy_of_truth(draft: Draft) -> Iterator[Candidate]:
    """Beside a truth file, propose a run's own true labels, which are only compared with it."""
    theirs = draft.truth_file and draft.truth_file.table.keys(draft.truth_file.columns(Role.TRUTH))
    named = {column.index: strength for column, strength in _named(draft)}
    for column in draft.free:
        is_namesake = bool(column.name) and names.simplify(column.name) == draft.truth_name
        # One that also stood for the prediction must have the truth's values.
        is_sure = is_namesake and not draft.schema.was_beaten(column.index)
        is_sure = is_sure or named.get(column.index) is Strength.STRONG
        is_likely = is_namesake or column.index in named
        if is_sure or (is_likely and theirs and column.keys.same_values(theirs)):
            yield Candidate(Role.TRUTH, (column.index,), Strength.USUAL)
            return


def may_be_lists(draft: Draft) -> bool:
    """Tell from its first cell whether a truth may list each row's labels."""
    options, columns = draft.options, draft.schema.columns(Role.TRUTH)
    is_one_class = options.multi_label is False or options.match == "exact" or options.matrix
    if len(columns) != 1 or is_one_class or draft.table.log:
        return False
    first = draft.table[columns[0]].first_cell
    has_bracket = any(bracket in first for bracket in "[{(")
    return has_bracket and bool(re.match(r"(?:\w+\()?[\[{(]|set\(\)", first))


def check_not_taken(draft: Draft) -> None:
    """Stop where the truth is lacking because a flag gave its column another role."""
    for winner in draft.schema.chosen:
        for column in map(draft.profile, winner.columns):
            if column.strength(Role.TRUTH):
                raise InputError(
                    f"in {draft.table.origin}, {quoted(column.name)} cannot be both the "
                    f"{winner.role} and the truth",
                    "name the true labels with --truth-column, or give them as --truth FILE",
                )


def ways_to_name_it(draft: Draft, *, may_be_multi_label: bool) -> str:
    """Give the hint for a table in which no rule found the truth, the likeliest way first."""
    predictions = _predictions(draft)
    others = [c for c in draft.features if c.index not in {own.index for own in predictions}]
    alike = [c.index for c in others if any(_have_same_labels(c, own) for own in predictions)]
    ways = [f"give {draft.schema.flags(Role.TRUTH, index)}" for index in alike[:3]]
    if may_be_multi_label:
        ways.append("if a row may have several labels, give --multi-label")
    if not 0 < len(alike) <= 3:
        ways.append("name it with --truth-column")
    if not draft.is_truth_file:
        ways.append("give the true labels as --truth FILE")
    return "; or ".join(ways)


def _holds_flags(column: ColumnProfile) -> bool:
    return column.top.numbers is not None and bool(np.isin(column.top.numbers, (0, 1)).all())


def _named(draft: Draft) -> list[tuple[ColumnProfile, Strength]]:
    titles = set(map(names.simplify, draft.table.names))
    predicted = set(map(names.predicted_truth, draft.table.names)) - {""}
    # The x of predicted_x is a feature where another column is plainly the prediction.
    has_rival = any(
        (c.strength(Role.PREDICTION) or Strength.WEAK) > Strength.WEAK for c in draft.free
    )
    as_subject = Strength.WEAK if has_rival else Strength.USUAL
    # A pipeline's "labels" lists the classes of its "scores".
    scores = [c.index for c in draft.free if names.may_list_scores(c.name) and c.lists_scores]
    class_lists = [class_column(draft.table, index) for index in scores]
    found = []
    for column in draft.free:
        name = names.simplify(column.name)
        strength = column.strength(Role.TRUTH) or (as_subject if name in predicted else None)
        is_a_score = name == "true" and "false" in titles
        is_a_verdict = (
            names.last_step(column.name) == "correct"
            and not titles >= OPENML
            and set(map(spelling.key, column.whole.labels.values)) <= YES_OR_NO
        )
        if strength and not (is_a_score or is_a_verdict or column.index in class_lists):
            found.append((column, strength))
    return found


def _predictions(draft: Draft) -> list[ColumnProfile]:
    """List the columns that a flag gives as predictions, or else those that are named so."""
    if draft.is_truth_file:
        return []
    flagged = [draft.profile(index) for index in draft.schema.columns(Role.PREDICTION)]
    return flagged or [column for column in draft.free if draft.prediction_strength(column)]


def _have_same_labels(one: ColumnProfile, other: ColumnProfile) -> bool:
    ours, theirs = ({*map(spelling.key, column.top.labels.values)} for column in (one, other))
    return not one.top.has_fractions and 2 * len(ours & theirs) > len(ours | theirs)


def _fits(column: ColumnProfile, strength: Strength, draft: Draft) -> bool:
    """True labels are mostly values that a prediction has too. Failing that, they are few."""
    if strength is Strength.STRONG and not column.whole.has_fractions:
        return True
    predictions = _predictions(draft)
    for other in predictions:
        ours, theirs = _keys(column, draft), _keys(other, draft)
        if min(np.isin(ours, theirs).mean(), np.isin(theirs, ours).mean()) >= 0.5:
            return True
    is_few = 2 * len(column.top.labels.values) <= len(column.top)
    return is_few and not (column.whole.has_fractions or any(c.holds_labels for c in predictions))


def _keys(column: ColumnProfile, draft: Draft) -> Codes:
    """Sample a column's labels from all its rows, which may be sorted by class."""
    labels = (column.top if column.top.has_fractions else column.whole).labels
    codes = labels.codes[:: 1 + len(labels.codes) // SAMPLE].tolist()
    texts = (draft.vocabulary.name(labels.values[code]) for code in codes)
    return np.array([hash(spelling.key(text)) for text in texts])
