"""Prints the page as a PDF, with WeasyPrint."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from classwise.errors import ClasswiseError
from classwise.render.page.document import to_html
from classwise.review.results.review import Review, Suite

log = logging.getLogger("classwise")


def to_pdf(review: Review | Suite) -> bytes:
    """Print a review's static page, without fetching anything."""
    weasyprint = _weasyprint()
    only_thumbnails = weasyprint.URLFetcher(allowed_protocols=("data",))
    # WeasyPrint breaks a name at a space of no width, but not at the tag that means the same.
    html = to_html(review, static=True).replace("<wbr>", "\N{ZERO WIDTH SPACE}")
    page = weasyprint.HTML(string=html, url_fetcher=only_thumbnails)
    with _warning_of_missing_glyphs():
        return bytes(page.write_pdf())


def _weasyprint() -> Any:
    try:
        with redirect_stdout(io.StringIO()):  # It explains a missing library there.
            import weasyprint
    except OSError as error:
        raise ClasswiseError(
            "a PDF needs the Pango library, which is not installed; other formats work without it",
            "on Debian or Ubuntu: sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 "
            "libharfbuzz-subset0 fonts-liberation; on macOS: brew install pango",
        ) from error
    return weasyprint


@contextmanager
def _warning_of_missing_glyphs() -> Iterator[None]:
    """Warn if a letter is in no font, which WeasyPrint says only in its own log."""
    messages = io.StringIO()
    handler, source = logging.StreamHandler(messages), logging.getLogger("weasyprint")
    source.addHandler(handler)
    try:
        yield
    finally:
        source.removeHandler(handler)
    if ".notdef" in messages.getvalue():
        log.warning(
            "the PDF shows boxes for letters that no installed font has; on Debian or Ubuntu, "
            "install fonts-noto-core and fonts-noto-cjk"
        )
