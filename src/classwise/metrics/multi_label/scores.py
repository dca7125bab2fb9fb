"""Ranks the rows by each label's own score."""

import numpy as np

from classwise.metrics.counts import Flags, Floats, look_up
from classwise.metrics.multi_label.label_sets import LabelSets
from classwise.metrics.scores.curves import LabelCut, LabelScores
from classwise.metrics.scores.ranking import Ranking
from classwise.metrics.scores.table import ScoreTable


class SetScoreTable(ScoreTable, frozen=True, kw_only=True):
    """Scores with a column for each label, in order. `true_column` is each row's true set."""

    sets: LabelSets

    @property
    def has_two_classes(self) -> bool:
        """A lone label's column is still not that of two classes."""
        return False

    def _is_positive(self, column: int) -> Flags:
        return look_up(self.sets.having(self.sets.labels == column), self.true_column)

    def _sizes(self) -> Floats:
        weight = self.units.weight
        sizes = self.sets.total(self.true_column, weight, self.sets.classes)
        rows = self.sets.total(self.true_column, np.ones(len(weight)), self.sets.classes)
        return np.where(rows < len(weight), sizes, 0)

    def _label_scores(self, ranking: Ranking, roc_auc: float, precision: float) -> LabelScores:
        return LabelScores(
            roc_auc=roc_auc, average_precision=precision, best=LabelCut.best(ranking)
        )
