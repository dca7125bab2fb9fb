"""Cells of any type as text, spelt the same whichever format they came from."""

import json
import unicodedata
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from classwise.inputs.table.arrow import (
    filled,
    from_numpy,
    number_lists,
    strings,
    text_buffers,
    to_numpy,
)
from classwise.metrics.counts import Flags

INVISIBLE = "\ufeff\u200b"
MOST_DIGITS = 18  # Any whole number of so many fits 64 bits.
_NUMBERS = {bool, int, float, np.bool_, np.uint8, np.int32, np.int64, np.float32, np.float64}
_DAY, _CLOCK = r"\d{4}-\d\d-\d\d", r"\d\d:\d\d:\d\d"
_TIMES = {  # Each pattern drops something that one writer adds and another does not.
    rf"^({_DAY})T({_CLOCK})": r"\1 \2",
    rf"^({_DAY} {_CLOCK}(?:\.\d*[1-9])?)\.?0*($|[Z+-])": r"\1\2",
    rf"^({_DAY} {_CLOCK}[.\d]*)(?:Z|\+0000)$": r"\1+00:00",
    rf"^({_DAY} {_CLOCK}[.\d]*[+-]\d\d)(\d\d)$": r"\1:\2",
    rf"^({_DAY}) 00:00:00$": r"\1",
}
_DECIMALS = {r"^0E-\d+$": "0", r"^(-?\d+)(?:(\.\d*[1-9])|\.)0*$": r"\1\2"}


def clean(text: str) -> str:
    """Trim a cell, and write its accents in one way."""
    return unicodedata.normalize("NFC", text.strip().strip(INVISIBLE).strip())


def normal(text: pa.Array) -> pa.Array:
    """Clean ids and slice values: 7.0 becomes 7, and a time at midnight its date."""
    text = pc.utf8_normalize(pc.utf8_trim_whitespace(text), "NFC")
    has_times = pc.any(pc.match_substring(text, ":")).as_py()
    return _rewritten(text, {r"^(-?\d+)\.0+$": r"\1"} | (_TIMES if has_times else {}))


def are_whole_numbers(text: pa.Array) -> Flags:
    """Find the cells that are a number from 0 up, as Python would spell it: 7, and not 007."""
    offsets, data = text_buffers(text)
    if not len(data):
        return np.zeros(len(text), bool)
    lengths, first = np.diff(offsets), data.take(offsets[:-1], mode="clip")
    is_padded = (first == ord("0")) & (lengths > 1)
    found: Flags = (lengths > 0) & (lengths <= MOST_DIGITS) & ~is_padded
    if found.any() and not ord("0") <= data.min() <= data.max() <= ord("9"):
        found &= to_numpy(pc.ascii_is_decimal(text))
    return found


def is_opaque(kind: pa.DataType) -> bool:
    """Tell whether cells are lists, records or bytes, which Arrow cannot cast to text."""
    return (
        pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType) or "binary" in str(kind)
    )


def as_text(data: Any) -> Any:
    """Spell an Arrow array as Python prints its values, with "" for null."""
    if isinstance(data, pa.ChunkedArray):
        return pa.chunked_array([as_text(chunk) for chunk in data.chunks], pa.string())
    if pa.types.is_dictionary(data.type):
        data = as_text(data.dictionary).take(data.indices)
    if is_opaque(data.type):
        return strings([spell(cell) for cell in data.to_pylist()])
    if pa.types.is_floating(data.type):
        with suppress(pa.ArrowException):  # A long id would otherwise be spelt 1e+15.
            data = data.cast(pa.int64())
    text = data.cast(pa.string())
    if pa.types.is_boolean(data.type):
        text = pc.ascii_capitalize(text)
    elif pa.types.is_timestamp(data.type):
        text = _rewritten(text, _TIMES)
    elif pa.types.is_decimal(data.type):
        text = _rewritten(text, _DECIMALS)
    return filled(text, "")


def spell(cell: object) -> str:
    """Spell one Python value as a cell of text."""
    if hasattr(cell, "tolist"):  # It is an array, a tensor or one of their numbers.
        cell = cell.tolist()
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, list | tuple | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if isinstance(cell, float) and (cell != cell or cell.is_integer()):
        return "" if cell != cell else str(int(cell))
    return "" if cell is None or type(cell).__name__ in ("NAType", "NaTType") else str(cell)


def from_python(cells: Any) -> pa.Array:
    """Turn a list or an array of values, which may be of mixed types, into a column's data."""
    kinds = set(map(type, cells)) if isinstance(cells, list | tuple) else None
    with suppress(pa.ArrowException, OverflowError, TypeError):
        if kinds is None:
            return pa.array(cells, from_pandas=True)
        if len(kinds) == 1 and kinds <= _NUMBERS:
            return from_numpy(np.fromiter(cells, type(cells[0]), len(cells)))
        if kinds == {list} and set(map(type, items := list(chain(*cells)))) == {float}:
            return number_lists(np.array(items), list(map(len, cells)))
    if kinds and kinds <= {str, np.str_}:
        return strings(cells)
    return strings([cell if type(cell) is str else spell(cell) for cell in cells])


def _rewritten(text: pa.Array, replacements: dict[str, str]) -> pa.Array:
    for pattern, replacement in replacements.items():
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text
