"""Columns that hold a score for each class: prob_cat and prob_dog, or plain cat and dog."""

from collections import defaultdict
from collections.abc import Callable

from classwise.errors import InputError
from classwise.inputs.columns import names
from classwise.inputs.columns.claims import Columns
from classwise.inputs.columns.roles import SCORE, is_one_hot, numbers_of
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.predictions import Scores
from classwise.inputs.tables.column import Column
from classwise.inputs.tables.table import Table
from classwise.metrics.counts import Floats
from classwise.metrics.scores import are_probabilities
from classwise.text import listed, quoted


def claim_class_scores(columns: Columns, vocabulary: Callable[[], Vocabulary]) -> Scores | None:
    table = columns.table
    reserved = {column for tier in columns.tiers(names.SCORE + names.PREDICTION) for column in tier}
    free = [column for column in columns.free if column not in reserved and table.names[column]]
    families: dict[str, dict[int, str]] = defaultdict(dict)
    for column in free:
        for prefix, rest in names.score_readings(table.names[column]):
            families[prefix][column] = rest
    if len(free) > 1:
        families[""] = {column: table.names[column] for column in free}

    read = (_read(table, prefix, family, vocabulary()) for prefix, family in families.items())
    if not (found := [pair for pair in read if pair]):
        for family in (family for prefix, family in families.items() if prefix and len(family) > 1):
            _check_not_renamed(table, list(family), vocabulary())
        return None
    chosen, scores = max(
        found, key=lambda pair: len(found) > 1 and are_probabilities(pair[1].values)
    )
    columns.claim(SCORE, *chosen)
    return scores


def _read(
    table: Table, prefix: str, family: dict[int, str], vocabulary: Vocabulary
) -> tuple[list[int], Scores] | None:
    """The columns of one prefix and their scores, if every class has one. Of two, one will do."""
    classes = set(vocabulary.classes)
    one_will_do = bool(prefix) and len(classes) == 2 and len(family) == 1
    if len(family) < len(classes) and not one_will_do:
        return None
    labels = _labels(family, vocabulary)
    known = [column for column, text in labels.items() if vocabulary.find(text) is not None]
    covered = {labels[column] for column in known}
    if not known or len(covered) < len(known) or not (classes <= covered or one_will_do):
        return None
    values = numbers_of(table, known)
    has_fractions = any(table[column].fractions.size for column in known)
    if values is None:
        if prefix and has_fractions:
            raise not_a_score(
                next(table[c] for c in known if table[c].numbers is None), table.origin
            )
        return None
    if prefix.endswith(("pred", "predicted", "prediction")) and not (
        has_fractions or is_one_hot(values)
    ):
        return None  # pred_1 and pred_2 that hold labels are two models
    if prefix and _are_ranks(table, family, values):
        raise InputError(
            f"{table.origin} lists each row's top classes, with their scores",
            "name the first of those columns with --prediction-column",
        )
    if len(known) == 1 or not are_probabilities(values):
        if not prefix:
            return None
        # The rest of the family scores classes that have no rows here.
        known = [column for column in family if table[column].numbers is not None]
        values = numbers_of(table, known)
    return None if values is None else (known, Scores(values, tuple(labels[c] for c in known)))


def _check_not_renamed(table: Table, family: list[int], vocabulary: Vocabulary) -> None:
    """Probabilities named after the classes, beside a truth that numbers them, as mljar writes."""
    values = numbers_of(table, family)
    if values is not None and are_probabilities(values) and table[family[0]].fractions.size:
        raise InputError(
            f"{table.origin} has the probabilities "
            f"{listed([table.title(c) for c in family], quoted)}, "
            f"but the true classes are {listed(vocabulary.true_labels, quoted)}",
            "give --label-names a file with each number's class, one a line from 0",
        )


def _are_ranks(table: Table, family: dict[int, str], values: Floats) -> bool:
    """In timm's top k, prob_0 belongs to whatever class is in label_0."""
    titles = {names.simplify(name) for name in table.names}
    is_beside_labels = all({f"label{rest}", f"index{rest}"} & titles for rest in family.values())
    return is_beside_labels and bool((values[:, 1:] <= values[:, :-1]).all())


def not_a_score(column: Column, origin: str) -> InputError:
    row, word = column.first_word()
    return InputError(
        f"{origin}: row {row + 1:,} has {quoted(word)} in the score column {quoted(column.name)}, "
        "which is not a number"
    )


def _labels(family: dict[int, str], vocabulary: Vocabulary) -> dict[int, str]:
    """The class that each name ends in. R writes the class Iris-setosa as Iris.setosa."""
    loosely = {names.simplify(label): label for label in vocabulary.true_labels}

    def label(rest: str) -> str:
        text = vocabulary.true_spelling(rest)
        return (
            text if vocabulary.find(text) is not None else loosely.get(names.simplify(text), text)
        )

    return {column: label(rest) for column, rest in family.items()}
