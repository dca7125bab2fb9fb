"""Finds a two-class run's operating points: what each threshold worth naming would do."""

import math
from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from classwise.inputs.predictions import DEFAULT_THRESHOLD
from classwise.metrics.catalogue import DEFAULT
from classwise.metrics.counts import Codes, Floats, Totals, ratio
from classwise.metrics.intervals.units import Units
from classwise.metrics.methods import Margins
from classwise.metrics.metric import RATE
from classwise.metrics.run_rows import RunRows
from classwise.metrics.scores.curves import Curve, Reliability, cuts_to_draw, round_threshold
from classwise.metrics.scores.ranking import Ranking, flagged
from classwise.review.measures import Measure
from classwise.review.results.runs import Model
from classwise.review.results.thresholds import OperatingPoint, Thresholds

NOTHING = -1  # This cut flags no row.


class _Cuts:
    """Every threshold of a run. With repeats, their rows together have their mean counts."""

    def __init__(self, run: RunRows, positive: int) -> None:
        self.positive, first = positive, run.scores[0]
        self.is_positive = np.tile(first.true_column == 0, len(run.scores))
        self.score = np.concatenate([table.scores[:, 0] for table in run.scores])
        self.totals = Totals.mean([first.units.totals] * len(run.scores))
        self.ranking = first.ranking
        if len(run.scores) > 1:
            self.ranking = Ranking.of(self.is_positive, self.score, Units(self.totals, None))
        ranking = self.ranking
        self.alarm_rows, self.hit_rows = ranking.alarms, ranking.hits
        if self.totals.weighted:
            counts = flagged(ranking.place, self.totals.count, len(ranking.cut))
            self.alarm_rows, self.hit_rows = counts
        # The best cut has just gained a hit, and the next one would raise a false alarm.
        is_corner = (np.diff(ranking.hits, prepend=0) > 0) & (
            np.diff(ranking.alarms, append=np.inf) > 0
        )
        self.corners = np.append(NOTHING, np.flatnonzero(is_corner))

    def values(self, measure: Measure, cuts: Codes) -> Floats | None:
        """Give a metric at these cuts, if a threshold decides it."""
        values = measure.method.at_margins(self._margins(cuts))
        return (
            values[:, measure.index] if values is not None and measure.metric.per_class else values
        )

    def best(self, measure: Measure, balanced: Measure) -> int:
        """Find the cut that is best by a metric; among equals, by balanced accuracy."""
        cuts = self.corners
        for judge in (measure, balanced):
            if (values := self.values(judge, cuts)) is not None:
                merit = np.nan_to_num(judge.metric.sign * values, nan=-np.inf).round(12)
                cuts = cuts[merit == merit.max()]
        return int(cuts[0])

    def points(self, cuts: Codes, target: Measure, cost: Measure | None) -> list[OperatingPoint]:
        """Describe what each of these cuts does."""
        ranking = self.ranking
        recall, rate, alarms, hits = (
            np.where(cuts == NOTHING, 0.0, own[cuts])
            for own in (ranking.recall, ranking.false_positive_rate, self.alarm_rows, self.hit_rows)
        )
        precision = np.where(cuts == NOTHING, np.nan, ranking.precision[cuts])
        scores, costs = self.values(target, cuts), self.values(cost, cuts) if cost else None
        return [
            OperatingPoint(
                threshold=round_threshold(ranking, cut),
                recall=float(recall[index]),
                precision=float(precision[index]),
                false_positive_rate=float(rate[index]),
                false_alarms=float(alarms[index]),
                missed=float(self.hit_rows[-1] - hits[index]),
                score=math.nan if scores is None else float(scores[index]),
                cost=math.nan if costs is None else float(costs[index]),
            )
            for index, cut in enumerate(cuts.tolist())
        ]

    def threshold_behind(self, hits: float, alarms: float) -> float:
        """Find a threshold that flags as many rows of each kind as the labels do, or NaN."""
        is_flagged, count = self.score > DEFAULT_THRESHOLD, self.totals.count
        usual = [count[is_flagged & rows].sum() for rows in (self.is_positive, ~self.is_positive)]
        if np.allclose(usual, [hits, alarms], 0, 1e-6):
            return DEFAULT_THRESHOLD
        found = np.flatnonzero(abs(self.hit_rows - hits) + abs(self.alarm_rows - alarms) < 1e-6)
        return round_threshold(self.ranking, int(found[0])) if len(found) else math.nan

    def _margins(self, cuts: Codes) -> Margins:
        ranking, order = self.ranking, slice(None, None, 1 if self.positive else -1)
        hits, alarms = (
            np.where(cuts == NOTHING, 0, own[cuts]) for own in (ranking.hits, ranking.alarms)
        )
        positives, negatives = (
            np.full(len(cuts), own[-1]) for own in (ranking.hits, ranking.alarms)
        )
        right, actual = [negatives - alarms, hits], [negatives, positives]
        predicted = [negatives - alarms + positives - hits, hits + alarms]
        return np.array(right[order]).T, np.array(actual[order]).T, np.array(predicted[order]).T


