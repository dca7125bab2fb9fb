"""Chooses the runs, classes and cells that a report shows, within a format's limits."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from classwise.metrics.catalogue import Metric
from classwise.metrics.counts import Codes, Floats, lowest_first, ratio
from classwise.review.results.evaluation import Evaluation, Slicing
from classwise.review.results.judgements import Finding
from classwise.review.results.review import Review
from classwise.review.results.runs import Comparison, Model, OperatingPoint, Thresholds
from classwise.text import label, model

CHANGED_CLASSES = 8  # With more in a table of changes, their heatmap would not fit beside it.
LAST = 1e200  # It sorts an undefined value last, and is still finite after rounding.
VERDICT_CLASSES = 6  # With more beside the verdict, the first screen would grow too long.


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Limits say how much of a review a format has room for. Each is a largest number.

    Attributes:
        leaderboard: It limits the rows of the leaderboard.
        runs: It limits the runs shown in detail. With more, only so many `leaders` are.
        leaders: They include the baseline.
        folded_runs: It limits the further runs that are a click away.
        candidates: It limits the candidates whose changes are shown.
        classes: It limits the classes. With more, only so many `worst_classes` are shown.
        pairs: It limits a run's most confused pairs of classes.
        messages: It limits the messages of one kind of finding, and `findings` the kinds.
        failures: It limits the gate's failed checks.
    """

    leaderboard: int = 200
    runs: int = 8
    leaders: int = 3
    folded_runs: int = 0
    candidates: int = 3
    classes: int = 20
    worst_classes: int = 12
    pairs: int = 10
    slices: int = 12
    messages: int = 3
    findings: int = 100
    failures: int = 5
    inputs: int = 24


@dataclass(frozen=True, kw_only=True)
class FindingGroup:
    """A finding group shows the findings of one kind together, and counts the `more` left out."""

    first: Finding
    messages: list[str]
    more: int


@dataclass(frozen=True, kw_only=True)
class Excerpt:
    """An excerpt is the part of a review that a report shows. Classes and slices are indexes.

    Attributes:
        runs: These are the runs that are shown in detail.
        folded_runs: These are the runs that are a click away.
        candidates: These are the runs whose changes are shown.
        heatmap_classes: These are the classes of the confusion heatmaps.
        verdict_classes: These stand beside the verdict: the most changed, or else the weakest.
    """

    review: Review
    limits: Limits
    leaderboard: list[Model]
    runs: list[Model]
    folded_runs: list[Model]
    candidates: list[Model]
    classes: list[int]
    heatmap_classes: list[int]
    verdict_classes: list[int]
    slices: list[tuple[Slicing, list[int]]]
    findings: list[FindingGroup]

    @property
    def classes_left_out(self) -> int:
        """Return the number of classes that are not shown."""
        return len(self.review.evaluation.classes) - len(self.classes)

    @property
    def runs_left_out(self) -> int:
        """Return the number of runs that are not shown in detail."""
        return len(self.review.evaluation.models) - len(self.runs)

    def confused_pairs(self, run: Model) -> list[int]:
        """Return the few cells of a run's confusion matrix that hold its worst mistakes."""
        return [int(cell) for cell in confused_pairs(run)[: self.limits.pairs]]

    def changed_classes(self, run: Model) -> list[int]:
        """Return the classes to show in a candidate's table of changes."""
        comparison = self.review.evaluation.comparisons[run.name]
        return _changed_most(comparison, CHANGED_CLASSES) if self.classes_left_out else self.classes

    @property
    def leaders(self) -> list[Model]:
        """Return the runs to show in a section that needs several columns for each."""
        return (
            self.runs
            if len(self.runs) <= 4
            else _leaders(self.review.evaluation, self.limits.leaders)
        )

    def is_tied(self, run: Model) -> bool:
        """Tell whether a run is one of several that share the lead."""
        runs = self.review.evaluation.models.values()
        return run.tied_with_best and sum(other.tied_with_best for other in runs) > 1

    @property
    def has_ties(self) -> bool:
        """Tell whether several runs share the lead."""
        return self.is_tied(self.review.evaluation.best)

    def operating_points(self, found: Thresholds) -> list[tuple[list[str], OperatingPoint]]:
        """Return each different operating point once, with all the titles that it has."""
        metrics = self.review.evaluation.metrics
        alike: dict[str, tuple[list[str], OperatingPoint]] = {}
        for name, point in found.points.items():
            title = metrics[name].title if name in metrics else name.capitalize()
            # Equal points may hold NaN, which only as text equals itself.
            alike.setdefault(repr(point), ([], point))[0].append(title)
        return list(alike.values())

    def cost_bars(self) -> list[tuple[str, float]]:
        """Return the name and cost of each model and of the best constant, cheapest first."""
        evaluation = self.review.evaluation
        name = evaluation.cost.name if evaluation.cost else ""
        bars = [(model(run.name), run.metrics[name].value) for run in self.leaderboard]
        if name in evaluation.cheapest_constants:
            answer, cost = evaluation.cheapest_constants[name]
            bars.append((f"Always answering {label(evaluation.classes[answer])}", cost))
        return sorted(bars, key=lambda bar: bar[1])

    def noisy_classes(self) -> list[int]:
        """Return the classes to show in the table of false alarms."""
        if not self.classes_left_out:
            return self.classes
        confusion = self.review.evaluation.focus.confusion
        return _lowest(
            -ratio(confusion.false_alarms, confusion.flagged.count), self.limits.worst_classes
        )


