"""Sorts one run's rows into broken, fixed and both wrong, and says how sure the run was."""

from functools import partial, reduce
from typing import Self

import numpy as np
from msgspec import Struct, field

from classwise.inputs.predictions import Predictions, Run, Sample
from classwise.metrics.counts import Codes, Flags, Floats, look_up
from classwise.metrics.multi_label.label_sets import LabelSets
from classwise.metrics.scores.table import are_probabilities
from classwise.remember import lazy
from classwise.review.results.examples import Kind

AGAINST_BASELINE: tuple[Kind, ...] = ("broken", "fixed", "both wrong")
ALONE: tuple[Kind, ...] = ("wrong",)
NO_KIND = -1


class Cells(Struct, frozen=True, kw_only=True):
    """The cells of a heatmap in which some rows lie. Only a row with labels lies in several.

    Attributes:
        place: This says which of the rows lies in each.
        of_true: It chooses one for each row and true class, as `of_predicted` does across.
    """

    true: Codes
    predicted: Codes
    place: Codes | slice = field(default_factory=lambda: slice(None))
    of_true: Flags | None = None
    of_predicted: Flags | None = None


class RunAnswers(Struct, frozen=True, kw_only=True, eq=False, dict=True):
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
        return self._merged(_first(self.run)[rows])

    def are_valid(self, codes: Codes) -> Flags:
        """Tell which answers the truth could have."""
        return codes < len(self.classes)

    def labels(self, code: int) -> tuple[int, ...]:
        """Give the classes that a true or predicted code stands for."""
        return (code,)

    def cells(self, rows: Codes) -> Cells:
        """Find where these rows' mistakes were made: by the run, or else by the baseline."""
        return Cells(true=self.sample.truth[rows], predicted=self._mistaken_for(rows))

    def _merged(self, codes: Codes) -> Codes:
        return np.minimum(codes, len(self.classes))

    def _mistaken_for(self, rows: Codes) -> Codes:
        predicted = self.predicted(rows)
        if self.baseline is None:
            return predicted
        old = self._merged(_first(self.baseline)[rows])
        return np.where(predicted == self.sample.truth[rows], old, predicted)

    @lazy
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

    @lazy
    def _score_columns(self) -> Codes:
        place = {label: column for column, label in enumerate(self.run.scores[0].labels)}
        return np.array([*(place.get(label, -1) for label in self.classes), -1])

    def _steady(self, run: Run, rows: Codes | slice) -> tuple[Flags, Flags]:
        """Find the rows that every repeat gets right, and those that none does."""
        hits = [codes[rows] == self.sample.truth[rows] for codes in run.repeats.values()]
        return reduce(np.logical_and, hits), ~reduce(np.logical_or, hits)


class SetAnswers(RunAnswers, frozen=True, kw_only=True, eq=False, dict=True):
    """The answers of a multi-label run, whose row is right only if it is exactly right."""

    sets: LabelSets

    def are_valid(self, codes: Codes) -> Flags:
        """Tell which sets have only labels of the truth."""
        return ~look_up(self.sets.is_invalid, codes)

    def labels(self, code: int) -> tuple[int, ...]:
        """Give a set's labels."""
        return self.sets.of(code)

    def cells(self, rows: Codes) -> Cells:
        """Set the labels that each row misses against those that it adds."""
        overlay = self.sets.overlay([self.sample.truth[rows], self._mistaken_for(rows)])
        swaps = overlay.swaps(1, len(rows))
        return Cells(
            true=swaps.missed,
            predicted=swaps.added,
            place=swaps.row,
            of_true=swaps.is_new_miss,
            of_predicted=swaps.is_new_add,
        )

    @lazy
    def has_probabilities(self) -> bool:
        """Whether each score is one, whatever a row's scores add up to."""
        return self.has_scores and are_probabilities(
            self.run.scores[0].values.reshape(-1, 1, order="A")
        )

    def confidence(self, rows: Codes) -> Floats:
        """Give the probability that it gave its surest mistake, or NaN."""
        surest = np.full(len(rows), np.nan)
        if self.has_probabilities:
            pairs = self.sets.overlay([self.sample.truth[rows], self.predicted(rows)])
            wrong = (pairs.has[0] != pairs.has[1]) & (pairs.label < self.sets.classes)
            score = self.run.scores[0].values[rows[pairs.row[wrong]], pairs.label[wrong]]
            np.fmax.at(surest, pairs.row[wrong], np.where(pairs.has[1, wrong], score, 1 - score))
        return surest

    def _merged(self, codes: Codes) -> Codes:
        return codes


class EveryRow(Struct, frozen=True, kw_only=True):
    """What a report keeps to export its rows. Their other columns stay in the files until then."""

    runs: dict[str, RunAnswers]
    labels: list[str]
    slice_values: dict[str, list[str]]

    @classmethod
    def of(cls, predictions: Predictions) -> Self:
        """Keep the runs' codes, and nothing else of what was read."""
        return cls(
            runs=run_answers(predictions),
            labels=[*predictions.classes.tolist(), *predictions.strays],
            slice_values=predictions.slice_values,
        )


def run_answers(predictions: Predictions) -> dict[str, RunAnswers]:
    """Give every run's answers, with the baseline's first."""
    baseline, classes = predictions.baseline, predictions.classes.tolist()
    answers: dict[str, RunAnswers] = {}
    for name in sorted(predictions.runs, key=lambda name: name != baseline):
        sample = next(own for own in predictions.samples if name in own.runs)
        make = partial(SetAnswers, sets=sample.sets) if sample.sets else RunAnswers
        answers[name] = make(
            sample=sample,
            run=sample.runs[name],
            baseline=None if name == baseline else sample.runs.get(baseline),
            classes=classes,
        )
    return answers


def _first(run: Run) -> Codes:
    return next(iter(run.repeats.values()))
