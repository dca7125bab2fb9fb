"""Defines the metrics of a model's scores, which do not depend on a threshold."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.metrics.counts import BLOCK, Codes, Flags, Floats, blocks, sums
from classwise.metrics.intervals.jackknife import Influence
from classwise.metrics.intervals.units import Units
from classwise.metrics.labels.formulas import one_rows_effect
from classwise.metrics.scores.curves import Curve, LabelScores
from classwise.metrics.scores.ranking import Ranking
from classwise.remember import lazy
from classwise.threads import CORES, on_every_core

ROUNDING_SLACK = 0.02  # Probabilities saved with two decimals do not sum to exactly 1.
# A class's average precision is biased upwards by about 1 ÷ its rows. The classes' noise averages
# out and their bias does not, so the sum of those must stay small too.
ENOUGH_ROWS, MOST_BIAS = 30, 0.15
THREADED_ROWS = 20_000
CERTAIN, ENOUGH_CERTAIN_ERRORS = 1e-12, 5


def row_blocks(scores: Floats) -> list[slice]:
    """Cut a (rows × columns) array into blocks, so that a pass needs no copy of all of it."""
    return blocks(len(scores), max(8 * BLOCK // scores.shape[1], 256))


def are_probabilities(scores: Floats) -> bool:
    """Tell whether a (rows × classes) array, or one class's column, holds probabilities."""
    return all(_are_probabilities(scores[rows]) for rows in row_blocks(scores))


def _are_probabilities(scores: Floats) -> bool:
    if np.isnan(scores.min(initial=0)):
        scores = scores[~np.isnan(scores).any(axis=1)]
    if scores.min(initial=0) < 0 or scores.max(initial=0) > 1 + 1e-6:
        return False
    return scores.shape[1] == 1 or bool((abs(scores.sum(axis=1) - 1) <= ROUNDING_SLACK).all())


class Areas(Struct, frozen=True, kw_only=True):
    """What the columns' rankings give together.

    Attributes:
        curves: These are each column's curve against the rest, and its average precision.
        label_scores: These are each label's areas and best threshold, in multi-label data.
    """

    roc_auc: Influence
    average_precision: Influence
    curves: dict[int, tuple[Curve, float]] = {}
    label_scores: dict[int, LabelScores] = {}


