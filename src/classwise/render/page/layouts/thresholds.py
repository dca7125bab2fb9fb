"""Lays out a two-class run's thresholds: those worth naming, and every stop of the control."""

import math
from typing import Any

from msgspec import Struct

from classwise import text
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.runs import Model
from classwise.review.results.thresholds import OperatingPoint, Thresholds

TITLES = {"best_f1": "Best F1", "baseline_recall": "Baseline’s recall"}
LETTER = 1.15  # This is a letter's width, in percent of the narrowest control that has labels.


class NamedPoint(Struct, frozen=True, kw_only=True):
    """A named point is an operating point with all the titles that it has."""

    titles: list[str]
    point: OperatingPoint


class Mark(Struct, frozen=True, kw_only=True):
    """A mark labels a place on the control, on a line where it touches no other.

    Attributes:
        shift: So many percent of the label lie left of its place, to keep it within the ends.
    """

    title: str
    place: float
    shift: float
    line: int


class Control(Struct, frozen=True, kw_only=True):
    """A control has a stop for each threshold, lowest first, and starts at the current one."""

    stops: list[OperatingPoint]
    start: int
    marks: list[Mark]

    def stop_of(self, point: OperatingPoint) -> int | None:
        """Return the stop that a named point has, unless no threshold gives it."""
        return next((index for index, stop in enumerate(self.stops) if stop is point), None)


def named_points(evaluation: Evaluation, found: Thresholds) -> list[NamedPoint]:
    """Return each different operating point once."""
    alike: dict[str, NamedPoint] = {}
    for name, point in found.points.items():
        metric = evaluation.metrics.get(name)
        title = metric.title if metric else TITLES.get(name, name.capitalize())
        # Equal points may hold NaN, which only as text equals itself.
        alike.setdefault(repr(point), NamedPoint(titles=[], point=point)).titles.append(title)
    return list(alike.values())


def control(evaluation: Evaluation, found: Thresholds) -> Control:
    """Put the named points among the other stops, and mark them."""
    named = [own for own in named_points(evaluation, found) if math.isfinite(own.point.threshold)]
    counts = {(own.point.false_alarms, own.point.missed) for own in named}
    others = [stop for stop in found.stops if (stop.false_alarms, stop.missed) not in counts]
    stops = sorted([*others, *(own.point for own in named)], key=lambda stop: stop.threshold)

    marks, line_ends = [], list[float]()
    for own in sorted(named, key=lambda own: own.point.threshold):
        place = 100 * stops.index(own.point) / max(len(stops) - 1, 1)
        title = ", ".join(own.titles)
        width = LETTER * len(title)
        left = max(min(place - width / 2, 100 - width), 0)
        line = next((n for n, end in enumerate(line_ends) if end < left), len(line_ends))
        line_ends[line : line + 1] = [left + width + 2 * LETTER]
        shift = round(100 * (place - left) / width)
        marks.append(Mark(title=title, place=round(place, 2), shift=shift, line=line))
    return Control(stops=stops, start=stops.index(named[0].point), marks=marks)


def written(threshold: float) -> str:
    """Write a threshold so that `--threshold` gives the same point."""
    return f"{threshold + 0:.15g}".replace("-", "−") if math.isfinite(threshold) else text.UNDEFINED


def counts(run: Model, point: OperatingPoint) -> dict[str, str]:
    """Write what a threshold does to a run's rows."""
    assert run.thresholds
    positives = run.test_set.support[run.thresholds.positive]
    return {
        "threshold": written(point.threshold),
        "caught": text.amount(positives - point.missed),
        "missed": text.amount(point.missed),
        "false_alarms": text.amount(point.false_alarms),
        "left_alone": text.amount(run.test_set.support.sum() - positives - point.false_alarms),
        "recall": text.percent(point.recall),
        "precision": text.percent(point.precision),
    }


def stops_data(run: Model, stops: list[OperatingPoint]) -> dict[str, Any]:
    """Return, as columns, each stop's texts and its coordinates in the charts."""
    texts = [counts(run, stop) for stop in stops]
    rates = {
        name: [getattr(stop, name) for stop in stops]
        for name in ("recall", "precision", "false_positive_rate")
    }
    return {
        "texts": {name: [own[name] for own in texts] for name in texts[0]},
        "rates": {
            name: [round(rate, 4) if math.isfinite(rate) else None for rate in column]
            for name, column in rates.items()
        },
    }
