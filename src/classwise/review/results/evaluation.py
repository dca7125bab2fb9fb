"""Defines all the numbers that one test set gives."""

from typing import Any, Generic, Protocol, Self, TypeVar

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.metrics.counts import Floats
from classwise.metrics.estimate import Estimate
from classwise.metrics.kinds import DataKind
from classwise.metrics.metric import Metric
from classwise.review.results.examples import ExampleRows
from classwise.review.results.runs import Comparison, Model, Outcome
from classwise.review.results.slices import ClassRates, FoundSlice, SliceSearch
from classwise.review.results.testset import TestSet
from classwise.text import label


class Slicing(Struct, frozen=True, kw_only=True):
    """A slicing holds the headline numbers for each value of one column.

    Attributes:
        rows: This is the baseline's number of rows in each slice.
        classes: This is how many classes each slice's balanced accuracy averages over.
        headline: It is keyed by run, as the two accuracies are.
        change: This is each candidate's change in the headline.
        class_rows: Where the headline is one class's, these are that class's rows in each slice.
        rates: These are the classes' rates in each slice; `overall_rates` has all rows as one.
    """

    column: str
    values: list[str]
    rows: Floats
    classes: Floats
    headline: dict[str, Estimate[Floats]]
    change: dict[str, Estimate[Floats]]
    balanced_accuracy: dict[str, Estimate[Floats]]
    accuracy: dict[str, Estimate[Floats]]
    balanced_change: dict[str, Estimate[Floats]]
    class_rows: Floats | None = None
    rates: ClassRates
    overall_rates: ClassRates


class ConfidenceLevels(Struct, frozen=True, kw_only=True):
    """Each kind of interval has a confidence level, which is stricter the more there are of it.

    Attributes:
        rate: This is the level of a run's own rates.
        verdict: This is the level of a candidate's overall change.
        classes: This is the level of a change in one class's recall.
        slices: This is the level of a change in one slice.
        ties: This is the level at which a run is told from the best.
    """

    rate: float
    verdict: float
    classes: float
    slices: float
    ties: float

    @property
    def second_look(self) -> float:
        """Return the level of a change in which small classes count less, or not at all.

        It is stricter, because the gate's false failures there add to those of the verdict.
        """
        return 1 - (1 - self.verdict) / 2


class Judged(Protocol):
    """This is a comparison with the baseline, on one test set or on several."""

    @property
    def outcome(self) -> Outcome:
        """Return how the candidate's headline compares."""


Run = TypeVar("Run")
Change = TypeVar("Change", bound=Judged)


class Standings(Struct, Generic[Run, Change], frozen=True, kw_only=True):
    """Standings put the runs in order, on one test set or on the mean of several.

    Attributes:
        metric: This is the headline.
        models: They are keyed by name and come best first, as the `comparisons` do.
        chosen: This is the run that a reader has asked to see, in place of the best candidate.
    """

    metric: Metric
    models: dict[str, Run]
    baseline: Run
    comparisons: dict[str, Change]
    levels: ConfidenceLevels
    chosen: str | None = None

    def about(self, run: str) -> Self:
        """Return the same numbers with this run in focus."""
        return replace(self, chosen=run)

    @property
    def best(self) -> Run:
        """Return the run that has the best headline."""
        return next(iter(self.models.values()))

    @property
    def best_candidate(self) -> Run:
        """Return the best candidate, a clear win first; without any, the baseline."""
        wins = [name for name, own in self.comparisons.items() if own.outcome == "better"]
        names = wins or list(self.comparisons)
        return self.models[names[0]] if names else self.baseline

    @property
    def focus(self) -> Run:
        """Return the run that the words are about."""
        return self.best_candidate if self.chosen is None else self.models[self.chosen]


class Evaluation(Standings[Model, Comparison], frozen=True, kw_only=True):
    """An evaluation holds all the numbers of a review, and none of its words.

    Attributes:
        kind: It says whether the classes are labels, of which a row has any number.
        classes: These are the classes' names.
        metrics: These are all that were estimated, by name.
        examples: These are a few rows to read. Counted inputs have none.
        search: This is the search for slices, if one was asked for.
        costs: True classes go down, and predicted ones across.
        prevalence: This is each class's share in production, if that was given.
        cheapest_constants: Each kind of cost has the cheapest class to answer always, and its cost.
    """

    kind: DataKind
    classes: np.ndarray[Any, np.dtype[np.object_]]
    metrics: dict[str, Metric]
    slices: tuple[Slicing, ...] = ()
    examples: ExampleRows | None = None
    search: SliceSearch | None = None
    has_unused_columns: bool = False
    beta: float | None = None
    costs: Floats | None = None
    prevalence: Floats | None = None
    cheapest_constants: dict[str, tuple[int, float]]

    @property
    def cost(self) -> Metric | None:
        """Return the cost that the words use: production's where it is known."""
        return self.metrics.get("production_cost") or self.metrics.get("cost")

    @property
    def test_set(self) -> TestSet:
        """Return the baseline's test set."""
        return self.baseline.test_set

    @property
    def one_test_set(self) -> bool:
        """Tell whether every run was scored on the same number of rows of each class."""
        support = self.test_set.support
        return all(np.array_equal(m.test_set.support, support) for m in self.models.values())

    @property
    def found_slices(self) -> tuple[FoundSlice, ...]:
        """Return what the search found, if there was one."""
        return self.search.found if self.search else ()

    @property
    def search_may_help(self) -> bool:
        """Tell whether a candidate fell, and columns that were not searched might say where."""
        paired = (own for own in self.comparisons.values() if own.paired)
        fell = any(own.outcome == "worse" or own.regressed.any() for own in paired)
        return fell and self.has_unused_columns and self.search is None

    def class_name(self, index: int) -> str:
        """Write a class's name as a piece of a sentence."""
        return label(self.classes[index], self.kind.noun)

    def class_scores(self, run: Model) -> Estimate[Floats]:
        """Return what ranks a run's classes: their recall, or the labels' F1."""
        return run.per_class[self.kind.class_metric.name]

    def rows_lost(self, comparison: Comparison) -> Floats | None:
        """Return how many more rows of each class are wrong; None if weighted, or other rows."""
        if self.test_set.weighted or not self.one_test_set:
            return None
        return (-comparison.recall.value * self.test_set.support).round()
