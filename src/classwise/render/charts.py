"""Prepares axes, bars and curves, once for both the static drawing and plotly."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from classwise import text
from classwise.metrics.catalogue import DEFAULT, RATE
from classwise.metrics.counts import Floats
from classwise.metrics.curves import CURVE_POINTS
from classwise.render.excerpt import Excerpt
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.runs import Model, Thresholds

DASHES = ("solid", "dash", "dot", "dashdot")  # A line's pattern tells the models apart.


@dataclass(frozen=True)
class Axis:
    """An axis maps a range of values onto the width of a chart."""

    start: float
    end: float

    def at(self, value: float) -> float:
        """Return how far along the axis a value lies, in percent."""
        share = (value - self.start) / ((self.end - self.start) or 1)
        return round(100 * min(max(share, 0), 1), 1) if math.isfinite(share) else 0

    def round_values(self) -> list[float]:
        """Return up to six round numbers on the axis, for its ticks."""
        least_step = (self.end - self.start) / 5.1 or 1
        power = 10 ** math.floor(math.log10(least_step))
        step = next(power * times for times in (1, 2, 5, 10) if power * times > least_step)
        first, last = math.ceil(self.start / step - 1e-9), math.floor(self.end / step + 1e-9)
        return [number * step for number in range(first, last + 1)]

    def span(self, one: float, other: float) -> str:
        """Return the CSS that places a bar between two values."""
        left, right = sorted((self.at(one), self.at(other)))
        return f"left:{left:g}%;width:{right - left:.3g}%"


UNIT = Axis(0, 1)


def axis_around_zero(values: Iterable[float]) -> Axis:
    """Return the shortest axis that holds 0 and all the finite values."""
    with_zero = [0, *filter(math.isfinite, values)]
    return Axis(min(with_zero), max(with_zero))


def leaderboard_axis(evaluation: Evaluation) -> tuple[Axis, list[tuple[float, str]]]:
    """Return the headline's axis, and the place and label of each of its ticks.

    Balanced accuracy's runs from chance to 100%, unless that would hide the whiskers.
    """
    metric, chance, runs = evaluation.metric, evaluation.test_set.chance, evaluation.models.values()
    ends = [
        end
        for run in runs
        for end in (run.headline.low, run.headline.high, *run.headline_by_repeat)
    ]
    low, high = (pick(filter(math.isfinite, ends), default=0) for pick in (min, max))
    width, is_balanced = (
        max(high - low, 0.004 * min(abs(high) or 1, 1)),
        metric.name == DEFAULT.name,
    )
    axis = Axis(max(low - 0.15 * width, metric.least), min(high + 0.15 * width, metric.most))
    if is_balanced and high - low < (low - chance) / 2:
        axis = Axis(low - 0.7 * width, min(high + 0.1 * width, 1))
    elif is_balanced:
        axis = Axis(max(min(low, chance) - 0.03, 0), 1)
    ticks = axis.round_values()
    if is_balanced:
        room = 36 if chance < axis.start else 24  # Chance's own label needs this room.
        ticks = [tick for tick in ticks if abs(axis.at(tick) - axis.at(chance)) > room]
    elif len(ticks) > 4:  # The labels of more would touch.
        ticks = ticks[::2]
    scale = 100 if metric.unit is RATE else 1
    return axis, [(axis.at(tick), f"{scale * tick:,g}".replace("-", "−")) for tick in ticks]


@dataclass(frozen=True, kw_only=True)
class Line:
    """A line is one run's curve in a chart.

    Attributes:
        dash: This is its pattern, which tells the runs apart.
        tone: This is the name of its colour, which gives the run's verdict.
        dots: Each has its x, its y, and whether it is filled.
    """

    name: str
    dash: str
    tone: str
    x: list[float]
    y: list[float]
    dots: list[tuple[float, float, bool]]


@dataclass(frozen=True, kw_only=True)
class Chart:
    """A chart is a square plot that has a line for each run, and a rate on its y axis."""

    title: str
    note: str
    x_title: str
    y_title: str
    x_axis: Axis
    lines: list[Line]
    diagonal: bool = False
    x_is_rate: bool = True

    @property
    def x_ticks(self) -> list[tuple[float, str]]:
        """Return the place and the label of each tick on the x axis."""
        values = np.linspace(self.x_axis.start, self.x_axis.end, 5).tolist()
        return [
            (self.x_axis.at(x), text.percent(x, 0) if self.x_is_rate else f"{x:.3g}")
            for x in values
        ]


def curve_runs(view: Excerpt) -> list[tuple[Model, Thresholds]]:
    """Choose the runs whose curves are drawn, which are no more than there are patterns.

    The verdict's run and the baseline come first.
    """
    evaluation = view.review.evaluation
    wanted = {run.name: run for run in (evaluation.focus, evaluation.baseline, *view.runs)}
    scored = [(run, run.thresholds) for run in wanted.values() if run.thresholds]
    return [pair for pair in scored if pair[1].positive == scored[0][1].positive][: len(DASHES)]


def curve_charts(view: Excerpt) -> list[Chart]:
    """Make the charts of two classes' scores: ROC, precision, threshold and calibration."""
    evaluation, runs = view.review.evaluation, curve_runs(view)
    roc, precision_recall, by_threshold, reliability = [], [], [], []
    for (run, found), dash in zip(runs, DASHES, strict=False):
        comparison, curve = evaluation.comparisons.get(run.name), found.curve
        style = (
            run.name,
            dash,
            evaluation.metric.judge(comparison.headline) if comparison else "ink",
        )
        now, best = found.points["current"], found.points["best"]
        alarms, hits = (np.append(0, rate) for rate in (curve.false_positive_rate, curve.recall))
        roc.append(_line(style, alarms, hits, [(now.false_positive_rate, now.recall, True)]))
        precision_recall.append(
            _line(
                style,
                hits,
                np.append(curve.precision[0], curve.precision),
                [(now.recall, now.precision, True)],
            )
        )
        own = now.score
        if found.charted is not found.target:
            best, own = found.best_balanced, run.balanced_accuracy.value
        marks = [(best.threshold, best.score, False), (now.threshold, own, True)]
        by_threshold.append(_line(style, *_steps(found), marks))
        if bins := found.reliability:
            dots = [(x, y, True) for x, y in zip(bins.predicted, bins.observed, strict=True)]
            reliability.append(_line(style, bins.predicted, bins.observed, dots))
    if not runs:
        return []

    cuts = np.concatenate([line.x for line in by_threshold])
    scale = UNIT if len(reliability) == len(runs) else Axis(float(cuts.min()), float(cuts.max()))
    charted = runs[0][1].charted
    ring = "the best" if charted is runs[0][1].target else "the peak"
    as_it_is = "A dot is a model as it is now."
    charts = [
        Chart(
            title="ROC curve",
            note=as_it_is,
            x_title="False positive rate",
            y_title="Recall",
            x_axis=UNIT,
            lines=roc,
            diagonal=True,
        ),
        Chart(
            title="Precision and recall",
            note=as_it_is,
            x_title="Recall",
            y_title="Precision",
            x_axis=UNIT,
            lines=precision_recall,
        ),
        Chart(
            title="Threshold",
            note=f"A ring is {ring} on these rows.",
            x_title="Threshold",
            y_title=text.shorten(text.plain(charted.heading), 32),
            x_axis=scale,
            lines=by_threshold,
            x_is_rate=False,
        ),
        Chart(
            title="Calibration",
            note="True probabilities follow the diagonal.",
            x_title="Predicted probability",
            y_title="Observed share",
            x_axis=UNIT,
            lines=reliability,
            diagonal=True,
        ),
    ]
    return [chart for chart in charts if chart.lines]


