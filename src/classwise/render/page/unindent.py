"""Lets the HTML templates be indented and spread over lines, at no cost to the page."""

import re

from jinja2.ext import Extension

_INDENT = re.compile(r"^ +", re.MULTILINE)
# No space shows after an empty line, a line that is one statement or comment, or a table's tag.
_IDLE_BREAK = re.compile(
    r"(^(?:\{%(?:(?!%\}).)*[^-]%\}|\{#.*#\})?|</?(?:t[dhr]|col|thead|tbody)\b[^<>\n]*>)\n(?!\{[{%]-)",
    re.MULTILINE,
)


class Unindent(Extension):
    """This extension drops a template's indentation and idle line breaks, when it is compiled.

    Any other line break is a space in the page, unless a tag's `-` removes it.
    """

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        """Put each idle break into a comment, so that errors keep their line numbers."""
        return _IDLE_BREAK.sub("\\1{#\n#}", _INDENT.sub("", source))
