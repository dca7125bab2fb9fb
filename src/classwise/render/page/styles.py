"""Gives the page its style sheet: all of it for a browser, and for WeasyPrint only what applies.

The sheets keep each rule on one line, and that is all the parsing that they need here.
"""

import re

from classwise.render.templating import read_template

_DEFINITION = re.compile(r"(--[\w-]+): ([^;]+);")
_VARIABLE = re.compile(r"var\((--[\w-]+)\)")
_RULE = re.compile(r"\s*([^@{}]+)\{[^{}]*\}")
_CLASS = re.compile(r"\.([\w-]+)")


def browser_style() -> str:
    """Return the style of every screen, and of a browser's own printing."""
    return _sheets("page", "screen", "phone", "print")


def print_style(html: str) -> str:
    """Return the style of this page on paper.

    WeasyPrint parses every rule and tries it on every element, and works out a variable anew
    wherever it is used. Sparing it both saves a tenth of its time.
    """
    css = _sheets("page", "print")
    values = dict(_DEFINITION.findall(css))
    css = _VARIABLE.sub(lambda used: values.get(used[1], used[0]), _DEFINITION.sub("", css))
    classes = set(" ".join(re.findall(r'class="([^"]*)"', html)).split())
    return "\n".join(line for line in css.splitlines() if _may_apply(line, classes))


def _sheets(*names: str) -> str:
    return "\n".join(read_template(f"styles/{name}.css") for name in names)


def _may_apply(line: str, classes: set[str]) -> bool:
    """Keep every line but a rule whose selectors each need a class that the page lacks."""
    rule = _RULE.fullmatch(line)
    if rule is None:
        return True
    selectors = re.sub(r"\(.*?\)", "", rule[1]).split(",")  # A class in :not() is not needed.
    return any(classes.issuperset(_CLASS.findall(selector)) for selector in selectors)
