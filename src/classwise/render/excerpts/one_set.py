"""Chooses the runs, classes, cells and slices that a report shows of one test set."""

import numpy as np
from msgspec.structs import replace

from classwise import text
from classwise.metrics.counts import Codes, Floats, lowest_first, ratio
from classwise.remember import lazy
from classwise.render.excerpts.names import Names
from classwise.render.excerpts.selection import Limits, Selection
from classwise.review.results.evaluation import Evaluation, Slicing
from classwise.review.results.review import Review
from classwise.review.results.runs import Comparison, Model
from classwise.review.wording.refocus import about

SIDE_BY_SIDE = 4  # So many runs are always shown together.
CHANGED_CLASSES = 10
VERDICT_CLASSES = 8  # With more beside the verdict, the first screen would grow too long.
LAST = 1e200  # It sorts an undefined value last, and is still finite after rounding.


class Excerpt(Selection[Review, Model], frozen=True, dict=True):
    """An excerpt is the part of a review that a report shows. Classes and slices are indexes."""

    @property
    def evaluation(self) -> Evaluation:
        """Return the review's numbers."""
        return self.review.evaluation

    @property
    def models(self) -> dict[str, Model]:
        """Return every run by name, best first."""
        return self.evaluation.models

    @property
    def extent(self) -> str:
        """Say how many rows and classes there are."""
        test_set, kind = self.evaluation.test_set, self.evaluation.kind
        rows = text.counted(test_set.rows, "weighted row" if test_set.weighted else "row")
        groups = f" in {text.counted(test_set.groups, 'group')}" if test_set.groups else ""
        return f"{rows}{groups}, {text.counted(test_set.class_count, kind.noun, kind.plural)}"

    @property
    def has_invalid(self) -> bool:
        """Tell whether a run of the leaderboard gives an answer that is no class."""
        return any(run.metrics["invalid_share"].value for run in self.leaderboard)

    def about(self, run: str, limits: Limits) -> "Excerpt":
        """Return what to show to a reader who has chosen a run."""
        return replace(self, review=about(self.review, run), limits=limits)

    @lazy
    def runs(self) -> list[Model]:
        """Return the runs that are shown in detail."""
        count = len(self.evaluation.models)
        return self.best(count if count <= self.limits.runs else self.limits.leaders)

    @property
    def leaders(self) -> list[Model]:
        """Return the runs to show in a section that needs much room for each."""
        return self.runs if len(self.runs) <= SIDE_BY_SIDE else self.best(self.limits.leaders)

    @property
    def focus_and_baseline(self) -> list[Model]:
        """Return the run in focus, and the baseline if that is another."""
        focus, baseline = self.evaluation.focus, self.evaluation.baseline
        return [focus] if focus is baseline else [focus, baseline]

    @lazy
    def candidates(self) -> list[Model]:
        """Return the candidates whose changes are shown, the one in focus first."""
        evaluation = self.evaluation
        runs = {run.name: run for run in (evaluation.focus, *self.runs)}
        most = self.limits.candidates
        # A reader who has chosen the baseline is shown no candidate in its place.
        first = list(runs.values())[: most if evaluation.chosen else most + 1]
        return [run for run in first if run is not evaluation.baseline][:most]

    @property
    def compared(self) -> list[Model]:
        """Return those candidates, and then the baseline."""
        return [*self.candidates, self.evaluation.baseline]

    @property
    def changed(self) -> list[Comparison]:
        """Return the comparisons of those candidates whose labels differ from the baseline's."""
        comparisons = (self.evaluation.comparisons[run.name] for run in self.candidates)
        return [own for own in comparisons if not own.same_labels]

    @property
    def has_many_classes(self) -> bool:
        """Tell whether there are too many classes to show them all."""
        return len(self.evaluation.classes) > self.limits.classes

    @property
    def has_class_list(self) -> bool:
        """Tell whether the classes are in a list to sort: labels have too many numbers for bars."""
        return self.has_many_classes or self.evaluation.kind.is_multi_label

    @lazy
    def classes(self) -> list[int]:
        """Return all the classes, or the worst of many."""
        if self.has_many_classes:
            return worst_classes(self.evaluation, self.limits.worst_classes)
        return list(range(len(self.evaluation.classes)))

    @lazy
    def heatmap_classes(self) -> list[int]:
        """Return all the classes; of many, those that fell most and those most confused."""
        if not self.has_many_classes:
            return self.classes
        run, count = self.evaluation.focus, self.limits.worst_classes
        confusion, cells = run.confusion, confused_pairs(run)
        first = []
        if comparison := self.evaluation.comparisons.get(run.name):
            for fallen in _falls(comparison)[:2]:
                first += cells[confusion.true[cells] == fallen][:2].tolist()
        chosen: dict[int, None] = {}
        for cell in [*first, *cells[: 4 * count]]:
            pair = [int(confusion.true[cell]), int(confusion.predicted[cell])]
            new = dict.fromkeys(c for c in pair if c not in chosen and c < confusion.classes)
            if len(chosen) + len(new) <= count:
                chosen |= new
        return list(chosen) or self.classes

    @lazy
    def verdict_classes(self) -> list[int]:
        """Return the classes beside the verdict: the most changed, or else the weakest."""
        focus = self.evaluation.focus
        comparison = self.evaluation.comparisons.get(focus.name)
        if comparison is None or comparison.same_labels:
            return _lowest(self.evaluation.class_scores(focus).value, VERDICT_CLASSES)
        return _changed_most(comparison, VERDICT_CLASSES)

    @property
    def noisy_classes(self) -> list[int]:
        """Return the classes of the table of false alarms."""
        if not self.has_many_classes:
            return self.classes
        confusion = self.evaluation.focus.confusion
        false_share = ratio(confusion.false_alarms, confusion.flagged.count)
        return _lowest(-false_share, self.limits.worst_classes)

    def changed_classes(self, run: Model) -> list[int]:
        """Return the classes of a candidate's table of changes, from the worst to the best."""
        return _changed_most(self.evaluation.comparisons[run.name], CHANGED_CLASSES)

    def confused_pairs(self, run: Model) -> list[int]:
        """Return the few cells of a run's confusion matrix that hold its worst mistakes."""
        return [int(cell) for cell in confused_pairs(run)[: self.limits.pairs]]

    def changed_pairs(self, run: Model, count: int) -> list[int]:
        """Return the cells of a candidate's `shift` whose mistakes grew, or shrank, the most."""
        shift = self.evaluation.comparisons[run.name].shift
        wrong = np.flatnonzero(shift.true != shift.predicted)
        largest = wrong[np.lexsort((-abs(shift.weight[wrong]), -abs(shift.share[wrong])))]
        grown = largest[shift.share[largest] > 0][: count // 2]
        chosen = list(dict.fromkeys([*grown.tolist(), *largest[:count].tolist()]))[:count]
        return sorted(chosen, key=lambda cell: -shift.share[cell])

    def worst_slices(self, slicing: Slicing) -> list[int]:
        """Choose the worst slices, worst first, with those that regressed but still score well."""
        metric, count = self.evaluation.metric, self.limits.slices
        own = slicing.headline[self.evaluation.focus.name]
        values = np.nan_to_num(metric.sign * own.value, nan=LAST)
        regressed = [
            index
            for change in (slicing.change[run.name] for run in self.candidates)
            for index in lowest_first(metric.sign * change.value, metric.fell(change))
        ]
        chosen = list(dict.fromkeys([*regressed[: count // 2], *_lowest(values, count)]))[:count]
        return sorted(chosen, key=lambda index: values[index])


def excerpt(review: Review, limits: Limits) -> Excerpt:
    """Choose what to show of a review within these limits."""
    evaluation = review.evaluation
    return Excerpt(review, limits, Names(list(evaluation.models), evaluation.classes.tolist()))


def confused_pairs(run: Model) -> Codes:
    """Return a run's cells of mistakes, those that take most from balanced accuracy first."""
    confusion = run.confusion
    wrong = np.flatnonzero((confusion.true != confusion.predicted) & (confusion.shares > 0))
    return wrong[np.lexsort((-confusion.totals.count[wrong], -confusion.shares[wrong].round(12)))]


def worst_classes(evaluation: Evaluation, count: int) -> list[int]:
    """Choose classes: the headline's, up to half that regressed, and then the weakest."""
    focus, regressed = evaluation.focus, []
    named = np.flatnonzero(evaluation.classes == evaluation.metric.label).tolist()
    if comparison := evaluation.comparisons.get(focus.name):
        regressed = lowest_first(comparison.class_change.value, comparison.regressed)[: count // 2]
    lowest = _lowest(evaluation.class_scores(focus).value, count)
    return list(dict.fromkeys([*named, *regressed, *lowest]))[:count]


def _falls(comparison: Comparison) -> list[int]:
    """List the classes that fell, the clear falls first."""
    change, is_clear = comparison.class_change.value, comparison.regressed
    return lowest_first(change, is_clear) + lowest_first(change, (change < 0) & ~is_clear)


def _changed_most(comparison: Comparison, count: int) -> list[int]:
    """Choose the classes that changed most, worst first. Half of the places are kept for falls."""
    change = comparison.class_change.value
    falls = _falls(comparison)[: count // 2]
    chosen = list(dict.fromkeys([*falls, *_lowest(-abs(change), count)]))[:count]
    return sorted(chosen, key=lambda index: change[index])


def _lowest(values: Floats, count: int) -> list[int]:
    return lowest_first(values)[:count]
