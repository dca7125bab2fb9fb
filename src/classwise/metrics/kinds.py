"""Says what differs between data with one class a row, and data with any number of labels."""

import copyreg
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from classwise.metrics.catalogue import DEFAULT, METRICS, ONLY_FOR_LABELS
from classwise.metrics.methods import Method
from classwise.metrics.metric import Given, Metric
from classwise.metrics.multi_label.methods import OfEachLabel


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
        return _look_up(metric.name, metric.argument, metric.label, self.is_multi_label)


def _look_up(name: str, argument: float | None, label: str | None, is_multi_label: bool) -> Metric:
    """Find a metric in its kind's table, and fill in its number and its class."""
    table = (MULTI_LABEL if is_multi_label else SINGLE_LABEL).metrics
    listed = table.get(name) or table[name.partition("(")[0]].with_argument(argument or 0)
    return replace(listed, label=label)


def _by_name(metric: Metric) -> tuple[Any, ...]:
    """Pickle a metric by name, because a report must pickle and the table's functions cannot."""
    return _look_up, (metric.name, metric.argument, metric.label, metric.is_multi_label)


copyreg.pickle(Metric, _by_name)


def _for_labels(metric: Metric) -> Metric:
    """Reword a metric, and give it the method that labels need."""
    metric = replace(metric, meaning=metric.meaning.replace("class", "label"), is_multi_label=True)
    if (own := metric.for_labels) is None:
        needs = "one class a row, and this is multi-label data"
        return replace(metric, method=lambda _: None, needs=needs)
    if metric.needs == ONLY_FOR_LABELS:
        metric = replace(metric, needs="", on_request=False)

    def choose(given: Given) -> Method | None:
        if own.method:
            return own.method
        method = metric.method(given)
        return OfEachLabel(method) if method and metric.per_class else method

    title, meaning = own.title or metric.title, own.meaning or metric.meaning
    return replace(metric, method=choose, title=title, meaning=meaning)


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
