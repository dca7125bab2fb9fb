"""The other plausible readings of a run. Each rule in `RULES` yields those of one kind."""

from collections.abc import Iterator, Mapping

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.inputs.labels.from_lists import names_its_classes
from classwise.inputs.labels.from_scores import DEFAULT_THRESHOLD, classes_in_order, positive_class
from classwise.inputs.labels.vocabulary import Vocabulary, naming_hint
from classwise.inputs.names import Role, Strength, strength
from classwise.inputs.rows.rows import Answer, Rows
from classwise.inputs.schema.profile import ColumnProfile
from classwise.inputs.schema.schema import Schema
from classwise.inputs.table import spelling
from classwise.inputs.table.column import Column, Labels
from classwise.inputs.table.lazy import lazy
from classwise.inputs.table.table import Table, TableRows
from classwise.metrics.counts import Codes, Flags, Floats, ratio, sums
from classwise.text import quoted

AS_THEY_STAND = "if not, declare every class with --label"


class Rival(Struct, frozen=True):
    """Another reading. An evident one has more for it than its score, so any gain is enough."""

    condition: str  # It follows "if" in a sentence.
    remedy: str
    truth: Codes
    predicted: Codes
    is_evident: bool = False
    counts: Floats | None = None


class RunReading(Struct, frozen=True, dict=True):
    """One run's answers as they were read, and the schema that gave their truth."""

    rows: Rows
    answer: Answer
    truth_schema: Schema
    vocabulary: Vocabulary

    @lazy
    def predicted(self) -> Labels:
        """The predictions as text."""
        used, codes = np.unique(self.answer.codes, return_inverse=True)
        return Labels(codes, [self.vocabulary.texts[c] if c >= 0 else "" for c in used.tolist()])

    @lazy
    def are_numbers(self) -> Flags:
        """The rows whose prediction is a whole number."""
        return self.predicted.translated([_whole(t) is not None for t in self.predicted.values]) > 0

    def renamed(self, names: Mapping[str, str]) -> Codes:
        """Give the predicted classes, or −1, were some predictions another text."""
        codes = (self.vocabulary.find(names.get(text, text)) for text in self.predicted.values)
        return self.predicted.translated([-1 if code is None else code for code in codes])

    def column(self, schema: Schema, index: int) -> Column:
        """Read another column for the same rows."""
        return next(rows for rows in self.rows.tables if rows.table is schema.table).column(index)

    def other_columns(self, role: Role) -> list[ColumnProfile]:
        """List the columns that could take a role over: the weaker its name, the more."""
        schema = self.truth_schema if role is Role.TRUTH else self.answer.schema
        sureness = schema.strength(role if schema.columns(role) else Role.SCORE)
        named = {index for loser in schema.lost for index in loser.columns}
        columns = (ColumnProfile(schema.table, index, self.vocabulary) for index in schema.unused)
        return [
            column
            for column in columns
            if sureness <= Strength.WEAK or (sureness is Strength.USUAL and column.index in named)
            if not column.is_index
        ]

    def rival(
        self, condition: str, remedy: str, predicted: Codes, is_evident: bool = False
    ) -> Rival:
        """Make a rival that has the same truth."""
        return Rival(condition, remedy, self.rows.true_codes, predicted, is_evident)


def renumbered(reading: RunReading) -> Iterator[Rival]:
    """Count the classes from elsewhere, as R does from 1 and an SVM from −1."""
    vocabulary, are_numbers = reading.vocabulary, reading.are_numbers
    if vocabulary.declared or are_numbers.mean() < 0.5:
        return
    classes = {n: text for text in vocabulary.true_labels if (n := _whole(text)) is not None}
    renumberings = {
        "are 1 too low": {number - 1: text for number, text in classes.items()},
        "are 1 too high": {number + 1: text for number, text in classes.items()},
        "are -1 for an outlier": {1: classes.get(0, ""), -1: classes.get(1, "")},
        "swap 0 and -1": {{0: -1, -1: 0}.get(n, n): text for n, text in classes.items()},
    }
    valid = (reading.renamed({})[are_numbers] >= 0).mean()
    for fault, names in renumberings.items():
        numbers = {text: n for text in reading.predicted.values if (n := _whole(text)) is not None}
        mended = reading.renamed({text: names.get(number, "") for text, number in numbers.items()})
        is_evident = (mended[are_numbers] >= 0).mean() > max(valid, 0.9)
        remedy = f"if so, {naming_hint(names)}; {AS_THEY_STAND}"
        yield reading.rival(f"its predicted numbers {fault}", remedy, mended, is_evident)


