"""Encodes plain data as JSON in ASCII, which reads the same in any encoding and on a terminal.

A large object, such as all the runs, comes as an iterator of its keys and values. Only one of its
members is then in memory at a time, and each gets a line of its own.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

_NOT_ASCII = re.compile(r"[^\x00-\x7e]+")


def json_pieces(data: dict[str, Any]) -> Iterator[str]:
    """Write a JSON document bit by bit, with a line for each top key."""
    yield from _object(iter(data.items()), "")
    yield "\n"


def to_json(data: dict[str, Any]) -> str:
    """Write a whole JSON document."""
    return "".join(json_pieces(data))


def to_dict(data: dict[str, Any]) -> dict[str, Any]:
    """Return data with each of its large objects as a dictionary."""
    return {
        key: to_dict(dict(value)) if isinstance(value, Iterator) else value
        for key, value in data.items()
    }


def encode(value: Any, *, is_spaced: bool = False) -> str:
    """Write a value on one line. msgspec writes numbers ten times as fast as `json` does."""
    try:
        encoded = msgspec.json.encode(value, enc_hook=_builtin)
    except UnicodeEncodeError:  # A file's name can hold bytes that are no text, which it refuses.
        return json.dumps(msgspec.to_builtins(value, enc_hook=_builtin))
    line = (msgspec.json.format(encoded, indent=0) if is_spaced else encoded).decode()
    return line if line.isascii() else _NOT_ASCII.sub(lambda own: json.dumps(own[0])[1:-1], line)


def _builtin(value: Any) -> Any:
    """Convert one of NumPy's scalars, or a kind of text such as a nested column's name."""
    return str(value) if isinstance(value, str) else value.item()


def _object(members: Iterator[tuple[str, Any]], indent: str) -> Iterator[str]:
    opening = "{"
    for key, value in members:
        yield f"{opening}\n{indent}  {json.dumps(key)}: "
        if isinstance(value, Iterator):
            yield from _object(value, indent + "  ")
        else:
            yield encode(value, is_spaced=True)
        opening = ","
    yield "{}" if opening == "{" else f"\n{indent}}}"
