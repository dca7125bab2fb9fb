"""Writes the names of runs, classes and test sets in HTML, and the links that they can be."""

from urllib.parse import urlencode

from markupsafe import Markup, escape
from msgspec import Struct

from classwise.render.excerpts.one_set import Excerpt
from classwise.render.excerpts.suite import SuiteExcerpt, View
from classwise.render.page import markup
from classwise.render.page.layouts import rows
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

    def label(self, code: int) -> Markup:
        """Name a class by its code, or what a matrix has past the classes."""
        names = self.view.names
        whole = names.whole_classes[code] if code < len(names.whole_classes) else None
        return markup.name(names.codes[code], whole)

    def link(self, content: str, **state: str) -> Markup:
        """Write a link that sets these parts of the page's state; see page.js."""
        if not self.is_scripted:
            return _without_link(content)
        return Markup(f'<a href="#{escape(urlencode(state))}">{escape(content)}</a>')

    def run_link(self, run: Run) -> Markup:
        """Name a run, as a link that chooses it."""
        if not self.view.evaluation.comparisons:
            return self.run(run)
        return self.link(self.run(run), run=run.name)

    def set_link(self, name: str) -> Markup:
        """Name a test set, as a link if the page can open it."""
        assert isinstance(self.view, SuiteExcerpt)
        if name not in self.view.sets_to_open:
            return markup.name(name)
        return self.link(markup.name(name), set=name, rows="", at="summary")

    def rows_link(self, content: str, kind: str, *places: str | int) -> Markup:
        """Write a link to a selection of the example rows, if there are any."""
        assert isinstance(self.view, Excerpt)
        evaluation = self.view.evaluation
        if not evaluation.examples or not evaluation.examples.rows:
            return _without_link(content)
        return self.link(content, rows=rows.key(evaluation, kind, *places), at="rows")

    def class_link(self, code: int) -> Markup:
        """Name a class, as a link to its rows."""
        return self.rows_link(self.label(code), "class", code)

    def cell_link(self, true: int, predicted: int) -> Markup:
        """Name a wrong answer, as a link to the rows of one class that get it."""
        return self.rows_link(self.label(predicted), "cell", true, predicted)


def _without_link(content: str) -> Markup:
    return Markup(f"<span>{escape(content)}</span>")
