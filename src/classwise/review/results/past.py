"""Defines how the candidates stand against older models: further baselines, and past commits."""

from datetime import datetime
from typing import Generic, TypeVar

from msgspec import Struct

from classwise.metrics.estimate import Estimate
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.overall import Overall

Numbers = TypeVar("Numbers", Evaluation, Overall)


class FurtherBaseline(Struct, Generic[Numbers], frozen=True, kw_only=True):
    """A further baseline is one that the gate checks against, though the verdict does not.

    Attributes:
        evaluation: It has this baseline and the candidates, on the rows that they share.
        standings: This sentence says for each candidate how it compares with this baseline.
    """

    evaluation: Numbers
    standings: dict[str, str]

    @property
    def name(self) -> str:
        """Return the baseline's name."""
        return self.evaluation.baseline.name


class Point(Struct, frozen=True, kw_only=True):
    """A point is the run's headline as one commit left it.

    Attributes:
        commit: This is the whole hash.
        date: It is when the commit was made, in UTC.
        headline: It is None for a gap, as `rows` is, and then `problem` says why in plain text.
        new_test_set: It is true if the rows are not those of the last point that is no gap.
    """

    commit: str
    date: datetime
    headline: Estimate[float] | None = None
    rows: float | None = None
    new_test_set: bool = False
    problem: str | None = None

    @property
    def short_commit(self) -> str:
        """Return the hash as Git abbreviates it."""
        return self.commit[:7]


class History(Struct, frozen=True, kw_only=True):
    """A history is the headline over the commits that changed the run.

    Attributes:
        points: They come oldest first, and the runs under review are not among them.
        reaches_this_test_set: It is true if the last point that is no gap has this review's rows,
            so that a line may go on from it to a candidate.
        trend: This sentence says how the headline has moved.
    """

    points: tuple[Point, ...]
    reaches_this_test_set: bool
    trend: str
