"""Reads the cells that `--show` puts beside the example rows."""

import re
from collections.abc import Iterator, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any, Self

from msgspec import Struct

from classwise.errors import InputError
from classwise.inputs.origins import InputColumn, RowOrigins
from classwise.inputs.predictions import Predictions
from classwise.inputs.table.text import as_text, is_opaque, spell
from classwise.metrics.counts import Codes
from classwise.review.results.examples import ShownCell
from classwise.text import printable, quoted, suggestion

MOST_COLUMNS = 20
LONGEST_TEXT = 400
_IMAGE_PATH = re.compile(r"\.(png|jpe?g|gif|bmp|webp|tiff?|p[gp]m)\s*$", re.IGNORECASE)


class ShownColumns(Struct, frozen=True):
    """The columns to show, by title, as each sample has them."""

    titles: tuple[str, ...]
    by_sample: list[tuple[RowOrigins, dict[str, InputColumn]]]

    @classmethod
    def of(cls, predictions: Predictions, show: Sequence[str]) -> Self:
        """Find the columns that the option names, each of which need be in only one file."""
        samples = [sample.origins for sample in predictions.samples if sample.origins]
        found: list[dict[str, InputColumn]] = [{} for _ in samples]
        for name in show:
            matches = [own.named(name) or own.named(f"{name}.bytes") for own in samples]
            if not any(matches):
                raise InputError(
                    f"no input has a column {quoted(name)}, which --show names",
                    suggestion(name, samples[0].column_names),
                )
            for own, columns in zip(found, matches, strict=True):
                own.update({column.title: column for column in columns})
        titles = tuple(dict.fromkeys(title for own in found for title in own))
        if len(titles) > MOST_COLUMNS:
            raise InputError(
                f"--show names {len(titles):,} columns, and the limit is {MOST_COLUMNS}",
                "a column that differs between the runs counts for each; -o rows.csv holds all",
            )
        return cls(titles, list(zip(samples, found, strict=True)))

    def cells(self, origins: RowOrigins, rows: Codes) -> Iterator[tuple[ShownCell, ...]]:
        """Give each of these rows' cells, which are empty where its files lack the column."""
        columns = next(own for sample, own in self.by_sample if sample is origins)
        folders = list(dict.fromkeys([*(origin.folder for origin in origins.origins), Path()]))
        readers = [
            _cells(columns[title], rows, folders) if title in columns else None
            for title in self.titles
        ]
        if not readers:
            yield from repeat(())
        while True:
            yield tuple(next(own) if own else ShownCell(text="") for own in readers)


def _cells(column: InputColumn, rows: Codes, folders: list[Path]) -> Iterator[ShownCell]:
    """A column holds images if most of its cells do, so a message that names a file stays text."""
    data = column.at(rows)
    cells = (data if is_opaque(data.type) else as_text(data)).to_pylist()
    filled = [cell for cell in cells if cell]
    if 2 * sum(map(_may_be_image, filled)) <= len(filled):
        yield from (ShownCell(text=_cut(spell(cell))) for cell in cells)
        return

    from classwise.review.rows.thumbnails import NoThumbnail, thumbnail  # Pillow is slow to import.

    for cell in cells:
        # Hugging Face keeps an image as a record of its bytes and its path.
        source = (cell.get("bytes") or cell.get("path")) if isinstance(cell, dict) else cell
        path = cell.get("path") if isinstance(cell, dict) else cell
        text = _cut(path) if isinstance(path, str) else ""
        try:
            image = thumbnail(source or "", [column.origin.folder, *folders])
            yield ShownCell(text=text, image=image)
        except NoThumbnail as problem:
            yield ShownCell(text=text, problem=str(problem))


def _may_be_image(cell: Any) -> bool:
    if isinstance(cell, dict):
        return _may_be_image(cell.get("bytes") or cell.get("path"))
    if isinstance(cell, bytes):  # Some tools store text as bytes too.
        return b"\0" in cell[:1000] or cell.startswith(b"\xff\xd8")
    return isinstance(cell, str) and bool(_IMAGE_PATH.search(cell[-20:]))


def _cut(text: str) -> str:
    """Keep the start of a long text, on one line."""
    line = printable(" ".join(text[: 4 * LONGEST_TEXT].split()))
    is_whole = len(line) <= LONGEST_TEXT and len(text) <= 4 * LONGEST_TEXT
    return line if is_whole else f"{line[: LONGEST_TEXT - 1]}…"
