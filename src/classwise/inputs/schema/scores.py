"""Rules for scores. A single column of them may be a mere confidence in a label."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.labels.from_lists import names_its_classes, read_score_lists
from classwise.inputs.labels.from_scores import class_by_cutoff, classes_in_order, positive_class
from classwise.inputs.names import Role, Strength
from classwise.inputs.predictions import DEFAULT_THRESHOLD, Scores
from classwise.inputs.schema.class_scores import (
    class_scores,
    families,
    is_array,
    top_class,
)
from classwise.inputs.schema.profile import ColumnProfile, Draft
from classwise.inputs.schema.schema import Candidate
from classwise.inputs.table.amounts import read_scores
from classwise.metrics.counts import Codes
from classwise.metrics.scores.table import are_probabilities
from classwise.text import listed, quoted

FEW_ROWS = 20  # So few may all favour the first class by chance.


def family_scores(draft: Draft) -> Iterator[Candidate]:
    """Propose the classes' scores, but test a lone risk_score_1 as any single score is."""
    if top_class(draft) is not None:
        return
    for family in class_scores(draft):
        is_lone = len(family.columns) == 1 and family.strength is Strength.WEAK
        yield _tested(draft, family) if is_lone else family


def lone_scores(draft: Draft) -> Iterator[Candidate]:
    """Propose each column that is named as a score, or as the prediction but holds scores."""
    has_labels = bool(draft.schema.columns(Role.PREDICTION))
    for column in draft.free:
        strength = column.strength(Role.SCORE)
        if (as_prediction := draft.prediction_strength(column)) and not column.holds_labels:
            strength = Strength.WEAK if has_labels else as_prediction
        if strength and not column.lists_scores:
            yield _tested(draft, Candidate(Role.SCORE, (column.index,), strength))


def class_probability(draft: Draft) -> Iterator[Candidate]:
    """Beside labels of two classes, propose the one column that is named as fraud_prob is."""
    found = [column for column in draft.unused if names.ends_in_probability(column.name)]
    if len(found) != 1 or not draft.labels or len(draft.vocabulary.classes) != 2:
        return
    [column] = found
    if column.top.has_fractions and not names.is_known(column.name):
        yield _tested(draft, Candidate(Role.SCORE, (column.index,), Strength.LAST_RESORT))


def listed_scores(draft: Draft) -> Iterator[Candidate]:
    """Propose each column that lists scores. A vector needs a name, as it may be an embedding."""
    has_labels = bool(draft.schema.columns(Role.PREDICTION))
    for column in draft.free:
        may_be_records = not has_labels and "{" in column.top.first_cell
        if (may_be_records or names.may_list_scores(column.name)) and column.lists_scores:
            yield _tested_lists(draft, column.index)


def models_scores(draft: Draft) -> Iterator[Candidate]:
    """Propose columns such as pred_svm and pred_knn that hold scores, as one run each."""
    found = [c for c in draft.free if names.predicting_model(c.name) and not c.holds_labels]
    found = [column for column in found if not column.lists_scores]
    columns = tuple(column.index for column in found)
    if not found or any(class_scores(draft)):
        return
    if len(found) == 1:
        yield _tested(draft, Candidate(Role.SCORE, columns, Strength.WEAK))
    elif not draft.schema.columns(Role.PREDICTION):
        runs = tuple(names.predicting_model(column.name) for column in found)
        yield Candidate(Role.PREDICTION, columns, Strength.USUAL, subjects=runs)


def flagged_classes(draft: Draft, columns: tuple[int, ...]) -> tuple[str, ...]:
    """Find the classes of the columns that `--score-column` names: by name, or else by order."""
    vocabulary, classes = draft.vocabulary, draft.vocabulary.classes
    if len(columns) == 1 and draft.table[columns[0]].lists_scores:
        return ()
    named = {} if is_array(draft, columns) else families(draft, columns)
    for family in named.values():
        known = {text for text in family.values() if vocabulary.find(text) is not None}
        if len(family) == len(columns) and len(known) >= (1 if len(classes) == 2 else len(classes)):
            return tuple(family.values())
    if len(columns) > 1:
        return classes_in_order(vocabulary, len(columns), draft.table.origin)
    if (predicted := draft.predicted()) is None:
        return ()
    score = read_scores(draft.table, columns)[:, 0]
    positive = positive_class(vocabulary) or class_by_cutoff(score, predicted, vocabulary)
    if len(classes) > 2 or not positive:
        raise InputError(
            f"--score-column names one column, and the classes are {listed(classes, quoted)}",
            "name one for each class; or, of two, the one that a high score means with --positive",
        )
    return (positive,)


