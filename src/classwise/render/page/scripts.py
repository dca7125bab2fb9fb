"""Prepares the page's JavaScript: ours, and plotly.js from its package."""

import base64
import hashlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct

from classwise.render.templating import read_template

OWN_SCRIPTS = ("page.js", "tables.js", "heatmaps.js", "rows.js", "plots.js", "threshold.js")


class Script(Struct, frozen=True, kw_only=True):
    """A script is JavaScript that a page embeds, with the hash by which its policy allows it."""

    content: str
    hash: str


@cache
def own_script() -> Script:
    """Return our scripts as one module."""
    code = "\n".join(read_template(f"scripts/{name}") for name in OWN_SCRIPTS) + "\nstart();\n"
    return Script(content=code, hash=_hash(code.encode()))


@cache
def packed_plotly() -> Script:
    """Return plotly.js in gzip and Base64, which is under half its size."""
    import gzip

    package = find_spec("plotly")  # Importing it is slow, and not needed.
    assert package and package.origin, "plotly is a dependency"
    code = Path(package.origin).with_name("package_data").joinpath("plotly.min.js").read_bytes()
    packed = base64.b64encode(gzip.compress(code, 1, mtime=0))
    return Script(content=packed.decode(), hash=_hash(code))


def _hash(code: bytes) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(code).digest()).decode()}'"
