"""Decides whether a run's scores can be measured, and lays them out for that."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from classwise.inputs.predictions import Run, Sample, Scores
from classwise.metrics.counts import Codes, Floats, look_up, narrow
from classwise.metrics.intervals.units import Units
from classwise.metrics.multi_label.label_sets import LabelSets
from classwise.metrics.multi_label.scores import SetScoreTable
from classwise.metrics.scores.table import ScoreTable, row_blocks
from classwise.text import counted


class UsableScores(Struct, frozen=True, kw_only=True):
    """A run's scores, or why it has scores that get no metrics.

    Attributes:
        positive: Of two classes, this is the one that a high score stands for.
        classes: Of more, this is the class of each column that is one.
    """

    tables: Sequence[ScoreTable] = ()
    positive: int | None = None
    classes: dict[int, int] = {}
    problem: str | None = None


def usable_scores(run: Run, sample: Sample, units: Units, classes: Sequence[str]) -> UsableScores:
    """Check a run's scores, on rows that all have weight."""
    truth = sample.truth
    if len(run.scores) < len(run.repeats) or len({frozenset(s.labels) for s in run.scores}) > 1:
        return UsableScores(problem="its repeats do not all have the same scores")
    if truth.min() == truth.max():
        return UsableScores(problem="there is only one true class to rank")
    if gaps := max(map(_rows_with_gaps, run.scores)):
        return UsableScores(problem=f"they are empty or infinite in {counted(gaps, 'row')}")
    if sample.sets:
        return _of_labels(run, sample, sample.sets, units)

    labels = run.scores[0].labels
    place = {label: column for column, label in enumerate(labels)}
    columns = narrow([place.get(label, -1) for label in classes], len(labels))
    true_column = look_up(columns, truth)
    if len(labels) > 1 and true_column.min() < 0:
        return UsableScores(problem="a true class has no score")
    tables = [
        ScoreTable(
            units=units,
            scores=_in_order_of(labels, scores),
            true_column=true_column,
            tie_rank=_sorted_places(labels),
        )
        for scores in run.scores
    ]
    if len(labels) == 1:
        return UsableScores(tables=tables, positive=list(classes).index(labels[0]))
    by_column = {place[label]: code for code, label in enumerate(classes) if label in place}
    return UsableScores(tables=tables, classes=by_column)


def _of_labels(run: Run, sample: Sample, sets: LabelSets, units: Units) -> UsableScores:
    """Such scores were read with a column for each label, in the labels' order."""
    tables = [
        SetScoreTable(units=units, scores=scores.values, true_column=sample.truth, sets=sets)
        for scores in run.scores
    ]
    return UsableScores(tables=tables, classes={label: label for label in range(sets.classes)})


def _rows_with_gaps(scores: Scores) -> int:
    parts = (scores.values[rows] for rows in row_blocks(scores.values))
    return sum(int((~np.isfinite(part).all(axis=1)).sum()) for part in parts)


def _in_order_of(labels: tuple[str, ...], scores: Scores) -> Floats:
    """Put a repeat's columns in the order of the first one's."""
    if scores.labels == labels:
        return scores.values
    place = {label: column for column, label in enumerate(scores.labels)}
    return scores.values[:, [place[label] for label in labels]]


def _sorted_places(labels: Sequence[str]) -> Codes:
    """As in scikit-learn, the later label wins a tie: by value if all are numbers, else as text."""
    try:
        in_order = sorted(labels, key=float)
    except ValueError:
        in_order = sorted(labels)
    place = {label: index for index, label in enumerate(in_order)}
    return np.array([place[label] for label in labels])
