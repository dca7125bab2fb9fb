"""Describes a chart once, for both its static drawing and plotly."""

import math
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from msgspec import Struct, to_builtins

from classwise import text
from classwise.metrics.metric import RATE, Metric
from classwise.render.page.layouts.axes import Axis


class Scale(Struct, frozen=True, kw_only=True):
    """A scale is an axis with its title.

    Attributes:
        names: Where its values stand for things, such as commits, these are their names.
    """

    title: str
    axis: Axis
    is_rate: bool = False
    names: dict[int, str] | None = None

    @classmethod
    def of_rate(cls, title: str) -> "Scale":
        """Make a scale from 0 to 100%."""
        return cls(title=title, axis=Axis(0, 1), is_rate=True)

    @classmethod
    def of_metric(cls, metric: Metric, values: Iterable[float]) -> "Scale":
        """Make a scale that holds these values of a metric."""
        title = text.shorten(text.plain(metric.heading), 30)
        return cls(title=title, axis=Axis.around(values), is_rate=metric.unit is RATE)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Return each tick's place, in percent, and its label."""
        if self.names is not None:
            return [(self.axis.at(value), name) for value, name in self.names.items()]
        return self.axis.ticks(self.is_rate)


class Pen(Struct, frozen=True, kw_only=True):
    """A pen is how one run is drawn.

    Attributes:
        dash: This is its pattern, which tells the runs apart.
        tone: This is the name of its colour.
    """

    name: str
    dash: str = "solid"
    tone: str = "ink"


class Dot(Struct, frozen=True, kw_only=True):
    """A dot is one marked point.

    Attributes:
        label: It is written above the dot and to its left.
        hover: It is shown under the pointer, in place of the dot's numbers.
    """

    x: float
    y: float
    is_filled: bool = True
    label: str = ""
    hover: str = ""


class Line(Struct, frozen=True, kw_only=True):
    """A line is a curve, some dots, or both.

    Attributes:
        band: These are the low and the high end of the interval at each x, if it has one.
    """

    pen: Pen
    x: list[float] = []
    y: list[float] = []
    dots: list[Dot] = []
    band: tuple[list[float], list[float]] | None = None


class Chart(Struct, frozen=True, kw_only=True):
    """A chart is some lines in a frame.

    Attributes:
        guides: These are thin lines, each from one (x, y) to another.
        follows: These are the rates of a threshold that give its x and y here, if any do.
    """

    title: str
    note: str
    x: Scale
    y: Scale
    lines: list[Line]
    guides: list[tuple[float, float, float, float]] = []
    follows: tuple[str, str] | None = None

    def points(self, x: Iterable[float], y: Iterable[float], width: float) -> str:
        """Write points for an SVG that is this wide, and 100 high."""
        places = zip(map(self.x.axis.at, x), map(self.y.axis.at, y), strict=True)
        points = (f"{width * across / 100:.1f},{100 - up:.1f}" for across, up in places)
        return " ".join(point for point, _ in groupby(points))

    @property
    def data(self) -> dict[str, Any]:
        """Return the chart as plots.js reads it."""
        return dict(to_builtins(self, enc_hook=float))


def line(pen: Pen, x: Iterable[float], y: Iterable[float], dots: Iterable[Dot] = ()) -> Line:
    """Make a line whose numbers are short, and whose dots are all defined."""
    across, up = ([float(f"{value:.5g}") for value in values] for values in (x, y))
    return Line(pen=pen, x=across, y=up, dots=[d for d in dots if math.isfinite(d.x + d.y)])
