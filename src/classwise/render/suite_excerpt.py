"""Chooses the runs, test sets and findings that a suite's summary shows."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from classwise.render.excerpt import FindingGroup, Limits
from classwise.render.names import Names
from classwise.review.evaluate import merit
from classwise.review.results.judgements import Finding
from classwise.review.results.overall import OverallModel
from classwise.review.results.review import Review, Suite


@dataclass(frozen=True)
class SuiteExcerpt:
    """The part of a suite that a report shows. Its members are named as an `Excerpt`'s are.

    Attributes:
        most_sets: It limits the rows of the table of test sets.
    """

    review: Suite
    limits: Limits
    most_sets: int

    @cached_property
    def names(self) -> Names:
        """Return how the runs are called."""
        return Names(list(self.review.evaluation.models), [])

    @property
    def leaderboard(self) -> list[OverallModel]:
        """Return the runs of the leaderboard."""
        return self.best(self.limits.leaderboard)

    @property
    def runs(self) -> list[OverallModel]:
        """Return the runs that are shown on each set, the baseline first."""
        baseline = self.review.evaluation.baseline
        return sorted(self.best(self.limits.runs), key=lambda run: run is not baseline)

    @cached_property
    def sets(self) -> dict[str, Review]:
        """Return all the sets in their order; of many, the worst for the run in focus."""
        reviews, overall = self.review.reviews, self.review.evaluation
        if comparison := overall.comparisons.get(overall.focus.name):
            order = [
                *comparison.losses,
                *comparison.gains[: self.most_sets // 3],
                *comparison.by_set,
            ]
        else:
            scores = {
                name: own.evaluation.models[overall.focus.name] for name, own in reviews.items()
            }
            order = sorted(scores, key=lambda name: merit(overall.metric, scores[name].headline))
        chosen = list(dict.fromkeys(order))[: self.most_sets]
        return {name: review for name, review in reviews.items() if name in chosen}

    @cached_property
    def findings(self) -> list[FindingGroup]:
        """Group the findings by kind, without those of candidates that a reader has not chosen."""
        overall, most = self.review.evaluation, self.limits.messages
        alike: dict[tuple[str, str, bool], list[Finding]] = defaultdict(list)
        for found in self.review.findings:
            if overall.chosen is None or found.model in (
                None,
                overall.chosen,
                overall.baseline.name,
            ):
                alike[found.code, found.title, found.is_new].append(found)
        return [FindingGroup(shown=group[:most], rest=group[most:]) for group in alike.values()]

    def is_tied(self, run: OverallModel) -> bool:
        """Tell whether a run is one of several that share the lead."""
        runs = self.review.evaluation.models.values()
        return run.tied_with_best and sum(other.tied_with_best for other in runs) > 1

    def best(self, count: int) -> list[OverallModel]:
        """Return the best few runs in order, always with the baseline and the run in focus."""
        overall = self.review.evaluation
        needed = [overall.baseline.name, overall.focus.name, *overall.models]
        chosen = set(list(dict.fromkeys(needed))[: max(count, 2)])
        return [run for name, run in overall.models.items() if name in chosen]
