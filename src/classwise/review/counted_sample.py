"""Counts a sample once, for all the runs and rates that need it."""

import math
from collections.abc import Container, Mapping, Sequence
from functools import partial

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.inputs.predictions import Predictions, Sample
from classwise.metrics.counts import (
    MOST_COMBINATIONS,
    Codes,
    rows_by_code,
    sums,
    tabulate,
    unit_codes,
)
from classwise.metrics.intervals.units import Units
from classwise.metrics.multi_label.label_sets import LabelSets
from classwise.metrics.multi_label.rows import SetRows
from classwise.metrics.rates.hits import Hits
from classwise.metrics.rates.partition import Partition
from classwise.metrics.run_rows import RunRows
from classwise.remember import lazy, remembered
from classwise.review.results.testset import LabelTestSet, TestSet
from classwise.review.scores import UsableScores, usable_scores


class CountedRun(Struct, frozen=True):
    """A run on its sample, with the work that its metrics share. It is as large as the rows."""

    name: str
    sample: "CountedSample"
    rows: RunRows
    scores: UsableScores

    def lightened(self, kept: Container[object]) -> "CountedRun":
        """Give it without what only its own numbers needed, but for these methods' influences."""
        rows = self.rows.lightened(kept)
        return replace(self, rows=rows, scores=replace(self.scores, tables=rows.scores))


class CountedSample:
    """A counted sample is a set of test rows, with every count that has been made of them.

    Attributes:
        as_read: This is the sample with its single rows, which scores need.
        merged: This is the sample with its equal rows merged.
        classes: These are the names of the classes.
    """

    def __init__(self, sample: Sample, classes: Sequence[str], slice_sizes: dict[str, int]) -> None:
        self.as_read = sample
        self.merged = _merged(sample)
        self.classes = classes
        self._slice_sizes = slice_sizes

    @remembered
    def partition(self, column: str | None) -> Partition:
        """Return the rows sorted into cells by class, and by a slice column if one is named."""
        sample = self.merged
        by_slice = (sample.slices[column], self._slice_sizes[column]) if column else (None, 1)
        return Partition.of(*self._strata(), sample.totals, sample.group, *by_slice)

    def _strata(self) -> tuple[Codes, int]:
        """Give each row's class, and their number. Rows with sets of labels are all of one."""
        truth = self.merged.truth
        return (
            (np.zeros(len(truth), np.int8), 1) if self.as_read.sets else (truth, len(self.classes))
        )

    @remembered
    def hits(self, run: str, column: str | None) -> Hits:
        """Return which rows a run gets right, in the partition by that slice column."""
        repeats = self.merged.runs[run].repeats.values()
        return Hits(self.partition(column), [codes == self.merged.truth for codes in repeats])

    def run(self, name: str) -> CountedRun:
        """Prepare a run for its metrics. It is not kept here, as it grows with every one."""
        merged, scores = self.merged, UsableScores()
        if self.as_read.runs[name].scores:
            sample, units = self._with_weight
            scores = usable_scores(sample.runs[name], sample, units, self.classes)
        repeats = list(merged.runs[name].repeats.values())
        make = partial(SetRows, sets=merged.sets) if merged.sets else RunRows
        rows = make(
            truth=merged.truth,
            group=merged.group,
            repeats=repeats,
            hits=self.hits(name, None),
            scores=scores.tables,
        )
        return CountedRun(name, self, rows, scores)

    @remembered
    def parts(self, column: str) -> list["CountedSample | None"]:
        """Return each slice as a sample of its own, or None if it has no weight."""
        sample = (
            self.as_read if any(run.scores for run in self.as_read.runs.values()) else self.merged
        )
        return [
            CountedSample(sample.take(rows), self.classes, {})
            if sample.totals.weight[rows].any()
            else None
            for rows in rows_by_code(sample.slices[column], self._slice_sizes[column])
        ]

    @lazy
    def _with_weight(self) -> tuple[Sample, Units]:
        """A row without weight has no place on a curve."""
        sample, totals = self.as_read, self.as_read.totals
        if totals.weighted and not totals.weight.all():
            sample = sample.take(np.flatnonzero(totals.weight))
        return sample, Units(sample.totals, sample.group)

    @lazy
    def test_set(self) -> TestSet:
        """Return the sample's description: each class's rows and weight, and its groups."""
        totals, group = self.partition(None).cell_totals, self.merged.group
        groups = None if group is None else int(group.max()) + 1
        if self.merged.sets:
            return _label_test_set(self.merged, self.merged.sets, groups)
        return TestSet(
            support=totals.count, weight=totals.weight, weighted=totals.weighted, groups=groups
        )


