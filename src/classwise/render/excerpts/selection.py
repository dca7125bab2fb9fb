"""Chooses the runs and findings that a report shows, of one test set or of several."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Mapping
from typing import Generic, TypeVar

from msgspec import Struct

from classwise.remember import lazy
from classwise.render.excerpts.names import Names
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Finding
from classwise.review.results.overall import Overall, OverallModel
from classwise.review.results.review import Review, Suite
from classwise.review.results.runs import Model

Reviewed = TypeVar("Reviewed", Review, Suite)
Run = TypeVar("Run", Model, OverallModel)

OPEN_RUNS = 10  # A screen folds the rest of a leaderboard away, if that is over a few rows.


class Limits(Struct, frozen=True, kw_only=True):
    """Limits say how much of a review a format has room for. Each is a largest number.

    Attributes:
        leaderboard: It limits the rows of the leaderboard.
        runs: It limits the runs shown in detail. With more, only so many `leaders` are.
        leaders: They include the baseline.
        candidates: It limits the candidates whose changes are shown.
        classes: It limits the classes. With more, only so many `worst_classes` are shown.
        pairs: It limits a run's most confused pairs of classes.
        sets: It limits the rows of a table of test sets.
        messages: It limits the messages of one kind of finding.
        failures: It limits the gate's failed checks.
    """

    leaderboard: int = 1000
    runs: int = 8
    leaders: int = 3
    candidates: int = 3
    classes: int = 20
    worst_classes: int = 12
    pairs: int = 10
    slices: int = 12
    sets: int = 1000
    messages: int = 3
    failures: int = 5


class FindingGroup(Struct, frozen=True, kw_only=True):
    """A finding group shows the findings of one kind together, and folds the `rest` away."""

    shown: list[Finding]
    rest: list[Finding]

    @property
    def first(self) -> Finding:
        """Return the finding whose code, title and severity stand for them all."""
        return self.shown[0]

    @property
    def runs(self) -> list[str]:
        """Return the runs that have this finding."""
        return [found.model for found in self.shown + self.rest if found.model is not None]


class Selection(Struct, Generic[Reviewed, Run], frozen=True, dict=True):
    """A selection is what is chosen in the same way of a review and of a suite.

    Attributes:
        test_set: This is the review's name, if it is one of a suite's.
    """

    review: Reviewed
    limits: Limits
    names: Names
    test_set: str | None = None

    @property
    @abstractmethod
    def models(self) -> Mapping[str, Run]:
        """Return every run by name, best first."""

    @lazy
    def leaderboard(self) -> list[Run]:
        """Return the runs of the leaderboard."""
        return self.best(self.limits.leaderboard)

    @lazy
    def folded(self) -> set[str]:
        """Return the runs of the leaderboard that are a click away."""
        rest = self.models.keys() - {run.name for run in self.best(OPEN_RUNS)}
        return rest if len(rest) > 2 else set()

    def is_tied(self, run: Model | OverallModel) -> bool:
        """Tell whether a run is one of several that share the lead."""
        return run.tied_with_best and self.has_ties

    @lazy
    def has_ties(self) -> bool:
        """Tell whether several runs share the lead."""
        return sum(run.tied_with_best for run in self.models.values()) > 1

    @lazy
    def findings(self) -> list[FindingGroup]:
        """Group the findings by kind, so that twenty runs do not give twenty copies.

        Where a reader has chosen a run, those of the other candidates are left out.
        """
        evaluation, most = self.review.evaluation, self.limits.messages
        kept = (None, evaluation.chosen, evaluation.baseline.name)
        alike: dict[tuple[str, str, bool], list[Finding]] = defaultdict(list)
        for found in self.review.findings:
            if evaluation.chosen is None or found.model in kept:
                alike[found.code, found.title, found.is_new].append(found)
        return [FindingGroup(shown=group[:most], rest=group[most:]) for group in alike.values()]

    @property
    def warnings(self) -> list[Finding]:
        """Return the warnings that bear on the run in focus."""
        runs = (None, self.review.evaluation.focus.name)
        return [f for f in self.review.findings if f.severity == "warning" and f.model in runs]

    def best(self, count: int) -> list[Run]:
        """Return the best few runs in order, always with the baseline and the run in focus."""
        evaluation: Evaluation | Overall = self.review.evaluation
        needed = [evaluation.baseline.name, evaluation.focus.name, *evaluation.models]
        chosen = set(list(dict.fromkeys(needed))[: max(count, 2)])
        return [run for name, run in self.models.items() if name in chosen]
