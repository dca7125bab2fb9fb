"""Rivals in which the same columns mean other classes."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.inputs.labels.from_lists import names_its_classes
from classwise.inputs.labels.from_scores import classes_in_order, positive_class
from classwise.inputs.labels.vocabulary import Vocabulary, naming_hint
from classwise.inputs.names import Role, Strength
from classwise.inputs.rows.rivals.reading import Rival, RunReading, whole_number
from classwise.inputs.schema.schema import Candidate
from classwise.inputs.table import spelling
from classwise.metrics.counts import Totals, ratio, sums, tabulate
from classwise.text import quoted

AS_THEY_STAND = "if not, declare every class with --label"
LEAST_ROWS = 10  # With fewer, most of a class's rows may get one wrong answer by chance.


def renumbered(reading: RunReading) -> Iterator[Rival]:
    """Count the classes from elsewhere, as R does from 1 and an SVM from −1."""
    vocabulary, are_numbers = reading.vocabulary, reading.are_numbers
    if vocabulary.declared or are_numbers.mean() < 0.5:
        return
    classes = {n: t for t in vocabulary.true_labels if (n := whole_number(t)) is not None}
    predicted = reading.predicted.values
    renumberings = {
        "are 1 too low": {number - 1: text for number, text in classes.items()},
        "are 1 too high": {number + 1: text for number, text in classes.items()},
        "are -1 for an outlier": {1: classes.get(0, ""), -1: classes.get(1, "")},
        "swap 0 and -1": {{0: -1, -1: 0}.get(n, n): text for n, text in classes.items()},
    }
    numbers = {text: n for text in predicted if (n := whole_number(text)) is not None}
    valid = (reading.renamed({})[are_numbers] >= 0).mean()
    for fault, names in renumberings.items():
        mended = reading.renamed({text: names.get(number, "") for text, number in numbers.items()})
        is_evident = (mended[are_numbers] >= 0).mean() > max(valid, 0.9)
        remedy = f"if so, {naming_hint(names)}; {AS_THEY_STAND}"
        yield reading.rival(f"its predicted numbers {fault}", remedy, mended, is_evident)


def percentages(reading: RunReading) -> Iterator[Rival]:
    """Take whole numbers up to 100 as the positive one of two classes' scores."""
    vocabulary, values = reading.vocabulary, reading.predicted.values
    may_be_scores = vocabulary.known == 2 and not vocabulary.declared and reading.are_numbers.all()
    if may_be_scores and (high := positive_class(vocabulary)):
        low = _other_class(vocabulary, high)
        cut = reading.renamed(
            {text: high if (whole_number(text) or 0) > 50 else low for text in values}
        )
        remedy = f"if so, give --threshold 50; {AS_THEY_STAND}"
        yield reading.rival("its predictions were scores out of 100", remedy, cut)


def other_positive(reading: RunReading) -> Iterator[Rival]:
    """Give a lone score to the other class, where nothing says whose it is."""
    answer, vocabulary = reading.answer, reading.vocabulary
    if not answer.scores or answer.threshold is None or vocabulary.options.positive:
        return
    found = answer.schema.candidate(Role.SCORE)
    if found and (found.subjects or answer.schema.table[found.columns[0]].lists_scores):
        return
    [positive] = answer.scores.labels
    other = _other_class(vocabulary, positive)
    remedy = f"if so, give --positive {quoted(other)}; if not, --positive {quoted(positive)}"
    swapped = reading.renamed({positive: other, other: positive})
    yield reading.rival(f"a high score meant {quoted(other)}", remedy, swapped)


def reordered_scores(reading: RunReading) -> Iterator[Rival]:
    """Give the scores that made the labels to other classes."""
    if (scores := _ScoredClasses.of(reading)) is None:
        return
    classes, texts = scores.classes, reading.vocabulary.texts
    orders = {
        "sorted as text": sorted(classes),
        "sorted by their numbers": sorted(classes, key=spelling.sort_order),
        "as they first occur": [texts[c] for c in dict.fromkeys(reading.rows.true_codes.tolist())],
        "in reverse": classes[::-1],
    }
    if scores.go_by_order:
        orders["in another order"] = [_commonest_truth(reading, text) for text in classes]
    for how, order in orders.items():
        if order != classes and sorted(order) == sorted(classes):
            yield scores.rival(how, order)


