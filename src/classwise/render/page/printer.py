"""Turns HTML into a PDF with WeasyPrint, here or in a second process that was started early.

Importing WeasyPrint takes longer than a whole small review, and holds the GIL, so a thread gains
nothing. A process saves 0.25 s of 2.3. This module must therefore be quick to import.
"""

import gc
import io
import logging
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

from classwise.errors import ClasswiseError

log = logging.getLogger("classwise")
_waiting: list["Popen[bytes]"] = []


@contextmanager
def printing_ahead() -> Iterator[None]:
    """Load WeasyPrint in a second process, which prints the block's first PDF."""
    command = [sys.executable, "-P", "-m", __name__]  # With -P, no module comes from this folder.
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as process:
        _waiting.append(process)
        try:
            yield
        finally:
            _waiting.clear()
            process.kill()


def print_html(html: str) -> bytes:
    """Print a page as a PDF, without fetching anything."""
    answer = _waiting.pop().communicate(pickle.dumps(html))[0] if _waiting else None
    # A process that fails says nothing, since doing its work here raises the error itself.
    pdf, lacks_letters = pickle.loads(answer) if answer else _print(html)
    if lacks_letters:
        log.warning(
            "the PDF shows boxes for letters that no installed font has; on Debian or Ubuntu, "
            "install fonts-noto-core and fonts-noto-cjk"
        )
    return bytes(pdf)


def _print(html: str) -> tuple[bytes, bool]:
    """Return the PDF, and whether a letter is in no font, which WeasyPrint says only in its log."""
    weasyprint = _weasyprint()
    only_thumbnails = weasyprint.URLFetcher(allowed_protocols=("data",))
    messages = io.StringIO()
    handler, source = logging.StreamHandler(messages), logging.getLogger("weasyprint")
    source.addHandler(handler)
    try:
        pdf = weasyprint.HTML(string=html, url_fetcher=only_thumbnails).write_pdf()
    finally:
        source.removeHandler(handler)
    return pdf, ".notdef" in messages.getvalue()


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


def _serve() -> None:
    """Be the second process: load WeasyPrint, wait for a page, and answer."""
    gc.set_threshold(1_000_000)  # A page's boxes all live until it is printed.
    _weasyprint()
    pickle.dump(_print(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
    sys.stdout.flush()
    os._exit(0)  # The first process is waiting, and freeing every box takes time.


if __name__ == "__main__":
    _serve()
