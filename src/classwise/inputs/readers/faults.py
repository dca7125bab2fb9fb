"""Damage in delimited text that a parser lets pass, or reports without a line number."""

import re
from typing import Any

import pyarrow as pa

from classwise.errors import InputError
from classwise.inputs.readers.content import Content
from classwise.inputs.table.column import Column
from classwise.inputs.table.spelling import is_number
from classwise.text import counted, quoted

_FOOTER = re.compile(
    r"(?:grand |balanced )?(?:totals?|sum|count|mean|average|overall|accuracy):?", re.IGNORECASE
)


def ragged_row(data: bytes, start: int, row: Any, origin: str) -> InputError:
    """Find the line of pyarrow's `InvalidRow`, whose threads do not know line numbers."""
    line = re.compile(rb"(?<![^\r\n])" + re.escape(row.text.encode()) + rb"(?![^\r\n])")
    found = line.search(data, start)
    where = f"line {_line_at(data, found.start()):,}" if found else "a row"
    too_many = row.actual_columns > row.expected_columns
    return InputError(
        f"{origin}: {where} has {counted(row.actual_columns, 'cell')}, not {row.expected_columns}",
        "put quotes around a cell that holds the separator"
        if too_many
        else "was the file cut short, or is that line a footer?",
    )


def with_doubled_quotes(content: Content, separator: str) -> Content:
    """Rewrite Spark's \\" as "". In standard text, only a quote or the cell's end follows it."""
    if not content.has_backslashes:
        return content
    data, ends = content.whole(), re.escape(separator.encode()) + rb"\r\n"
    in_quotes = rb'(?<![^%(ends)s])"(?:[^"\\]++|""|\\(?!"[^"%(ends)s]))*+\\"' % {b"ends": ends}
    if not re.search(in_quotes, data):
        return content
    return Content.of(b"\\".join(part.replace(b'\\"', b'""') for part in data.split(b"\\\\")))


def has_stray_quotes(content: Content) -> bool:
    """Tell whether tab-separated text is unquoted, though a cell starts with a quote."""
    if not content.has_quotes:
        return False
    data = content.whole()
    if not re.search(rb'"(?<![^\t\n]")(?:[^"\t\n]++|"")*+(?!")', data):
        return False
    return len({line.count(b"\t") for line in data.splitlines() if line.strip()}) == 1


def unclosed_quote(data: bytes, start: int, separator: str) -> int | None:
    """Find the first quote that opens a cell and never closes it."""
    end = re.escape(separator.encode()) + rb"\r\n"
    sound = re.compile(
        rb'(?:[^"]++'
        rb'|(?<=[^%(end)s])"'  # inside a cell, as in 5" nail
        rb'|"(?:[^"]++|"")*+"(?![^%(end)s])'  # a whole cell, over any number of lines
        rb'|"(?:[^"\r\n]++|"")*+"[^%(end)s]*+'  # the start of a cell, within one line
        rb")*+" % {b"end": end}
    ).match(data, start)
    return sound.end() if sound and sound.end() < len(data) else None


def check_quotes(data: bytes, start: int, separator: str, origin: str) -> None:
    """A quote that is never closed would swallow the rows below in silence."""
    if (offset := unclosed_quote(data, start, separator)) is not None:
        raise InputError(
            f"{origin}: line {_line_at(data, offset):,} opens a quote that its cell never closes",
            'was the file cut short? A quote within a cell is written twice: "say ""hi"""',
        )


def check_last_cell(columns: list[Column], origin: str) -> None:
    """Without a final line break, a label that is only the start of another was cut off."""
    labelled = [column for column in columns if pa.types.is_dictionary(column.data.type)]
    if len(labelled) < 2 or labelled[-1] is not columns[-1]:
        return
    *others, last = (column.labels for column in labelled)
    cell = last.values[last.codes[-1]]
    if not cell or is_number(cell.rstrip(".")) or (last.codes == last.codes[-1]).sum() > 1:
        return
    known = {value for labels in others for value in labels.values}
    longer = [value for value in last.values if value.startswith(cell) and value in known]
    if longer and cell not in known:
        raise InputError(
            f"{origin} seems cut short: it ends in {quoted(cell)}, "
            f"the start of {quoted(longer[0])}",
            "if the file is whole, end it with a line break",
        )


def footer_word(tail: bytes, separator: str) -> tuple[int, str] | None:
    """Give the column and the word, if the last row starts with one such as "Total"."""
    last_line = tail.decode(errors="replace").rstrip(f"{separator} \r\n").splitlines()[-1:]
    cells = [cell.strip('" ') for line in last_line for cell in line.split(separator)]
    index, word = next(((index, cell) for index, cell in enumerate(cells) if cell), (0, ""))
    return (index, word) if _FOOTER.fullmatch(word) and cells.count(word) == 1 else None


def check_footer(column: Column, word: str, origin: str) -> None:
    """A spreadsheet's row of sums would pass for a row of some class."""
    labels = column.labels
    if word in labels.values and (labels.codes == labels.values.index(word)).sum() == 1:
        raise InputError(
            f"the last row of {origin} starts with {quoted(word)}, and looks like a summary",
            "remove it; if it is a test row, move it up",
        )


def _line_at(data: bytes, offset: int) -> int:
    return (data.count(b"\n", 0, offset) or data.count(b"\r", 0, offset)) + 1
