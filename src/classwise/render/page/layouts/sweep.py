"""Charts the runs' headlines against a number of which less is better, such as latency."""

from classwise import text
from classwise.render.excerpts.suite import View
from classwise.render.page.layouts.axes import Axis
from classwise.render.page.layouts.charts import Chart, Dot, Line, Pen, Scale
from classwise.review.results.sweep import TradeOff, TradePoint
from classwise.review.wording.sweep import write_setting

LABEL_LENGTH = 20
NEAR_X, NEAR_Y = 60, 8  # Labels that are fewer percent apart in both ways could touch.


def trade_off_chart(view: View, trade_off: TradeOff) -> Chart:
    """Make the chart: the frontier as steps, the runs that tie for best, and the others hollow."""
    evaluation, points = view.evaluation, trade_off.points
    write, title = evaluation.metric.unit.write, text.printable(text.shorten(trade_off.name, 40))
    x = Scale(title=title, axis=Axis.around(point.cost for point in points))
    y = Scale.of_metric(evaluation.metric, (point.headline.value for point in points))

    frontier = [point for point in points if point.on_frontier]
    places = {own.run: (x.axis.at(own.cost), y.axis.at(own.headline.value)) for own in points}

    def bargain(run: str) -> float:
        across, up = places[run]
        return evaluation.metric.sign * up - across

    knee = max((point.run for point in frontier), key=bargain, default=None)
    wanted = (evaluation.best.name, trade_off.cheapest, knee, evaluation.baseline.name)
    is_below = _place_labels({run: places[run] for run in wanted if run in places})

    def dot(point: TradePoint) -> Dot:
        name, value = view.names.runs[point.run], point.headline.value
        return Dot(
            x=point.cost,
            y=value,
            is_filled=point.tied_with_best,
            label=text.shorten(name, LABEL_LENGTH) if point.run in is_below else "",
            is_label_below=is_below.get(point.run, False),
            hover=f"{name}: {write(value)} at {write_setting(point.cost)}",
        )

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


def _place_labels(dots: dict[str, tuple[float, float]]) -> dict[str, bool]:
    """Label each dot in turn: above it, or else below, or else not at all. Tell which are below."""
    is_below: dict[str, bool] = {}
    taken: list[tuple[float, float]] = []
    for run, (across, up) in dots.items():
        for side in (1, -1):
            place = (across, up + side * NEAR_Y)
            if not any(_are_near(place, other) for other in taken):
                is_below[run] = side < 0
                taken.append(place)
                break
    return is_below


def _are_near(one: tuple[float, float], other: tuple[float, float]) -> bool:
    return abs(one[0] - other[0]) < NEAR_X and abs(one[1] - other[1]) < NEAR_Y
