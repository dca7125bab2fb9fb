"""Writes numbers as text, and builds sentences that every format can escape.

A sentence is an ordinary string, so f-strings build it. Users' text enters only through `model`,
`label`, `cell` and `code`, which fence it with control characters that it is first cleaned of. Each
output format then styles and escapes the `pieces` in its own way.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")

UNDEFINED = "–"
ARROWS = {"better": " ▲", "worse": " ▼"}  # One follows a change that is more than noise.
# These are control characters, lone surrogates, and the marks that reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_PIECE = re.compile("\x01([a-z]+)\x02([^\x03]*)\x03")
_FOLD = re.compile("\x04([^\x05]*)\x05([^\x06]*)\x06")
MOST_FOLDED = 100  # A longer list is for a table to show, not for a sentence.


def printable(text: str) -> str:
    """Return the text on one line, with nothing that a terminal would act on."""
    return _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def shorten(text: str, width: int) -> str:
    """Cut a text to a width. The middle goes, because long names often differ only at the end."""
    if len(text) <= width:
        return text
    tail = (width - 1) // 2
    return f"{text[: width - 1 - tail]}…{text[len(text) - tail :]}"


def _piece(kind: str, width: int) -> Callable[[object], str]:
    """Make the function that fences a text as a piece of this kind, cut to this width."""
    return lambda text: f"\x01{kind}\x02{printable(shorten(str(text), width))}\x03"


# Each of these marks a text as one kind of piece: a run's name, a value from a table, a column or
# rule, a gain, and a loss.
model = _piece("model", 1000)  # Each format shortens these itself, keeping them apart.
cell = _piece("label", 60)
code = _piece("code", 120)
better = _piece("better", 60)
worse = _piece("worse", 60)


def label(name: str, noun: str = "class") -> str:
    """Write a class's name as a piece, with the noun before a number, which is then no amount."""
    return f"{noun} {cell(name)}" if re.fullmatch(r"-?[0-9.]+", name) else cell(name)


def pieces(sentence: str) -> Iterator[tuple[str, str]]:
    """Split a sentence into (kind, text) pairs. Our own words have the kind "plain"."""
    closed = _FOLD.sub("\\1", sentence)
    parts = ["plain", *_PIECE.sub("\x01\\1\x01\\2\x01plain\x01", closed).split("\x01")]
    return ((kind, text) for kind, text in zip(parts[::2], parts[1::2], strict=True) if text)


def plain(sentence: str) -> str:
    """Return a sentence as plain text, without the fences around its pieces."""
    return "".join(text for _, text in pieces(sentence))


def listed(items: Sequence[Item], write: Callable[[Item], str] = str, most: int = 3) -> str:
    """Write the first few items as "a, b and c" or "a, b, c and 4 more"."""
    shown = [write(item) for item in items[: most if len(items) > most + 1 else len(items)]]
    if len(shown) < len(items):
        shown.append(f"{len(items) - len(shown):,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def folded(items: Sequence[Item], write: Callable[[Item], str] = str, most: int = 3) -> str:
    """Write a list as `listed` does, for a sentence in which a page can open its "4 more"."""
    if len(items) <= most + 1:
        return listed(items, write, most)
    first, rest = ", ".join(map(write, items[:most])), items[most:]
    return f"{first}\x04 and {len(rest):,} more\x05, {listed(rest, write, MOST_FOLDED)}\x06"


def folds(sentence: str) -> Iterator[tuple[str, str]]:
    """Split a sentence into stretches, each as it reads closed, and as it reads open or else ""."""
    stretches = _FOLD.sub("\x04\x06\\1\x04\\2\x06", sentence).split("\x06")
    return ((closed, opened) for closed, _, opened in (own.partition("\x04") for own in stretches))


def quoted(text: object) -> str:
    """Write a user's text for an error message, shortened and in quotes."""
    return f"'{shorten(str(text), 50)}'"


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """Write a hint for a mistyped name: the nearest one, or else what there is."""
    from difflib import get_close_matches  # Only an error needs it.

    names = list(known)
    if close := get_close_matches(wrong, names[:2000], n=1):
        return f"did you mean {quoted(close[0])}?"
    return f"there are {listed(names, quoted, 12)}"


def amount(value: float) -> str:
    """Write a count, which repeats or weights can make fractional."""
    if not math.isfinite(value):
        return UNDEFINED
    if abs(value - round(value)) < 1e-6 * min(abs(value), 1) or value == 0 or abs(value) >= 100:
        return f"{round(value):,}".replace("-", "−")
    return (f"{value:,.1f}" if abs(value) >= 1 else f"{value:.2g}").replace("-", "−")


def counted(number: float, noun: str, plural: str | None = None) -> str:
    """Write a count with its noun, as in "1 row" and "1,200 rows"."""
    written = amount(number)  # A mean or a share times the rows is 1 only after rounding.
    return f"{written} {noun if written == '1' else plural or noun + 's'}"


def hundredths(value: float, digits: int = 1) -> str:
    """Write a rate times 100. What is not 0 never shows as 0, nor what is imperfect as 100."""
    if not math.isfinite(value):
        return UNDEFINED
    size, step = abs(round(value, 12)) * 100, 10**-digits
    if 0 < size < step / 2 + 1e-12:
        return f"{'>−' if value < 0 else '<'}{step:.{digits}f}"
    if 100 - step / 2 - 1e-12 < size < 100 and value > 0:
        return f">{100 - step:.{digits}f}"
    return f"{'−' if value < 0 and size else ''}{size:.{digits}f}"


def percent(value: float, digits: int = 1) -> str:
    """Write a rate as a percentage, such as "81.5%", or a dash if it is undefined."""
    return f"{hundredths(value, digits)}%" if math.isfinite(value) else UNDEFINED


def difference(value: float) -> str:
    """Write the size of a difference in points, with as many digits as it takes not to be 0."""
    if not math.isfinite(value):
        return UNDEFINED
    size = abs(round(value, 12)) * 100
    return f"{size:.{max(1, -math.floor(math.log10(size))) if size else 1}f}"


def signed(value: float, size: Callable[[float], str] = difference) -> str:
    """Write a difference with its sign, by default in points, as in "+21.2" and "−0.03"."""
    rounded = round(value, 12) if math.isfinite(value) else 0
    return f"{'+' if rounded > 0 else '−' if rounded < 0 else ''}{size(value)}"


def decimal(value: float) -> str:
    """Write a number that is no rate, such as a cost or a correlation."""
    if not math.isfinite(value):
        return UNDEFINED
    size = abs(round(value, 12))
    if 0.9995 <= size < 1:
        return ">0.999" if value > 0 else "<−0.999"
    digits = f"{size:.2g}" if 0 < size < 0.01 else f"{size:,.{3 if size < 10 else 1}f}"
    return f"−{digits}" if value < 0 and size else digits


def level(confidence: float) -> str:
    """Write a confidence level, such as "95%", "97.5%" or "99.995%"."""
    digits = max(1, -math.floor(math.log10(100 * (1 - confidence))) + 1)
    return f"{100 * confidence:.{digits}f}".rstrip("0").rstrip(".") + "%"