def excerpt(review: Review, limits: Limits) -> Excerpt:
    """Choose what to show of a review within these limits."""
    evaluation = review.evaluation
    ranked, focus = list(evaluation.models.values()), evaluation.focus
    runs = ranked if len(ranked) <= limits.runs else _leaders(evaluation, limits.leaders)
    shown = {run.name for run in runs}
    candidates = [run for run in runs if run is not focus and run.name in evaluation.comparisons]
    candidates = [focus, *candidates] if evaluation.comparisons else []

    classes = heatmap_classes = list(range(len(evaluation.classes)))
    if len(classes) > limits.classes:
        classes = worst_classes(evaluation, limits.worst_classes)
        heatmap_classes = _most_confused(focus, limits.worst_classes) or classes
    groups = _grouped(review.findings, limits.messages)
    return Excerpt(
        review=review,
        limits=limits,
        leaderboard=_leaders(evaluation, limits.leaderboard),
        runs=runs,
        folded_runs=[run for run in ranked if run.name not in shown][: limits.folded_runs],
        candidates=[c for c in candidates if not evaluation.comparisons[c.name].same_labels][
            : limits.candidates
        ],
        classes=classes,
        heatmap_classes=heatmap_classes,
        verdict_classes=_verdict_classes(evaluation),
        slices=[
            (s, _worst_slices(s, evaluation.metric, focus.name, limits.slices))
            for s in evaluation.slices
        ],
        findings=groups[: limits.findings],
    )


def confused_pairs(run: Model) -> Codes:
    """Return a run's cells of mistakes, those that take most from balanced accuracy first."""
    confusion = run.confusion
    wrong = np.flatnonzero((confusion.true != confusion.predicted) & (confusion.shares > 0))
    return wrong[np.lexsort((-confusion.totals.count[wrong], -confusion.shares[wrong].round(12)))]


def worst_classes(evaluation: Evaluation, count: int) -> list[int]:
    """Choose classes: the headline's, up to half that regressed, and then the lowest in recall."""
    focus, regressed = evaluation.focus, []
    named = np.flatnonzero(evaluation.classes == evaluation.metric.label).tolist()
    if comparison := evaluation.comparisons.get(focus.name):
        falls = _lowest(comparison.recall.value, count // 2)
        regressed = [index for index in falls if comparison.regressed[index]]
    return list(dict.fromkeys([*named, *regressed, *_lowest(focus.recall.value, count)]))[:count]


def _leaders(evaluation: Evaluation, count: int) -> list[Model]:
    """Return the best few runs in order, always with the baseline and the verdict's run."""
    needed = [evaluation.baseline.name, evaluation.focus.name, *evaluation.models]
    chosen = list(dict.fromkeys(needed))[: max(count, 2)]
    return [run for name, run in evaluation.models.items() if name in chosen]


def _most_confused(run: Model, count: int) -> list[int]:
    confusion, chosen = run.confusion, dict[int, None]()
    for cell in confused_pairs(run)[: 4 * count]:
        pair = [int(confusion.true[cell]), int(confusion.predicted[cell])]
        new = dict.fromkeys(c for c in pair if c not in chosen and c < confusion.classes)
        if len(chosen) + len(new) <= count:
            chosen |= new
    return list(chosen)


def _verdict_classes(evaluation: Evaluation) -> list[int]:
    focus = evaluation.focus
    comparison = evaluation.comparisons.get(focus.name)
    if comparison is None or comparison.same_labels:
        return _lowest(focus.recall.value, VERDICT_CLASSES)
    return _changed_most(comparison, VERDICT_CLASSES)


def _changed_most(comparison: Comparison, count: int) -> list[int]:
    """Choose the classes that changed most, and order them from the worst to the best.

    Up to half of the places are kept for falls, the clear ones first.
    """
    change = comparison.recall.value
    falls = [lowest_first(change, which)[:count] for which in (comparison.regressed, change < 0)]
    losers = list(dict.fromkeys([*falls[0], *falls[1]]))[: count // 2]
    chosen = list(dict.fromkeys([*losers, *_lowest(-abs(change), count)]))[:count]
    return sorted(chosen, key=lambda index: change[index])


def _worst_slices(slicing: Slicing, metric: Metric, name: str, count: int) -> list[int]:
    """Choose the worst slices, worst first, with those that regressed but still score well."""
    values = np.nan_to_num(metric.sign * slicing.headline[name].value, nan=LAST)
    regressed = [
        index
        for change in slicing.change.values()
        for index in lowest_first(metric.sign * change.value, metric.fell(change))[: count // 2]
    ]
    chosen = list(dict.fromkeys([*regressed[: count // 2], *_lowest(values, count)]))[:count]
    return sorted(chosen, key=lambda index: values[index])


def _lowest(values: Floats, count: int) -> list[int]:
    return lowest_first(values)[:count]


def _grouped(findings: tuple[Finding, ...], messages: int) -> list[FindingGroup]:
    """Group the findings by kind, so that twenty models do not give twenty copies."""
    alike: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        alike[finding.code, finding.title].append(finding)
    return [
        FindingGroup(
            first=group[0],
            messages=[finding.message for finding in group[:messages]],
            more=len(group[messages:]),
        )
        for group in alike.values()
    ]
