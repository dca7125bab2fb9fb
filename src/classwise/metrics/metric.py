"""Defines what a metric is: its words, unit, range and direction, and how it is estimated."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise import text
from classwise.metrics.counts import Flags, Floats
from classwise.metrics.estimate import Direction, Estimate
from classwise.metrics.methods import Method


class Unit(Struct, frozen=True, kw_only=True):
    """How a metric's numbers are written.

    Attributes:
        write: It writes a value, as `bare` does without the sign of its unit.
        size: It writes how large a change is, without a sign.
        noun: This follows such a size.
    """

    write: Callable[[float], str]
    bare: Callable[[float], str]
    size: Callable[[float], str]
    noun: str = ""

    def amount(self, change: float) -> str:
        """Write how large a change is, with its noun: "3.2 points"."""
        size = self.size(change)
        return f"{size} {self.noun.removesuffix('s') if size == '1' else self.noun}".strip()

    def signed(self, change: float) -> str:
        """Write a change with its sign: "+3.2"."""
        return text.signed(change, self.size)


RATE = Unit(write=text.percent, bare=text.hundredths, size=text.difference, noun="points")
NUMBER = Unit(write=text.decimal, bare=text.decimal, size=lambda change: text.decimal(abs(change)))
ROWS = Unit(
    write=text.amount, bare=text.amount, size=lambda change: text.amount(abs(change)), noun="rows"
)


class Given(Struct, frozen=True, kw_only=True):
    """What a review is given that some metrics need.

    Attributes:
        argument: This is the number in the metric's own brackets.
        classes: These are the classes for which the headline or a rule names the metric.
    """

    costs: Floats | None = None
    prevalence: Floats | None = None
    beta: float | None = None
    argument: float | None = None
    classes: Sequence[int] = ()


class ForLabels(Struct, frozen=True, kw_only=True):
    """What differs in a metric of multi-label data, beyond "label" for "class" in its meaning."""

    method: Method | None = None
    title: str | None = None
    meaning: str | None = None


class Metric(Struct, frozen=True, kw_only=True):
    """A kind of number that a review gives for each run, or for each of its classes.

    Attributes:
        meaning: This says what it is, as a clause that follows its title.
        method: It says how to estimate it, or gives None if the review lacks what it `needs`.
        least: This is its lowest possible value, as `most` is its highest.
        of_positive: It is true if, of two classes, it depends on which one the scores are for.
        on_request: It is true if only the headline or a rule brings it into a review.
        argument: This is the number in its brackets; NaN if it needs one and has none yet.
        for_labels: Without it, the metric is refused for multi-label data.
        label: This is the one class that a headline or a rule is about.
        is_multi_label: It is true of the copy that multi-label data uses.
    """

    name: str
    title: str
    meaning: str
    method: Callable[[Given], Method | None]
    unit: Unit = RATE
    least: float = 0
    most: float = 1
    lower_is_better: bool = False
    per_class: bool = False
    of_positive: bool = False
    needs: str = ""
    on_request: bool = False
    argument: float | None = None
    for_labels: ForLabels | None = None
    label: str | None = None
    is_multi_label: bool = False

    @property
    def sign(self) -> int:
        """The factor that makes a gain positive."""
        return -1 if self.lower_is_better else 1

    @property
    def needs_scores(self) -> bool:
        """Whether it is a metric of the scores, which no threshold moves."""
        return "scores" in self.needs

    @property
    def full_name(self) -> str:
        """The name with its class, as `--metric` takes it."""
        return self.name if self.label is None else f"{self.name}[{self.label}]"

    @property
    def heading(self) -> str:
        """The title with its class, as a sentence of typed pieces."""
        if self.label is None:
            return self.title
        return (
            f"{self.title} of {text.label(self.label, 'label' if self.is_multi_label else 'class')}"
        )

    @property
    def in_a_sentence(self) -> str:
        """The heading as it is written within a sentence, where only a name has capitals."""
        is_a_name = self.title.startswith(("MCC", "ROC", "F1", "F-", "Brier"))
        return self.heading if is_a_name else self.heading[0].lower() + self.heading[1:]

    def with_argument(self, argument: float) -> "Metric":
        """Fill in the number in its brackets."""
        title = self.title.format(f"{100 * argument:g}%")
        return replace(self, name=f"{self.name}({argument:g})", title=title, argument=argument)

    def merit(self, estimate: Estimate[float]) -> float:
        """Give a number that is higher for a better value, and lowest for an undefined one."""
        return -math.inf if math.isnan(estimate.value) else round(self.sign * estimate.value, 12)

    def may_equal(self, change: Estimate[float]) -> bool:
        """Tell whether a run with this change from the best cannot be told from that."""
        return self.judge(change) != "worse" and not math.isnan(change.value)

    def judge(self, change: Estimate[float]) -> Direction:
        """Call a change better or worse only if its interval excludes 0."""
        return (change.mapped(np.negative) if self.lower_is_better else change).direction

    def fell(self, changes: Estimate[Floats]) -> Flags:
        """Tell which of a column of changes are worse by more than noise."""
        return changes.low > 0 if self.lower_is_better else changes.high < 0

    def bounded(self, estimate: Estimate[Floats], *, is_change: bool = False) -> Estimate[Floats]:
        """Keep an interval within what is possible."""
        span = self.most - self.least
        return estimate.within(-span, span) if is_change else estimate.within(self.least, self.most)
