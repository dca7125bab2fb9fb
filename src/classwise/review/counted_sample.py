"""Counts a sample once, for all the runs and rates that need it."""

from functools import cached_property

from classwise.inputs.predictions import Sample
from classwise.metrics.partition import Partition
from classwise.metrics.rates import Hits
from classwise.review.results import TestSet


class CountedSample:
    """A counted sample is a set of test rows, with every count that has been made of them.

    Attributes:
        rows: This is the sample as it was read, since scores and example ids need single rows.
        counted: This is the sample with its equal rows merged.
        classes: This is the number of classes.
    """

    def __init__(self, rows: Sample, classes: int, slice_sizes: dict[str, int]) -> None:
        self.rows = rows
        self.counted = rows.counted()
        self.classes = classes
        self._slice_sizes = slice_sizes
        self._partitions: dict[str | None, Partition] = {}
        self._hits: dict[tuple[str, str | None], Hits] = {}

    def partition(self, column: str | None = None) -> Partition:
        """Return the rows sorted into cells by class, and by a slice column if one is named."""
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
        """Return which rows a run gets right, in the partition by that slice column."""
        if (run, column) not in self._hits:
            repeats = self.counted.runs[run].repeats.values()
            right = [codes == self.counted.truth for codes in repeats]
            self._hits[run, column] = Hits(self.partition(column), right)
        return self._hits[run, column]

    @cached_property
    def test_set(self) -> TestSet:
        """Return the sample's description: each class's rows and weight, and its groups."""
        totals, group = self.partition().cell_totals, self.counted.group
        groups = None if group is None else int(group.max()) + 1
        return TestSet(
            support=totals.count, weight=totals.weight, weighted=totals.weighted, groups=groups
        )
