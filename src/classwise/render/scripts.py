"""Prepares the page's JavaScript: ours, and plotly.js from its package."""

import base64
import gzip
import hashlib
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Scripts:
    """Scripts are the JavaScript that a page embeds.

    Attributes:
        packed_plotly: This is plotly.js in gzip and Base64, which is under half its size.
        hashes: These name both scripts as a Content-Security-Policy does.
    """

    own: str
    packed_plotly: str
    hashes: str


def read_template(name: str) -> str:
    """Return the text of a file among the templates."""
    return files("classwise.templates").joinpath(name).read_text("utf-8")


@cache
def prepare_scripts() -> Future[Scripts]:
    """Start packing the scripts in a thread, which needs no GIL and so runs beside the review."""
    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(_scripts)
    finally:
        pool.shutdown(wait=False)


def _scripts() -> Scripts:
    package = find_spec("plotly")  # Importing it is slow, and not needed.
    assert package and package.origin, "plotly is a dependency"
    plotly = Path(package.origin).with_name("package_data").joinpath("plotly.min.js").read_bytes()
    own = "\n".join(map(read_template, ("charts.js", "explorer.js")))
    digests = (base64.b64encode(hashlib.sha256(code).digest()) for code in (own.encode(), plotly))
    return Scripts(
        own=own,
        packed_plotly=base64.b64encode(gzip.compress(plotly, 1, mtime=0)).decode(),
        hashes=" ".join(f"'sha256-{digest.decode()}'" for digest in digests),
    )
