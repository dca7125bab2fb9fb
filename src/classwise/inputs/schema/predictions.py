"""Rules for the columns of predicted labels."""

from collections.abc import Iterator

from classwise.inputs import names
from classwise.inputs.names import Role, Strength
from classwise.inputs.schema.class_scores import class_scores, top_class
from classwise.inputs.schema.profile import ColumnProfile, Draft
from classwise.inputs.schema.schema import Candidate
from classwise.text import code, quoted

ENOUGH_ROWS = 30  # On fewer, a feature can agree with the truth by chance.


def named_labels(draft: Draft) -> Iterator[Candidate]:
    """Propose columns by name. A weak one must hold classes, and yields to any plain name."""
    plain = _plainly_named(draft)
    for column in plain or draft.free:
        strength = draft.prediction_strength(column)
        if strength and (column.holds_labels if plain else _fits(column)):
            yield Candidate(Role.PREDICTION, (column.index,), strength)


def models_labels(draft: Draft) -> Iterator[Candidate]:
    """Propose columns such as pred_svm and pred_knn that hold classes, as one run each."""
    found = [column for column in draft.free if names.predicting_model(column.name)]
    if not found or any(column.holds_labels for column in _plainly_named(draft)):
        return
    scores = {index for family in class_scores(draft) for index in family.columns}
    found = [c for c in found if c.index not in scores and (_fits(c) or _is_listed_run(c))]
    if runs := {column.index: names.predicting_model(column.name) for column in found}:
        yield Candidate(Role.PREDICTION, tuple(runs), Strength.USUAL, subjects=tuple(runs.values()))


def top_classes(draft: Draft) -> Iterator[Candidate]:
    """Doubt a list of each row's top classes, whose scores would pass for the classes' own."""
    if (index := top_class(draft)) is not None:
        remedy = f"give {draft.schema.flags(Role.PREDICTION, index)}"
        reason = "is the first of each row's top classes"
        yield Candidate(Role.PREDICTION, (index,), Strength.DOUBTFUL, reason, remedy)


def submission(draft: Draft) -> Iterator[Candidate]:
    """Propose a column named as the truth file's is, or the only one, as on Kaggle."""
    if not draft.truth_file or _plainly_named(draft) or any(class_scores(draft)):
        return
    found = [c for c in draft.free if names.last_step(c.name) in {"label", draft.truth_name} - {""}]
    if any(column.strength(Role.SCORE) for column in draft.free):  # Then y_true is the truth.
        found = [c for c in found if c.strength(Role.TRUTH) in (None, Strength.WEAK)]
    elif not found and len(draft.unexplained) == 1:
        found = draft.unexplained
    for column in found:
        others = (other for other in draft.unexplained if other.index != column.index)
        if rival := next((c for c in others if c.class_share == 1 or c in found), None):
            reason = f"may be a copy of the truth, and {quoted(rival.top.name)} the prediction"
            flags = [draft.schema.flags(Role.PREDICTION, c.index) for c in (rival, column)]
            remedy = f"if so, give {flags[0]}; if not, {flags[1]}"
            yield Candidate(Role.PREDICTION, (column.index,), Strength.DOUBTFUL, reason, remedy)
        else:
            yield Candidate(Role.PREDICTION, (column.index,), Strength.LAST_RESORT)


def other_answers(draft: Draft) -> Iterator[Candidate]:
    """Point out the unused columns that look like another model's answers."""
    schema = draft.schema
    if draft.options.prediction_column:
        return
    plain = {column.index for column in _plainly_named(draft)}
    if found := tuple(c.index for c in draft.features if _is_another_model(c, draft, plain)):
        own = schema.columns(Role.PREDICTION) or schema.columns(Role.SCORE)[:1]
        remedy = f"give {code(schema.flags(Role.PREDICTION, *own, *found))}"
        yield Candidate(
            Role.PREDICTION, found, Strength.UNFIT, "may be another model's answers", remedy
        )


def ways_to_name_them(draft: Draft) -> str:
    """Give the hint for a table in which no rule found the predictions."""
    flags, as_classes = draft.schema.flags, draft.named_as_classes
    if len(as_classes) == draft.vocabulary.known > 1:
        return f"if those are scores, give {flags(Role.SCORE, *as_classes)}"
    if likely := [c.index for c in draft.unused if c.class_share >= 0.5 or c.lists_scores]:
        return f"name each model's column, with {flags(Role.PREDICTION, *likely[:3])}"
    if texts := [column for column in draft.unused if column.answer_share >= 0.5]:
        shortest = sorted(texts, key=lambda column: len(column.top.first_cell))[:3]
        choices = (flags(Role.PREDICTION, column.index) for column in shortest)
        return f"if the answers are free text, give --extract and {', or '.join(choices)}"
    return f"name each model's column, with {Role.PREDICTION.flag}"


def _is_another_model(column: ColumnProfile, draft: Draft, plainly_named: set[int]) -> bool:
    """It is named like a prediction, or is mostly right; and it is no copy of a column in use."""
    schema, look_up = draft.schema, draft.vocabulary.look_up
    is_named = bool(names.predicting_model(column.name)) or column.index in plainly_named
    if column.class_share < 0.5:
        return is_named and len(schema.runs) > 1
    codes = look_up(column.top.labels)
    used = map(draft.profile, schema.columns(Role.TRUTH) + schema.columns(Role.PREDICTION))
    if any((codes == look_up(c.top.labels)).all() for c in used if c.holds_labels):
        return False
    if is_named or not schema.truth or len(codes) < ENOUGH_ROWS:
        return is_named
    truth = look_up(draft.table.top[schema.columns(Role.TRUTH)[0]].labels)
    recalls = [(codes[truth == code] == code).mean() for code in set(truth.tolist())]
    return bool(2 * sum(recalls) > len(recalls) + 1)  # It is over halfway from chance to perfect.


def _plainly_named(draft: Draft) -> list[ColumnProfile]:
    return [
        c for c in draft.free if (draft.prediction_strength(c) or Strength.WEAK) > Strength.WEAK
    ]


def _is_listed_run(column: ColumnProfile) -> bool:
    """pred_svm may list that model's scores, but pred_logits is no model."""
    return column.lists_scores and not names.may_list_scores(column.name)


def _fits(column: ColumnProfile) -> bool:
    """Most cells are classes; or, of a language model's free text, some are or name one."""
    is_text = column.holds_labels and column.top.numbers is None
    return column.class_share >= 0.5 or (
        is_text and bool(column.class_share or column.answer_share)
    )
