"""Lists the page's sections, and writes each from the template of its name."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from importlib import import_module
from types import ModuleType

import jinja2
from markupsafe import Markup
from msgspec import Struct

from classwise import text
from classwise.render.data.encoding import encode
from classwise.render.excerpts.one_set import Excerpt
from classwise.render.excerpts.suite import SuiteExcerpt, View
from classwise.render.page import bars, markup
from classwise.render.page.layouts import axes
from classwise.render.page.mentions import Mentions
from classwise.render.page.unindent import UnindentingEnvironment
from classwise.render.templating import context, environment, with_short_names
from classwise.review.wording.phrases import always_answering
from classwise.review.wording.sweep import write_setting


class Section(Struct, frozen=True):
    """A section is one part of the page. Its template is not even loaded unless it applies.

    Attributes:
        title: This is its link in the page's bar, if it has one.
        follows_run: It is false if the section is the same whichever run a reader chooses.
    """

    title: str | None
    applies: Callable[[View], object] = lambda view: True
    follows_run: bool = True


def _is_one_set(view: View) -> bool:
    return isinstance(view, Excerpt)


def _is_suite(view: View) -> bool:
    return isinstance(view, SuiteExcerpt)


def _has_lead(name: str) -> Callable[[View], bool]:
    """Make the test of whether the review has a first sentence for a section."""
    return lambda view: isinstance(view, Excerpt) and name in view.review.leads


def _needs_leaderboard(view: View) -> bool:
    """The table of test sets has room for a few runs, and then needs no leaderboard beside it."""
    return _is_one_set(view) or bool(view.review.sweep) or len(view.runs) < len(view.models)


def _has_notes(view: View) -> bool:
    return bool((view.review.cover.notes or "").strip())


def _has_rows(view: View) -> bool:
    examples = view.evaluation.examples if isinstance(view, Excerpt) else None
    return bool(examples and examples.rows)


def _has_labels_to_check(view: View) -> bool:
    examples = view.evaluation.examples if isinstance(view, Excerpt) else None
    return bool(examples and examples.labels_to_check)


SECTIONS = {
    "summary": Section("Summary"),
    "test_sets": Section("Test sets", _is_suite),
    "leaderboard": Section("Leaderboard", _needs_leaderboard, follows_run=False),
    "measures": Section(None, _is_one_set),
    "history": Section("Over time", lambda view: view.review.history),
    "notes": Section(None, _has_notes, follows_run=False),
    "findings": Section("Findings", lambda view: view.review.findings),
    "each_set": Section(None, _is_suite),
    "classes": Section("Classes", _is_one_set),
    "confusion": Section("Confusion", _is_one_set),
    "rows": Section("Rows", _has_rows),
    "labels": Section(None, _has_labels_to_check, follows_run=False),
    "changes": Section("Changes", _has_lead("changes")),
    "alarms": Section("Alarms", _has_lead("alarms")),
    "slices": Section("Slices", _has_lead("slices")),
    "costs": Section("Costs", _has_lead("costs"), follows_run=False),
    "prevalence": Section("Production", _has_lead("prevalence")),
    "scores": Section("Scores", _has_lead("scores")),
    "method": Section("Method", follows_run=False),
    "sign_off": Section("Sign-off", lambda view: view.review.cover.sign_off),
}


def in_order(view: View) -> list[str]:
    """List the sections. Where a metric of scores decides, theirs comes before those on labels."""
    names = list(SECTIONS)
    if view.evaluation.metric.needs_scores:
        names.remove("scores")
        names.insert(names.index("classes"), "scores")
    return names


def write_sections(
    view: View, names: Iterable[str], *, run_numbers: Mapping[str, int], is_scripted: bool
) -> dict[str, Markup]:
    """Write those of these sections that apply."""

    def of_a_set(test_set: str, sections: list[str]) -> Iterable[Markup]:
        assert isinstance(view, SuiteExcerpt)
        own = view.of_set(test_set)
        return write_sections(own, sections, run_numbers=run_numbers, is_scripted=False).values()

    variables = context(view) | {
        "is_scripted": is_scripted,
        "run_numbers": run_numbers,
        "sections_of": of_a_set,
        "mention": Mentions(view, is_scripted),
    }
    variables["parts"] = template("parts/common").make_module(variables)
    return {
        name: Markup(template(f"sections/{name}").render(variables))
        for name in names
        if SECTIONS[name].applies(view)
    }


def template(name: str) -> jinja2.Template:
    """Return one of the page's templates."""
    return _environment().get_template(f"{name}.html")


def _layout(name: str) -> ModuleType:
    return import_module(f"classwise.render.page.layouts.{name}")


@cache
def _environment() -> jinja2.Environment:
    result = environment(UnindentingEnvironment, autoescape=True)
    result.policies.update({"json.dumps_function": encode, "json.dumps_kwargs": {}})
    result.filters.update(
        rich=with_short_names(markup.rich),
        rich_in_full=markup.rich,
        name=markup.name,
        markdown=markup.markdown,
        plain=text.plain,
        printable=text.printable,
        setting=write_setting,
    )
    result.tests.update(known=math.isfinite)
    result.globals.update(axes=axes, bars=bars, layout=_layout, always_answering=always_answering)
    return result
