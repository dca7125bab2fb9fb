"""A column of any format, seen as labels or as numbers."""

import json
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from classwise.inputs.tables.arrow import from_numpy, strings, to_numpy
from classwise.inputs.tables.lazy import lazy
from classwise.metrics.counts import Codes, Floats, look_up, narrow, occurring

SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!")
MISSING_WORDS = frozenset({"na", "n/a", "<na>", "nan", "none", "null", "?", *SPREADSHEET_ERRORS})
GLANCE = 100  # rows that show whether a column is worth parsing as numbers
INVISIBLE = "\ufeff\u200b"


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip().strip(INVISIBLE).strip())


@dataclass(frozen=True)
class Labels:
    """Each row's index into `values`, so that clean-up runs on the distinct values only."""

    codes: Codes
    values: Sequence[str]

    def recoded(self, code_of_value: Sequence[int] | Codes, values: Sequence[str]) -> "Labels":
        return Labels(look_up(narrow(code_of_value, len(values)), self.codes), values)

    def renamed(self, names: Sequence[str]) -> "Labels":
        """With a new text for each value; values that get the same one merge."""
        numbers: dict[str, int] = {}
        codes = [numbers.setdefault(name, len(numbers)) for name in names]
        if len(numbers) == len(names):
            return Labels(self.codes, names)
        return self.recoded(codes, list(numbers))


@dataclass(frozen=True)
class Column:
    name: str
    data: pa.ChunkedArray
    decimal_comma: bool = False

    def __len__(self) -> int:
        return len(self.data)

    @lazy
    def encoded(self) -> tuple[Codes, pa.Array]:
        """Each row's index into the values that occur, and those values."""
        data = self.data
        if pa.types.is_dictionary(data.type) and (
            data.null_count or data.type.value_type not in (pa.string(), pa.large_string())
        ):
            data = as_text(data)
        if not pa.types.is_dictionary(data.type):
            data = pc.dictionary_encode(data if _is_simple(data) else as_text(data), "encode")
        chunks = data.unify_dictionaries().chunks
        values = chunks[0].dictionary
        codes = to_numpy([chunk.indices for chunk in chunks], narrow([], len(values)).dtype)
        used = occurring(codes, len(values))
        if used.all():
            return codes, values
        renumbered = narrow(used.cumsum() - 1, len(values))
        return look_up(renumbered, codes), values.take(from_numpy(np.flatnonzero(used)))

    @lazy
    def labels(self) -> Labels:
        codes, values = self.encoded
        texts = as_text(values).to_pylist()
        return Labels(codes, texts).renamed([clean(text) for text in texts])

    @lazy
    def numbers(self) -> Floats | None:
        """With NaN for an empty cell; None if any cell is a word."""
        if pa.types.is_dictionary(self.data.type):
            codes, values = self.encoded
            numbers = _parse(values, self.decimal_comma)
            return None if numbers is None else look_up(numbers, codes)
        if _parse(self.data[:GLANCE], self.decimal_comma) is None:
            return None
        return _parse(self.data, self.decimal_comma)

    @lazy
    def fractions(self) -> Floats:
        """The numbers that are not whole, if the column holds only numbers."""
        numbers: Floats | None = None
        if pa.types.is_dictionary(self.data.type):
            numbers = _parse(self.encoded[1], self.decimal_comma)
        elif not pa.types.is_integer(self.data.type):
            numbers = self.numbers
        return np.empty(0) if numbers is None else numbers[np.floor(numbers) < numbers]

    def first_word(self) -> tuple[int, str]:
        """The row and the text of the first cell that is no number, by bisection."""
        text, start, end = as_text(self.data), 0, len(self)
        while end - start > 1:
            middle = (start + end) // 2
            if _parse(text[start:middle], self.decimal_comma) is None:
                end = middle
            else:
                start = middle
        return start, text[start].as_py()


def as_text(data: Any) -> Any:
    """An Arrow array as strings, spelt as Python prints them, with "" for null."""
    if pa.types.is_dictionary(data.type):
        chunks = getattr(data, "chunks", [data])
        texts = [as_text(chunk.dictionary).take(chunk.indices) for chunk in chunks]
        data = pa.chunked_array(texts) if isinstance(data, pa.ChunkedArray) else texts[0]
    if (
        pa.types.is_nested(data.type)
        or isinstance(data.type, pa.BaseExtensionType)
        or "binary" in str(data.type)
    ):
        cells = pa.array([spell(cell) for cell in data.to_pylist()], pa.string())
        return pa.chunked_array([cells]) if isinstance(data, pa.ChunkedArray) else cells
    if pa.types.is_floating(data.type):
        data = _whole_if_possible(data)
    text = data if pa.types.is_large_string(data.type) else data.cast(pa.string())
    if pa.types.is_boolean(data.type):
        text = pc.ascii_capitalize(text)
    return text.fill_null("") if text.null_count else text


def spell(cell: object) -> str:
    """A Python value as a cell of text."""
    if hasattr(cell, "tolist"):  # an array, a tensor or one of their numbers
        cell = cell.tolist()
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, list | tuple | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if isinstance(cell, float) and (cell != cell or cell.is_integer()):
        return "" if cell != cell else str(int(cell))
    return "" if cell is None or type(cell).__name__ in ("NAType", "NaTType") else str(cell)


def from_python(cells: Any) -> pa.Array:
    """A list or an array of values, which may be of mixed types, as a column's data."""
    kinds = set(map(type, cells)) if isinstance(cells, list | tuple) else None
    with suppress(pa.ArrowException, OverflowError, TypeError):
        if kinds is None:
            return pa.array(cells, from_pandas=True)
        if kinds in ({int}, {float}):
            return from_numpy(np.array(cells, *kinds))
    return strings(cells if kinds == {str} else [spell(cell) for cell in cells])


def _is_simple(data: pa.ChunkedArray) -> bool:
    """Whether finding the distinct values first, and spelling only those, is possible."""
    return bool(pa.types.is_integer(data.type) or data.type in (pa.float64(), pa.float32()))


def _whole_if_possible(data: Any) -> Any:
    """Long ids that passed through a float column would otherwise be spelt 1e+15."""
    try:
        return data.cast(pa.int64())
    except pa.ArrowException:
        return data


def _parse(data: Any, decimal_comma: bool) -> Floats | None:
    if not (pa.types.is_integer(data.type) or pa.types.is_floating(data.type)):
        data = as_text(data)
    try:
        numbers = data.cast(pa.float64(), safe=False)
    except pa.ArrowInvalid:
        try:
            numbers = _tidy_numbers(data, decimal_comma).cast(pa.float64())
        except pa.ArrowInvalid:
            return None
    return to_numpy(numbers.fill_null(np.nan) if numbers.null_count else numbers, np.float64)


def _tidy_numbers(text: Any, decimal_comma: bool) -> Any:
    """Numbers as people type them, in the form that Arrow parses."""
    text = pc.replace_substring(pc.utf8_trim_whitespace(text.cast(pa.string())), "−", "-")
    text = pc.replace_substring_regex(
        text, r"^(?:tensor\()?\[?([-+.0-9eE]+)\]?(?:(?:, \w+=.*)?\))?$", r"\1"
    )
    if decimal_comma:
        text = pc.replace_substring(text, ",", ".")
    missing = pc.is_in(pc.ascii_lower(text), strings(["", *MISSING_WORDS]))
    return pc.if_else(missing, strings(["nan"])[0], text)
