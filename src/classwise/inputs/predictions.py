"""What reading hands on: integer codes, whatever the files looked like."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from classwise.metrics.counts import Codes, Floats, Totals, tabulate


@dataclass(frozen=True)
class Note:
    """Something that was decided while reading. It becomes a finding."""

    code: str
    title: str
    message: str
    run: str | None = None
    grave: bool = False


@dataclass(frozen=True)
class Input:
    """A file or frame that was read, and which of its columns played which role."""

    path: str
    sha256: str | None
    rows: int
    runs: tuple[str, ...] = ()
    columns: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Scores:
    """A (rows × labels) array. For two classes it has one column, the positive class's."""

    values: Floats
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Run:
    """A model's predictions: one array of codes for each repeat, by the repeat's name."""

    repeats: dict[str, Codes]
    scores: tuple[Scores, ...] = ()  # of the repeats that have them
    threshold: float | None = None  # where the labels were made from the scores


@dataclass(frozen=True)
class Sample:
    """Test rows, and the runs that predicted them. Runs that share a sample are paired."""

    truth: Codes
    totals: Totals
    runs: dict[str, Run]
    slices: dict[str, Codes] = field(default_factory=dict)
    group: Codes | None = None
    row_id: Callable[[int], str | None] | None = None

    def counted(self) -> "Sample":
        """The same evidence with equal rows merged, if that leaves far fewer; no ids or scores."""
        columns = [self.truth, *self.slices.values()]
        columns += [codes for run in self.runs.values() for codes in run.repeats.values()]
        sizes = [int(column.max()) + 1 for column in columns]
        if self.group is not None or math.prod(sizes) > len(self.truth):
            return self
        merged, totals = tabulate(columns, self.totals)
        take = iter(merged).__next__
        return Sample(
            truth=take(),
            slices={name: take() for name in self.slices},
            runs={
                name: replace(run, repeats={repeat: take() for repeat in run.repeats}, scores=())
                for name, run in self.runs.items()
            },
            totals=totals,
        )


@dataclass(frozen=True)
class Predictions:
    """Codes index `classes`. A prediction past them is no class, and indexes `strays` next."""

    classes: np.ndarray[Any, np.dtype[np.object_]]
    strays: list[str]
    samples: list[Sample]
    runs: list[str]
    baseline: str
    slice_values: dict[str, list[str]]
    find_class: Callable[[str], int | None]  # a class's index, by any spelling that matches it
    costs: Floats | None = None  # true classes down; predicted across, then "other"
    inputs: tuple[Input, ...] = ()
    notes: tuple[Note, ...] = ()
