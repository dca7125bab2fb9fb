"""Decides whether a run's scores can be measured, and lays them out for that."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from classwise.inputs.predictions import Run, Sample, Scores
from classwise.metrics.intervals.units import Units
from classwise.metrics.multi_label.label_sets import LabelSets
from classwise.metrics.multi_label.scores import SetScoreTable
from classwise.metrics.scores.table import ScoreTable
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
    if gaps := max((~np.isfinite(scores.values)).any(axis=1).sum() for scores in run.scores):
        return UsableScores(problem=f"they are empty or infinite in {counted(gaps, 'row')}")
    if sample.sets:
        return _of_labels(run, sample, sample.sets, units)

    tables = []
    for scores in map(_in_sorted_order, run.scores):
        place = {label: column for column, label in enumerate(scores.labels)}
        true_column = np.array([place.get(label, -1) for label in classes], np.int32)[truth]
        if len(place) > 1 and true_column.min() < 0:
            return UsableScores(problem="a true class has no score")
        tables.append(ScoreTable(units=units, scores=scores.values, true_column=true_column))
    [first, *others] = run.scores[0].labels
    if not others:
        return UsableScores(tables=tables, positive=list(classes).index(first))
    by_column = {place[label]: code for code, label in enumerate(classes) if label in place}
    return UsableScores(tables=tables, classes=by_column)


def _of_labels(run: Run, sample: Sample, sets: LabelSets, units: Units) -> UsableScores:
    """Such scores were read with a column for each label, in the labels' order."""
    tables = [
        SetScoreTable(units=units, scores=scores.values, true_column=sample.truth, sets=sets)
        for scores in run.scores
    ]
    return UsableScores(tables=tables, classes={label: label for label in range(sets.classes)})


def _in_sorted_order(scores: Scores) -> Scores:
    """Top-k breaks ties by the labels' order: by value if all are numbers, and else as text."""
    try:
        labels = sorted(scores.labels, key=float)
    except ValueError:
        labels = sorted(scores.labels)
    if labels == list(scores.labels):
        return scores
    place = {label: column for column, label in enumerate(scores.labels)}
    return Scores(scores.values[:, [place[label] for label in labels]], tuple(labels))
