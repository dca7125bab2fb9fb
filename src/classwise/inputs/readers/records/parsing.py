"""Parses JSON, whole or a block of lines at a time.

msgspec is over twice as fast as `json`, and passes over the fields that a `shape` lacks. But only
`json` takes NaN and half an emoji, which real logs hold, and only it names the line of a fault.
"""

import io
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from classwise.errors import InputError
from classwise.inputs.readers.content import Content
from classwise.inputs.readers.records.layouts import not_a_record
from classwise.inputs.readers.records.nested import too_deep

BLOCK = 1 << 18  # The values of so many bytes of lines stay in the processor's cache.


def parse(text: bytes, origin: str, shape: Any = Any, first_line: int = 1) -> Any:
    """Parse one value, which has at least the fields of the `shape` that the text has."""
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(text, type=shape)
    try:
        return json.loads(text)
    except RecursionError as error:
        raise too_deep(origin) from error
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(
            f"{origin} is not valid JSON at line {line:,}: {error.msg}", "was it cut short?"
        ) from error


def parse_lines(content: Content, origin: str, shape: Any = Any) -> Iterator[list[Any]]:
    """Parse a value on each line. If one is a record, all must be."""
    decoder, first_line, items_read, has_records = msgspec.json.Decoder(shape), 1, 0, False
    with io.BufferedReader(content.open(), BLOCK) as file:
        while block := file.read(BLOCK) + file.readline():
            try:
                items = decoder.decode_lines(block)
            except (ValueError, RecursionError):
                items = _leniently(block.split(b"\n"), origin, first_line)
            kinds = set(map(type, items))
            has_records = has_records or dict in kinds
            if has_records and kinds - {dict}:
                raise not_a_record(items, origin, items_read)
            first_line, items_read = first_line + block.count(b"\n"), items_read + len(items)
            if items:
                yield items


def _leniently(lines: list[bytes], origin: str, first_line: int) -> list[Any]:
    """Parse the lines as one list, which is quick; or else each by itself, to name a fault."""
    with suppress(ValueError, RecursionError):
        return list(json.loads(b"[%b]" % b",".join(line for line in lines if line.strip())))
    numbered = enumerate(map(bytes.strip, lines), first_line)
    return [parse(line, origin, first_line=number) for number, line in numbered if line]