def _merged(sample: Sample) -> Sample:
    """Merge equal rows, if that leaves far fewer. The result has no origins or scores.

    Rows in groups are merged even if few are equal, since that also sorts them by group, and so
    every later pass over them stays in the processor's cache.
    """
    first = unit_codes(sample.totals, sample.group)
    columns = [sample.truth, *sample.slices.values()]
    columns += [codes for run in sample.runs.values() for codes in run.repeats.values()]
    combinations = math.prod(int(column.max()) + 1 for column in [*first, *columns])
    if combinations > (len(sample.truth) if sample.group is None else MOST_COMBINATIONS):
        return sample
    merged, totals = tabulate([*first, *columns], sample.totals)
    narrowed = (
        own.astype(old.dtype) for own, old in zip(merged[len(first) :], columns, strict=True)
    )
    return Sample(
        truth=next(narrowed),
        slices={name: next(narrowed) for name in sample.slices},
        runs={
            name: replace(run, repeats={own: next(narrowed) for own in run.repeats}, scores=())
            for name, run in sample.runs.items()
        },
        totals=totals,
        group=None if sample.group is None else merged[0],
        sets=sample.sets,
    )


def _label_test_set(sample: Sample, sets: LabelSets, groups: int | None) -> TestSet:
    totals = sample.totals
    support = sample.support(sets.classes)
    by_set = sums(sample.truth, totals.weight, 0)
    # Among equals the labels decide, so that the order of the rows changes nothing.
    tied = np.flatnonzero(by_set == by_set.max())
    marks = sets.sum_over(np.arange(sets.classes) ** 2 + 1)[tied] if len(tied) > 1 else tied
    return LabelTestSet(
        support=support,
        weight=sample.by_class(totals.weight, sets.classes) if totals.weighted else support,
        weighted=totals.weighted,
        groups=groups,
        all_rows=round(float(totals.count.sum())),
        all_weight=float(by_set.sum()),
        commonest_set=sets.of(int(tied[marks.argmin()])),
        commonest_weight=float(by_set.max()),
    )


SamplePair = tuple[CountedSample, CountedSample]  # These are the baseline's and a run's.


def count_samples(predictions: Predictions) -> list[CountedSample]:
    """Count each of the samples."""
    sizes = {column: len(values) for column, values in predictions.slice_values.items()}
    classes = predictions.classes.tolist()
    return [CountedSample(sample, classes, sizes) for sample in predictions.samples]


def sample_pairs(
    predictions: Predictions, samples: Sequence[CountedSample]
) -> dict[str, SamplePair]:
    """Give each run's sample after the baseline's. An engine counts that again for each run."""
    own = {run: next(s for s in samples if run in s.as_read.runs) for run in predictions.runs}
    baseline = predictions.baseline
    return {run: (s if baseline in s.as_read.runs else own[baseline], s) for run, s in own.items()}


def shared_samples(
    samples: Mapping[str, SamplePair], baseline: str, one: str, other: str
) -> tuple[CountedSample, CountedSample]:
    """Give two runs' samples. The baseline is on every candidate's, if it can be."""
    if one == baseline:
        return samples[other]
    return samples[one][::-1] if other == baseline else (samples[one][1], samples[other][1])
