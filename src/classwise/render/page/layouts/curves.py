"""Charts the runs' scores: two classes' at every threshold, or each of many against the rest."""

import numpy as np
from msgspec.structs import replace

from classwise import text
from classwise.metrics.counts import Floats, lowest_first
from classwise.metrics.metric import Metric
from classwise.metrics.scores.curves import CURVE_POINTS, Curve
from classwise.render.excerpts.one_set import Excerpt
from classwise.render.page.layouts.axes import UNIT, Axis
from classwise.render.page.layouts.charts import Chart, Dot, Pen, Scale, line
from classwise.review.results.runs import Model
from classwise.review.results.thresholds import OperatingPoint, Thresholds

# Pattern and darkness tell the runs apart. Colour means a verdict, which a curve does not have.
STROKES = (("solid", "ink"), ("dash", "inconclusive"), ("dot", "ink"), ("dashdot", "inconclusive"))
MOST_CURVES = 2400  # This limit on classes × runs keeps them to about 2 MB.

DIAGONAL = [(0.0, 0.0, 1.0, 1.0)]


def scored_runs(view: Excerpt) -> list[Model]:
    """Choose the runs whose curves are drawn: the one in focus, the baseline, and the next."""
    evaluation = view.evaluation
    if evaluation.chosen and not (evaluation.focus.thresholds or evaluation.focus.class_curves):
        return []  # Another run's curves would be taken for those of the chosen one.
    wanted = {run.name: run for run in (evaluation.focus, evaluation.baseline, *view.candidates)}
    scored = [run for run in wanted.values() if run.thresholds or run.class_curves]
    positives = [run.thresholds and run.thresholds.positive for run in scored]
    alike = [run for run, own in zip(scored, positives, strict=True) if own == positives[0]]
    return alike[: len(STROKES)]


def listed_runs(view: Excerpt) -> list[Model]:
    """Choose the runs of the table of score metrics: those in detail, or else any with scores."""
    scored = [run for run in view.runs if "roc_auc" in run.metrics]
    return scored or [run for run in view.leaderboard if "roc_auc" in run.metrics]


def listed_metrics(view: Excerpt, runs: list[Model]) -> list[Metric]:
    """Return the metrics of scores that any of these runs has."""
    of_scores = (own for own in view.evaluation.metrics.values() if own.needs_scores)
    return [own for own in of_scores if any(own.name in run.metrics for run in runs)]


def any_is_rough(runs: list[Model], metrics: list[Metric]) -> bool:
    """Tell whether any of these runs has a rough interval for any of these metrics."""
    estimates = (run.metrics.get(own.name) for run in runs for own in metrics)
    return any(estimate and estimate.rough for estimate in estimates)


def threshold_charts(view: Excerpt) -> list[Chart]:
    """Make the charts of two classes' scores: ROC, precision, threshold and calibration."""
    runs = [(pen, run, run.thresholds) for pen, run in _pens(view) if run.thresholds]
    first = runs[0][2]
    by_threshold, reliability = [], []
    for pen, run, found in runs:
        now, best = found.points["current"], found.points["best"]
        own = now.score
        if found.charted is not found.target:
            best, own = found.best_balanced, run.balanced_accuracy.value
        marks = [Dot(x=best.threshold, y=best.score, is_filled=False), Dot(x=now.threshold, y=own)]
        if bool(found.reliability) == bool(first.reliability):  # Logits need another axis.
            by_threshold.append(line(pen, *_steps(found), marks))
        if bins := found.reliability:
            dots = zip(bins.predicted, bins.observed, strict=True)
            marks = [Dot(x=x, y=y, is_filled=pen.dash == "solid") for x, y in dots]
            reliability.append(line(pen, bins.predicted, bins.observed, marks))

    cuts = np.concatenate([own.x for own in by_threshold])
    scale = UNIT if first.reliability else Axis(float(cuts.min()), float(cuts.max()))
    charts = [
        *_ranking_charts([(pen, found.curve, found.points["current"]) for pen, _, found in runs]),
        Chart(
            title="Every threshold",
            note=f"A ring is the {'best' if first.charted is first.target else 'peak'}.",
            x=Scale(title="Threshold", axis=scale),
            y=Scale.of_rate(text.shorten(text.plain(first.charted.heading), 30)),
            lines=by_threshold,
        ),
        Chart(
            title="Calibration",
            note="True probabilities follow the diagonal.",
            x=Scale.of_rate("Predicted probability"),
            y=Scale.of_rate("Observed share"),
            lines=reliability,
            guides=DIAGONAL,
        ),
    ]
    return [chart for chart in charts if chart.lines]