def _tested(draft: Draft, candidate: Candidate) -> Candidate:
    """Beside labels, one cut-off must give them. Without, no other column may be its labels."""
    [index], has_many_classes = candidate.columns, len(draft.vocabulary.classes) > 2
    score, predicted = draft.table[index].numbers, draft.predicted()
    if predicted is not None:
        if score is None:
            reason = "holds more than numbers"
        elif has_many_classes:
            reason = "is a single score, which cannot rank more than two classes"
        elif positive := class_by_cutoff(score, predicted, draft.vocabulary):
            return replace(candidate, subjects=(positive,))
        else:
            reason = "does not give the labels at any cut-off, so it may be a confidence"
        return replace(candidate, strength=Strength.UNFIT, reason=reason)

    if score is not None and candidate.strength < Strength.STRONG and not draft.options.threshold:
        is_confidence = has_many_classes or not (score < DEFAULT_THRESHOLD).any()
        others = [column for column in draft.unused if column.index != index]
        for other in sorted(others, key=lambda column: -column.class_share):
            if is_confidence and _may_be_labels(other):
                return _doubted(draft, candidate, other, "may be the confidence in")
            if _is_cut_elsewhere(draft.profile(index), other):
                return _doubted(draft, candidate, other, "may have been cut elsewhere than 0.5 for")
    return replace(candidate, strength=Strength.LAST_RESORT) if has_many_classes else candidate


def _tested_lists(draft: Draft, index: int) -> Candidate:
    """Beside labels, the lists must bear those out. Without, they must not be ranked."""
    candidate, predicted = Candidate(Role.SCORE, (index,), Strength.WEAK), draft.predicted()
    try:
        scores = read_score_lists(draft.table, index, draft.vocabulary)
    except InputError:
        scores = None
    if predicted is None:
        if not isinstance(scores, Scores):
            return candidate  # It gives labels, or else reading it will name the faulty row.
        is_ranked = (
            len(scores.values) > FEW_ROWS and (scores.values[:, 1:] <= scores.values[:, :-1]).all()
        )
        if is_ranked and not names_its_classes(draft.table, index):
            reason = "falls within every row, so it may list each row's top scores"
            flags = draft.schema.flags(Role.SCORE, index)
            remedy = f"if so, list their classes beside it as classes; if not, give {flags}"
            return replace(candidate, strength=Strength.DOUBTFUL, reason=reason, remedy=remedy)
    elif not isinstance(scores, Scores):
        reason = "does not list a score for each class in every row"
        return replace(candidate, strength=Strength.UNFIT, reason=reason)
    elif not _bear_out(scores, predicted, draft):
        reason = "lists scores that do not go with the labels, as if in another order"
        return replace(candidate, strength=Strength.UNFIT, reason=reason)
    is_usual = are_probabilities(scores.values)
    return replace(candidate, strength=Strength.USUAL) if is_usual else candidate


def _bear_out(scores: Scores, predicted: Codes, draft: Draft) -> bool:
    """Tell whether, wherever a class is predicted, its own score rises the most above its mean."""
    usable = np.isfinite(scores.values).all(axis=1)
    values, predicted = scores.values[usable], predicted[usable]
    values -= values.sum(axis=0) / max(len(values), 1)
    for place, text in enumerate(scores.labels):
        rises = values[predicted == draft.vocabulary.find(text)].sum(axis=0)
        if rises[place] < rises.max() - 1e-9:
            return False
    return True


def _may_be_labels(column: ColumnProfile) -> bool:
    most = min(len(column.vocabulary.classes), len(column.top) / 2)
    return column.class_share >= 0.9 or 1 < len(column.top.encoded[1]) <= most


def _is_cut_elsewhere(score: ColumnProfile, labels: ColumnProfile) -> bool:
    vocabulary, values = score.vocabulary, score.top.numbers
    if values is None or labels.class_share < 1 or len(labels.top.labels.values) < 2:
        return False
    predicted = vocabulary.look_up(labels.top.labels)
    if not (positive := class_by_cutoff(values, predicted, vocabulary)):
        return False
    return bool(((predicted == vocabulary.find(positive)) != (values > DEFAULT_THRESHOLD)).any())


def _doubted(draft: Draft, score: Candidate, labels: ColumnProfile, relation: str) -> Candidate:
    schema = draft.schema
    remedies = [f"if so, give {schema.flags(Role.PREDICTION, labels.index)}"]
    if schema.strength(Role.TRUTH) is Strength.WEAK and labels.class_share >= 0.9:
        prediction = schema.flags(Role.PREDICTION, *schema.columns(Role.TRUTH))
        remedies.append(
            f"if that is the truth, {schema.flags(Role.TRUTH, labels.index)} {prediction}"
        )
    remedies.append(f"if not, {schema.flags(Role.SCORE, *score.columns)}")
    reason = f"{relation} predicted labels, in {quoted(labels.top.name)}"
    return replace(score, strength=Strength.DOUBTFUL, reason=reason, remedy="; ".join(remedies))
