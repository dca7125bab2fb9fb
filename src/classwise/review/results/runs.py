"""Defines the results of one run, and of its comparison with the baseline."""

from functools import reduce
from typing import Literal

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import Flags, Floats
from classwise.metrics.estimate import Estimate
from classwise.metrics.kinds import DataKind
from classwise.metrics.labels.confusion import Confusion, Shift
from classwise.metrics.scores.curves import Curve, LabelScores
from classwise.remember import lazy
from classwise.review.results.testset import TestSet
from classwise.review.results.thresholds import Thresholds

Outcome = Literal["better", "worse", "inconclusive", "identical"]


class InvalidAnswers(Struct, frozen=True, kw_only=True):
    """Invalid answers are a run's predictions that are no class, less any text that may be private.

    Attributes:
        quoted: These are the answers that are safe to quote, commonest first, with their rows.
        other_rows: This is the number of rows that have any other invalid answer.
    """

    quoted: dict[str, float]
    other_rows: float


class Model(Struct, frozen=True, kw_only=True):
    """A model holds one run's own results.

    Attributes:
        headline: This is the metric that the review judges by.
        tied_with_best: It is true for the best run, and for those that cannot be told from it.
        metrics: These are its overall metrics by name, as `per_class` holds those of each class.
        confusion: It has one column for all the predictions that are no class.
        repeats: This is each repeat's balanced accuracy, and is empty without repeats.
        recall_range: These are each class's lowest and highest recall among the repeats.
        is_constant: It is true if a repeat gives one answer to every row.
        at_prevalence: This is the accuracy, and each class's precision, in production's class mix.
        class_curves: Past two classes, each has a curve and its area, from the first repeat.
        label_scores: In multi-label data, these are that repeat's areas and best thresholds.
        threshold: This is the one with which classwise made the labels, if it did.
        scores_problem: It says why the run's scores got no metrics.
    """

    name: str
    test_set: TestSet
    headline: Estimate[float]
    tied_with_best: bool = True
    metrics: dict[str, Estimate[float]]
    per_class: dict[str, Estimate[Floats]]
    confusion: Confusion
    invalid_answers: InvalidAnswers
    repeats: dict[str, float]
    headline_by_repeat: list[float]
    recall_range: tuple[Floats, Floats]
    is_constant: bool
    at_prevalence: tuple[float, Floats] | None = None
    thresholds: Thresholds | None = None
    class_curves: dict[int, tuple[Curve, float]]
    label_scores: dict[int, LabelScores]
    threshold: float | None
    scores_problem: str | None = None

    @property
    def balanced_accuracy(self) -> Estimate[float]:
        """Return the mean recall of the classes."""
        return self.metrics["balanced_accuracy"]

    @property
    def accuracy(self) -> Estimate[float]:
        """Return the share of all rows that are right."""
        return self.metrics["accuracy"]

    @property
    def recall(self) -> Estimate[Floats]:
        """Return the share of each class's rows that are right."""
        return self.per_class["recall"]

    @property
    def lacks_headline(self) -> bool:
        """Tell whether the headline is undefined in any repeat, which leaves it no change."""
        return bool(np.isnan([self.headline.value, *self.headline_by_repeat]).any())

    @property
    def is_below_majority(self) -> bool:
        """Tell whether always answering the largest class gets at least as many rows right."""
        no_higher = round(self.accuracy.value - self.test_set.majority_baseline, 12) <= 0
        return no_higher and self.test_set.majority_baseline < 1


class Comparison(Struct, frozen=True, kw_only=True, eq=False, dict=True):
    """A comparison holds a candidate's results minus the baseline's.

    Attributes:
        metrics: These are the overall changes by name, as `per_class` holds those of each class.
        from_rows: With repeats, this is the headline's change without their spread.
        same_labels: It is true if both predict the same for every row, whatever their scores.
        by_evidence: This is the change in balanced accuracy where small classes count less.
        p: This is each metric's p-value, not adjusted for the number of candidates.
        contribution: This is each class's part of the change in the kind's usual headline.
        large_classes: This is the change without the small classes, if there are both kinds.
        shift: This is the change in the confusion matrix.
        fixed: These are each class's rows that only the candidate gets right; None if unpaired.
        broken: These are each class's rows that only the baseline gets right; None if unpaired.
        rows_fixed: These are all such rows, as `rows_broken` are. With labels they are no sum:
            a label's rows are fixed if it is now caught, and a row only if it is exactly right.
    """

    kind: DataKind
    candidate: str
    outcome: Outcome
    headline: Estimate[float]
    metrics: dict[str, Estimate[float]]
    per_class: dict[str, Estimate[Floats]]
    from_rows: Estimate[float] | None
    same_labels: bool
    by_evidence: Estimate[float] | None
    p: dict[str, float]
    contribution: Floats
    large_classes: Estimate[float] | None
    shift: Shift
    fixed: Floats | None
    broken: Floats | None
    rows_fixed: float | None
    rows_broken: float | None

    @property
    def balanced_accuracy(self) -> Estimate[float]:
        """Return the change in the mean recall of the classes."""
        return self.metrics["balanced_accuracy"]

    @property
    def recall(self) -> Estimate[Floats]:
        """Return the change in each class's recall."""
        return self.per_class["recall"]

    @property
    def class_change(self) -> Estimate[Floats]:
        """Return the change by which each class gains or pays: in recall, or a label's in F1."""
        return self.per_class[self.kind.class_metric.name]

    @property
    def spread_dominates(self) -> bool:
        """Tell whether the repeats widen the headline's interval more than the test rows do."""
        whole, rows = self.headline, self.from_rows or self.headline
        return (whole.high - whole.low) ** 2 > 2 * (rows.high - rows.low) ** 2

    @property
    def paired(self) -> bool:
        """Tell whether both runs predicted the same rows."""
        return self.fixed is not None

    @lazy
    def regressed(self) -> Flags:
        """Tell for each class whether its recall, or a label's F1, fell by more than noise."""
        return reduce(np.logical_or, (self.per_class[n].high < 0 for n in self.kind.class_metrics))

    @property
    def most_regressed_class(self) -> int | None:
        """Return the class that clearly fell the most, if any did."""
        falls = np.where(self.regressed, self.class_change.value, np.inf)
        return int(falls.argmin()) if self.regressed.any() else None
