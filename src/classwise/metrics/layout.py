"""How a sample's rows fall into cells, and the questions that can be asked of those cells."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from classwise.metrics.counts import Codes, Flags, Floats, Totals, distinct, ratio, sums
from classwise.metrics.groups import Clusters, Grouping


@dataclass(frozen=True)
class Questions:
    """Cells gathered into strata, and strata into questions.

    A question's answer is the plain mean over those of its strata that have weight.
    """

    layout: "Layout"
    stratum: Codes  # of each cell
    question: Codes  # of each stratum
    count: int

    def by_stratum(self, by_cell: Floats) -> Floats:
        return sums(self.stratum, by_cell, len(self.question))

    @cached_property
    def weight(self) -> Floats:
        return self.by_stratum(self.layout.totals.weight)

    @cached_property
    def strata(self) -> Floats:
        """How many strata each question averages over."""
        return sums(self.question, self.weight > 0, self.count)

    @cached_property
    def share(self) -> Floats:
        """Each stratum's share of its question's answer."""
        return (self.weight > 0) / np.maximum(self.strata, 1)[self.question]

    def answer(self, right_by_cell: Floats) -> Floats:
        """The rates, given the weight of the rows that are right in each cell."""
        rates = np.nan_to_num(ratio(self.by_stratum(right_by_cell), self.weight))
        return np.minimum(ratio(sums(self.question, rates, self.count), self.strata), 1)

    @cached_property
    def grouping(self) -> Grouping | None:
        if self.layout.clusters is None:
            return None
        part = np.nan_to_num(ratio(self.share, self.weight))
        return Grouping.of(self.layout.clusters, self.stratum, self.question, self.count, part)


Ask = Callable[["Layout"], Questions]


@dataclass(frozen=True)
class Layout:
    """A sample's rows in cells: one for each class that occurs in each slice."""

    cell: Codes  # of each row
    mass: Totals  # of each row
    label: Codes  # of each cell
    labels: int
    part: Codes  # each cell's slice
    parts: int
    clusters: Clusters | None
    _asked: dict[Ask, Questions] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        label: Codes,
        labels: int,
        mass: Totals,
        group: Codes | None = None,
        part: Codes | None = None,
        parts: int = 1,
    ) -> "Layout":
        cell_label: Codes = np.arange(labels)
        cell, cell_part = label, np.zeros_like(cell_label)
        if part is not None:
            cell, (cell_part, cell_label) = distinct([part, label], [parts, labels])
        clusters = None if group is None else Clusters.of(cell, len(cell_label), group, mass)
        return cls(cell, mass, cell_label, labels, cell_part, parts, clusters)

    @property
    def cells(self) -> int:
        return len(self.label)

    @cached_property
    def totals(self) -> Totals:
        return self.mass.total(self.cell, self.cells)

    def questions(self, ask: Ask) -> Questions:
        """The questions, prepared once for all the runs that share these rows."""
        if ask not in self._asked:
            self._asked[ask] = ask(self)
        return self._asked[ask]


def balanced(layout: Layout) -> Questions:
    """Balanced accuracy in each slice."""
    return Questions(layout, np.arange(layout.cells), layout.part, layout.parts)


def plain(layout: Layout) -> Questions:
    """Plain accuracy in each slice."""
    return Questions(layout, layout.part, np.arange(layout.parts), layout.parts)


def by_class(layout: Layout) -> Questions:
    """The share of each class's rows that are right."""
    return Questions(layout, layout.label, np.arange(layout.labels), layout.labels)


def balanced_over(chosen: Flags) -> Ask:
    """Two balanced accuracies: over the chosen classes, and over the rest."""
    return lambda layout: Questions(layout, layout.label, np.where(chosen, 0, 1), 2)
