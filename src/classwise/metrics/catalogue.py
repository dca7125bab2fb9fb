"""Lists every metric. Its name is its key in a rule, in the JSON, in a frame and for `--metric`."""

import math
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise import text
from classwise.metrics import labels
from classwise.metrics.counts import Flags, Floats, ratio
from classwise.metrics.estimate import Estimate
from classwise.metrics.losses import FalseAlarms, MeanCost, invalid_share
from classwise.metrics.methods import (
    BALANCED,
    Adjusted,
    Method,
    OfLabels,
    OfScores,
    Precision,
    Rate,
)
from classwise.metrics.partition import by_class, plain
from classwise.metrics.scores import ScoreTable

Direction = Literal["better", "worse", "inconclusive"]


class Unit(Struct, frozen=True, kw_only=True):
    """How a metric's numbers are written.

    Attributes:
        write: It writes a value, as `bare` does without the sign of its unit.
        size: It writes how large a change is, without a sign.
        noun: This follows such a size.
    """

    write: Callable[[float], str]
    bare: Callable[[float], str]
    size: Callable[[float], str]
    noun: str = ""

    def amount(self, change: float) -> str:
        """Write how large a change is, with its noun: "3.2 points"."""
        size = self.size(change)
        return f"{size} {self.noun.removesuffix('s') if size == '1' else self.noun}".strip()

    def signed(self, change: float) -> str:
        """Write a change with its sign: "+3.2"."""
        return text.signed(change, self.size)


RATE = Unit(write=text.percent, bare=text.hundredths, size=text.difference, noun="points")
NUMBER = Unit(write=text.decimal, bare=text.decimal, size=lambda change: text.decimal(abs(change)))
ROWS = Unit(
    write=text.amount, bare=text.amount, size=lambda change: text.amount(abs(change)), noun="rows"
)


class Given(Struct, frozen=True, kw_only=True):
    """What a review is given that some metrics need.

    Attributes:
        argument: This is the number in the metric's own brackets.
        classes: These are the classes for which the headline or a rule names the metric.
    """

    costs: Floats | None = None
    prevalence: Floats | None = None
    beta: float | None = None
    argument: float | None = None
    classes: Sequence[int] = ()


class Metric(Struct, frozen=True, kw_only=True):
    """A kind of number that a review gives for each run, or for each of its classes.

    Attributes:
        meaning: This says what it is, as a clause that follows its title.
        method: It says how to estimate it, or gives None if the review lacks what it `needs`.
        least: This is its lowest possible value, as `most` is its highest.
        of_positive: It is true if, of two classes, it depends on which one the scores are for.
        on_request: It is true if only the headline or a rule brings it into a review.
        argument: This is the number in its brackets; NaN if it needs one and has none yet.
        label: This is the one class that a headline or a rule is about.
    """

    name: str
    title: str
    meaning: str
    method: Callable[[Given], Method | None]
    unit: Unit = RATE
    least: float = 0
    most: float = 1
    lower_is_better: bool = False
    per_class: bool = False
    of_positive: bool = False
    needs: str = ""
    on_request: bool = False
    argument: float | None = None
    label: str | None = None

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle it by name, because a report must pickle and the table's functions cannot."""
        return _look_up, (self.name, self.argument, self.label)

    @property
    def sign(self) -> int:
        """The factor that makes a gain positive."""
        return -1 if self.lower_is_better else 1

    @property
    def full_name(self) -> str:
        """The name with its class, as `--metric` takes it."""
        return self.name if self.label is None else f"{self.name}[{self.label}]"

    @property
    def heading(self) -> str:
        """The title with its class, as a sentence of typed pieces."""
        return self.title if self.label is None else f"{self.title} of {text.label(self.label)}"

    @property
    def in_a_sentence(self) -> str:
        """The heading as it is written within a sentence, where only a name has capitals."""
        is_a_name = self.title.startswith(("MCC", "ROC", "F1", "F-", "Brier"))
        return self.heading if is_a_name else self.heading[0].lower() + self.heading[1:]

    def with_argument(self, argument: float) -> "Metric":
        """Fill in the number in its brackets."""
        title = self.title.format(f"{100 * argument:g}%")
        return replace(self, name=f"{self.name}({argument:g})", title=title, argument=argument)

    def judge(self, change: Estimate[float]) -> Direction:
        """Call a change better or worse only if its interval excludes 0."""
        return (change.mapped(np.negative) if self.lower_is_better else change).direction

    def fell(self, changes: Estimate[Floats]) -> Flags:
        """Tell which of a column of changes are worse by more than noise."""
        return changes.low > 0 if self.lower_is_better else changes.high < 0

    def bounded(self, estimate: Estimate[Floats], *, is_change: bool = False) -> Estimate[Floats]:
        """Keep an interval within what is possible."""
        span = self.most - self.least
        return estimate.within(-span, span) if is_change else estimate.within(self.least, self.most)


