"""Excel and OpenDocument workbooks."""

import csv
import io
import re
import zipfile
from typing import Any

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.names import Role
from classwise.inputs.readers import delimited
from classwise.inputs.readers.archives import open_zip
from classwise.inputs.readers.content import Content
from classwise.inputs.readers.header import HEADER_ROWS
from classwise.inputs.table.table import Table
from classwise.inputs.table.text import spell
from classwise.options import Options
from classwise.text import listed, quoted, suggestion

Cells = list[list[Any]]


def read(content: Content, origin: str, options: Options) -> Table:
    """Read one sheet as CSV, so that titles, blank rows and headers are found by the same code."""
    import python_calamine as calamine

    if content.head().startswith(b"PK"):
        open_zip(content.open(), origin).close()  # This refuses one that unpacks past the limit.
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content.whole()))
    if options.sheet and options.sheet not in book.sheet_names:
        raise InputError(
            f"{origin} has no sheet {quoted(options.sheet)}",
            suggestion(options.sheet, book.sheet_names),
        )
    visible = calamine.SheetVisibleEnum.Visible
    titles = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
    sheets = {
        title: book.get_sheet_by_name(title, load_merged_cells=False).to_python(False)
        for title in ([options.sheet] if options.sheet else titles)
    }
    title = _choose({title: rows for title, rows in sheets.items() if rows}, origin, options)
    rows = sheets[title]
    if any("" in row for row in rows):  # Only then is it worth parsing the sheet again.
        try:
            _fill(rows, book.get_sheet_by_name(title, load_merged_cells=True).merged_cell_ranges)
        except calamine.MergedCellsNotSupported:
            _check_not_merged(content, origin)

    text = io.StringIO()
    csv.writer(text).writerows(
        [cell if cell.__class__ is str else spell(cell) for cell in row] for row in rows
    )
    table = delimited.read(Content.of(text.getvalue().encode()), origin, options, separator=",")
    return replace(table, decimal_comma=False)


def _choose(sheets: dict[str, Cells], origin: str, options: Options) -> str:
    """Prefer the sheet with most of the flags' columns, and then one with a column of labels."""
    if not sheets:
        raise InputError(f"{origin} has no rows")
    wanted = names.flagged_names(options)

    def merit(rows: Cells) -> tuple[int, bool]:
        cells = {names.simplify(str(cell)) for row in rows[:HEADER_ROWS] for cell in row}
        has_labels = any(names.strength(cell, Role.TRUTH, Role.PREDICTION) for cell in cells)
        return len(cells & wanted), has_labels

    best = max(map(merit, sheets.values()))
    chosen = [title for title, rows in sheets.items() if merit(rows) == best]
    if len(chosen) > 1:
        raise InputError(
            f"{origin} has several sheets that may hold predictions: {listed(chosen, quoted, 6)}",
            "choose one with --sheet",
        )
    return chosen[0]


def _fill(rows: Cells, merged: list[Any]) -> None:
    """Repeat a merged cell down its rows. One that spans columns is a title, and stays single."""
    for (top, left), (bottom, right) in merged:
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]


def _check_not_merged(content: Content, origin: str) -> None:
    sheets = zipfile.ZipFile(io.BytesIO(content.whole())).read("content.xml")
    if re.search(rb'number-rows-spanned="(?!1")', sheets):
        raise InputError(
            f"{origin} has merged cells, which cannot be read from this format",
            "save it as .xlsx, or from pandas with merge_cells=False",
        )
