"""Carrying a schema out: a table's columns as codes, numbers and keys."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.labels import from_lists, from_scores
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.names import Role
from classwise.inputs.predictions import DEFAULT_THRESHOLD, Note, Scores
from classwise.inputs.rows.logged import log_notes
from classwise.inputs.rows.rows import Answer, Rows
from classwise.inputs.rows.slices import slice_labels
from classwise.inputs.schema.profile import ColumnProfile
from classwise.inputs.schema.schema import Schema
from classwise.inputs.sources.arrays import Arrays
from classwise.inputs.table.amounts import read_counts, read_scores, read_weights
from classwise.inputs.table.column import Labels
from classwise.inputs.table.indexes import check_indexes
from classwise.inputs.table.table import TableRows
from classwise.text import code, counted, label, model, shorten


def encode(
    schema: Schema, vocabulary: Vocabulary, runs: Sequence[str] = (), repeat: str = ""
) -> Rows:
    """Read the columns that have a role. `runs` names the runs that the table holds."""
    from_scores.check_positive(vocabulary)
    table, ids, groups = schema.table, schema.columns(Role.ID), schema.columns(Role.GROUP)
    readers = {Role.COUNT: read_counts, Role.WEIGHT: read_weights}
    numbers = {role: read(table, i) for role, read in readers.items() for i in schema.columns(role)}
    for index in schema.columns(Role.SQUARED_WEIGHT):
        numbers[Role.SQUARED_WEIGHT] = read_scores(table, (index,))[:, 0]
    if schema.sets:
        from classwise.inputs.rows.multi_label.encode import set_answers

        truth, answers = schema.true_sets, set_answers(schema, runs, repeat, schema.sets)
    else:
        truth = vocabulary.encode_truth(schema.truth) if schema.truth else None
        columns: Sequence[int | None] = schema.columns(Role.PREDICTION) or [None]
        answers = [
            _answer(schema, c, run, repeat, vocabulary)
            for run, c in zip(runs, columns, strict=False)
        ]
    notes = [*schema.notes(), *(note for answer in answers for note in _notes(answer))]
    for answer, column in zip(answers, schema.columns(Role.PREDICTION), strict=False):
        notes += _ambiguous(answer, column, vocabulary)
    notes += log_notes(schema, truth if vocabulary.options.truth is None else None, answers)
    return Rows(
        tables=(TableRows(table),),
        truth=truth,
        answers=tuple(answers),
        ids=table.keys(ids) if ids else None,
        groups=table.keys(groups) if groups else None,
        numbers=numbers,
        schemas=(schema,),
        notes=tuple(notes),
    )


def with_arrays(rows: Rows, arrays: Arrays) -> Rows:
    """Add the slices, groups and weights that came as arrays, one value for each of these rows."""
    whole = rows.table
    for (role, name), array in arrays.items():
        if array.size != whole.size or len(array.names) > 1:
            raise InputError(
                f"{array.origin} must have one value for each of the {whole.size:,} rows of "
                f"{whole.origin}"
            )
        check_indexes({whole.origin: whole.index, array.origin: array.index})
        if role is Role.SLICE:
            rows = replace(rows, slices=rows.slices | {name: slice_labels(array[0], name)})
        elif role is Role.GROUP:
            rows = replace(rows, groups=array[0].keys)
        else:
            rows = replace(rows, numbers=rows.numbers | {role: read_weights(array, 0)})
    return rows


def _answer(
    schema: Schema, column: int | None, run: str, repeat: str, vocabulary: Vocabulary
) -> Answer:
    """Take the labels as they are, unless there are none or a threshold is to replace them."""
    table, threshold = schema.table, vocabulary.options.threshold_of(run)
    has_labels = column is not None and ColumnProfile(table, column, vocabulary).holds_labels
    listed = _scores(schema, None if has_labels else column, vocabulary)
    scores = listed if isinstance(listed, Scores) else None

    if column is not None and has_labels and threshold is None:
        codes = vocabulary.encode(vocabulary.extracted(table[column].labels))
    elif isinstance(listed, Labels) and threshold is None:
        codes = vocabulary.encode(listed)
    elif scores is None:
        raise InputError(
            f"--threshold needs a score, and {table.origin} has none that is surely one class's",
            "name its column with --score-column, or give --threshold RUN=X for other runs",
        )
    else:
        if len(scores.labels) > 1 and threshold is None:
            labels = from_scores.highest_scoring(scores)
        else:
            labels, scores = from_scores.above_threshold(
                scores, threshold, vocabulary, table.origin
            )
            threshold = DEFAULT_THRESHOLD if threshold is None else threshold
        codes = labels.translated([vocabulary.code(text) for text in labels.values])
    if scores and threshold is None and len({*scores.labels, *vocabulary.classes}) <= 2:
        scores = from_scores.positive_score(scores, vocabulary, _rarer_class(schema, vocabulary))
    return Answer(run, repeat, schema, codes, scores, threshold)


def _scores(schema: Schema, column: int | None, vocabulary: Vocabulary) -> Scores | Labels | None:
    """Read this column's scores, or else the table's. Lists of top classes give only labels."""
    found = schema.candidate(Role.SCORE) if column is None else None
    columns = found.columns if found else () if column is None else (column,)
    if len(columns) == 1 and schema.table[columns[0]].lists_scores:
        return from_lists.read_score_lists(schema.table, columns[0], vocabulary)
    classes = found.subjects if found else ()
    return Scores(read_scores(schema.table, columns), classes) if columns else None


def _rarer_class(schema: Schema, vocabulary: Vocabulary) -> str:
    rows: Mapping[str, float] = vocabulary.support
    if schema.truth and (count := schema.columns(Role.COUNT)):
        truth, counts = vocabulary.encode_truth(schema.truth), read_counts(schema.table, *count)
        rows = {text: counts[truth == vocabulary.find(text)].sum() for text in vocabulary.classes}
    return min(reversed(vocabulary.classes), key=rows.__getitem__)


def _ambiguous(answer: Answer, column: int, vocabulary: Vocabulary) -> Iterator[Note]:
    """Count the answers whose class depends on which end `--extract` starts from."""
    how, table = vocabulary.options.extract, answer.schema.table
    if how not in ("first", "last") or not ColumnProfile(table, column, vocabulary).holds_labels:
        return
    labels = table[column].labels
    names_several = np.array(
        [
            vocabulary.find(vocabulary.name(text)) is None
            and len(set(vocabulary.extractor.named(text))) > 1
            for text in labels.values
        ]
    )
    if (rows := names_several[labels.codes]).any():
        counts = answer.schema.columns(Role.COUNT)
        number = read_counts(table, *counts)[rows].sum() if counts else rows.sum()
        example = shorten(labels.values[labels.codes[rows.argmax()]], 60)
        message = (
            f"In {counted(number, 'row')}, the answer of {model(answer.run)} names more than one "
            f"class, as in {code(example)}. The {how} was taken."
        )
        yield Note("answers-ambiguous", "Some answers name several classes.", message, answer.run)


def _notes(answer: Answer) -> Iterator[Note]:
    if answer.scores and answer.threshold is not None:
        predicted = "its label" if answer.schema.sets else label(answer.scores.labels[0])
        how = f"a score above {answer.threshold:g} predicts {predicted}"
    elif not answer.schema.columns(Role.PREDICTION):
        how = "the class with the highest score is the prediction"
    else:
        return
    message = f"For {model(answer.run)}, {how}."
    yield Note("thresholded", "Labels were made from scores.", message, answer.run)
