"""Charts the runs' headlines against a number of which less is better, such as latency."""

from classwise import text
from classwise.render.excerpts.suite import View
from classwise.render.page.layouts.axes import Axis
from classwise.render.page.layouts.charts import Chart, Dot, Line, Pen, Scale
from classwise.review.results.sweep import TradeOff, TradePoint
from classwise.review.wording.sweep import write_setting

Place = tuple[float, float]  # This is how far across and up a dot lies, in percent.

NEAR_X, NEAR_Y = 5, 8  # The numbers of dots that are fewer percent apart in both ways could touch.


def trade_off_chart(view: View, trade_off: TradeOff) -> Chart:
    """Make the chart: the frontier as steps, the runs that tie for best, and the others hollow.

    A few dots are numbered, and named in the note, since a name would lie across other dots.
    """
    metric, points, names = view.evaluation.metric, trade_off.points, view.names.runs
    title = text.printable(text.shorten(trade_off.name, 40))
    x = Scale(title=title, axis=Axis.around(point.cost for point in points))
    y = Scale.of_metric(metric, (point.headline.value for point in points))
    places = {own.run: (x.axis.at(own.cost), y.axis.at(own.headline.value)) for own in points}
    roles = _notable_runs(view, trade_off, places)
    numbers = {run: str(number) for number, run in enumerate(roles, 1)}

    def dot(point: TradePoint) -> Dot:
        value = point.headline.value
        return Dot(
            x=point.cost,
            y=value,
            is_filled=point.tied_with_best,
            label=numbers.get(point.run, ""),
            hover=f"{names[point.run]}: {metric.unit.write(value)} at {write_setting(point.cost)}",
        )

    frontier = [point for point in points if point.on_frontier]
    corners = [point.cost for point in frontier for _ in range(2)]
    steps = Line(
        pen=Pen(name="", tone="inconclusive"),
        x=[*corners[1:], x.axis.end],
        y=[point.headline.value for point in frontier for _ in range(2)],
    )
    note = ["Filled dots tie for best. On the line, no cheaper run does better."]
    note += [f"({numbers[run]}) is {names[run]}, {role}." for run, role in roles.items()]
    return Chart(
        title=f"{y.title} against {title}",
        note=" ".join(note),
        x=x,
        y=y,
        lines=[Line(pen=Pen(name=""), dots=list(map(dot, points))), steps],
    )


def _notable_runs(view: View, trade_off: TradeOff, places: dict[str, Place]) -> dict[str, str]:
    """Choose the runs to number, each with its role, and leave out any that has no room."""
    evaluation = view.evaluation

    def bargain(run: str) -> float:
        across, up = places[run]
        return evaluation.metric.sign * up - across

    frontier = [point.run for point in trade_off.points if point.on_frontier]
    wanted = {
        "the best": evaluation.best.name,
        "the cheapest that ties": trade_off.cheapest,
        "where the line bends": max(frontier, key=bargain, default=None),
        "the baseline": evaluation.baseline.name,
    }
    roles: dict[str, str] = {}
    for role, run in wanted.items():
        if run in places and not any(_are_near(places[run], places[other]) for other in roles):
            roles[run] = role
    return roles


def _are_near(one: Place, other: Place) -> bool:
    return abs(one[0] - other[0]) < NEAR_X and abs(one[1] - other[1]) < NEAR_Y
