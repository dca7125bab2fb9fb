"""Lists every metric. Its name is its key in a rule, in the JSON, in a frame and for `--metric`."""

import math

from classwise.metrics.counts import Floats, ratio
from classwise.metrics.labels import formulas
from classwise.metrics.labels.losses import FalseAlarms, MeanCost, invalid_share
from classwise.metrics.methods import (
    BALANCED,
    Adjusted,
    Method,
    OfLabels,
    OfScores,
    Precision,
    Rate,
)
from classwise.metrics.metric import NUMBER, ROWS, ForLabels, Given, Metric
from classwise.metrics.multi_label import methods as of_sets
from classwise.metrics.rates.partition import by_class, plain
from classwise.metrics.scores.table import ScoreTable

ONLY_FOR_LABELS = "multi-label data"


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
        for_labels=ForLabels(
            method=of_sets.MEAN_BALANCED, meaning="which counts each label's yes and no the same"
        ),
    ),
    Metric(
        name="accuracy",
        title="Plain accuracy",
        meaning="which counts every row the same",
        method=lambda _: Rate(plain, lambda right, actual: right.sum(-1) / actual.sum(-1)),
        for_labels=ForLabels(
            title="Exact match", meaning="the share of rows with no label missed or added"
        ),
    ),
    Metric(
        name="adjusted_balanced_accuracy",
        title="Adjusted accuracy",
        meaning="which counts every class the same, and puts chance at 0",
        method=lambda _: Adjusted(),
        least=-1,
        for_labels=ForLabels(method=of_sets.ADJUSTED),
    ),
    Metric(
        name="macro_f1",
        title="Macro F1",
        meaning="which blends each class's misses and false alarms",
        method=lambda _: OfLabels.of(formulas.MACRO_F1),
        for_labels=ForLabels(meaning="which counts every label the same"),
    ),
    Metric(
        name="weighted_f1",
        title="Weighted F1",
        meaning="which weighs each class's F1 by its size",
        method=lambda _: OfLabels.of(formulas.WEIGHTED_F1),
        for_labels=ForLabels(),
    ),
    Metric(
        name="micro_f1",
        title="Micro F1",
        meaning="which with one label a row equals plain accuracy",
        method=lambda _: OfLabels.of(formulas.MICRO_F1),
        for_labels=ForLabels(meaning="which pools all the labels"),
    ),
    Metric(
        name="mcc",
        title="MCC",
        meaning="the correlation between the truth and the predictions",
        method=lambda _: OfLabels.of(formulas.MCC),
        unit=NUMBER,
        least=-1,
    ),
    Metric(
        name="kappa",
        title="Kappa",
        meaning="the agreement with the truth beyond chance",
        method=lambda _: OfLabels.of(formulas.KAPPA),
        unit=NUMBER,
        least=-1,
    ),
    Metric(
        name="invalid_share",
        title="Invalid answers",
        meaning="the share of predictions that are no class",
        method=lambda _: OfLabels(invalid_share),
        lower_is_better=True,
        for_labels=ForLabels(meaning="the share of rows given a label that the truth lacks"),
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
        for_labels=ForLabels(),
    ),
    Metric(
        name="average_precision",
        title="Average precision",
        meaning="which says how far the scores put a class's rows first",
        method=lambda _: OfScores(ScoreTable.average_precision),
        unit=NUMBER,
        of_positive=True,
        needs="scores",
        for_labels=ForLabels(),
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
        for_labels=ForLabels(),
    ),
    Metric(
        name="precision",
        title="Precision",
        meaning="the share of that class's alarms that are right",
        method=lambda _: Precision.of(formulas.PRECISION),
        per_class=True,
        for_labels=ForLabels(),
    ),
    Metric(
        name="f1",
        title="F1",
        meaning="which blends that class's misses and false alarms",
        method=lambda _: OfLabels.of(formulas.F1),
        per_class=True,
        for_labels=ForLabels(),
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
        for_labels=ForLabels(
            method=of_sets.FALSE_ALARMS, meaning="the rows wrongly given that label"
        ),
    ),
    Metric(
        name="f_beta",
        title="F-beta",
        meaning="which counts that class's recall beta times as much as its precision",
        method=lambda given: OfLabels.of(formulas.f_beta(given.beta)) if given.beta else None,
        per_class=True,
        needs="--beta",
        for_labels=ForLabels(),
    ),
    Metric(
        name="false_positive_rate",
        title="False-positive rate",
        meaning="the share of the other rows that are predicted as that class",
        method=lambda given: _false_alarms(given, as_share=True),
        lower_is_better=True,
        per_class=True,
        on_request=True,
        for_labels=ForLabels(
            method=of_sets.FALSE_POSITIVE_RATE,
            meaning="the share of the other rows that are given that label",
        ),
    ),
    Metric(
        name="label_balanced_accuracy",
        title="Balanced accuracy",
        meaning="which counts that label's yes and no the same",
        method=lambda _: None,
        per_class=True,
        needs=ONLY_FOR_LABELS,
        on_request=True,
        for_labels=ForLabels(method=of_sets.OWN_BALANCED),
    ),
)
METRICS = {metric.name: metric for metric in _METRICS}
DEFAULT = METRICS["balanced_accuracy"]
USUAL = ("balanced_accuracy", "accuracy", "macro_f1", "mcc", "roc_auc", "average_precision")
ALWAYS_SHOWN = ("balanced_accuracy", "accuracy", "adjusted_balanced_accuracy")
