"""Defines the metrics of a model's scores, which do not depend on a threshold."""

from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.metrics.counts import Codes, Flags, Floats, sums
from classwise.metrics.intervals.jackknife import Influence
from classwise.metrics.intervals.units import Units
from classwise.metrics.labels.formulas import thin
from classwise.metrics.scores.curves import Curve, LabelScores
from classwise.metrics.scores.ranking import Ranking

ROUNDING_SLACK = 0.02  # Probabilities saved with two decimals do not sum to exactly 1.
# A class's average precision is biased upwards by about 1 ÷ its rows. The classes' noise averages
# out and their bias does not, so the sum of those must stay small too.
ENOUGH_ROWS, MOST_BIAS = 30, 0.15
CERTAIN, ENOUGH_CERTAIN_ERRORS = 1e-12, 5


def are_probabilities(scores: Floats) -> bool:
    """Tell whether a (rows × classes) array, or one class's column, holds probabilities."""
    scores = scores[~np.isnan(scores).any(axis=1)] if np.isnan(scores).any() else scores
    if scores.min(initial=0) < 0 or scores.max(initial=0) > 1 + 1e-6:
        return False
    return scores.shape[1] == 1 or bool((abs(scores.sum(axis=1) - 1) <= ROUNDING_SLACK).all())


class ScoreTable(Struct, frozen=True, kw_only=True, dict=True):
    """One repeat's scores for rows that all have weight.

    Attributes:
        scores: They have a column for each class, in the labels' sorted order. Of two classes
            there is only the positive one's.
        true_column: This is the column of each row's true class, or −1 for the negative class.
    """

    units: Units
    scores: Floats
    true_column: Codes

    @property
    def has_two_classes(self) -> bool:
        """Whether one column scores both classes."""
        return bool(self.scores.shape[1] == 1)

    @cached_property
    def has_probabilities(self) -> bool:
        """Whether the scores can be read as probabilities."""
        return are_probabilities(self.scores)

    @cached_property
    def ranking(self) -> Ranking:
        """The rows in the order of the positive class's score."""
        return self._ranking(0)

    def roc_auc(self) -> Influence:
        """Give the area under the ROC curve; beyond two classes, its mean over them."""
        return self._ranked[0]

    def average_precision(self) -> Influence:
        """Give the area under the curve of precision and recall, likewise."""
        return self._ranked[1]

    def curves(self) -> dict[int, tuple[Curve, float]]:
        """Give each column's curve against the rest, and its average precision; of two, none."""
        return self._ranked[2]

    def label_scores(self) -> dict[int, LabelScores]:
        """Give each label's areas and best threshold, which only multi-label data has."""
        return {}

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

    @cached_property
    def _own_score(self) -> Floats:
        if self.has_two_classes:
            return np.where(self.true_column == 0, self.scores[:, 0], 1 - self.scores[:, 0])
        return self.scores[np.arange(len(self.scores)), self.true_column]

    @cached_property
    def _classes_ahead(self) -> Codes:
        """As in scikit-learn, the later class wins a tie."""
        own = self._own_score[:, None]
        later = np.arange(self.scores.shape[1]) > self.true_column[:, None]
        return np.asarray(((self.scores > own) | ((self.scores == own) & later)).sum(axis=1))

    def _is_positive(self, column: int) -> Flags:
        return np.equal(self.true_column, column)

    def _sizes(self) -> Floats:
        """Give the weight of each column's class, or 0 if it cannot be ranked."""
        return sums(self.true_column, self.units.weight, 0)

    def _ranking(self, column: int) -> Ranking:
        score = np.ascontiguousarray(self.scores[:, column])
        return Ranking.of(self._is_positive(column), score, self.units)

    def _keep(self, column: int, ranking: Ranking, roc_auc: float, precision: float) -> None:
        """Take whatever more is wanted of a column's ranking, while it is at hand."""

    @cached_property
    def _ranked(self) -> tuple[Influence, Influence, dict[int, tuple[Curve, float]]]:
        """The areas and curves are found together, so that one ranking is held at a time."""
        if self.has_two_classes:
            return self.ranking.roc_auc(), self.ranking.average_precision(), {}
        sizes = self._sizes()
        present = np.flatnonzero(sizes)
        values, drops = np.zeros((2, 1)), np.zeros((2, len(self.units.copies)))
        curves = {}
        for column in present.tolist():
            ranking = self._ranking(column)
            areas = ranking.roc_auc(), ranking.average_precision()
            curves[column] = Curve.sketch(ranking), float(areas[1].value[0])
            self._keep(column, ranking, *(float(own.value[0]) for own in areas))
            for index, own in enumerate(areas):
                values[index] += own.value / len(present)
                drops[index] += own.drop / len(present)
        step = np.array([thin(sizes[present])])
        is_small = sizes[present].min() < ENOUGH_ROWS or (1 / sizes[present]).sum() > MOST_BIAS
        return (
            Influence(value=values[0], step=step / 2, drop=drops[0], copies=self.units.copies),
            Influence(
                value=values[1],
                step=step,
                drop=drops[1],
                copies=self.units.copies,
                rough=bool(is_small),
            ),
            curves,
        )
