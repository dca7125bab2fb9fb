"""Charts the runs' headlines against a number of which less is better, such as latency."""

from classwise import text
from classwise.render.excerpts.suite import View
from classwise.render.page.layouts.axes import Axis
from classwise.render.page.layouts.charts import Chart, Dot, Line, Pen, Scale
from classwise.review.results.sweep import TradeOff, TradePoint
from classwise.review.wording.sweep import write_setting

LABEL_LENGTH = 20
NEAR_X, NEAR_Y = 60, 8  # Labels whose dots are fewer percent apart in both ways could touch.


def trade_off_chart(view: View, trade_off: TradeOff) -> Chart:
    """Make the chart: the frontier as steps, the runs that tie for best, and the others hollow."""
    evaluation, points = view.evaluation, trade_off.points
    write, title = evaluation.metric.unit.write, text.printable(text.shorten(trade_off.name, 40))
    x = Scale(title=title, axis=Axis.around(point.cost for point in points))
    y = Scale.of_metric(evaluation.metric, (point.headline.value for point in points))

    labelled: dict[str, tuple[float, float]] = {}
    places = {own.run: (x.axis.at(own.cost), y.axis.at(own.headline.value)) for own in points}
    for run in (trade_off.cheapest, evaluation.best.name, evaluation.baseline.name):
        if run in places and not any(_are_near(places[run], own) for own in labelled.values()):
            labelled[run] = places[run]

    def dot(point: TradePoint) -> Dot:
        name, value = view.names.runs[point.run], point.headline.value
        return Dot(
            x=point.cost,
            y=value,
            is_filled=point.tied_with_best,
            label=text.shorten(name, LABEL_LENGTH) if point.run in labelled else "",
            hover=f"{name}: {write(value)} at {write_setting(point.cost)}",
        )

    frontier = [point for point in points if point.on_frontier]
    corners = [point.cost for point in frontier for _ in range(2)]
    steps = Line(
        pen=Pen(name="", tone="inconclusive"),
        x=[*corners[1:], x.axis.end],
        y=[point.headline.value for point in frontier for _ in range(2)],
    )
    return Chart(
        title=f"{y.title} against {title}",
        note="Filled dots tie for best. On the line, no cheaper run does better.",
        x=x,
        y=y,
        lines=[Line(pen=Pen(name=""), dots=list(map(dot, points))), steps],
    )


def _are_near(one: tuple[float, float], other: tuple[float, float]) -> bool:
    return abs(one[0] - other[0]) < NEAR_X and abs(one[1] - other[1]) < NEAR_Y
