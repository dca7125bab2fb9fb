"""What a review holds. Nothing here grows with the rows, and per-class results are columns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from classwise.inputs.predictions import Input
from classwise.metrics.confusion import Confusion, Shift
from classwise.metrics.counts import Flags, Floats
from classwise.metrics.estimate import Estimate
from classwise.metrics.scores import Curve, Reliability

SMALL_CLASS = 30  # rows
Outcome = Literal["better", "worse", "inconclusive", "identical"]


@dataclass(frozen=True, kw_only=True)
class TestSet:
    __test__ = False  # for pytest, which collects by name

    support: Floats  # each class's rows
    weight: Floats
    weighted: bool
    groups: int | None

    @property
    def rows(self) -> int:
        return round(float(self.support.sum()))

    @property
    def present(self) -> Flags:
        """The classes that balanced accuracy averages over."""
        return self.weight > 0

    @property
    def large(self) -> Flags:
        return self.present & (self.support >= SMALL_CLASS)

    @property
    def class_count(self) -> int:
        return int(self.present.sum())

    @property
    def chance(self) -> float:
        return 1 / self.class_count

    @property
    def shares(self) -> Floats:
        return self.weight / float(self.weight.sum())

    @property
    def largest(self) -> int:
        return int(self.weight.argmax())

    @property
    def majority_baseline(self) -> float:
        return float(self.shares[self.largest])

    @property
    def rarest(self) -> int:
        return int(np.where(self.present, self.support, np.inf).argmin())


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    """What other cut-offs would do, for two classes."""

    positive: int
    curve: Curve
    reliability: Reliability | None
    best: float
    best_balanced_accuracy: float
    current: float | None  # known only where classwise made the labels
    false_positive_rate: float  # of the labels as they are


@dataclass(frozen=True, kw_only=True)
class InvalidAnswers:
    """These are a run's predictions that are no class, without any text that may be private."""

    quoted: dict[str, float]  # the rows of each answer that is safe to quote, commonest first
    other_rows: float


@dataclass(frozen=True, kw_only=True)
class Model:
    name: str
    test_set: TestSet
    metrics: dict[str, Estimate[float]]
    per_class: dict[str, Estimate[Floats]]
    confusion: Confusion  # with one column for every prediction that is no class
    invalid_answers: InvalidAnswers
    repeats: dict[str, float]  # each one's balanced accuracy; empty without repeats
    at_prevalence: tuple[float, Floats] | None = None  # accuracy, and each class's precision
    thresholds: Thresholds | None = None
    scores_problem: str | None = None

    @property
    def balanced_accuracy(self) -> Estimate[float]:
        return self.metrics["balanced_accuracy"]

    @property
    def accuracy(self) -> Estimate[float]:
        return self.metrics["accuracy"]

    @property
    def recall(self) -> Estimate[Floats]:
        return self.per_class["recall"]

    @property
    def is_below_majority(self) -> bool:
        no_higher = round(self.accuracy.value - self.test_set.majority_baseline, 12) <= 0
        return no_higher and self.test_set.class_count > 1


@dataclass(frozen=True, kw_only=True)
class BrokenRow:
    id: str
    true: int


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """A candidate minus the baseline."""

    candidate: str
    outcome: Outcome
    balanced_accuracy: Estimate[float]
    accuracy: Estimate[float]
    p: dict[str, float]  # by metric; not adjusted
    recall: Estimate[Floats]
    contribution: Floats  # each class's part of the change in balanced accuracy
    large_classes: (
        Estimate[float] | None
    )  # balanced accuracy without the small ones, if there are both
    shift: Shift
    fixed: Floats | None  # each class's rows; None where unpaired
    broken: Floats | None
    broken_rows: tuple[BrokenRow, ...]
    spread_dominates: bool  # the repeats add more to the interval than the test rows do

    @property
    def paired(self) -> bool:
        return self.fixed is not None

    @cached_property
    def regressed(self) -> Flags:
        return self.recall.high < 0


@dataclass(frozen=True, kw_only=True)
class Slicing:
    """The headline numbers for each value of one column. Its rows are the baseline's."""

    column: str
    values: list[str]
    rows: Floats
    classes: Floats  # how many each slice's balanced accuracy averages over
    balanced_accuracy: dict[str, Estimate[Floats]]  # by run
    accuracy: dict[str, Estimate[Floats]]
    change: dict[str, Estimate[Floats]]  # in balanced accuracy, by candidate


@dataclass(frozen=True, kw_only=True)
class ConfidenceLevels:
    """The confidence of each kind of interval: the more questions are asked, the stricter."""

    rate: float
    verdict: float
    classes: float
    slices: float

    @property
    def large_classes(self) -> float:
        """Stricter, because the gate's false failures there add to those of the verdict."""
        return 1 - (1 - self.verdict) / 2


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    classes: np.ndarray[Any, np.dtype[np.object_]]
    models: dict[str, Model]  # best first
    baseline: Model
    comparisons: dict[str, Comparison]  # best first
    levels: ConfidenceLevels
    slices: tuple[Slicing, ...] = ()
    beta: float | None = None
    prevalence: Floats | None = None
    cheapest_constant: tuple[int, float] | None = None  # a class, and the cost of always saying it

    @property
    def test_set(self) -> TestSet:
        return self.baseline.test_set

    @property
    def best(self) -> Model:
        return next(iter(self.models.values()))

    @property
    def focus(self) -> Model:
        """The run that the verdict is about: the best candidate, a clear win coming first."""
        wins = (name for name, c in self.comparisons.items() if c.outcome == "better")
        return self.models[next(wins, next(iter(self.comparisons), self.baseline.name))]

    @property
    def one_test_set(self) -> bool:
        support = self.test_set.support
        return all(np.array_equal(m.test_set.support, support) for m in self.models.values())


@dataclass(frozen=True, kw_only=True)
class Finding:
    code: str
    severity: Literal["warning", "note"]
    title: str  # shared by all the findings that a report shows together
    message: str
    model: str | None = None


@dataclass(frozen=True, kw_only=True)
class Check:
    rule: str
    model: str
    passed: bool
    value: float
    bound: float | None  # None for a regression check that found no real fall to bound
    message: str


@dataclass(frozen=True, kw_only=True)
class Gate:
    checks: tuple[Check, ...]
    summary: str

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if not check.passed]

    @property
    def passed(self) -> bool:
        return not self.failures


@dataclass(frozen=True, kw_only=True)
class Verdict:
    headline: str
    details: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Review:
    """Its sentences are made of the typed pieces of `classwise.text`."""

    evaluation: Evaluation
    verdict: Verdict
    findings: tuple[Finding, ...]  # gravest first
    leads: dict[str, str]  # the first sentence of each section that has data
    gate: Gate | None
    inputs: tuple[Input, ...]
    title: str | None
    notes: str | None
