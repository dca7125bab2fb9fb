"""Defines the numbers that several test sets give together. They are named as one set's are."""

import math

from msgspec import Struct

from classwise.metrics.estimate import Estimate
from classwise.review.results.evaluation import Standings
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


class Overall(Standings[OverallModel, OverallComparison], frozen=True, kw_only=True):
    """The overall numbers count every test set the same.

    Their `levels.verdict` is the level of an overall change. Each set has a stricter one.
    """
