"""Writes the report as one HTML page, from which the PDF is printed too."""

import operator
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from classwise import text
from classwise.render import charts, heatmaps
from classwise.render.excerpt import Limits, excerpt
from classwise.render.explorer import explorer_data
from classwise.render.scripts import prepare_scripts, read_template
from classwise.render.templating import context, environment
from classwise.review.results.review import Review

SCREEN = Limits(folded_runs=21)
_MARKUP = {
    "plain": Markup("{}"),
    "model": Markup('<b dir="auto">{}</b>'),
    "label": Markup('<i dir="auto">{}</i>'),
    "code": Markup('<code dir="auto">{}</code>'),
    "better": Markup('<span class="better whole">{}</span>'),
    "worse": Markup('<span class="worse whole">{}</span>'),
}


def to_html(review: Review, *, static: bool = False, limits: Limits = SCREEN) -> str:
    """Write a review as a page that makes no request; `static` leaves out the JavaScript."""
    return (
        _environment()
        .get_template("page.html")
        .render(
            context(excerpt(review, limits)),
            style=Markup("\n".join(map(read_template, ("page.css", "screen.css", "print.css")))),
            scripts=None if static else prepare_scripts().result(),
        )
    )


def _rich(sentence: str) -> Markup:
    """Write a sentence in HTML, with each piece escaped and styled by its kind."""
    return Markup().join(
        _MARKUP[kind].format(piece.replace("'", "’") if kind == "plain" else piece)
        for kind, piece in text.pieces(sentence)
    )


def _name(name: str, width: int = 60) -> Markup:
    """Write a user's text outside a sentence. If it has to be cut, it shows whole on hover."""
    shown, whole = (text.printable(text.shorten(name, most)) for most in (width, 300))
    if shown == whole and shown.isascii():
        return Markup.escape(shown)
    return Markup('<bdi title="{}">{}</bdi>').format(whole, shown)


def _plotly_data(chart: charts.Chart) -> dict[str, Any]:
    lines = [vars(line) | {"name": text.printable(line.name)} for line in chart.lines]
    return vars(chart) | {"lines": lines, "x_axis": [chart.x_axis.start, chart.x_axis.end]}


@cache
def _environment() -> jinja2.Environment:
    result = environment(autoescape=True)
    result.filters |= {
        "rich": _rich,
        "name": _name,
        "printable": text.printable,
    }
    result.filters |= {"plotly_data": _plotly_data}
    result.tests["contains"] = operator.contains
    result.globals |= {"charts": charts, "heatmaps": heatmaps, "explorer_data": explorer_data}
    return result