def _look_up(name: str, argument: float | None, label: str | None) -> Metric:
    listed = METRICS[name.partition("(")[0]]
    return replace(listed if name in METRICS else listed.with_argument(argument or 0), label=label)


def _cost(given: Given, shares: Floats | None = None) -> Method | None:
    if given.costs is None:
        return None
    cost = MeanCost(given.costs, shares)
    return OfLabels(cost, cost.of_margins)


def _false_alarms(given: Given, *, as_share: bool) -> Method:
    alarms = FalseAlarms(tuple(given.classes), as_share)
    return OfLabels(alarms, alarms.of_margins)


def _top(count: int, classes: str) -> Metric:
    return Metric(
        name=f"top_{count}",
        title=f"Top {count}",
        meaning=f"the share of rows whose true class is among the {count} highest scores",
        method=lambda _: OfScores(
            lambda table: table.top(count), lambda table: table.scores.shape[1] > count
        ),
        needs=f"scores for each of {classes} or more classes",
    )


def _has_two_classes(table: ScoreTable) -> bool:
    return table.has_two_classes


def _has_probabilities(table: ScoreTable) -> bool:
    return table.has_probabilities


_METRICS = (
    Metric(
        name="balanced_accuracy",
        title="Balanced accuracy",
        meaning="which counts every class the same",
        method=lambda _: BALANCED,
    ),
    Metric(
        name="accuracy",
        title="Plain accuracy",
        meaning="which counts every row the same",
        method=lambda _: Rate(plain, lambda right, actual: right.sum(-1) / actual.sum(-1)),
    ),
    Metric(
        name="adjusted_balanced_accuracy",
        title="Adjusted accuracy",
        meaning="which counts every class the same, and puts chance at 0",
        method=lambda _: Adjusted(),
        least=-1,
    ),
    Metric(
        name="macro_f1",
        title="Macro F1",
        meaning="which blends each class's misses and false alarms",
        method=lambda _: OfLabels.of(labels.MACRO_F1),
    ),
    Metric(
        name="weighted_f1",
        title="Weighted F1",
        meaning="which weighs each class's F1 by its size",
        method=lambda _: OfLabels.of(labels.WEIGHTED_F1),
    ),
    Metric(
        name="micro_f1",
        title="Micro F1",
        meaning="which with one label a row equals plain accuracy",
        method=lambda _: OfLabels.of(labels.MICRO_F1),
    ),
    Metric(
        name="mcc",
        title="MCC",
        meaning="the correlation between the truth and the predictions",
        method=lambda _: OfLabels.of(labels.MCC),
        unit=NUMBER,
        least=-1,
    ),
    Metric(
        name="kappa",
        title="Kappa",
        meaning="the agreement with the truth beyond chance",
        method=lambda _: OfLabels.of(labels.KAPPA),
        unit=NUMBER,
        least=-1,
    ),
    Metric(
        name="invalid_share",
        title="Invalid answers",
        meaning="the share of predictions that are no class",
        method=lambda _: OfLabels(invalid_share),
        lower_is_better=True,
    ),
    Metric(
        name="cost",
        title="Mean cost",
        meaning="the price of a row's mistakes in the test set",
        method=_cost,
        unit=NUMBER,
        least=-math.inf,
        most=math.inf,
        lower_is_better=True,
        needs="--costs",
    ),
    Metric(
        name="production_cost",
        title="Production cost",
        meaning="the price of a row's mistakes in production's class mix",
        method=lambda given: None if given.prevalence is None else _cost(given, given.prevalence),
        unit=NUMBER,
        least=-math.inf,
        most=math.inf,
        lower_is_better=True,
        needs="--costs and --prevalence",
    ),
    Metric(
        name="roc_auc",
        title="ROC AUC",
        meaning="which says how well the scores rank the rows",
        method=lambda _: OfScores(ScoreTable.roc_auc),
        unit=NUMBER,
        needs="scores",
    ),
    Metric(
        name="average_precision",
        title="Average precision",
        meaning="which says how far the scores put a class's rows first",
        method=lambda _: OfScores(ScoreTable.average_precision),
        unit=NUMBER,
        of_positive=True,
        needs="scores",
    ),
    Metric(
        name="log_loss",
        title="Log loss",
        meaning="which punishes a confident mistake most",
        method=lambda _: OfScores(ScoreTable.log_loss, _has_probabilities),
        unit=NUMBER,
        most=math.inf,
        lower_is_better=True,
        needs="scores that are probabilities",
    ),
    Metric(
        name="brier",
        title="Brier score",
        meaning="the squared error of the probabilities",
        method=lambda _: OfScores(ScoreTable.brier, _has_probabilities),
        unit=NUMBER,
        most=2,
        lower_is_better=True,
        needs="scores that are probabilities",
    ),
    _top(3, "four"),
    _top(5, "six"),
    Metric(
        name="recall_at_fpr",
        title="Recall at {} false positives",
        meaning="the most positives caught within that rate of false alarms",
        method=lambda given: OfScores(
            lambda table: table.ranking.recall_at_fpr(given.argument or 0), _has_two_classes
        ),
        of_positive=True,
        needs="scores for two classes",
        on_request=True,
        argument=math.nan,
    ),
    Metric(
        name="precision_at_recall",
        title="Precision at {} recall",
        meaning="the share of alarms that are right once that recall is reached",
        method=lambda given: OfScores(
            lambda table: table.ranking.precision_at_recall(given.argument or 0), _has_two_classes
        ),
        of_positive=True,
        needs="scores for two classes",
        on_request=True,
        argument=math.nan,
    ),
    Metric(
        name="recall",
        title="Recall",
        meaning="the share of that class's rows that are caught",
        method=lambda _: Rate(by_class, ratio),
        per_class=True,
    ),
    Metric(
        name="precision",
        title="Precision",
        meaning="the share of that class's alarms that are right",
        method=lambda _: Precision.of(labels.PRECISION),
        per_class=True,
    ),
    Metric(
        name="f1",
        title="F1",
        meaning="which blends that class's misses and false alarms",
        method=lambda _: OfLabels.of(labels.F1),
        per_class=True,
    ),
    Metric(
        name="false_alarms",
        title="False alarms",
        meaning="the rows wrongly predicted as that class",
        method=lambda given: _false_alarms(given, as_share=False),
        unit=ROWS,
        most=math.inf,
        lower_is_better=True,
        per_class=True,
    ),
    Metric(
        name="f_beta",
        title="F-beta",
        meaning="which counts that class's recall beta times as much as its precision",
        method=lambda given: OfLabels.of(labels.f_beta(given.beta)) if given.beta else None,
        per_class=True,
        needs="--beta",
    ),
    Metric(
        name="false_positive_rate",
        title="False-positive rate",
        meaning="the share of the other rows that are predicted as that class",
        method=lambda given: _false_alarms(given, as_share=True),
        lower_is_better=True,
        per_class=True,
        on_request=True,
    ),
    Metric(
        name="label_balanced_accuracy",
        title="Balanced accuracy",
        meaning="which counts that label's yes and no the same",
        method=lambda _: None,
        per_class=True,
        needs="multi-label data",
        on_request=True,
    ),
)
METRICS = {metric.name: metric for metric in _METRICS}
DEFAULT = METRICS["balanced_accuracy"]
USUAL = ("balanced_accuracy", "accuracy", "macro_f1", "mcc", "roc_auc", "average_precision")
ALWAYS_SHOWN = ("balanced_accuracy", "accuracy", "adjusted_balanced_accuracy")
