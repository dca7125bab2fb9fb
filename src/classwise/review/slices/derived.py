"""Recognises the columns that derive from the truth, the predictions or the scores.

That a model is wrong where its confidence is low, or where `is_correct` is 0, explains nothing.
"""

import re
from collections.abc import Sequence

import numpy as np

from classwise.inputs.origins import InputColumn
from classwise.inputs.table.column import Column
from classwise.metrics.counts import Codes, Floats
from classwise.review.rows.answers import RunAnswers

GLANCED_ROWS = 3000
CLOSE = 0.9  # A column whose ranks correlate with a score's this much is taken for that score.
_OUTPUT_WORDS = (
    "confidence conf entropy logit logits logprob logprobs pred predicted prediction predictions "
    "preds prob proba probabilities probability probs residual uncertainty correct incorrect "
    "misclassified"
)
_OUTPUT_NAMES = re.compile(
    r"(y |is |model |log |test |val )?(score( .*)?|scores|loss|error|margin|right|wrong|hit|nll)"
)
_VERDICTS = (
    "true false yes no right wrong correct incorrect ok error pass fail tp fp fn tn fixed broken"
)


class DerivedColumns:
    """This holds a few rows of what the runs said, to compare columns with."""

    def __init__(self, runs: Sequence[RunAnswers]) -> None:
        truth = runs[0].sample.truth
        self.rows = np.arange(len(truth))
        if len(truth) > GLANCED_ROWS:  # A fixed step could fall in with a pattern in the rows.
            self.rows = np.unique(np.random.default_rng(0).integers(len(truth), size=GLANCED_ROWS))
        true = truth[self.rows].astype(np.int64)
        answers = [run.predicted(self.rows).astype(np.int64) for run in runs]
        outcomes = [true * (int(own.max()) + 1) + own for own in answers]
        outcomes += [2 * (own == true) + (answers[0] == true) for own in answers]
        self.by_label, self.by_outcome = _first_alike([true, *answers]), _first_alike(outcomes)
        scores = [own for run in runs if run.has_scores for own in self._scores(run)]
        self.score_ranks = [_ranks(own) for own in scores]

    def holds(self, column: InputColumn) -> bool:
        """Judge a column by whether the runs' files agree on it, by its name and by its cells."""
        words = re.findall(
            "[a-z]+|[0-9]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", column.title).lower()
        )
        if column.is_per_run or not set(words).isdisjoint(_OUTPUT_WORDS.split()):
            return True
        if _OUTPUT_NAMES.fullmatch(" ".join(words)):
            return True
        cells = Column("", column.at(self.rows), column.origin.rows.table.decimal_comma)
        codes = cells.encoded[0]
        if _follows_from(codes, self.by_label):
            return True
        # A real slice may hold all the mistakes too, so only a flag or a verdict is ruled out so.
        if _follows_from(codes, self.by_outcome):
            words = [value.lower() for value in cells.labels.values if value]
            return cells.numbers is not None or set(words) <= set(_VERDICTS.split())
        ranks = None if cells.numbers is None or not self.score_ranks else _ranks(cells.numbers)
        return ranks is not None and any(abs(ranks @ own) >= CLOSE for own in self.score_ranks)

    def _scores(self, run: RunAnswers) -> list[Floats]:
        """Give the score of its answer, those of a few classes, and that of the true class."""
        scores = [run.confidence(self.rows), *run.run.scores[0].values[self.rows, :20].T]
        if run.sample.sets:
            return scores
        return [*scores, run.score_of(self.rows, run.sample.truth[self.rows])]


def _first_alike(columns: Sequence[Codes]) -> list[Codes]:
    """Give each row the first that has its key, in each column whose keys repeat enough to tell."""
    found = (np.unique(own, return_index=True, return_inverse=True) for own in columns)
    return [first[key] for _, first, key in found if 2 * len(first) <= len(key)]


def _follows_from(codes: Codes, first_alike: list[Codes]) -> bool:
    """Tell whether the codes vary, but never among rows that are alike in one of these ways."""
    return bool(codes.any()) and any((codes[first] == codes).all() for first in first_alike)


def _ranks(values: Floats) -> Floats:
    """Give the ranks, scaled so that the product of two columns' is their correlation."""
    _, place, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (ties.cumsum() - ties / 2)[place] - len(values) / 2
    return np.asarray(ranks / (np.linalg.norm(ranks) or 1))
