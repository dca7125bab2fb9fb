"""Writes the report as one HTML page, from which the PDF is printed too.

The page opens on the leading runs, which is all that print or a reader without JavaScript gets.
Its sections are also written for each run and test set, and the script only swaps them.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from markupsafe import Markup

from classwise.render.excerpts.names import told_apart
from classwise.render.excerpts.one_set import SIDE_BY_SIDE, Excerpt
from classwise.render.excerpts.selection import Limits
from classwise.render.excerpts.suite import SuiteExcerpt, View, view_of
from classwise.render.page.layouts import heatmaps, rows
from classwise.render.page.scripts import own_script, packed_plotly
from classwise.render.page.sections import SECTIONS, in_order, template, write_sections
from classwise.render.templating import context, read_template
from classwise.review.results.review import Review, Suite

STYLES = ("page", "screen", "phone", "print")
ONE_RUN = Limits(runs=SIDE_BY_SIDE, leaders=2, candidates=1)
SAME_FOR_EVERY_RUN = [name for name, section in SECTIONS.items() if not section.follows_run]
SWAPPED = [name for name in SECTIONS if name != "each_set"]  # A picker makes that one needless.
FOR_EACH_RUN = [name for name in SWAPPED if name not in SAME_FOR_EVERY_RUN]


def to_html(review: Review | Suite, *, static: bool = False, styles: Sequence[str] = STYLES) -> str:
    """Write a review as a page that makes no request; `static` leaves out the JavaScript."""
    view = view_of(review, Limits())
    page = _Page(view, is_scripted=not static)
    with ThreadPoolExecutor(1) as pool:  # Packing needs no GIL, and so runs beside the writing.
        plotly = pool.submit(packed_plotly) if _has_plots(review) and not static else None
        data = None if static else page.data()
    titles = {name: section.title for name, section in SECTIONS.items()}
    titles["classes"] = review.each_set[0].evaluation.kind.plural.capitalize()
    used = [name for name in in_order(view) if name in page.used]
    return template("page").render(
        context(view),
        style=Markup("\n".join(read_template(f"styles/{name}.css") for name in styles)),
        sections={name: page.first.get(name) for name in used},
        links={name: titles[name] for name in used if titles[name]},
        versions=page.versions,
        data=data,
        script=None if static else own_script(),
        plotly=plotly and plotly.result(),
    )


class _Page:
    """A page collects every version of each section. Equal ones are kept once, by their number."""

    def __init__(self, view: View, *, is_scripted: bool) -> None:
        self.view, self.is_scripted = view, is_scripted
        self.run_numbers = {name: number for number, name in enumerate(view.evaluation.models)}
        self.versions: dict[Markup, int] = {}
        self.used: set[str] = set()
        self.first = self._write(view, list(SECTIONS))

    def data(self) -> dict[str, Any]:
        """Return what the script needs to show any run, on all the test sets or on any one."""
        view, evaluation = self.view, self.view.evaluation
        parts = [{"name": None, **self._part(view, self.first)}]
        if isinstance(view, SuiteExcerpt):
            for name in view.sets_to_open:
                own = view.of_set(name)
                shared = self._write(own, SAME_FOR_EVERY_RUN)
                parts.append({"name": name, **self._part(own, shared)})
        return {
            "runs": list(self.run_numbers),
            "focus": self.run_numbers[evaluation.focus.name],
            "sets": parts,
        }

    def _part(self, view: View, written: dict[str, Markup]) -> dict[str, Any]:
        """Give each run's versions of the sections, and for one test set its classes and rows."""
        # A lone run has nothing to be chosen from, and so needs no versions of its own.
        is_as_written = view is self.view and not view.evaluation.comparisons
        kept = SWAPPED if is_as_written else SAME_FOR_EVERY_RUN
        runs: list[dict[str, Any]] = []
        for name in self.run_numbers:
            sections = {section: html for section, html in written.items() if section in kept}
            if not is_as_written:
                sections |= self._write(view.about(name, ONE_RUN), FOR_EACH_RUN)
            numbers = {section: self.versions[html] for section, html in sections.items()}
            runs.append({"sections": numbers})
        if isinstance(view, SuiteExcerpt):
            return {"runs": runs}
        for name, run in zip(self.run_numbers, runs, strict=True):
            run.update(_run_data(view, name))
        return {"runs": runs, **_test_set_data(view)}

    def _write(self, view: View, names: list[str]) -> dict[str, Markup]:
        sections = write_sections(
            view, names, run_numbers=self.run_numbers, is_scripted=self.is_scripted
        )
        self.used |= sections.keys()
        for html in sections.values():
            self.versions.setdefault(html, len(self.versions))
        return sections


def _test_set_data(view: Excerpt) -> dict[str, Any]:
    evaluation, names = view.evaluation, view.names.codes
    data: dict[str, Any] = {"classes": names}
    if view.has_many_classes:
        data["short_classes"] = told_apart(names, heatmaps.LABEL_LENGTH)
    if evaluation.examples:
        data["rows"] = rows.pool_data(evaluation, evaluation.examples)
        data["selections"] = rows.selection_titles(evaluation)
    return data


def _run_data(view: Excerpt, run: str) -> dict[str, Any]:
    evaluation, data = view.evaluation, dict[str, Any]()
    if view.has_class_list:
        from classwise.render.page.layouts.many_classes import class_columns

        every_class = list(range(len(evaluation.classes)))
        data["columns"] = class_columns(evaluation, evaluation.models[run], every_class)
    if evaluation.examples:
        data["rows"] = rows.run_data(evaluation, evaluation.examples, run)
    return data


def _has_plots(review: Review | Suite) -> bool:
    evaluations = [own.evaluation for own in review.each_set]
    runs = [run for own in evaluations for run in own.models.values()]
    return bool(
        review.history
        or (review.sweep and review.sweep.trade_off)
        or any(len(own.classes) > ONE_RUN.classes for own in evaluations)
        or any(run.thresholds or run.class_curves for run in runs)
    )