def percentages(reading: RunReading) -> Iterator[Rival]:
    """Take whole numbers up to 100 as the positive one of two classes' scores."""
    vocabulary, values = reading.vocabulary, reading.predicted.values
    may_be_scores = vocabulary.known == 2 and not vocabulary.declared and reading.are_numbers.all()
    if may_be_scores and (high := positive_class(vocabulary)):
        low = min(vocabulary.classes, key=high.__eq__)
        cut = reading.renamed({text: high if (_whole(text) or 0) > 50 else low for text in values})
        remedy = f"if so, give --threshold 50; {AS_THEY_STAND}"
        yield reading.rival("its predictions were scores out of 100", remedy, cut)


def counted(reading: RunReading) -> Iterator[Rival]:
    """Let each line stand for as many rows as a column with a count's name says."""
    schema, options = reading.answer.schema, reading.vocabulary.options
    for index in () if schema.columns(Role.COUNT) or options.count_column else schema.unused:
        is_named = strength(schema.table.names[index], Role.COUNT)
        counts = reading.column(schema, index).numbers if is_named else None
        if counts is not None and ((counts >= 0) & (counts == counts.round())).all():
            condition = f"{quoted(schema.table.names[index])} said how many rows a line stands for"
            remedy = f"if so, give {schema.flags(Role.COUNT, index)}; if not, --count-column none"
            yield replace(reading.rival(condition, remedy, reading.answer.codes), counts=counts)


def other_positive(reading: RunReading) -> Iterator[Rival]:
    """Give a lone score to the other class, where nothing says whose it is."""
    answer, vocabulary = reading.answer, reading.vocabulary
    found = answer.schema.candidate(Role.SCORE)
    is_known = found and (found.subjects or answer.schema.table[found.columns[0]].lists_scores)
    if (
        answer.scores
        and answer.threshold is not None
        and not (is_known or vocabulary.options.positive)
    ):
        [positive] = answer.scores.labels
        other = min(vocabulary.classes, key=answer.scores.labels.count)
        remedy = f"if so, give --positive {quoted(other)}; if not, --positive {quoted(positive)}"
        swapped = reading.renamed({positive: other, other: positive})
        yield reading.rival(f"a high score meant {quoted(other)}", remedy, swapped)


def reordered_scores(reading: RunReading) -> Iterator[Rival]:
    """Give the scores that made the labels to other classes."""
    schema, vocabulary = reading.answer.schema, reading.vocabulary
    found = schema.candidate(Role.PREDICTION) or schema.candidate(Role.SCORE)
    if not found or found.strength is Strength.FLAG:
        return
    classes = list(found.subjects) if found.role is Role.SCORE else []
    if is_vector := any(_is_vector(schema.table, index) for index in found.columns):
        classes = list(classes_in_order(vocabulary, vocabulary.known, schema.table.origin))
    seen = [vocabulary.texts[code] for code in dict.fromkeys(reading.rows.true_codes.tolist())]
    orders = {
        "sorted as text": sorted(classes),
        "as they first occur": seen,
        "in reverse": classes[::-1],
    }
    if is_vector or found.strength is Strength.LAST_RESORT:
        orders["in another order"] = [_commonest_truth(reading, text) for text in classes]
    for how, order in orders.items():
        if len(classes) > 1 and sorted(order) == sorted(classes):
            remedy = "name each column prob_CLASS, after the class that it scores"
            if is_vector:  # Names for numbers would rename a numbered truth too.
                remedy = naming_hint(dict(enumerate(order)))
                if spelling.are_numbers(classes):
                    remedy = f"add a column classes that holds [{', '.join(order)}] in each row"
                remedy = f"if so, {remedy}; if not, {schema.flags(found.role, *found.columns)}"
            elif found.strength is Strength.LAST_RESORT:  # Columns without names go by their order.
                columns = (found.columns[order.index(text)] for text in classes)
                remedy = f"if so, give {schema.flags(Role.SCORE, *columns)}; or {remedy}"
            meant = reading.renamed(dict(zip(classes, order, strict=True)))
            yield reading.rival(f"its scores were of the classes {how}", remedy, meant)


