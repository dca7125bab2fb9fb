"""A multi-label run's columns, as each row's set of labels and their scores."""

from collections.abc import Sequence

import numpy as np

from classwise.errors import InputError
from classwise.inputs.labels.from_lists import listed_scores
from classwise.inputs.labels.multi_label import SetVocabulary, as_lists, tags_of
from classwise.inputs.names import Role
from classwise.inputs.predictions import DEFAULT_THRESHOLD, Scores
from classwise.inputs.rows.rows import Answer
from classwise.inputs.schema.profile import ColumnProfile
from classwise.inputs.schema.schema import Candidate, Schema
from classwise.inputs.table import spelling
from classwise.inputs.table.amounts import read_scores
from classwise.inputs.table.table import Table
from classwise.inputs.table.tags import Tags, flag_values
from classwise.metrics.scores.table import are_probabilities
from classwise.text import listed, quoted


def set_answers(
    schema: Schema, runs: Sequence[str], repeat: str, vocabulary: SetVocabulary
) -> list[Answer]:
    """Read each run that a table holds."""
    found = schema.candidate(Role.PREDICTION)
    columns: list[Candidate | None] = [found]
    if found and len(runs) > 1:
        columns = [Candidate(found.role, (index,), found.strength) for index in found.columns]
    return [
        _answer(schema, own, run, repeat, vocabulary)
        for run, own in zip(runs, columns, strict=False)
    ]


def _answer(
    schema: Schema, found: Candidate | None, run: str, repeat: str, vocabulary: SetVocabulary
) -> Answer:
    """Take the labels as they are, unless there are none or a threshold is to replace them."""
    table, threshold = schema.table, vocabulary.options.threshold_of(run)
    tags = found and _tags(table, found, vocabulary)
    scored = schema.candidate(Role.SCORE) if tags or not found else found
    if tags and len(schema.runs) > 1:  # Nothing says which of the runs the scores are of.
        scored = None
    scores = _scores(table, scored, vocabulary) if scored else None
    if tags and threshold is None:
        codes = vocabulary.read_answers(tags)
    elif scores is None:
        raise InputError(
            f"--threshold needs scores, and {table.origin} has none for its labels",
            "name their columns with --score-column, or give --threshold RUN=X for other runs",
        )
    else:
        values = scores.values
        if threshold is None:
            _check_probabilities(scores, table.origin)
            threshold = DEFAULT_THRESHOLD
        codes = vocabulary.read_answers(Tags.of_flags(values > threshold, scores.labels))
        codes[np.isnan(values).any(axis=1)] = vocabulary.unanswered()
    return Answer(run, repeat, schema, codes, scores and _scored(scores, vocabulary), threshold)


def _tags(table: Table, found: Candidate, vocabulary: SetVocabulary) -> Tags | None:
    """Read the labels that these columns give, unless they hold scores."""
    [index, *others] = found.columns
    if found.is_by_label:
        table.load(found.columns)
        if any(table[own].has_fractions for own in found.columns):
            return None
        flags = [flag_values(table[own]) for own in found.columns]
        if any(own is None or (own < 0).any() for own in flags):
            return None
        return Tags.of_flags(
            np.array([own is not None and own > 0 for own in flags]).T, found.subjects
        )
    if others:
        return as_lists(table, found.columns)
    if table[index].lists_scores and not ColumnProfile(table, index, vocabulary).holds_labels:
        return None
    tags = tags_of(table[index], vocabulary.options)
    if (indicators := tags.indicators()) is None:
        are_vectors = tags.width > 2 and spelling.are_numbers(list(tags.items.values))
        # Numbers that repeat within most lists are a value for each label, and so its score.
        return None if are_vectors and tags.repeats > len(tags.sizes) / 2 else tags
    return Tags.of_flags(
        indicators, vocabulary.labels_in_order(tags.width, table.origin), tags.cell
    )


def _scores(table: Table, found: Candidate, vocabulary: SetVocabulary) -> Scores:
    if found.is_by_label:
        return Scores(read_scores(table, found.columns), found.subjects)
    values, listed_labels, labels = listed_scores(
        table, found.columns[0], vocabulary, is_ragged=True
    )
    if listed_labels is None:
        scores = Scores(values, tuple(vocabulary.labels_in_order(values.shape[1], table.origin)))
        if lacking := [text for text in vocabulary.classes if text not in scores.labels]:
            raise InputError(
                f"{table.origin} lists no score for {listed(lacking, quoted)}",
                "--ignore-label leaves a label out for every run",
            )
        return scores
    # A label that a row does not list is not predicted, and has no score to be ranked by.
    placed = np.full((table.size, len(labels) + 1), -np.inf)
    np.put_along_axis(placed, listed_labels, values, axis=1)
    return Scores(placed[:, :-1], tuple(labels))


def _check_probabilities(scores: Scores, origin: str) -> None:
    known = scores.values[np.isfinite(scores.values)]
    if not are_probabilities(known[:, None]):
        raise InputError(
            f"the predictions in {origin} run from {known.min():g} to {known.max():g}, "
            "so they are neither 0 and 1 nor probabilities",
            "give the cut-off: --threshold 0 for logits, or to count -1 as a no",
        )


def _scored(scores: Scores, vocabulary: SetVocabulary) -> Scores:
    """Keep a column for each scored label, in their order. One without scores is all NaN."""
    if list(scores.labels) == vocabulary.classes:
        return scores
    place = {text: column for column, text in enumerate(scores.labels)}
    columns = np.array([place.get(text, -1) for text in vocabulary.classes])
    values = scores.values[:, columns]
    values[:, columns < 0] = np.nan
    return Scores(values, tuple(vocabulary.classes))
