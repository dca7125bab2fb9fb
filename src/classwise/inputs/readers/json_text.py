"""JSON and JSON Lines: parsing them, and handing the values to the reader of their layout."""

import io
import json
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.readers.content import BLOCK, Content
from classwise.inputs.readers.logs import harness, inspect_log
from classwise.inputs.readers.records import nested
from classwise.inputs.readers.records.layouts import are_records, not_a_record, value_table
from classwise.inputs.table.table import Table
from classwise.options import Options


def read(content: Content, origin: str, options: Options) -> Table:
    """Read one JSON value, or one a line. Of lines, only a few are ever in memory."""
    value: Any
    if _has_lines(content):
        lines = partial(_lines, content, origin)
        if isinstance((first := next(lines()))[0], dict):
            read_records = harness.read if harness.is_sample(first[0]) else nested.record_table
            return read_records(lines, origin, options)
        value = list(chain.from_iterable(lines()))
    else:
        value = _parse(content.whole().decode(), origin)
    if not are_records(value):  # Records are checked as they are opened.
        nested.check_depth([value], origin)
    if harness.is_summary(value):
        table = harness.read_summary(value, origin, options)
    elif inspect_log.is_log(value):
        table = inspect_log.read_json(value, origin, options)
    elif harness.is_sample(value):
        table = harness.read(lambda: [[value]], origin, options)
    elif are_records(value) and harness.is_sample(value[0]):
        table = harness.read(lambda: [value], origin, options)
    else:
        table = value_table(value, origin, options)
    # Python's objects take ten times the file's size, so they are not kept.
    whole = Table.of(origin, table.names, table.read(list(table.columns), None))
    return replace(whole, log=table.log)


def _has_lines(content: Content) -> bool:
    with io.BufferedReader(content.open()) as file:
        first, *others = islice(filter(bytes.strip, file), 2)
    try:
        json.loads(first if others else b"")
    except (json.JSONDecodeError, RecursionError):
        return False
    return True


def _lines(content: Content, origin: str) -> Iterator[list[Any]]:
    """Parse a block of lines as one list, which is several times faster than line by line."""
    lines_read, items_read, has_records = 0, 0, False
    with io.BufferedReader(content.open(), BLOCK) as file:
        while lines := file.readlines(BLOCK):
            try:
                items = json.loads(b"[%b]" % b",".join([x for x in lines if not x.isspace()]))
            except (json.JSONDecodeError, RecursionError):
                numbered = enumerate(lines, lines_read + 1)
                items = [_parse(line.strip(), origin, n) for n, line in numbered if line.strip()]
            has_records = has_records or dict in map(type, items)
            if has_records and set(map(type, items)) - {dict}:
                raise not_a_record(items, origin, items_read)
            lines_read, items_read = lines_read + len(lines), items_read + len(items)
            if items:
                yield items


def _parse(text: str | bytes, origin: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except RecursionError as error:
        raise nested.too_deep(origin) from error
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(
            f"{origin} is not valid JSON at line {line:,}: {error.msg}", "was it cut short?"
        ) from error
