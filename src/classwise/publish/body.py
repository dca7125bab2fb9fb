"""Composes the comment's text: a hidden marker, the report, and a link."""

from urllib.parse import quote

from classwise.errors import InputError


def marker(key: str) -> str:
    """Return the first line of our comment, by which a later run finds it.

    The key is percent-encoded, so that it cannot end the HTML comment that hides it.

    >>> marker("eu --> us")
    '<!-- classwise:eu%20--%3E%20us -->'
    """
    return f"<!-- classwise:{quote(key, safe='')} -->"


def compose(report: str, key: str, report_url: str | None) -> str:
    """Return the comment's whole text, with a link to the full report if there is one."""
    if not report.strip():
        raise InputError("the report is empty", "write one with classwise report -o report.md")
    parts = [marker(key), report.rstrip()]
    if report_url:
        parts.append(_link(report_url))
    return "\n\n".join(parts)


def _link(url: str) -> str:
    if not url.startswith(("https://", "http://")):
        raise InputError(f"--report-url {url!r} is not a web address", "start it with https://")
    # Spaces, brackets and line breaks would end the link early.
    return f"[Full report]({quote(url, safe='%/:?#&=@+,;!$*')})"
