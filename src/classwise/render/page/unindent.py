"""Lets the HTML templates be indented and spread over lines, at no cost to the page."""

import re

import jinja2

# A line break is idle after an empty line, a line that is one statement or comment, or a table's
# tag. One that the next tag's `-` removes is left for that to find.
_BEFORE_IDLE_BREAK = (
    r"^",
    r"^\{%(?:(?!%\}).)*[^-]%\}",
    r"^\{#.*#\}",
    r"</?(?:t[dhr]|col|thead|tbody)\b[^<>\n]*>",
)
_IDLE_BREAK = rf"(?m)({'|'.join(_BEFORE_IDLE_BREAK)})\n(?!\{{[{{%]-)"


class UnindentingEnvironment(jinja2.Environment):
    """This environment drops a template's indentation and idle line breaks as it compiles it.

    Any other line break is a space in the page, unless a tag's `-` removes it.
    """

    def preprocess(self, source: str, name: str | None = None, filename: str | None = None) -> str:
        """Put each idle break into a comment, so that errors keep their line numbers."""
        return re.sub(_IDLE_BREAK, "\\1{#\n#}", re.sub(r"(?m)^ +", "", source))