def polyline(chart: Chart, line: Line, left: float, top: float, side: float) -> str:
    """Write a line's points for an SVG, within the square that has this corner and side."""
    places = zip(map(chart.x_axis.at, line.x), line.y, strict=True)
    points = (f"{left + side * x / 100:.1f},{top + side * (1 - y):.1f}" for x, y in places)
    return " ".join(point for point, _ in groupby(points))


def _steps(found: Thresholds) -> tuple[Floats, Floats]:
    """Give the charted metric against the threshold. At a cut itself, its rows are not flagged."""
    cuts, values = found.curve.cut, found.by_cut
    if len(cuts) <= CURVE_POINTS:  # Otherwise the steps are too small to see, or were thinned out.
        cuts, values = np.repeat(cuts, 2), np.repeat(values, 2)[:-1]
    return cuts[np.isfinite(values[1:])], values[1:][np.isfinite(values[1:])]


def _line(
    style: tuple[str, str, str], x: Floats, y: Floats, dots: list[tuple[float, float, bool]]
) -> Line:
    def brief(values: Floats) -> list[float]:
        return [float(f"{value:.5g}") for value in values]

    known = [(float(a), float(b), filled) for a, b, filled in dots if math.isfinite(a + b)]
    name, dash, tone = style
    return Line(name=name, dash=dash, tone=tone, x=brief(x), y=brief(y), dots=known)
