"""One sample, counted once and shared by every question that is asked of it."""

from functools import cached_property

from classwise.inputs.predictions import Sample
from classwise.metrics.partition import Partition
from classwise.metrics.rates import Hits
from classwise.review.results import TestSet


class CountedSample:
    def __init__(self, rows: Sample, classes: int, slice_sizes: dict[str, int]) -> None:
        self.rows = rows  # for what needs single rows: scores and example ids
        self.counted = rows.counted()
        self.classes = classes
        self._slice_sizes = slice_sizes
        self._partitions: dict[str | None, Partition] = {}
        self._hits: dict[tuple[str, str | None], Hits] = {}

    def partition(self, column: str | None = None) -> Partition:
        """Of all the rows, or by the values of a slice column."""
        if column not in self._partitions:
            sample = self.counted
            row_slice, slices = (
                (sample.slices[column], self._slice_sizes[column]) if column else (None, 1)
            )
            self._partitions[column] = Partition.of(
                sample.truth, self.classes, sample.totals, sample.group, row_slice, slices
            )
        return self._partitions[column]

    def hits(self, run: str, column: str | None = None) -> Hits:
        if (run, column) not in self._hits:
            repeats = self.counted.runs[run].repeats.values()
            right = [codes == self.counted.truth for codes in repeats]
            self._hits[run, column] = Hits(self.partition(column), right)
        return self._hits[run, column]

    @cached_property
    def test_set(self) -> TestSet:
        totals, group = self.partition().cell_totals, self.counted.group
        groups = None if group is None else int(group.max()) + 1
        return TestSet(
            support=totals.count, weight=totals.weight, weighted=totals.weighted, groups=groups
        )
