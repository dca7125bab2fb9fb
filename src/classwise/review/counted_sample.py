"""One sample, counted once and shared by every question that is asked of it."""

from functools import cached_property

from classwise.inputs.predictions import Sample
from classwise.metrics.layout import Layout
from classwise.metrics.rates import Marks
from classwise.review.results import TestSet


class CountedSample:
    def __init__(self, rows: Sample, classes: int, slice_sizes: dict[str, int]) -> None:
        self.rows = rows  # for what needs single rows: scores and example ids
        self.counted = rows.counted()
        self.classes = classes
        self._slice_sizes = slice_sizes
        self._layouts: dict[str | None, Layout] = {}
        self._marks: dict[tuple[str, str | None], Marks] = {}

    def layout(self, column: str | None = None) -> Layout:
        """Of all the rows, or by the values of a slice column."""
        if column not in self._layouts:
            sample = self.counted
            part, parts = (
                (sample.slices[column], self._slice_sizes[column]) if column else (None, 1)
            )
            self._layouts[column] = Layout.of(
                sample.truth, self.classes, sample.totals, sample.group, part, parts
            )
        return self._layouts[column]

    def marks(self, run: str, column: str | None = None) -> Marks:
        if (run, column) not in self._marks:
            repeats = self.counted.runs[run].repeats.values()
            hits = [codes == self.counted.truth for codes in repeats]
            self._marks[run, column] = Marks(self.layout(column), hits)
        return self._marks[run, column]

    @cached_property
    def test_set(self) -> TestSet:
        totals, group = self.layout().totals, self.counted.group
        groups = None if group is None else int(group.max()) + 1
        return TestSet(totals.count, totals.weight, totals.weighted, groups)