class ScoreTable(Struct, frozen=True, kw_only=True, dict=True):
    """One repeat's scores for rows that all have weight.

    Attributes:
        scores: They have a column for each class. Of two, there is only the positive one's.
        true_column: This is the column of each row's true class, or −1 for the negative class.
        tie_rank: Where scores are equal, the column that is higher in this comes first.
    """

    units: Units
    scores: Floats
    true_column: Codes
    tie_rank: Codes | None = None

    @property
    def has_two_classes(self) -> bool:
        """Whether one column scores both classes."""
        return bool(self.scores.shape[1] == 1)

    @lazy
    def has_probabilities(self) -> bool:
        """Whether the scores can be read as probabilities."""
        return are_probabilities(self.scores)

    @lazy
    def ranking(self) -> Ranking:
        """The rows in the order of the positive class's score."""
        return self._ranking(0)

    def roc_auc(self) -> Influence:
        """Give the area under the ROC curve; beyond two classes, its mean over them."""
        return self.areas.roc_auc

    def average_precision(self) -> Influence:
        """Give the area under the curve of precision and recall, likewise."""
        return self.areas.average_precision

    def log_loss(self) -> Influence:
        """Give the mean of −ln(the probability of the true class)."""
        epsilon, own = np.finfo(np.float64).eps, self._own_score
        loss = -np.log(own.clip(epsilon, 1 - epsilon))
        most = np.average(loss, weights=self.units.weight) + np.log1p(self.units.weight.sum())
        # Each certain error costs as much as very many others, and a few cannot show their rate.
        can_be_certain = self.scores.min() < CERTAIN or self.scores.max() > 1 - CERTAIN
        is_rough = can_be_certain and (own < CERTAIN).sum() < ENOUGH_CERTAIN_ERRORS
        return replace(self.units.mean(loss, most=float(most)), rough=bool(is_rough))

    def brier(self) -> Influence:
        """Give the mean squared error of the probabilities."""
        if self.has_two_classes:
            return self.units.mean((1 - self._own_score) ** 2)
        squares = np.einsum("ij,ij->i", self.scores, self.scores)
        return self.units.mean(squares - 2 * self._own_score + 1, most=2)

    def top(self, count: int) -> Influence:
        """Give the share of rows whose true class is among this many highest scores."""
        return self.units.mean((self._classes_ahead < count).astype(float))

    @lazy
    def _own_score(self) -> Floats:
        if self.has_two_classes:
            return np.where(self.true_column == 0, self.scores[:, 0], 1 - self.scores[:, 0])
        return self.scores[np.arange(len(self.scores)), self.true_column]

    @lazy
    def _classes_ahead(self) -> Codes:
        rank = np.arange(self.scores.shape[1]) if self.tie_rank is None else self.tie_rank
        counts = []
        for rows in row_blocks(self.scores):
            scores, own = self.scores[rows], self._own_score[rows, None]
            is_ahead = scores > own
            is_tied = scores == own
            if np.count_nonzero(is_tied) > len(own):
                is_ahead |= is_tied & (rank > rank[self.true_column[rows], None])
            counts.append(is_ahead.sum(axis=1, dtype=np.int32))
        return np.concatenate(counts)

    def _is_positive(self, column: int) -> Flags:
        return np.equal(self.true_column, column)

    def _sizes(self) -> Floats:
        """Give the weight of each column's class, or 0 if it cannot be ranked."""
        return sums(self.true_column, self.units.weight, 0)

    def _ranking(self, column: int) -> Ranking:
        score = np.ascontiguousarray(self.scores[:, column])
        return Ranking.of(self._is_positive(column), score, self.units)

    def _label_scores(
        self, ranking: Ranking, roc_auc: float, precision: float
    ) -> LabelScores | None:
        """Say what a column is worth as a yes or no of its own, which a class's is not."""
        return None

    @lazy
    def areas(self) -> Areas:
        """The areas and curves are found together, so that one ranking is held at a time."""
        if self.has_two_classes:
            ranking = self.ranking
            return Areas(roc_auc=ranking.roc_auc(), average_precision=ranking.average_precision())
        sizes, copies = self._sizes(), self.units.copies
        present = np.flatnonzero(sizes)
        curves, label_scores = {}, {}

        def add_up(columns: Codes) -> tuple[Floats, Floats]:
            values, drops = np.zeros((2, 1)), np.zeros((2, len(copies)))
            for column in columns.tolist():
                ranking = self._ranking(column)
                both = ranking.roc_auc(), ranking.average_precision()
                for index, area in enumerate(both):
                    values[index] += area.value
                    drops[index] += area.drop
                roc_auc, precision = (float(area.value[0]) for area in both)
                curves[column] = Curve.sketch(ranking), precision
                if own := self._label_scores(ranking, roc_auc, precision):
                    label_scores[column] = own
            return values, drops

        # Among few rows, threads would only take turns at Python's lock.
        shares = np.array_split(present, CORES if len(self.scores) > THREADED_ROWS else 1)
        parts = zip(*on_every_core(add_up, shares), strict=True)
        values, drops = (np.sum(own, axis=0) / len(present) for own in parts)
        step = np.array([one_rows_effect(sizes[present])])
        is_small = sizes[present].min() < ENOUGH_ROWS or (1 / sizes[present]).sum() > MOST_BIAS
        return Areas(
            roc_auc=Influence(value=values[0], step=step / 2, drop=drops[0], copies=copies),
            average_precision=Influence(
                value=values[1], step=step, drop=drops[1], copies=copies, rough=bool(is_small)
            ),
            curves=dict(sorted(curves.items())),
            label_scores=dict(sorted(label_scores.items())),
        )
