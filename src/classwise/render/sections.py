"""Writes the page's sections, each from the template of its name."""

import math
import operator
from collections.abc import Iterable, Mapping
from functools import cache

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
    sweep,
    thresholds,
)
from classwise.render.excerpt import Excerpt
from classwise.render.suite_excerpt import SuiteExcerpt
from classwise.render.templating import context, environment, with_short_names
from classwise.review.wording.found_slices import describe
from classwise.review.wording.sweep import write_setting
from classwise.review.wording.verdict import always_answering

View = Excerpt | SuiteExcerpt

# Each section has the title of its link. One without data writes nothing, and gets no link.
SECTIONS = {
    "summary": "Summary",
    "test_sets": "Test sets",
    "leaderboard": "Leaderboard",
    "measures": None,
    "history": "Over time",
    "notes": None,
    "findings": "Findings",
    "each_set": None,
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
ONLY_OF_A_SUITE = {"test_sets", "each_set"}
OF_A_SUITE = {"summary", "leaderboard", "history", "notes", "findings", "method", "sign_off"}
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
    sweep,
    thresholds,
)


def write_sections(
    view: View, names: Iterable[str], *, run_numbers: Mapping[str, int], is_scripted: bool
) -> dict[str, Markup]:
    """Write those of these sections that have something to show."""
    is_suite = isinstance(view, SuiteExcerpt)

    def of_a_set(test_set: str, sections: list[str]) -> Iterable[Markup]:
        assert isinstance(view, SuiteExcerpt)
        own = view.of_set(test_set)
        return write_sections(own, sections, run_numbers=run_numbers, is_scripted=False).values()

    variables = context(view) | {
        "is_suite": is_suite,
        "is_scripted": is_scripted,
        "run_numbers": run_numbers,
        "sections_of": of_a_set,
    }
    variables["parts"] = template("parts/common").make_module(variables)
    possible = OF_A_SUITE | ONLY_OF_A_SUITE if is_suite else SECTIONS.keys() - ONLY_OF_A_SUITE
    written = {
        name: template(f"sections/{name}").render(variables) for name in names if name in possible
    }
    return {name: Markup(html) for name, html in written.items() if html.strip()}


def template(name: str) -> jinja2.Template:
    """Return one of the page's templates."""
    return _environment().get_template(f"{name}.html")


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
        setting=write_setting,
    )
    result.tests |= {"contains": operator.contains, "known": math.isfinite}
    result.globals |= {module.__name__.rpartition(".")[2]: module for module in LAYOUTS}
    result.globals["always_answering"] = always_answering
    return result
