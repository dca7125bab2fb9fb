"""Chooses the runs and test sets that a report shows of a suite."""

from msgspec.structs import replace

from classwise import text
from classwise.metrics.estimate import Estimate
from classwise.remember import lazy
from classwise.render.excerpts.names import Names
from classwise.render.excerpts.one_set import VERDICT_CLASSES, Excerpt, excerpt
from classwise.render.excerpts.selection import Limits, Selection
from classwise.review.results.overall import Overall, OverallModel
from classwise.review.results.review import Review, Suite
from classwise.review.wording.refocus import about as about_one_set
from classwise.review.wording.suite import about

MOST_VIEWS = 240  # This limit on test sets × runs keeps a page to about 15 MB.
PRINTED_SETS = 5
SET_RUNS = 3  # So many runs always stand side by side in the table of test sets.
ON_A_SET = Limits(runs=2, leaders=2, candidates=1)


class SuiteExcerpt(Selection[Suite, OverallModel], frozen=True, dict=True):
    """A suite's excerpt is the part of it that a report shows."""

    @classmethod
    def of(cls, suite: Suite, limits: Limits) -> "SuiteExcerpt":
        """Choose what to show of a suite within these limits."""
        return cls(suite, limits, Names(list(suite.evaluation.models), []))

    @property
    def evaluation(self) -> Overall:
        """Return the numbers over all the sets."""
        return self.review.evaluation

    @property
    def models(self) -> dict[str, OverallModel]:
        """Return every run by name, best first."""
        return self.evaluation.models

    @property
    def extent(self) -> str:
        """Say how many rows and test sets there are."""
        sets, rows = len(self.review.reviews), self.evaluation.baseline.rows
        shown = f", of which {len(self.sets)} are shown" if len(self.sets) < sets else ""
        return f"{text.counted(rows, 'row')} in {text.counted(sets, 'test set')}{shown}"

    def about(self, run: str, limits: Limits) -> "SuiteExcerpt":
        """Return what to show to a reader who has chosen a run."""
        return replace(self, review=about(self.review, run), limits=limits)

    def of_set(self, name: str) -> Excerpt:
        """Return what to show of one set, about the suite's run and under the suite's gate."""
        own = about_one_set(self.review.reviews[name], self.evaluation.focus.name)
        cover = replace(own.cover, notes=None, sign_off=())
        names = Names(self.names.whole_runs, own.evaluation.classes.tolist())
        return Excerpt(replace(own, gate=self.review.gate, cover=cover), ON_A_SET, names, name)

    @property
    def runs(self) -> list[OverallModel]:
        """Return the runs that are shown on each set, the baseline first."""
        runs = self.best(SET_RUNS if len(self.models) <= SET_RUNS else self.limits.leaders)
        return sorted(runs, key=lambda run: run is not self.evaluation.baseline)

    @lazy
    def sets(self) -> dict[str, Review]:
        """Return all the sets in their order; of many, those that matter most."""
        return {name: self.review.reviews[name] for name in self._foremost(self.limits.sets)}

    @property
    def sets_to_print(self) -> list[str]:
        """Return the sets that get their own sections where none can be chosen."""
        return self._foremost(PRINTED_SETS)

    @lazy
    def sets_to_open(self) -> list[str]:
        """Return the sets that a page can open, which are the same whichever run is chosen."""
        unchosen = replace(self.review, evaluation=replace(self.evaluation, chosen=None))
        return replace(self, review=unchosen)._foremost(max(MOST_VIEWS // len(self.models), 1))

    @property
    def verdict_sets(self) -> dict[str, Estimate[float]]:
        """Return the changes beside the verdict, or else the scores, the worst first."""
        chosen = self._foremost(VERDICT_CLASSES)
        return {name: own for name, own in self._by_set.items() if name in chosen}

    @lazy
    def _by_set(self) -> dict[str, Estimate[float]]:
        overall, run = self.evaluation, self.evaluation.focus.name
        if run in overall.comparisons:
            return overall.comparisons[run].by_set
        reviews = self.review.reviews.items()
        scores = [(name, own.evaluation.models[run].headline) for name, own in reviews]
        return dict(sorted(scores, key=lambda score: overall.metric.merit(score[1])))

    def _foremost(self, count: int) -> list[str]:
        """Choose the sets that clearly fell, a few that gained, and then the worst."""
        comparison = self.evaluation.comparisons.get(self.evaluation.focus.name)
        clear = [*comparison.losses, *comparison.gains[: count // 3]] if comparison else []
        chosen = list(dict.fromkeys([*clear, *self._by_set]))[:count]
        return [name for name in self.review.reviews if name in chosen]


View = Excerpt | SuiteExcerpt


def view_of(review: Review | Suite, limits: Limits) -> View:
    """Choose what to show of a review, whether it has one test set or several."""
    return SuiteExcerpt.of(review, limits) if isinstance(review, Suite) else excerpt(review, limits)
