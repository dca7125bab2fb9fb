"""Says what differs between data with one class a row, and data with any number of labels."""

from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from classwise.metrics import of_sets
from classwise.metrics.catalogue import DEFAULT, METRICS, Given, Metric
from classwise.metrics.methods import Method


class DataKind(Struct, frozen=True, kw_only=True, eq=False):
    """A kind of data has its own table of metrics, under the same names, and its own nouns.

    Attributes:
        headline: It names the headline of a review without `--metric`. That is the mean over the
            classes of `class_metric`.
        class_metrics: A class has got worse if one of these has. The first one ranks the classes.
        beside: These stand beside the headline, each with its short heading.
    """

    is_multi_label: bool
    noun: str
    plural: str
    metrics: dict[str, Metric]
    headline: str
    class_metrics: tuple[str, ...]
    beside: dict[str, str]

    def __reduce__(self) -> str:
        return "MULTI_LABEL" if self.is_multi_label else "SINGLE_LABEL"

    @property
    def class_metric(self) -> Metric:
        """The metric by which a class gains or pays."""
        return self.metrics[self.class_metrics[0]]

    def own(self, metric: Metric) -> Metric:
        """Give a metric that the user named as this kind of data defines it."""
        if metric is UNNAMED:
            return self.metrics[self.headline]
        if self.is_multi_label:
            return _label_metric(metric.name, metric.label)
        is_foreign = isinstance(metric, _LabelMetric)  # A run's past may be of the other kind.
        return replace(METRICS[metric.name], label=metric.label) if is_foreign else metric


class _LabelMetric(Metric, frozen=True):
    def __reduce__(self) -> tuple[object, ...]:
        return _label_metric, (self.name, self.label)


def _label_metric(name: str, label: str | None) -> Metric:
    return replace(MULTI_LABEL.metrics[name.partition("(")[0]], name=name, label=label)


def _for_labels(metric: Metric) -> Metric:
    """Reword a metric, and give it the method that labels need."""
    method = _OWN_METHODS.get(metric.name)

    def choose(given: Given) -> Method | None:
        if method or metric.name not in _AS_FOR_CLASSES:
            return method
        own = metric.method(given)
        return of_sets.OfEachLabel(own) if own and metric.per_class else own

    changes: dict[str, Any] = {
        "meaning": metric.meaning.replace("class", "label"),
        "method": choose,
    }
    if not method and metric.name not in _AS_FOR_CLASSES:
        changes["needs"] = "one class a row, and this is multi-label data"
    return _LabelMetric(**asdict(metric) | changes | _CHANGES.get(metric.name, {}))


_AS_FOR_CLASSES = (
    *("accuracy", "macro_f1", "weighted_f1", "micro_f1", "invalid_share"),
    *("roc_auc", "average_precision", "recall", "precision", "f1", "f_beta"),
)
_OWN_METHODS = {
    "balanced_accuracy": of_sets.MEAN_BALANCED,
    "adjusted_balanced_accuracy": of_sets.ADJUSTED,
    "label_balanced_accuracy": of_sets.OWN_BALANCED,
    "false_alarms": of_sets.FALSE_ALARMS,
    "false_positive_rate": of_sets.FALSE_POSITIVE_RATE,
}
_CHANGES: dict[str, dict[str, Any]] = {
    "balanced_accuracy": {"meaning": "which counts each label's yes and no the same"},
    "accuracy": {
        "title": "Exact match",
        "meaning": "the share of rows with no label missed or added",
    },
    "macro_f1": {"meaning": "which counts every label the same"},
    "micro_f1": {"meaning": "which pools all the labels"},
    "invalid_share": {"meaning": "the share of rows given a label that the truth lacks"},
    "false_alarms": {"meaning": "the rows wrongly given that label"},
    "false_positive_rate": {"meaning": "the share of the other rows that are given that label"},
    "label_balanced_accuracy": {"needs": "", "on_request": False},
}

UNNAMED = replace(DEFAULT)  # This is the headline until the files have shown their kind.
SINGLE_LABEL = DataKind(
    is_multi_label=False,
    noun="class",
    plural="classes",
    metrics=METRICS,
    headline=DEFAULT.name,
    class_metrics=("recall",),
    beside={
        "balanced_accuracy": "Balanced",
        "accuracy": "Plain",
        "adjusted_balanced_accuracy": "Adjusted",
    },
)
MULTI_LABEL = DataKind(
    is_multi_label=True,
    noun="label",
    plural="labels",
    metrics={name: _for_labels(metric) for name, metric in METRICS.items()},
    headline="macro_f1",
    class_metrics=("f1", "recall"),
    beside={
        "macro_f1": "Macro F1",
        "micro_f1": "Micro F1",
        "accuracy": "Exact match",
        "balanced_accuracy": "Balanced",
    },
)