def find_thresholds(
    run: RunRows,
    positive: int,
    applied: float | None,
    headline: Measure,
    measures: Mapping[str, Measure],
    baseline: Model | None,
) -> Thresholds:
    """Find the current, the best and the cheapest threshold, and any that a metric names."""
    cuts, balanced = _Cuts(run, positive), measures[DEFAULT.name]
    ranking, best_balanced = cuts.ranking, cuts.best(balanced, balanced)
    target = balanced if cuts.values(headline, cuts.corners[:1]) is None else headline
    chosen = {
        "best": best_balanced if target.method is balanced.method else cuts.best(target, balanced)
    }
    if headline.metric.needs_scores:  # Such a headline leaves the threshold open.
        chosen["best_f1"] = cuts.best(replace(measures["f1"], index=min(positive, 1)), balanced)
        if baseline and (recall := baseline.recall.value[positive]) > 0:
            chosen["baseline_recall"] = ranking.cut_at_recall(recall)
    if cost := measures.get("production_cost") or measures.get("cost"):
        chosen["cheapest"] = cuts.best(cost, balanced)
    finders = {"recall_at_fpr": ranking.cut_at_fpr, "precision_at_recall": ranking.cut_at_recall}
    for name, measure in measures.items():
        if measure.metric.argument is not None:
            chosen[name] = finders[name.partition("(")[0]](measure.metric.argument)

    drawn = cuts_to_draw(ranking, [best_balanced, *chosen.values()])
    charted = target if target.metric.unit is RATE else balanced
    reliability = None
    if all(table.has_probabilities for table in run.scores):
        reliability = Reliability.of(
            cuts.is_positive, cuts.score, cuts.totals.weight, cuts.totals.count
        )
    points = dict(zip(chosen, cuts.points(np.array([*chosen.values()]), target, cost), strict=True))
    return Thresholds(
        positive=positive,
        curve=Curve.of(ranking, drawn),
        reliability=reliability,
        target=target.metric,
        points={"current": _current(run, cuts, applied, target, cost)} | points,
        stops=cuts.points(np.append(NOTHING, drawn), target, cost),
        best_balanced=cuts.points(np.array([best_balanced]), balanced, cost)[0],
        applied=applied,
        charted=charted.metric,
        by_cut=np.asarray(cuts.values(charted, np.append(NOTHING, drawn))),
    )


def _current(
    run: RunRows, cuts: _Cuts, applied: float | None, target: Measure, cost: Measure | None
) -> OperatingPoint:
    confusion, positive = run.confusion, cuts.positive
    right, actual, said = (
        own.weight[positive] for own in (confusion.right, confusion.actual, confusion.flagged)
    )
    hits, alarms = float(confusion.right.count[positive]), float(confusion.false_alarms[positive])
    return OperatingPoint(
        threshold=cuts.threshold_behind(hits, alarms) if applied is None else applied,
        recall=float(ratio(right, actual)),
        precision=float(ratio(right, said)),
        false_positive_rate=float(ratio(said - right, confusion.actual.weight.sum() - actual)),
        false_alarms=alarms,
        missed=float(confusion.actual.count[positive] - hits),
        score=float(target.method.by_repeat(run)[:, target.index].mean()),
        cost=float(cost.method.by_repeat(run).mean()) if cost else math.nan,
    )
