"""Strips the page to what paper shows, and has it printed as a PDF.

WeasyPrint parses and styles every element, tries every rule on each, and works out a variable anew
wherever it is used. Sparing it that saves a tenth of its time, and changes no byte of the PDF.
"""

import re

from classwise.render.page.document import to_html
from classwise.render.page.printer import print_html
from classwise.review.results.review import Review, Suite

_NOT_ON_PAPER = (
    r'<small class="narrow">.*?</small>',
    r'<small><span class="share">.*?</small>',  # The baseline's numbers in a phone's heatmap.
    r'<section id="measures".*?</section>',
    r"<nav .*?</nav>",
    r' (?:title|role|scope|tabindex|aria-label|data-[\w-]+)="[^"]*"',  # Text has no bare quote.
)
_DEFINITION = re.compile(r"(--[\w-]+): ([^;]+);")
_VARIABLE = re.compile(r"var\((--[\w-]+)\)")
_RULE = re.compile(r"\s*([^@{}]+)\{[^{}]*\}")  # Our style sheets keep a rule on one line.
_CLASS = re.compile(r"\.([\w-]+)")


def to_pdf(review: Review | Suite) -> bytes:
    """Print a review's static page."""
    head, _, body = to_html(review, static=True, styles=("page", "print")).partition("</style>")
    head, _, css = head.partition("<style>")
    body = re.sub("|".join(_NOT_ON_PAPER), "", body, flags=re.DOTALL)
    # WeasyPrint breaks a name at a space of no width, but not at the tag that means the same.
    body = body.replace("<wbr>", "\N{ZERO WIDTH SPACE}")
    classes = set(" ".join(re.findall(r'class="([^"]*)"', body)).split())
    rules = [line for line in _without_variables(css).splitlines() if _may_apply(line, classes)]
    return print_html("\n".join([f"{head}<style>", *rules, f"</style>{body}"]))


def _without_variables(css: str) -> str:
    """Fill in the variables that the sheet defines. Those that elements set stay."""
    values = dict(_DEFINITION.findall(css))
    return _VARIABLE.sub(lambda used: values.get(used[1], used[0]), _DEFINITION.sub("", css))


def _may_apply(line: str, classes: set[str]) -> bool:
    """Keep every line but a rule whose selectors each need a class that the page lacks."""
    rule = _RULE.fullmatch(line)
    if rule is None:
        return True
    selectors = re.sub(r"\(.*?\)", "", rule[1]).split(",")  # A class in :not() is not needed.
    return any(classes.issuperset(_CLASS.findall(selector)) for selector in selectors)
