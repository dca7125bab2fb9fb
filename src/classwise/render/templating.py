"""Sets up Jinja2 in the way that the page and the Markdown share."""

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import jinja2

from classwise import __version__, text
from classwise.metrics.catalogue import DEFAULT
from classwise.render import estimates
from classwise.render.excerpts.leaderboard import leaderboard
from classwise.render.excerpts.suite import SuiteExcerpt, View
from classwise.render.template_cache import open_template_cache

FOLDER = Path(import_module("classwise.templates").__path__[0])
NUMBER_WRITERS = (
    *(text.amount, text.counted, text.decimal, text.hundredths, text.level, text.percent),
    *(text.signed, estimates.interval, estimates.signed_interval, estimates.with_arrow),
)
SENTENCE_WRITERS = ("model", "label", "cell", "code", "folded", "listed")


def read_template(name: str) -> str:
    """Return the text of a file among the templates."""
    return (FOLDER / name).read_text("utf-8")


def environment(
    kind: type[jinja2.Environment] = jinja2.Environment, **settings: Any
) -> jinja2.Environment:
    """Make an environment that has the templates, the filters of `text`, and these settings."""
    result = kind(
        loader=jinja2.FunctionLoader(read_template),
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
        optimized=False,  # Folding constants costs more than it saves in one rendering.
        bytecode_cache=open_template_cache(),
        **settings,
    )
    for write in NUMBER_WRITERS:  # A page has the same numbers again for each run.
        result.filters[write.__name__] = lru_cache(1024)(write)
    result.filters |= {name: getattr(text, name) for name in SENTENCE_WRITERS}
    result.globals |= {
        "version": __version__,
        "model": text.model,
        "code": text.code,
        "leaderboard": leaderboard,
    }
    return result


def with_short_names(write: Callable[[str], str]) -> Callable[..., str]:
    """Make the filter that writes a sentence, with its runs called as the report calls them."""
    return jinja2.pass_context(lambda variables, words: write(variables["names"].shortened(words)))


def context(view: View) -> dict[str, Any]:
    """Return the variables that nearly every template needs."""
    evaluation, kind = view.evaluation, view.review.each_set[0].evaluation.kind
    variables = {
        "view": view,
        "is_suite": isinstance(view, SuiteExcerpt),
        "review": view.review,
        "cover": view.review.cover,
        "names": view.names,
        "evaluation": evaluation,
        "kind": kind,
        "METRICS": kind.metrics,
        "metric": evaluation.metric,
        "unit": evaluation.metric.unit,
        "is_balanced": evaluation.metric.name == DEFAULT.name,
        "comparisons": evaluation.comparisons,
        "baseline": evaluation.baseline,
        "focus": evaluation.focus,
    }
    if isinstance(view, SuiteExcerpt):
        return variables
    return variables | {
        "classes": view.evaluation.classes,
        "test_set": view.evaluation.test_set,
        "has_invalid": view.has_invalid,
    }