def traded_scores(reading: RunReading) -> Iterator[Rival]:
    """Let a few classes trade their places among scores that go by order, as in a good run too."""
    scores = _ScoredClasses.of(reading)
    if scores is None or not scores.go_by_order:
        return
    truth, texts = reading.rows.true_codes, reading.vocabulary.texts
    (true, said), cells = tabulate(
        [truth, reading.answer.codes + np.intp(1)], Totals.of(len(truth))
    )
    support = sums(truth, None, 0)[true]
    is_usual = (2 * cells.count > support) & (support >= LEAST_ROWS) & (true != said - 1)
    meant = dict(zip((said[is_usual] - 1).tolist(), true[is_usual].tolist(), strict=True))
    while unanswered := meant.keys() - meant.values():  # Only closed circles of classes trade.
        meant = {answer: code for answer, code in meant.items() if answer not in unanswered}
    names = {texts[answer]: texts[code] for answer, code in meant.items()}
    if names and names.keys() <= set(scores.classes):
        rival = scores.rival("in another order", [names.get(text, text) for text in scores.classes])
        yield replace(rival, among=np.isin(truth, list(meant)))


class _ScoredClasses(Struct, frozen=True):
    """The classes of the scores that made a run's labels, in their order as it was read."""

    reading: RunReading
    found: Candidate
    classes: list[str]
    is_vector: bool

    @classmethod
    def of(cls, reading: RunReading) -> Self | None:
        schema, vocabulary = reading.answer.schema, reading.vocabulary
        found = schema.answers
        if not found or found.strength is Strength.FLAG:
            return None
        table = schema.table
        if any(table[i].lists_scores and not names_its_classes(table, i) for i in found.columns):
            classes = classes_in_order(vocabulary, vocabulary.known, table.origin)
            return cls(reading, found, list(classes), is_vector=True)
        if found.role is Role.SCORE and len(found.subjects) > 1:
            return cls(reading, found, list(found.subjects), is_vector=False)
        return None

    @property
    def go_by_order(self) -> bool:
        """Whether nothing but their order says which class each score is of."""
        return self.is_vector or self.found.strength is Strength.LAST_RESORT

    def rival(self, how: str, order: list[str]) -> Rival:
        meant = self.reading.renamed(dict(zip(self.classes, order, strict=True)))
        condition = f"its scores were of the classes {how}"
        return self.reading.rival(condition, self._remedy(order), meant)

    def _remedy(self, order: list[str]) -> str:
        flags, columns = self.reading.answer.schema.flags, self.found.columns
        by_name = "name each column prob_CLASS, after the class that it scores"
        if not self.go_by_order:
            return by_name
        if not self.is_vector:
            moved = (columns[order.index(text)] for text in self.classes)
            return f"if so, give {flags(Role.SCORE, *moved)}; or {by_name}"
        if spelling.are_numbers(self.classes):  # Names for numbers would rename the truth too.
            remedy = f"add a column classes that holds [{', '.join(order)}] in each row"
        else:
            remedy = naming_hint(dict(enumerate(order)))
        return f"if so, {remedy}; if not, {flags(self.found.role, *columns)}"


def _other_class(vocabulary: Vocabulary, one: str) -> str:
    return next((text for text in vocabulary.classes if text != one), one)


def _commonest_truth(reading: RunReading, predicted: str) -> str:
    """Give the class that has the largest share of its rows predicted as this one."""
    truth, vocabulary = reading.rows.true_codes, reading.vocabulary
    says = reading.answer.codes == vocabulary.find(predicted)
    shares = ratio(sums(truth[says], None, vocabulary.known), sums(truth, None, vocabulary.known))
    return vocabulary.texts[int(np.nan_to_num(shares).argmax())]
