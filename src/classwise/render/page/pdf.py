"""Prepares the page for paper, and has it printed as a PDF."""

import re

from classwise.render.page.document import to_html
from classwise.render.page.printer import print_html
from classwise.render.page.styles import print_style
from classwise.review.results.review import Review, Suite

# WeasyPrint would parse and style what only a phone shows, which is a tenth of the elements.
_FOR_PHONES = re.compile(
    r'<small(?: class="narrow"|><span class="share").*?</small>'
    r'|<section id="measures".*?</section>',
    re.DOTALL,
)


def to_pdf(review: Review | Suite) -> bytes:
    """Print a review's static page."""
    html = _FOR_PHONES.sub("", to_html(review, static=True, style=""))
    html = html.replace("<style>", f"<style>{print_style(html)}", 1)
    # WeasyPrint breaks a name at a space of no width, but not at the tag that means the same.
    return print_html(html.replace("<wbr>", "\N{ZERO WIDTH SPACE}"))
