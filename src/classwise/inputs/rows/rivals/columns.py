"""Rivals in which other columns play the roles."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from classwise.inputs.names import Role, Strength, strength
from classwise.inputs.predictions import DEFAULT_THRESHOLD
from classwise.inputs.rows.rivals.reading import Rival, RunReading
from classwise.inputs.table import spelling
from classwise.inputs.table.column import Labels
from classwise.inputs.table.table import TableRows
from classwise.text import quoted


def counted(reading: RunReading) -> Iterator[Rival]:
    """Let each line stand for as many rows as a column with a count's name says."""
    schema, options = reading.answer.schema, reading.vocabulary.options
    if schema.columns(Role.COUNT) or options.count_column:
        return
    for index in schema.unused:
        is_named = strength(schema.table.names[index], Role.COUNT)
        counts = reading.column(schema, index).numbers if is_named else None
        if counts is not None and ((counts >= 0) & (counts == counts.round())).all():
            condition = f"{quoted(schema.table.names[index])} said how many rows a line stands for"
            remedy = f"if so, give {schema.flags(Role.COUNT, index)}; if not, --count-column none"
            yield replace(reading.rival(condition, remedy, reading.answer.codes), counts=counts)


def other_predictions(reading: RunReading) -> Iterator[Rival]:
    """Take another column of classes, or of one class's scores, as the prediction."""
    schema, vocabulary = reading.answer.schema, reading.vocabulary
    if len(schema.runs) > 1:
        return
    for column in reading.other_columns(Role.PREDICTION):
        condition = f"{quoted(column.top.name)} were its prediction"
        remedy = schema.either(Role.PREDICTION, column.index)
        if column.class_share >= 0.5:
            predicted = vocabulary.look_up(reading.column(schema, column.index).labels)
            yield reading.rival(condition, remedy, predicted, schema.was_beaten(column.index))
        elif vocabulary.known == 2 and not column.holds_labels and column.whole.has_fractions:
            scores = np.array(reading.column(schema, column.index).numbers, float)
            is_high = scores > DEFAULT_THRESHOLD
            for is_second_class in (is_high, ~is_high):
                yield reading.rival(condition, remedy, is_second_class.view(np.int8))


def highest_scores(reading: RunReading) -> Iterator[Rival]:
    """Take the class with the highest score, in the place of labels that have no strong name."""
    schema = reading.answer.schema
    found = schema.candidate(Role.SCORE)
    is_in_doubt = Strength.UNFIT < schema.strength(Role.PREDICTION) < Strength.STRONG
    if found and len(found.columns) > 1 and is_in_doubt:
        scores = np.array([reading.column(schema, index).numbers for index in found.columns])
        highest = reading.vocabulary.look_up(Labels(scores.argmax(axis=0), found.subjects))
        own = schema.flags(Role.PREDICTION, *schema.columns(Role.PREDICTION))
        remedy = f"if so, give --prediction-column none; if not, {own}"
        yield reading.rival("the class with the highest score were its prediction", remedy, highest)


def submitted_labels(reading: RunReading) -> Iterator[Rival]:
    """Take what passed for the run's copy of the truth as its prediction, if it is no copy."""
    schema = reading.answer.schema
    gave_truth = schema.table is reading.truth_schema.table
    if gave_truth or schema.strength(Role.PREDICTION) > Strength.WEAK:
        return
    for index in schema.columns(Role.TRUTH):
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
            is_evident = schema.was_beaten(column.index)
            yield Rival(condition, remedy, truth.codes, codes, reading.counts, is_evident)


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
