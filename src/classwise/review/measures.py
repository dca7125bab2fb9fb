"""Chooses the metrics of one review, and binds each to its costs, its classes and its method."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.predictions import Predictions
from classwise.metrics.counts import Floats
from classwise.metrics.estimate import Estimate
from classwise.metrics.methods import Method
from classwise.metrics.metric import Given, Metric
from classwise.metrics.run_rows import RunRows
from classwise.review.counted_sample import SamplePair
from classwise.review.metric_names import EVERY_CLASS
from classwise.text import quoted, suggestion


class Measure(Struct, frozen=True):
    """A metric that is ready to be estimated. The headline's `index` is its class, or else 0."""

    metric: Metric
    method: Method
    index: int = 0

    def estimate(self, run: RunRows, alpha: float) -> Estimate[Floats]:
        """Estimate a run's value, or its value for each class."""
        return self.metric.bounded(self.method.estimate(run, alpha))

    def change(self, old: RunRows, new: RunRows, alpha: float) -> Estimate[Floats]:
        """Estimate the new run's values minus the old one's."""
        return self.metric.bounded(self.method.change(old, new, alpha), is_change=True)


def choose_measures(
    named: Sequence[Metric], predictions: Predictions, given: Given
) -> tuple[Measure, dict[str, Measure]]:
    """Give the headline, which is named first; and all that is named or that every review has."""
    kind = predictions.kind
    named = list(map(kind.own, named))
    usual = {name: metric for name, metric in kind.metrics.items() if not metric.on_request}
    measures = {}
    for name, metric in (usual | {metric.name: metric for metric in named}).items():
        classes = {i for own in named if own.name == name for i in named_classes(own, predictions)}
        if method := metric.method(
            replace(given, argument=metric.argument, classes=sorted(classes))
        ):
            measures[name] = Measure(replace(metric, label=None), method)
    for metric in named:
        if metric.name not in measures:
            raise lacking(metric)

    headline = named[0]
    [index] = named_classes(headline, predictions) or [0]
    label = predictions.classes[index] if headline.per_class else None
    return Measure(replace(headline, label=label), measures[headline.name].method, index), measures


def check_available(headline: Measure, samples: Mapping[str, SamplePair]) -> None:
    """Refuse a headline that a run cannot give, before anything is estimated."""
    if not headline.metric.needs:
        return
    by_positive = {}
    for name, (_, sample) in samples.items():
        run = sample.run(name)
        if not headline.method.is_available(run.rows):
            why = f" that can be used: {run.scores.problem}" if run.scores.problem else ""
            raise lacking(headline.metric, f", and {quoted(name)} has none{why}")
        if headline.metric.of_positive and run.scores.positive is not None:
            positive = sample.classes[run.scores.positive]
            by_positive[positive] = f"{quoted(name)} scores {quoted(positive)}"
    if len(by_positive) > 1:
        raise InputError(
            f"{quoted(headline.metric.full_name)} needs scores for the same class, but "
            + " and ".join(by_positive.values()),
            "--positive names that class; scores that are no probabilities must be saved for it",
        )


def named_classes(metric: Metric, predictions: Predictions) -> list[int]:
    """Find the classes that a metric is named for."""
    if metric.label in (None, EVERY_CLASS):
        return list(range(len(predictions.classes))) if metric.label else []
    if (index := predictions.find_class(str(metric.label))) is None:
        raise InputError(
            f"{quoted(metric.full_name)} names {quoted(metric.label)}, "
            f"which is no {predictions.kind.noun}",
            suggestion(str(metric.label), predictions.classes),
        )
    return [index]


def lacking(metric: Metric, reason: str = "") -> InputError:
    """Say what a metric needs that the review does not have."""
    hint = "--score-column names them; docs/inputs.md says how to save them"
    return InputError(
        f"{quoted(metric.full_name)} needs {metric.needs}{reason}",
        hint if metric.needs_scores else None,
    )
