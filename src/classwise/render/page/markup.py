"""Writes sentences, names and notes in HTML. Whatever a user wrote is escaped here."""

import re
from functools import lru_cache

from markupsafe import Markup, escape

from classwise import text

UNBROKEN = 12  # A name this short fits any column.
PRINTED_FOLD = 1200  # The rest of a list stays closed in print if its HTML is longer.
_SEPARATOR = re.compile(r"(?<=[_/\\:=,|.])(?=[^\W\d_]|(?<![.,])\d)")
_TAGS = {
    "model": ('<b dir="auto">', "</b>"),
    "label": ('<i dir="auto">', "</i>"),
    "code": ('<code dir="auto">', "</code>"),
    "better": ('<span class="better whole">', "</span>"),
    "worse": ('<span class="worse whole">', "</span>"),
}


@lru_cache(1024)  # A page has the same sentences and names again for each run.
def rich(sentence: str) -> Markup:
    """Write a sentence with each piece styled by its kind, and its shortened lists to open."""
    stretches = (
        _fold(_styled(closed.strip()), _styled(opened)) if opened else _styled(closed)
        for closed, opened in text.folds(sentence)
    )
    return Markup("".join(stretches))


@lru_cache(4096)
def name(shown: str, whole: str | None = None) -> Markup:
    """Write a user's text outside a sentence. If it stands for a longer one, that is its title."""
    shown, whole = text.printable(shown), text.printable(whole or shown)
    if shown == whole and shown.isascii() and len(shown) <= UNBROKEN:
        return escape(shown)
    return Markup(f'<bdi title="{escape(text.shorten(whole, 300))}">{_breakable(shown)}</bdi>')


def markdown(notes: str) -> Markup:
    """Write the author's Markdown. Raw HTML and images stay text, and links go only to the web."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default").disable("image")
    parser.validateLink = _is_web_address  # type: ignore[method-assign]
    tokens = parser.parse(notes)
    for token in tokens:
        if token.type.startswith("heading"):  # The report's own headings stay above the notes'.
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _is_web_address(url: str) -> bool:
    return url.lower().startswith(("https://", "http://", "mailto:"))


def _fold(closed: str, opened: str) -> str:
    """Write a few words that a click replaces by the rest. A checkbox needs no script for that."""
    kind = "fold long" if len(opened) > PRINTED_FOLD else "fold"
    label = f'<label> <input type="checkbox"><span class="closed">{closed}</span></label>'
    return f'<span class="{kind}">{label}<span class="open">{opened}</span></span>'


def _styled(sentence: str) -> str:
    return "".join(_piece(kind, piece) for kind, piece in text.pieces(sentence))


@lru_cache(4096)
def _piece(kind: str, piece: str) -> str:
    if kind == "plain":
        return escape(piece.replace("'", "’"))
    start, end = _TAGS[kind]
    return f"{start}{_breakable(piece)}{end}"


def _breakable(name: str) -> str:
    """Let a line break after a name's separators, as it does after a space."""
    parts = _SEPARATOR.split(name) if len(name) > UNBROKEN else [name]
    return "<wbr>".join(map(escape, parts))
