"""Writes the report as one HTML page, from which the PDF is printed too.

The page opens on the leading runs, which is all that print or a reader without JavaScript gets.
The sections that depend on a run are also written for each run, and the script only swaps them.
"""

import math
import operator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from classwise import text
from classwise.render import (
    axes,
    charts,
    costs,
    curves,
    heatmaps,
    history,
    many_classes,
    markup,
    rows,
    slices,
    thresholds,
)
from classwise.render.excerpt import SIDE_BY_SIDE, Excerpt, Limits, excerpt
from classwise.render.names import told_apart
from classwise.render.scripts import own_script, packed_plotly, read_template
from classwise.render.templating import context, environment, with_short_names
from classwise.review.results.review import Review
from classwise.review.wording.found_slices import describe
from classwise.review.wording.refocus import about

ONE_RUN = Limits(runs=SIDE_BY_SIDE, leaders=2, candidates=1)
STYLES = ("page.css", "screen.css", "phone.css", "print.css")
# Each section's template and link. One that has no data writes nothing, and gets no link.
SECTIONS = {
    "summary": "Summary",
    "leaderboard": "Leaderboard",
    "measures": None,
    "history": "Over time",
    "notes": None,
    "findings": "Findings",
    "classes": "Classes",
    "confusion": "Confusion",
    "rows": "Rows",
    "labels": None,
    "changes": "Changes",
    "alarms": "Alarms",
    "slices": "Slices",
    "costs": "Costs",
    "prevalence": "Production",
    "scores": "Scores",
    "method": "Method",
    "sign_off": "Sign-off",
}
# The templates call on these to lay a section out.
LAYOUTS = (
    axes,
    charts,
    costs,
    curves,
    heatmaps,
    history,
    many_classes,
    markup,
    rows,
    slices,
    thresholds,
)
SAME_FOR_EVERY_RUN = {"leaderboard", "notes", "labels", "costs", "method"}


def to_html(review: Review, *, static: bool = False) -> str:
    """Write a review as a page that makes no request; `static` leaves out the JavaScript."""
    view = excerpt(review, Limits())
    with ThreadPoolExecutor(1) as pool:  # Packing needs no GIL, and so runs beside the writing.
        plotly = pool.submit(packed_plotly) if _has_plots(view) and not static else None
        sections = _sections(view, list(SECTIONS), is_scripted=not static)
        switching = {} if static else _switching(view, sections)
    page = _environment().get_template("page.html")
    return page.render(
        context(view),
        style=Markup("\n".join(map(read_template, STYLES))),
        sections=sections,
        links={name: SECTIONS[name] for name in sections if SECTIONS[name]},
        script=None if static else own_script(),
        plotly=plotly and plotly.result(),
        **switching,
    )


def _has_plots(view: Excerpt) -> bool:
    runs = view.evaluation.models.values()
    has_curves = any(run.thresholds or run.class_curves for run in runs)
    return has_curves or view.has_many_classes or bool(view.review.history)


def _sections(view: Excerpt, names: list[str], *, is_scripted: bool) -> dict[str, Markup]:
    """Write these sections, and leave out those that have nothing to show."""
    run_numbers = {name: number for number, name in enumerate(view.evaluation.models)}
    variables = context(view) | {"is_scripted": is_scripted, "run_numbers": run_numbers}
    examples = view.evaluation.examples
    variables["has_row_list"] = is_scripted and bool(examples and examples.rows)
    variables["parts"] = _environment().get_template("parts.html").make_module(variables)
    written = {
        name: _environment().get_template(f"{name}.html").render(variables) for name in names
    }
    return {name: Markup(html) for name, html in written.items() if html.strip()}


def _switching(view: Excerpt, first: dict[str, Markup]) -> dict[str, Any]:
    """Write the sections for each run, and the script's data. Equal sections are kept once."""
    evaluation, names = view.evaluation, [name for name in first if name not in SAME_FOR_EVERY_RUN]
    numbers = {html: number for number, html in enumerate(first.values())}
    every_class = list(range(len(evaluation.classes)))
    runs = []
    for name, run in evaluation.models.items():
        own: dict[str, Any] = {"name": name, "short": view.names.runs[name], "sections": {}}
        if evaluation.comparisons:
            chosen = replace(view, review=about(view.review, name), limits=ONE_RUN)
            for section, html in _sections(chosen, names, is_scripted=True).items():
                own["sections"][section] = numbers.setdefault(html, len(numbers))
        if view.has_many_classes:
            columns = many_classes.class_columns(evaluation, run, every_class)
            own["columns"] = {key: vars(column) for key, column in columns.items()}
        if evaluation.examples:
            own["rows"] = rows.run_data(evaluation, evaluation.examples, name)
        runs.append(own)
    data: dict[str, Any] = {
        "runs": runs,
        "focus": list(evaluation.models).index(evaluation.focus.name),
        "baseline": list(evaluation.models).index(evaluation.baseline.name),
        "classes": many_classes.called_names(view),
    }
    if evaluation.examples:
        data["rows"] = rows.pool_data(evaluation, evaluation.examples)
        data["selections"] = rows.selection_titles(evaluation)
    if view.has_many_classes:
        data["short_classes"] = told_apart(data["classes"], heatmaps.LABEL_LENGTH)
    return {"data": data, "other_sections": dict(list(enumerate(numbers))[len(first) :])}


@cache
def _environment() -> jinja2.Environment:
    result = environment(autoescape=True)
    result.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    result.filters.update(
        rich=with_short_names(markup.rich),
        described=describe,
        name=markup.name,
        markdown=markup.markdown,
        printable=text.printable,
    )
    result.tests |= {"contains": operator.contains, "known": math.isfinite}
    result.globals |= {module.__name__.rpartition(".")[2]: module for module in LAYOUTS}
    return result
