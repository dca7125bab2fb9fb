"""Prepares the page for paper, and has it printed as a PDF."""

from classwise.render.page.document import to_html
from classwise.render.page.printer import print_html
from classwise.render.page.styles import print_style
from classwise.review.results.review import Review, Suite


def to_pdf(review: Review | Suite) -> bytes:
    """Print a review's static page."""
    html = to_html(review, static=True, style="")
    html = html.replace("<style>", f"<style>{print_style(html)}", 1)
    # WeasyPrint breaks a name at a space of no width, but not at the tag that means the same.
    return print_html(html.replace("<wbr>", "\N{ZERO WIDTH SPACE}"))
