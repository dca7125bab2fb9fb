"""Weka's ARFF, which is delimited text under a list of its columns."""

import csv
import re

from classwise.errors import InputError
from classwise.inputs.readers.body import Body
from classwise.inputs.readers.content import Content
from classwise.inputs.readers.spans import LONGEST_ROW, Parser
from classwise.inputs.table.table import TOP_ROWS, Table
from classwise.options import Options

_ATTRIBUTE = re.compile(rb"""(?im)^\s*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))""")
_CELL = re.compile(rb"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|\{.*?\}|[^\s,%][^\t\r,%{]*""")


def read(content: Content, origin: str, options: Options) -> Table:
    """Read the rows, with a weight such as {5} as the column sample_weight."""
    data = content.whole()
    marker = re.search(rb"(?im)^\s*@data\s*?(%.*)?$", data)
    if not marker:
        raise InputError(f"{origin} is not ARFF: it has no @data line")
    names = [b"".join(name).decode() for name in _ATTRIBUTE.findall(data, 0, marker.start())]
    start = marker.end()
    marks = (b"%", b"\t", b"{") + ((b" '", b' "') if data.find(b" ", start) >= 0 else ())
    if any(data.find(mark, start) >= 0 for mark in marks):
        rows = [
            [cell for cell in _CELL.findall(line) if not cell.startswith(b"%")]
            for line in data[start:].split(b"\n")
        ]
        if any(row and row[0].startswith(b"{") for row in rows):
            raise InputError(f"{origin} is sparse ARFF, which is not read", "save it dense")
        if any(row and row[-1].startswith(b"{") for row in rows):
            names.append("sample_weight")
            rows = [row and _with_weight(row) for row in rows]
        # Every line stays, so that line numbers still hold.
        data = data[:start] + b"\n".join(map(b",".join, rows))
    quote = "'" if data.find(b"'", start) >= 0 else '"'
    lines = data[start : start + LONGEST_ROW].decode(errors="ignore").split("\n", TOP_ROWS)[:-1]
    top = [row for row in csv.reader(lines, quotechar=quote, escapechar="\\") if row]
    parser = Parser(
        content=Content.of(data),
        start=start,
        origin=origin,
        separator=",",
        width=len(names),
        quote=quote,
        escape="\\",
    )
    return Table(origin, names, Body(parser, top).read)


def _with_weight(row: list[bytes]) -> list[bytes]:
    return [*row[:-1], row[-1][1:-1]] if row[-1].startswith(b"{") else [*row, b"1"]
