"""Names and describes each metric, for the JSON, the rules and the columns."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from classwise import text


@dataclass(frozen=True)
class Metric:
    """A metric is a kind of number that a review gives for each run, or for each of its classes.

    Attributes:
        name: This is its key in the JSON, in a rule and in a frame.
        write: It writes a value for people to read.
        least: This is its lowest possible value, as `most` is its highest.
        needs: This is what a review must be given to have it.
    """

    name: str
    title: str
    write: Callable[[float], str] = text.percent
    least: float = 0
    most: float = 1
    lower_is_better: bool = False
    per_class: bool = False
    has_interval: bool = False
    change_has_interval: bool = False
    needs: str = ""

    @property
    def in_a_sentence(self) -> str:
        """Return the title as it is written within a sentence, where only a name has capitals."""
        is_a_name = self.title.startswith(("MCC", "ROC", "F1", "F-", "Brier"))
        return self.title if is_a_name else self.title[0].lower() + self.title[1:]


_SCORES, _PROBABILITIES = "scores", "scores that are probabilities"

METRICS = {
    metric.name: metric
    for metric in (
        Metric(
            "balanced_accuracy", "Balanced accuracy", has_interval=True, change_has_interval=True
        ),
        Metric("accuracy", "Plain accuracy", has_interval=True, change_has_interval=True),
        Metric("adjusted_balanced_accuracy", "Adjusted", least=-1, has_interval=True),
        Metric("macro_f1", "Macro F1"),
        Metric("mcc", "MCC", text.decimal, least=-1),
        Metric("kappa", "Kappa", text.decimal, least=-1),
        Metric("invalid_share", "Invalid answers", lower_is_better=True),
        Metric("cost", "Mean cost", text.decimal, -math.inf, math.inf, True, needs="--costs"),
        Metric("roc_auc", "ROC AUC", text.decimal, needs=_SCORES),
        Metric("average_precision", "Average precision", text.decimal, needs=_SCORES),
        Metric("log_loss", "Log loss", text.decimal, 0, math.inf, True, needs=_PROBABILITIES),
        Metric("brier", "Brier score", text.decimal, 0, 2, True, needs=_PROBABILITIES),
        Metric("top_3", "Top 3", needs="a score for each of four or more classes"),
        Metric("top_5", "Top 5", needs="a score for each of six or more classes"),
        Metric("recall", "Recall", per_class=True, has_interval=True, change_has_interval=True),
        Metric("precision", "Precision", per_class=True, has_interval=True),
        Metric("f1", "F1", per_class=True),
        Metric("f_beta", "F-beta", per_class=True, needs="--beta"),
        Metric("false_alarms", "False alarms", text.amount, 0, math.inf, True, per_class=True),
    )
}
SCORE_METRICS = ("roc_auc", "average_precision", "log_loss", "brier", "top_3", "top_5")
HEADLINE_METRICS = ("balanced_accuracy", "accuracy", "adjusted_balanced_accuracy")
