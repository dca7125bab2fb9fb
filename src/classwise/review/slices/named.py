"""Repeats the headline, the two accuracies and each class's rates for each value of a column."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from classwise.metrics.catalogue import DEFAULT
from classwise.metrics.counts import Floats
from classwise.metrics.estimate import UNDEFINED, Estimate
from classwise.metrics.kinds import MULTI_LABEL
from classwise.metrics.multi_label.methods import MEAN_BALANCED
from classwise.metrics.rates.partition import balanced, plain
from classwise.review.counted_sample import SamplePair
from classwise.review.measures import Measure
from classwise.review.results.evaluation import ConfidenceLevels, Slicing
from classwise.review.results.runs import Comparison
from classwise.review.results.testset import TestSet
from classwise.review.slices.class_rates import affordable_classes, class_rates

BALANCED = Measure(MULTI_LABEL.metrics[DEFAULT.name], MEAN_BALANCED)
ByRun = dict[str, Estimate[Floats]]


def slice_by(
    column: str,
    values: list[str],
    baseline: str,
    samples: Mapping[str, SamplePair],
    headline: Measure,
    levels: ConfidenceLevels,
    by_interest: Sequence[int],
) -> Slicing:
    """Estimate each run's numbers in every slice, and each candidate's change."""
    alpha, partition = 1 - levels.rate, samples[baseline][1].partition(column)
    hits = {run: own.hits(run, column) for run, (_, own) in samples.items()}
    by_slice, rows = partition.averages(plain).by_stratum, partition.cell_totals.count
    if samples[baseline][1].as_read.sets:
        balanced_accuracy, balanced_change = _each_alone(
            column, baseline, samples, BALANCED, levels
        )
        parts = [part and part.test_set for part in samples[baseline][1].parts(column)]
        class_counts = np.array([part.class_count if part else 0 for part in parts], float)
        class_rows = np.array(
            [part.support[headline.index] if part else 0 for part in parts], float
        )
    else:  # All the slices are then estimated at once.
        balanced_accuracy = {run: own.rate(balanced, alpha) for run, own in hits.items()}
        balanced_change = {
            run: hits[run]
            .against(old.hits(baseline, column))
            .difference(balanced, 1 - levels.slices)
            for run, (old, _) in samples.items()
            if run != baseline
        }
        class_counts = partition.averages(balanced).strata
        class_rows = by_slice(rows * (partition.label == headline.index))
    own, change = balanced_accuracy, balanced_change
    if headline.metric.name != DEFAULT.name:
        own, change = _each_alone(column, baseline, samples, headline, levels)
    classes = affordable_classes(by_interest, len(values), samples)
    alphas = alpha, (1 - levels.slices) / len(classes)
    return Slicing(
        column=column,
        values=values,
        rows=by_slice(rows),
        classes=class_counts,
        headline=own,
        change=change,
        balanced_accuracy=balanced_accuracy,
        accuracy={run: own.rate(plain, alpha) for run, own in hits.items()},
        balanced_change=balanced_change,
        class_rows=class_rows if headline.metric.per_class else None,
        rates=class_rates(column, classes, baseline, samples, alphas),
        overall_rates=class_rates(None, classes, baseline, samples, (alpha, 1 - levels.classes)),
    )


def classes_by_interest(
    headline: Measure, test_set: TestSet, comparisons: Mapping[str, Comparison]
) -> list[int]:
    """List the classes that have rows: the headline's, those that clearly fell, and the largest."""
    fell = np.zeros(len(test_set.support), bool)
    for comparison in comparisons.values():
        fell |= comparison.regressed
    is_named = headline.metric.per_class & (np.arange(len(fell)) == headline.index)
    order = np.lexsort((-test_set.support, ~fell, ~is_named))
    return [int(index) for index in order[test_set.present[order]]]


def _each_alone(
    column: str,
    baseline: str,
    samples: Mapping[str, SamplePair],
    measure: Measure,
    levels: ConfidenceLevels,
) -> tuple[ByRun, ByRun]:
    """Give each run's estimates in the slices, and each candidate's changes."""
    own, change = {}, {}
    for run, pair in samples.items():
        values, changes = zip(*_by_slice(column, run, baseline, pair, measure, levels), strict=True)
        own[run] = _stacked(values)
        if run != baseline:
            change[run] = _stacked(changes)
    return own, change


def _by_slice(
    column: str,
    run: str,
    baseline: str,
    samples: SamplePair,
    headline: Measure,
    levels: ConfidenceLevels,
) -> Iterator[tuple[Estimate[float], Estimate[float]]]:
    """Treat each slice as a test set of its own, which any metric can be estimated on."""
    for old_part, part in zip(*(sample.parts(column) for sample in samples), strict=True):
        old, new = old_part and old_part.run(baseline).rows, part and part.run(run).rows
        own = change = UNDEFINED
        if new and headline.method.is_available(new):
            own = headline.estimate(new, 1 - levels.rate).at(headline.index)
            if run != baseline and old and headline.method.is_available(old):
                change = headline.change(old, new, 1 - levels.slices).at(headline.index)
        yield own, change


def _stacked(estimates: Sequence[Estimate[float]]) -> Estimate[Floats]:
    value, low, high = np.array([(own.value, own.low, own.high) for own in estimates]).T
    return Estimate(value, low, high, any(own.rough for own in estimates))
