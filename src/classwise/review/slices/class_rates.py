"""Estimates each class's recall, precision and false-positive rate in each slice.

A class in a slice is a small test set of two classes: that one, and the rest. Laid side by side as
the classes of one sample, they are all estimated at once, by the methods of any other sample.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from classwise.inputs.predictions import Run, Sample
from classwise.metrics.catalogue import METRICS
from classwise.metrics.counts import Codes, Floats, Totals, tabulate, unit_codes
from classwise.metrics.estimate import Estimate
from classwise.metrics.metric import Given
from classwise.metrics.run_rows import RunRows
from classwise.review.counted_sample import CountedSample, SamplePair
from classwise.review.measures import Measure
from classwise.review.results.slices import ClassRates, RateTable

MOST_CELLS = 12_000  # This limits slices × classes × runs.
MOST_ENTRIES = 3_000_000  # This limits rows × classes × runs, where groups keep rows apart.
MOST_SET_ENTRIES = 100_000_000  # This limits the same where sets do, which is far less work.
LEAST_CLASSES = 2
RECALL, PRECISION = (
    Measure(METRICS[name], method)
    for name in ("recall", "precision")
    if (method := METRICS[name].method(Given()))
)


def affordable_classes(
    by_interest: Sequence[int], slices: int, samples: Mapping[str, SamplePair]
) -> list[int]:
    """Choose as many of the first classes as the limits allow, in their own order."""
    most = MOST_CELLS // (slices * len(samples))
    if grouped := [own.merged for _, own in samples.values() if own.merged.group is not None]:
        most = min(most, MOST_ENTRIES // sum(len(own.truth) for own in grouped))
    if with_sets := [own.merged for _, own in samples.values() if own.merged.sets]:
        most = min(most, MOST_SET_ENTRIES // sum(len(own.truth) for own in with_sets))
    return sorted(by_interest[: max(most, LEAST_CLASSES)])


def class_rates(
    column: str | None,
    classes: list[int],
    baseline: str,
    samples: Mapping[str, SamplePair],
    alphas: tuple[float, float],
) -> ClassRates:
    """Estimate the rates by a column, or in all rows. The alphas are a rate's and a change's."""
    slices = samples[baseline][1].partition(column).slices
    tables: dict[str, dict[str, RateTable]] = {}

    for name, (old_sample, sample) in samples.items():
        runs = dict.fromkeys([baseline, name] if old_sample is sample else [name])
        laid_out = _side_by_side(sample.merged, list(runs), column, slices, classes)
        new, old = laid_out.run(name).rows, None
        if name != baseline:
            if old_sample is not sample:
                laid_out = _side_by_side(old_sample.merged, [baseline], column, slices, classes)
            old = laid_out.run(baseline).rows
        tables[name] = _tables(old, new, alphas, slices)
    return ClassRates(classes=classes, by_run=tables)


def _tables(
    old: RunRows | None,
    new: RunRows,
    alphas: tuple[float, float],
    slices: int,
) -> dict[str, RateTable]:
    """The false-positive rate is what the recall of the rest leaves."""

    def of_class(values: Floats) -> Floats:
        return values[1::2].reshape(-1, slices)

    def of_rest(values: Floats) -> Floats:
        return values[::2].reshape(-1, slices)

    recall, precision = (own.estimate(new, alphas[0]) for own in (RECALL, PRECISION))
    changes: list[Estimate[Floats] | None] = [None, None]
    if old:
        changes = [own.change(old, new, alphas[1]) for own in (RECALL, PRECISION)]
    right, actual = new.confusion.right.count, new.confusion.actual.count
    return {
        "recall": RateTable(
            estimate=recall.mapped(of_class),
            change=changes[0] and changes[0].mapped(of_class),
            count=of_class(right),
            out_of=of_class(actual),
        ),
        "precision": RateTable(
            estimate=precision.mapped(of_class),
            change=changes[1] and changes[1].mapped(of_class),
            count=of_class(right),
            out_of=of_class(new.confusion.flagged.count),
        ),
        "false_positive_rate": RateTable(
            estimate=recall.mapped(lambda values: 1 - of_rest(values)),
            change=changes[0] and changes[0].mapped(lambda values: 0 - of_rest(values)),
            count=of_rest(actual - right).round(9),
            out_of=of_rest(actual),
        ),
    }


def _side_by_side(
    sample: Sample, runs: list[str], column: str | None, slices: int, classes: list[int]
) -> CountedSample:
    """Make a sample with two classes for each class in each slice: the rest, and then that one."""
    labels = [sample.truth, *(c for run in runs for c in sample.runs[run].repeats.values())]
    facts = unit_codes(sample.totals, sample.group)
    facts.append(sample.slices[column] if column else np.zeros_like(sample.truth))
    columns, totals = tabulate([*facts, *labels], sample.totals)
    facts, labels = columns[: len(facts)], columns[len(facts) :]

    parts = [
        tabulate([*facts, *(has_class(own).view(np.int8) for own in labels)], totals)
        for has_class in map(sample.has_class, classes)
    ]
    merged: list[Codes] = list(map(np.concatenate, zip(*(own for own, _ in parts), strict=True)))
    place = np.repeat(np.arange(len(classes), dtype=np.int32), [len(own.count) for _, own in parts])
    codes = (2 * (place * slices + merged[len(facts) - 1]) + own for own in merged[len(facts) :])
    laid_out = Sample(
        truth=next(codes),
        totals=Totals.joined([own for _, own in parts]),
        runs={run: Run({own: next(codes) for own in sample.runs[run].repeats}) for run in runs},
        group=None if sample.group is None else merged[0],
    )
    return CountedSample(laid_out, [""] * (2 * len(classes) * slices), {})
