"""Sorts one run's rows into broken, fixed and both wrong, and says how sure the run was."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from classwise.inputs.predictions import Predictions, Run, Sample
from classwise.metrics.counts import Codes, Flags, Floats
from classwise.metrics.scores import are_probabilities
from classwise.review.results.examples import Kind

AGAINST_BASELINE: tuple[Kind, ...] = ("broken", "fixed", "both wrong")
ALONE: tuple[Kind, ...] = ("wrong",)
NO_KIND = -1


@dataclass(frozen=True, kw_only=True, eq=False)
class RunAnswers:
    """A run on its sample, beside the baseline if it is a candidate on the same rows."""

    sample: Sample
    run: Run
    baseline: Run | None
    classes: list[str]

    @property
    def kinds(self) -> tuple[Kind, ...]:
        """The kinds that its rows can have."""
        return AGAINST_BASELINE if self.baseline else ALONE

    def kind(self, rows: Codes | slice = slice(None)) -> Codes:
        """Give each row's index into `kinds`, or `NO_KIND`."""
        right, wrong = self._steady(self.run, rows)
        if self.baseline is None:
            return wrong.view(np.int8) + NO_KIND
        was_right, was_wrong = self._steady(self.baseline, rows)
        kinds = (was_right & wrong, was_wrong & right, was_wrong & wrong)
        # At most one kind holds, and adding bytes is far quicker than `np.select`.
        parts = (own.view(np.int8) * number for number, own in enumerate(kinds, 1))
        return reduce(np.add, parts) + NO_KIND

    def are_both_right(self) -> Flags:
        """Find the rows that every repeat gets right, of the run and of the baseline."""
        runs = filter(None, (self.run, self.baseline))
        return reduce(np.logical_and, (self._steady(run, slice(None))[0] for run in runs))

    def predicted(self, rows: Codes) -> Codes:
        """Give the first repeat's answers, with one code for all that are no class."""
        return np.minimum(_first(self.run)[rows], len(self.classes))

    def mistaken_for(self, rows: Codes) -> Codes:
        """Give the run's answers, and where it is right the baseline's."""
        predicted = self.predicted(rows)
        if self.baseline is None:
            return predicted
        old = np.minimum(_first(self.baseline)[rows], len(self.classes))
        return np.asarray(predicted + (old - predicted) * (predicted == self.sample.truth[rows]))

    @cached_property
    def has_probabilities(self) -> bool:
        """Whether its confidences are probabilities."""
        return self.has_scores and are_probabilities(self.run.scores[0].values)

    @property
    def has_scores(self) -> bool:
        """Whether every repeat has scores, so that the first scores are the first repeat's."""
        return len(self.run.scores) == len(self.run.repeats)

    def confidence(self, rows: Codes) -> Floats:
        """Give the score of the class that it predicts, or NaN."""
        if not self.has_scores:
            return np.full(len(rows), np.nan)
        return self.score_of(rows, self.predicted(rows))

    def score_of(self, rows: Codes, classes: Codes) -> Floats:
        """Give each row's score for a class. Of two classes, one's is the other's opposite."""
        scores, column = self.run.scores[0], self._score_columns[classes]
        own = scores.values[rows, column]
        if len(scores.labels) > 1:
            return np.where(column < 0, np.nan, own)
        opposite = 1 - own if self.has_probabilities else -own
        return np.where(classes == len(self.classes), np.nan, np.where(column, opposite, own))

    @cached_property
    def _score_columns(self) -> Codes:
        place = {label: column for column, label in enumerate(self.run.scores[0].labels)}
        return np.array([*(place.get(label, -1) for label in self.classes), -1])

    def _steady(self, run: Run, rows: Codes | slice) -> tuple[Flags, Flags]:
        """Find the rows that every repeat gets right, and those that none does."""
        hits = [codes[rows] == self.sample.truth[rows] for codes in run.repeats.values()]
        return reduce(np.logical_and, hits), ~reduce(np.logical_or, hits)


def run_answers(predictions: Predictions) -> dict[str, RunAnswers]:
    """Give every run's answers, with the baseline's first."""
    baseline, classes = predictions.baseline, predictions.classes.tolist()
    return {
        name: RunAnswers(
            sample=sample,
            run=sample.runs[name],
            baseline=None if name == baseline else sample.runs.get(baseline),
            classes=classes,
        )
        for name in sorted(predictions.runs, key=lambda name: name != baseline)
        for sample in [next(own for own in predictions.samples if name in own.runs)]
    }


def _first(run: Run) -> Codes:
    return next(iter(run.repeats.values()))
