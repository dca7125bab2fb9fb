"""The report as one HTML file that makes no request. The PDF is printed from the same page."""

import base64
import gzip
import hashlib
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from classwise import text
from classwise.render import charts, heatmaps
from classwise.render.excerpt import Limits, excerpt
from classwise.render.explorer import explorer_data
from classwise.render.templating import context, environment, read_template
from classwise.review.catalogue import SCORE_METRICS
from classwise.review.results import Review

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
    names = context(excerpt(review, limits)) | {"scripted": not static}
    template = _environment().get_template
    with ThreadPoolExecutor(1) as pool:  # zlib packs plotly.js while Jinja2 compiles
        packing = None if static else pool.submit(_scripts)
        body = Markup(template("body.html").render(names))
    style = Markup("\n".join(map(read_template, ("page.css", "screen.css", "print.css"))))
    scripts = packing and packing.result()
    return template("page.html").render(names, body=body, style=style, scripts=scripts)


@cache
def _scripts() -> dict[str, Markup]:
    """Our script; plotly.js from its package, packed to under half its size; and their hashes."""
    package = find_spec("plotly")  # importing it is not needed, and slow
    assert package and package.origin, "plotly is a dependency"
    plotly = Path(package.origin).with_name("package_data").joinpath("plotly.min.js").read_bytes()
    own = "\n".join(map(read_template, ("charts.js", "explorer.js")))
    return {
        "own": Markup(own),
        "plotly": Markup(base64.b64encode(gzip.compress(plotly, 1, mtime=0)).decode()),
        "hashes": Markup(f"'{_hash(own.encode())}' '{_hash(plotly)}'"),
    }


def _hash(script: bytes) -> str:
    """As a Content-Security-Policy names a script."""
    return "sha256-" + base64.b64encode(hashlib.sha256(script).digest()).decode()


def _rich(sentence: str) -> Markup:
    return Markup().join(
        _MARKUP[kind].format(piece.replace("'", "’") if kind == "plain" else piece)
        for kind, piece in text.pieces(sentence)
    )


def _name(name: str, width: int = 60) -> Markup:
    """Users' text outside a sentence, whole on hover if it had to be cut."""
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
    result.globals |= {"charts": charts, "heatmaps": heatmaps, "explorer_data": explorer_data}
    result.globals |= {"SCORE_METRICS": SCORE_METRICS}
    return result
