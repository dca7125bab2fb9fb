"""Writes an estimate in HTML: as a bar, a whisker or a coloured change.

A page has hundreds of these, mostly the same for each run, which is too many for macros.
"""

import math
from functools import lru_cache

from markupsafe import Markup, escape

from classwise import text
from classwise.metrics.catalogue import DEFAULT
from classwise.metrics.estimate import Estimate
from classwise.metrics.metric import Metric
from classwise.render.estimates import interval, signed_interval
from classwise.render.page.layouts.axes import UNIT, Axis


@lru_cache(1024)
def change(estimate: Estimate[float], metric: Metric = DEFAULT) -> Markup:
    """Write a change. Only one that is more than noise gets an arrow and a colour."""
    size = escape(metric.unit.signed(estimate.value))
    arrow = f'<span class="arrow">{_arrow(estimate)}</span>'
    return Markup(f'<span class="{metric.judge(estimate)} whole">{size}{arrow}</span>')


def outcome(estimate: Estimate[float], metric: Metric) -> Markup:
    """Write a change with its outcome in words, over its interval."""
    tone, size = metric.judge(estimate), escape(metric.unit.signed(estimate.value))
    return Markup(
        f'<b class="{tone}">{_arrow(estimate)} {size} <span class="outcome">{tone}</span></b>\n'
        f"<small>{escape(signed_interval(estimate, metric))}</small>"
    )


@lru_cache(1024)
def rate(estimate: Estimate[float], axis: Axis = UNIT) -> Markup:
    """Draw a value as a bar, with its interval as a line."""
    bar = f'<span class="bar" style="{axis.span(0, estimate.value)}"></span>'
    return Markup(f'<div class="track filled">{bar}{_line(estimate, axis)}</div>')


@lru_cache(1024)
def rate_cells(
    estimate: Estimate[float],
    moved: Estimate[float] | None,
    metric: Metric,
    style: str,
    is_roomy: bool,
) -> Markup:
    """Write a rate and its change in one cell; or, with room, in two with a bar between them."""
    is_known = math.isfinite(estimate.value)
    title = f' title="{escape(interval(estimate, metric))}"' if is_known else ""
    start = f'<td class="{style}"{title}>{escape(metric.unit.write(estimate.value))}'
    if not is_roomy:
        below = f"<small>{change(moved, metric)}</small>" if moved and is_known else ""
        return Markup(f"{start}{below}</td>")
    bar = f'<td class="plot {style}">{rate(estimate) if is_known else ""}</td>'
    beside = f'<td class="{style}">{change(moved, metric)}</td>' if moved else ""
    return Markup(f"{start}</td>{bar}{beside}")


def from_zero(value: float, axis: Axis, tone: str) -> Markup:
    """Draw a value as a bar that starts at a line for 0."""
    place = axis.span(0, value) if math.isfinite(value) else ""
    zero = f'<span class="zero" style="left:{axis.at(0)}%"></span>'
    return Markup(
        f'<div class="track"><span class="bar {tone}" style="{place}"></span>{zero}</div>'
    )


def whisker(estimate: Estimate[float], axis: Axis) -> Markup:
    """Draw a value as a dot, with its interval as a whisker. A rough interval has no firm ends."""
    ends = f'<span class="whisker" style="{axis.span(estimate.low, estimate.high)}"></span>'
    dot = f'<span class="dot" style="left:{axis.at(estimate.value)}%"></span>'
    return Markup(f"{'' if estimate.rough else ends}{_line(estimate, axis)}{dot}")


def _line(estimate: Estimate[float], axis: Axis) -> str:
    kind = "line rough" if estimate.rough else "line"
    return f'<span class="{kind}" style="{axis.span(estimate.low, estimate.high)}"></span>'


def _arrow(estimate: Estimate[float]) -> str:
    return text.ARROWS.get(estimate.direction, "").strip()
