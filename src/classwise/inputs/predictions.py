"""What reading hands on: integer codes, whatever the files looked like."""

from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.inputs.origins import RowOrigins
from classwise.metrics.counts import (
    Codes,
    Flags,
    Floats,
    Totals,
    look_up,
    sums,
)
from classwise.metrics.kinds import MULTI_LABEL, SINGLE_LABEL, DataKind
from classwise.metrics.multi_label.label_sets import LabelSets

DEFAULT_THRESHOLD = 0.5
EMPTY_SLICE = "(empty)"  # This is the value of the rows whose cell in a slice column is empty.


class Note(Struct, frozen=True):
    """Something that was decided while reading. It becomes a finding: a warning, if grave."""

    code: str
    title: str
    message: str
    run: str | None = None
    grave: bool = False

    @classmethod
    def rows_left_out(cls, message: str, *, grave: bool = False) -> Self:
        """Say that the numbers are without some rows, as several stages may."""
        return cls("rows-left-out", "Some rows were left out.", message, grave=grave)


class Input(Struct, frozen=True):
    """A file or frame that was read, and which of its columns played which role."""

    path: str
    sha256: str | None
    rows: int
    runs: tuple[str, ...] = ()
    columns: dict[str, list[str]] = {}


class Reading(Struct, frozen=True):
    """How the files were read: as one sentence, and as the flags that would read them so again."""

    summary: str = ""
    flags: str = ""


class Scores(Struct, frozen=True):
    """A (rows × labels) array. For two classes it has one column, the positive class's."""

    values: Floats
    labels: tuple[str, ...]


class Run(Struct, frozen=True):
    """A model's predictions: one array of codes for each repeat, by the repeat's name."""

    repeats: dict[str, Codes]
    scores: tuple[Scores, ...] = ()  # Only the repeats that have scores are here.
    threshold: float | None = None  # It is known where the labels were made from the scores.


class Sample(Struct, frozen=True):
    """Test rows, and the runs that predicted them. Runs that share a sample are paired."""

    truth: Codes
    totals: Totals
    runs: dict[str, Run]
    slices: dict[str, Codes] = {}
    group: Codes | None = None
    origins: RowOrigins | None = None  # Counted rows have none.
    sets: LabelSets | None = None  # In multi-label data, a code stands for one of these.

    def has_class(self, index: int) -> Callable[[Codes], Flags]:
        """Make the test of which true or predicted codes are a class, or hold that label."""
        if self.sets is None:
            return lambda codes: codes == index
        having = self.sets.having(self.sets.labels == index)
        return lambda codes: look_up(having, codes)

    def by_class(self, amounts: Floats, classes: int) -> Floats:
        """Add up an amount of each row, for each true class or label."""
        return (self.sets.total if self.sets else sums)(self.truth, amounts, classes)

    def support(self, classes: int) -> Floats:
        """Count the rows of each true class or label."""
        if self.totals.single and not self.sets:
            return sums(self.truth, None, classes)
        return self.by_class(self.totals.count, classes)

    def marks(self, classes: Iterable[str]) -> np.ndarray[Any, np.dtype[np.uint64]]:
        """Give each row a number for its truth, by the classes' names and not by their codes."""
        marks = np.array([hash(name) | 1 for name in classes]).view(np.uint64)
        return look_up(self.sets.sum_over(marks) * 2 + 1 if self.sets else marks, self.truth)

    def take(self, rows: Codes) -> "Sample":
        """Choose some rows. The result has no slices or origins."""
        runs = {
            name: replace(
                run,
                repeats={repeat: codes[rows] for repeat, codes in run.repeats.items()},
                scores=tuple(replace(own, values=own.values[rows]) for own in run.scores),
            )
            for name, run in self.runs.items()
        }
        group = None if self.group is None else np.unique(self.group[rows], return_inverse=True)[1]
        return Sample(self.truth[rows], self.totals.take(rows), runs, group=group, sets=self.sets)


class TestSetChange(Struct, frozen=True, kw_only=True):
    """The baseline's rows of each class, and how many of them a candidate lacks or relabels."""

    classes: list[str]
    rows: Floats
    lost: Floats
    all_rows: float  # These two are no sums where a row has any number of labels.
    all_lost: float


class Predictions(Struct, frozen=True, kw_only=True):
    """Every run's answers. Codes index `classes`, and past them `strays`, which are no class."""

    classes: np.ndarray[Any, np.dtype[np.object_]]
    strays: list[str]
    samples: list[Sample]
    runs: list[str]
    baseline: str
    slice_values: dict[str, list[str]] = {}
    find_class: Callable[[str], int | None] = lambda _: None  # It takes any spelling of a class.
    costs: Floats | None = None  # True classes go down; predicted ones across, and then "other".
    inputs: tuple[Input, ...] = ()
    changes: dict[str, TestSetChange] = {}  # Only a gate asks for them.
    # It gives a run on all its own rows, if those are more than it shares with the others.
    alone: Callable[[str], "Predictions | None"] = lambda _: None
    further: tuple["Predictions", ...] = ()  # These are the candidates with each further baseline.
    reading: Reading = Reading()
    notes: tuple[Note, ...] = ()
    are_positions: bool = False  # The classes are only the places of a question's choices.
    test_sets: int = 1  # The review has so many test sets, of which this is one.
    twins: int = 1  # So many of them have these very rows.

    @property
    def every_run(self) -> list[str]:
        """List the runs, and then the further baselines."""
        return [*self.runs, *(lineup.baseline for lineup in self.further)]

    @property
    def kind(self) -> DataKind:
        """Whether a row has one class, or any number of labels."""
        return SINGLE_LABEL if self.samples[0].sets is None else MULTI_LABEL
