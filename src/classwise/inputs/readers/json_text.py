"""JSON and JSON Lines: parsing them, and handing the values to the reader of their layout."""

import io
import json
from functools import partial
from itertools import chain, islice
from typing import Any

from msgspec.structs import replace

from classwise.inputs.readers.content import Content
from classwise.inputs.readers.logs import harness, inspect_log
from classwise.inputs.readers.records import nested
from classwise.inputs.readers.records.layouts import are_records, value_table
from classwise.inputs.readers.records.parsing import parse, parse_lines
from classwise.inputs.table.table import Table
from classwise.options import Options


def read(content: Content, origin: str, options: Options) -> Table:
    """Read one JSON value, or one a line. Of lines, only a few are ever in memory."""
    if not _has_lines(content):
        return _value_table(parse(content.whole(), origin), origin, options)
    lines = partial(parse_lines, content, origin)
    first = next(lines())[0]
    if harness.is_sample(first):
        return harness.read(lines, origin, options, needed=partial(lines, harness.Line))
    if isinstance(first, dict):
        return nested.record_table(lines, origin, options)
    return _value_table(list(chain.from_iterable(lines())), origin, options)


def _value_table(value: Any, origin: str, options: Options) -> Table:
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
    if not others:
        return False
    try:
        json.loads(first)
    except (json.JSONDecodeError, RecursionError):
        return False
    return True