def curve_classes(view: Excerpt) -> list[int]:
    """Return the classes that have curves, the one that the first run ranks worst first."""
    own = scored_runs(view)[0].class_curves
    classes, areas = list(own), np.array([area for _, area in own.values()])
    most = max(MOST_CURVES // len(view.evaluation.models), view.limits.classes)
    return [classes[index] for index in lowest_first(areas)[:most]]


def class_charts(view: Excerpt, index: int) -> list[Chart]:
    """Make the charts of one class's score against all the other classes."""
    runs = [(pen, run) for pen, run in _pens(view) if index in run.class_curves]
    return _ranking_charts([(pen, run.class_curves[index][0], None) for pen, run in runs])


def class_lines(view: Excerpt) -> dict[int, list[list[list[float]]]]:
    """Return each class's recall, false-positive rate and precision, for each run that is drawn."""

    def rates(curve: Curve | None) -> list[list[float]]:
        return [own.round(3).tolist() for own in _from_the_origin(curve)] if curve else [[], [], []]

    runs = scored_runs(view)
    return {
        index: [rates(run.class_curves.get(index, (None,))[0]) for run in runs]
        for index in curve_classes(view)
    }


def _pens(view: Excerpt) -> list[tuple[Pen, Model]]:
    runs = zip(scored_runs(view), STROKES, strict=False)
    return [
        (Pen(name=view.names.runs[run.name], dash=dash, tone=tone), run)
        for run, (dash, tone) in runs
    ]


def _ranking_charts(curves: list[tuple[Pen, Curve, OperatingPoint | None]]) -> list[Chart]:
    """Make the ROC curve and that of precision, with a dot where a run is now, if that is known."""
    roc, precise = [], []
    for pen, curve, now in curves:
        recall, alarms, precision = _from_the_origin(curve)
        dots = [Dot(x=now.recall, y=now.precision, is_filled=pen.dash == "solid")] if now else []
        precise.append(line(pen, recall, precision, dots))
        dots = [replace(dot, x=now.false_positive_rate, y=now.recall) for dot in dots if now]
        roc.append(line(pen, alarms, recall, dots))
    return [
        Chart(
            title="Catches against false alarms",
            note="ROC curve. Top left is best.",
            x=Scale.of_rate("False-positive rate"),
            y=Scale.of_rate("Recall"),
            lines=roc,
            guides=DIAGONAL,
            follows=("false_positive_rate", "recall"),
        ),
        Chart(
            title="How many alarms are right",
            note="Precision and recall. Top right is best.",
            x=Scale.of_rate("Recall"),
            y=Scale.of_rate("Precision"),
            lines=precise,
            follows=("recall", "precision"),
        ),
    ]


def _from_the_origin(curve: Curve) -> tuple[Floats, Floats, Floats]:
    """Give a curve's recall, false-positive rate and precision, from where nothing is flagged."""
    recall, alarms = (np.append(0, rate) for rate in (curve.recall, curve.false_positive_rate))
    return recall, alarms, np.append(curve.precision[0], curve.precision)


def _steps(found: Thresholds) -> tuple[Floats, Floats]:
    """Give the charted metric against the threshold. At a cut itself, its rows are not flagged."""
    cuts, values = found.curve.cut, found.by_cut
    if len(cuts) <= CURVE_POINTS:  # Otherwise the steps are too small to see, or were thinned out.
        cuts, values = np.repeat(cuts, 2), np.repeat(values, 2)[:-1]
    return cuts[np.isfinite(values[1:])], values[1:][np.isfinite(values[1:])]
