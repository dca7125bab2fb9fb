"""Charts the headline over past commits, up to the run under review."""

import math

from classwise import text
from classwise.metrics.estimate import Estimate
from classwise.render.excerpts.suite import View
from classwise.render.page.layouts.axes import Axis
from classwise.render.page.layouts.charts import Chart, Dot, Line, Pen, Scale
from classwise.review.results.past import History

MOST_TICKS = 6

Stretch = list[tuple[Dot, Estimate[float]]]


def history_chart(view: View, history: History) -> Chart:
    """Make the chart. Its line breaks at a gap, and at a guide where the test set changed."""
    run, metric = view.evaluation.focus, view.evaluation.metric
    unit, now = metric.unit, len(history.points)
    steps = [
        (f"{point.short_commit}, {point.date:%Y-%m-%d}", point.headline, point.new_test_set)
        for point in history.points
    ]
    steps.append((view.names.runs[run.name], run.headline, not history.reaches_this_test_set))

    stretches: list[Stretch] = [[]]
    for place, (name, own, is_new_test_set) in enumerate(steps):
        is_known = own is not None and math.isfinite(own.value + own.low + own.high)
        if is_new_test_set or not is_known:
            stretches.append([])
        if own and is_known:
            value = unit.write(own.value)
            hover = f"{name}: {value} ({unit.bare(own.low)} to {unit.bare(own.high)})"
            dot = Dot(x=place, y=own.value, hover=hover, label=value if place == now else "")
            stretches[-1].append((dot, own))

    ends = [end for stretch in stretches for _, own in stretch for end in (own.low, own.high)]
    y = Scale.of_metric(metric, ends)
    names = [*(point.short_commit for point in history.points), "now"]
    ticks = {place: names[place] for place in range(now, -1, -math.ceil(len(names) / MOST_TICKS))}
    breaks = [place - 0.5 for place, (_, _, is_new) in enumerate(steps) if is_new and place]
    note = f"The band is the {text.level(view.evaluation.levels.rate)} interval."
    if breaks:
        note += " An upright line marks a new test set; scores across it cannot be compared."
    return Chart(
        title="",
        note=note,
        x=Scale(title="Commit, oldest first", axis=Axis(-0.5, now + 0.5), names=ticks),
        y=y,
        lines=[_line(stretch) for stretch in stretches if stretch],
        guides=[(place, y.axis.start, place, y.axis.end) for place in breaks],
    )


def _line(stretch: Stretch) -> Line:
    dots = [dot for dot, _ in stretch]
    if len(stretch) == 1:  # A lone point's band needs some width to be seen.
        [(dot, own)] = stretch
        stretch = [(Dot(x=dot.x + side, y=dot.y), own) for side in (-0.1, 0.1)]
    return Line(
        pen=Pen(name=""),
        x=[dot.x for dot, _ in stretch],
        y=[dot.y for dot, _ in stretch],
        dots=dots,
        band=([own.low for _, own in stretch], [own.high for _, own in stretch]),
    )
