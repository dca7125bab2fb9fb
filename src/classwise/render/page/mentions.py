"""Writes the names of runs, classes and test sets in HTML, and the links that they can be."""

from functools import lru_cache
from urllib.parse import urlencode

from markupsafe import Markup, escape
from msgspec import Struct

from classwise.render.excerpts.one_set import Excerpt
from classwise.render.excerpts.suite import SuiteExcerpt, View
from classwise.render.page import markup
from classwise.render.page.layouts import rows
from classwise.review.results.judgements import Finding
from classwise.review.results.overall import OverallModel
from classwise.review.results.runs import Model

Run = Model | OverallModel


class Mentions(Struct, frozen=True):
    """Mentions are how a page refers to things. Only a page with a script has links."""

    view: View
    is_scripted: bool

    def run(self, run: Run) -> Markup:
        """Name a run."""
        return Markup(f"<b>{markup.name(self.view.names.runs[run.name], run.name)}</b>")

    def run_and_role(self, run: Run) -> Markup:
        """Name a run, and tell if it is the baseline."""
        evaluation = self.view.evaluation
        if evaluation.comparisons and run is evaluation.baseline and run.name != "baseline":
            return Markup(f'{self.run(run)} <span class="role">baseline</span>')
        return self.run(run)

    def aside(self, run: Run) -> str:
        """Return the class that hides a run on a phone, which has room for only two."""
        evaluation = self.view.evaluation
        return "" if run is evaluation.focus or run is evaluation.baseline else "aside"

    def label(self, code: int) -> Markup:
        """Name a class by its code, or what a matrix has past the classes."""
        names = self.view.names
        whole = names.whole_classes[code] if code < len(names.whole_classes) else None
        return markup.name(names.codes[code], whole)

    def run_link(self, run: Run) -> Markup:
        """Name a run, as a link that chooses it."""
        if not self.is_scripted or not self.view.evaluation.comparisons:
            return self.run(run)
        return _link(self.run(run), run=run.name)

    def set_link(self, name: str) -> Markup:
        """Name a test set, as a link if the page can open it."""
        assert isinstance(self.view, SuiteExcerpt)
        if not self.is_scripted or name not in self.view.sets_to_open:
            return markup.name(name)
        return _link(markup.name(name), set=name, rows="", at="summary")

    def rows_link(self, content: str, kind: str, *places: str | int) -> Markup:
        """Write a link to a selection of the example rows, if there are any."""
        assert isinstance(self.view, Excerpt)
        evaluation = self.view.evaluation
        if not self.is_scripted or not evaluation.examples or not evaluation.examples.rows:
            return escape(content)
        return _link(content, rows=rows.key(evaluation, kind, *places), at="rows")

    def finding_link(self, found: Finding) -> Markup:
        """Write a link to the example rows that a finding is about, if the page has them."""
        view = self.view
        if not self.is_scripted or not found.rows:
            return Markup()
        if isinstance(view, Excerpt):
            evaluation = view.evaluation
        elif found.test_set in view.sets_to_open:
            evaluation = view.review.reviews[found.test_set].evaluation
        else:
            return Markup()
        if not evaluation.examples or not evaluation.examples.rows:
            return Markup()
        state = {"set": found.test_set or view.test_set or "", "run": found.model or ""}
        kind, *places = found.rows
        link = _link(
            "See the rows", **state, rows=rows.key(evaluation, str(kind), *places), at="rows"
        )
        return Markup(f'<span class="scripted">{link}</span>')

    def class_link(self, code: int) -> Markup:
        """Name a class, as a link to its rows."""
        return self.rows_link(self.label(code), "class", code)

    def cell_link(self, true: int, predicted: int) -> Markup:
        """Name a wrong answer, as a link to the rows of one class that get it."""
        return self.rows_link(self.label(predicted), "cell", true, predicted)


@lru_cache(1024, typed=True)
def _link(content: str, **state: str) -> Markup:
    """Write a link that sets these parts of the page's state; see page.js."""
    return Markup(f'<a href="#{escape(urlencode(state))}">{escape(content)}</a>')
