"""Defines the numbers that several test sets give together. They are named as one set's are."""

import math
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from classwise.metrics.catalogue import Metric
from classwise.metrics.estimate import Estimate
from classwise.review.results.evaluation import ConfidenceLevels
from classwise.review.results.runs import Outcome


class OverallModel(Struct, frozen=True, kw_only=True):
    """An overall model is one run on all the test sets.

    Attributes:
        headline: This is the mean over the sets, which is undefined if any set's is.
        rows: These are its rows in all the sets.
        repeats: This is its number of repeats, or 0 if it was trained once.
        tied_with_best: It is true for the best run, and for those that cannot be told from it.
    """

    name: str
    headline: Estimate[float]
    rows: int
    repeats: int
    tied_with_best: bool = True

    @property
    def lacks_headline(self) -> bool:
        """Tell whether the headline is undefined on any set."""
        return math.isnan(self.headline.value)


class OverallComparison(Struct, frozen=True, kw_only=True):
    """An overall comparison holds a candidate's headline minus the baseline's.

    Attributes:
        headline: This is the mean change over the sets on which the baseline has a headline.
        from_rows: This is that change without the spread between repeats.
        by_set: This is the change on each set, the worst first; `outcomes` judges each.
    """

    candidate: str
    outcome: Outcome
    headline: Estimate[float]
    from_rows: Estimate[float]
    by_set: dict[str, Estimate[float]]
    outcomes: dict[str, Outcome]

    @property
    def gains(self) -> list[str]:
        """Return the sets that are clearly better, the best first."""
        return [name for name in reversed(self.by_set) if self.outcomes[name] == "better"]

    @property
    def losses(self) -> list[str]:
        """Return the sets that are clearly worse, the worst first."""
        return [name for name in self.by_set if self.outcomes[name] == "worse"]


class Overall(Struct, frozen=True, kw_only=True):
    """The overall numbers count every test set the same.

    Attributes:
        models: They are keyed by name and come best first, as the `comparisons` do.
        levels: Its `verdict` is the level of an overall change. Each set has a stricter one.
        chosen: This is the run that a reader has asked to see, in place of the best candidate.
    """

    metric: Metric
    models: dict[str, OverallModel]
    baseline: OverallModel
    comparisons: dict[str, OverallComparison]
    levels: ConfidenceLevels
    chosen: str | None = None

    def about(self, run: str) -> Self:
        """Return the same numbers with this run in focus."""
        return replace(self, chosen=run)

    @property
    def best(self) -> OverallModel:
        """Return the run that has the best headline."""
        return next(iter(self.models.values()))

    @property
    def focus(self) -> OverallModel:
        """Return the chosen run, or else the best candidate, a clear win first."""
        wins = [name for name, own in self.comparisons.items() if own.outcome == "better"]
        names = [self.chosen, *wins, *self.comparisons, self.baseline.name]
        return self.models[next(name for name in names if name is not None)]