def other_predictions(reading: RunReading) -> Iterator[Rival]:
    """Take another column of classes, or the scores, as the prediction."""
    schema, look_up = reading.answer.schema, reading.vocabulary.look_up
    for column in reading.other_columns(Role.PREDICTION) if len(schema.runs) == 1 else ():
        condition = f"{quoted(column.top.name)} were its prediction"
        remedy = schema.either(Role.PREDICTION, column.index)
        if column.class_share >= 0.5:
            predicted = look_up(reading.column(schema, column.index).labels)
            yield reading.rival(condition, remedy, predicted, schema.was_beaten(column.index))
        elif (
            reading.vocabulary.known == 2 and not column.holds_labels and column.whole.has_fractions
        ):
            is_high = (
                np.array(reading.column(schema, column.index).numbers, float) > DEFAULT_THRESHOLD
            )
            yield from (
                reading.rival(condition, remedy, codes.view(np.int8))
                for codes in (is_high, ~is_high)
            )
    found = schema.candidate(Role.SCORE)
    if (
        found
        and len(found.columns) > 1
        and Strength.UNFIT < schema.strength(Role.PREDICTION) < Strength.STRONG
    ):
        scores = np.array([reading.column(schema, index).numbers for index in found.columns])
        highest = look_up(Labels(scores.argmax(axis=0), found.subjects))
        own = schema.flags(Role.PREDICTION, *schema.columns(Role.PREDICTION))
        remedy = f"if so, give --prediction-column none; if not, {own}"
        yield reading.rival("the class with the highest score were its prediction", remedy, highest)


def submitted_labels(reading: RunReading) -> Iterator[Rival]:
    """Take what passed for the run's copy of the truth as its prediction, if it is no copy."""
    schema = reading.answer.schema
    own = schema.columns(Role.TRUTH) if schema.table is not reading.truth_schema.table else ()
    for index in own if schema.strength(Role.PREDICTION) <= Strength.WEAK else ():
        predicted = reading.vocabulary.look_up(reading.column(schema, index).labels)
        is_sure = strength(schema.table.names[index], Role.TRUTH) is Strength.STRONG
        if not is_sure and (predicted != reading.rows.true_codes).any():
            condition = f"{quoted(schema.table.names[index])} were its prediction"
            remedy = f"if so, give {schema.flags(Role.PREDICTION, index)}; if not, remove it"
            yield reading.rival(condition, remedy, predicted)


def other_truths(reading: RunReading) -> Iterator[Rival]:
    """Take another column that holds the predicted values as the truth."""
    schema = reading.truth_schema

    def keys(labels: Labels) -> list[str]:
        return [spelling.key(reading.vocabulary.name(text)) for text in labels.values]

    predicted = keys(reading.predicted)
    for column in reading.other_columns(Role.TRUTH):
        if np.isin(keys(column.top.labels), predicted)[column.top.labels.codes].mean() >= 0.5:
            truth = reading.column(schema, column.index).labels
            place = {key: code for code, key in enumerate(keys(truth))}
            codes = reading.predicted.translated([place.get(key, -1) for key in predicted])
            condition = f"{quoted(column.top.name)} were the truth"
            remedy = schema.either(Role.TRUTH, column.index)
            yield Rival(condition, remedy, truth.codes, codes, schema.was_beaten(column.index))


def by_position(reading: RunReading) -> Iterator[Rival]:
    """Ignore an id that no flag names, and that no truth of the run's own bears out."""
    schema, reference = reading.answer.schema, reading.rows.tables[0]
    is_guessed = Strength.UNFIT < schema.strength(Role.ID) < Strength.FLAG and not schema.truth
    is_alone = len(schema.columns(Role.PREDICTION)) == 1 and reading.answer.threshold is None
    if is_guessed and is_alone and schema.table.size == reference.table.size:
        column = TableRows(schema.table, reference.places).column(*schema.columns(Role.PREDICTION))
        remedy = f"if so, give --no-id; if not, {schema.flags(Role.ID, *schema.columns(Role.ID))}"
        yield reading.rival(
            "its rows were paired by position", remedy, reading.vocabulary.look_up(column.labels)
        )


RULES = [
    renumbered,
    percentages,
    counted,
    other_positive,
    reordered_scores,
    other_predictions,
    submitted_labels,
    other_truths,
    by_position,
]


def _is_vector(table: Table, index: int) -> bool:
    return table[index].lists_scores and not names_its_classes(table, index)


def _commonest_truth(reading: RunReading, predicted: str) -> str:
    """Give the class that has the largest share of its rows predicted as this one."""
    truth, vocabulary = reading.rows.true_codes, reading.vocabulary
    says = reading.answer.codes == vocabulary.find(predicted)
    shares = ratio(sums(truth[says], None, vocabulary.known), sums(truth, None, vocabulary.known))
    return vocabulary.texts[int(np.nan_to_num(shares).argmax())]


def _whole(text: str) -> int | None:
    key = spelling.key(text)
    return int(key) if key.removeprefix("-").isdecimal() and len(key) < 19 else None
