"""Wraps sentences and lines up tables for a terminal.

Rich's console would do the same, but importing and running it adds 25 ms to every report.
"""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

import click
from msgspec import Struct
from rich.cells import cell_len, chop_cells

from classwise import text

Column = Sequence[str]  # It is a heading, and then a cell for each line.

GAP = "  "
NARROWEST = 12  # A column that wraps keeps this width, even if its lines then run past the edge.
STYLES: dict[str, dict[str, Any]] = {
    "plain": {},
    "model": {"bold": True},
    "label": {"italic": True},
    "code": {"fg": "cyan"},
    "better": {"fg": "blue"},
    "worse": {"fg": 166},  # This is a dark orange.
}
_WORD = re.compile(r"\s*\S+\s*")


class _Styled(Struct, frozen=True):
    """Styled text has a kind of piece for each letter, so that it can be cut anywhere."""

    letters: str
    kinds: list[str]

    @classmethod
    def of(cls, sentence: str) -> "_Styled":
        pieces = list(text.pieces(sentence))
        kinds = [kind for kind, piece in pieces for _ in piece]
        return cls("".join(piece for _, piece in pieces), kinds)

    @property
    def width(self) -> int:
        return cell_len(self.letters)

    def wrapped(self, width: int) -> Iterator["_Styled"]:
        start = 0
        for line in _lines(self.letters, width):
            shown = line.rstrip()
            yield _Styled(shown, self.kinds[start : start + len(shown)])
            start += len(line)

    def written(self, *, dim: bool = False) -> str:
        parts = []
        for kind, pairs in groupby(zip(self.kinds, self.letters, strict=True), lambda own: own[0]):
            piece = "".join(letter for _, letter in pairs)
            style = STYLES[kind] | ({"dim": True} if dim else {})
            parts.append(click.style(piece, **style) if style else piece)
        return "".join(parts)


def show(write: Callable[[int], str]) -> None:
    """Print what a function writes for the terminal's width, in colour where that is wanted."""
    colour = True if os.environ.get("FORCE_COLOR") else None  # None means only on a terminal.
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        colour = False
    click.echo(write(shutil.get_terminal_size().columns), color=colour)


def paragraph(sentence: str, width: int, *, dim: bool = False) -> list[str]:
    """Return a sentence's lines."""
    return [line.written(dim=dim) for line in _Styled.of(sentence).wrapped(width)]


def labelled(paragraphs: Sequence[tuple[str, str]], width: int) -> list[str]:
    """Return the lines of some paragraphs, each to the right of its label."""
    labels = [_Styled.of(label) for label, _ in paragraphs]
    indent = max(label.width for label in labels) + len(GAP)
    lines = []
    for label, (_, sentence) in zip(labels, paragraphs, strict=True):
        first, *rest = paragraph(sentence, max(width - indent, NARROWEST))
        is_quiet = label.kinds[0] == "plain"
        lines.append(label.written(dim=is_quiet) + " " * (indent - label.width) + first)
        lines += [" " * indent + line for line in rest]
    return lines


def tables(names: Column, groups: Sequence[Sequence[Column]], width: int) -> list[list[str]]:
    """Put groups of columns beside the names, and start another table where one does not fit."""
    parts: list[Sequence[Column]] = []
    for group in filter(None, groups):
        fits_beside_wrapped_names = _width(group) + len(GAP) + NARROWEST <= width
        parts += [group] if fits_beside_wrapped_names else [[column] for column in group]
    filled = [[names, *parts[0]]]
    for part in parts[1:]:
        if _width([*filled[-1], *part]) <= width:
            filled[-1] += part
        else:
            filled.append([names, *part])
    return [table(columns, width) for columns in filled]


def table(columns: Sequence[Column], width: int) -> list[str]:
    """Return the lines of a table.

    The first column holds names, and wraps if it must. The others hold numbers, and are never cut.
    """
    widths = list(map(_column_width, columns))
    excess = max(_width(columns) - width, 0)
    widths[0] = max(widths[0] - excess, min(widths[0], NARROWEST))
    lines = []
    for place, row in enumerate(zip(*columns, strict=True)):
        name, *numbers = map(_Styled.of, row)
        dim = place == 0
        first, *rest = name.wrapped(widths[0])
        cells = [first.written(dim=dim) + " " * (widths[0] - first.width)]
        for number, room in zip(numbers, widths[1:], strict=True):
            cells.append(" " * (room - number.width) + number.written(dim=dim))
        lines += [GAP.join(cells).rstrip(), *(line.written(dim=dim) for line in rest)]
    return lines


def _width(columns: Sequence[Column]) -> int:
    return sum(map(_column_width, columns)) + len(GAP) * (len(columns) - 1)


def _column_width(column: Column) -> int:
    return max(cell_len(text.plain(cell)) for cell in column)


def _lines(letters: str, width: int) -> list[str]:
    """Break a text between words, and within one that no line can hold. No letter is dropped."""
    lines, used = [""], 0
    for word in _WORD.findall(letters):
        shown = word.rstrip()
        parts = chop_cells(shown, width) if cell_len(shown) > width else [shown]
        for part in parts:
            if used and used + cell_len(part) > width:
                lines.append("")
                used = 0
            lines[-1] += part
            used += cell_len(part)
        lines[-1] += word[len(shown) :]
        used += len(word) - len(shown)
    return lines
