"""A column of any format, seen as labels, as numbers or as keys."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct
from msgspec.structs import replace

from classwise.inputs.table.arrow import chunked, filled, from_numpy, strings, to_numpy
from classwise.inputs.table.keys import Keys
from classwise.inputs.table.lists import ScoreLists, lists_scores, parse_score_lists
from classwise.inputs.table.spelling import MISSING_WORDS
from classwise.inputs.table.text import as_text, clean, normal, spell
from classwise.metrics.counts import Codes, Floats, look_up, narrow, occurring
from classwise.remember import lazy

GLANCE = 100  # This many rows show whether a column is worth parsing as numbers.


class Labels(Struct, frozen=True):
    """Each row's index into `values`, so that clean-up runs on the distinct values only."""

    codes: Codes
    values: Sequence[str]

    def translated(self, code_of_value: Sequence[int] | Codes) -> Codes:
        """Give each row the code that its value has in this list."""
        return look_up(narrow(code_of_value, int(np.max(code_of_value)) + 1), self.codes)

    def renamed(self, names: Sequence[str]) -> "Labels":
        """Give each value a new text; values that get the same one merge."""
        numbers: dict[str, int] = {}
        codes = [numbers.setdefault(name, len(numbers)) for name in names]
        if len(numbers) == len(names):
            return Labels(self.codes, names)
        return Labels(self.translated(codes), list(numbers))


class Column(Struct, frozen=True, eq=False, dict=True, weakref=True):
    """One column's cells. Each view of them is worked out when it is first asked for."""

    name: str
    data: pa.ChunkedArray
    decimal_comma: bool = False

    @classmethod
    def of(cls, name: str, data: Any, decimal_comma: bool = False) -> "Column":
        """Make a column of any Arrow array, in a type that is small and that Arrow can `take`."""
        column = cls(name, chunked(data), decimal_comma)
        if pa.types.is_string_view(data.type):
            return replace(column, data=as_text(column.data))
        if not pa.types.is_dictionary(data.type) or not len(data):
            return column
        codes, values = column.encoded
        compact = pa.DictionaryArray.from_arrays(from_numpy(codes), values, safe=False)
        column = replace(column, data=chunked(compact))
        vars(column)["encoded"] = codes, values
        return column

    def __len__(self) -> int:
        return len(self.data)

    @lazy
    def encoded(self) -> tuple[Codes, pa.Array]:
        """Each row's index into the values that occur, and those values."""
        data = self.data
        if _is_plain_dictionary(data):
            codes, values = _with_one_dictionary(data)
        else:
            is_number = pa.types.is_integer(data.type) or data.type in (pa.float64(), pa.float32())
            data = pc.dictionary_encode(data if is_number else as_text(data), "encode")
            values = data.chunks[-1].dictionary
            codes = to_numpy([own.indices for own in data.chunks], narrow([], len(values)).dtype)
        used = occurring(codes, len(values))
        if used.all():
            return codes, values
        renumbered = narrow(used.cumsum() - 1, len(values))
        return look_up(renumbered, codes), values.take(from_numpy(np.flatnonzero(used)))

    @lazy
    def in_one_piece(self) -> pa.ChunkedArray:
        """The cells in one chunk, which Arrow would otherwise make again for each `take`."""
        return self.data if self.data.num_chunks == 1 else chunked(self.data.combine_chunks())

    @lazy
    def labels(self) -> Labels:
        """The cells as trimmed text."""
        codes, values = self.encoded
        texts = as_text(values).to_pylist()
        return Labels(codes, texts).renamed([clean(text) for text in texts])

    @property
    def categories(self) -> Labels:
        """The cells as the values of a slice, among which 7.0 is 7."""
        return self.labels.renamed(normal(strings(self.labels.values)).to_pylist())

    @lazy
    def keys(self) -> Keys:
        """The cells as ids."""
        return Keys.of([self.data])

    @lazy
    def numbers(self) -> Floats | None:
        """The cells as numbers, with NaN for an empty one; None if any is a word."""
        if pa.types.is_dictionary(self.data.type):
            codes, values = self.encoded
            numbers = _parse(values, self.decimal_comma)
            return None if numbers is None else look_up(numbers, codes)
        if _parse(self.data[:GLANCE], self.decimal_comma) is None:
            return None
        return _parse(self.data, self.decimal_comma)

    @property
    def holds_numbers(self) -> bool:
        """Whether no cell is a word. Stored numbers tell so without being copied."""
        return pa.types.is_floating(self.data.type) or self.numbers is not None

    @lazy
    def has_fractions(self) -> bool:
        """Whether the column holds only numbers, and not only whole ones."""
        if pa.types.is_integer(self.data.type):
            return False
        is_dictionary = pa.types.is_dictionary(self.data.type)
        numbers = _parse(self.encoded[1], self.decimal_comma) if is_dictionary else self.numbers
        return numbers is not None and bool((np.floor(numbers) < numbers).any())

    @lazy
    def first_cell(self) -> str:
        """The first filled cell near the top."""
        return next(filter(None, (spell(cell.as_py()) for cell in self.data[:GLANCE])), "")

    @lazy
    def lists_scores(self) -> bool:
        """Whether the cells seem to be lists of scores."""
        return lists_scores(self.first_cell)

    @lazy
    def score_lists(self) -> ScoreLists | None:
        """The cells as lists of scores; None if any is something else."""
        return parse_score_lists(self.data, self.first_cell)

    def first_word(self) -> int:
        """Find the row of the first cell that is no number."""
        return self.first_failing(lambda part: _parse(as_text(part), self.decimal_comma) is None)

    def first_failing(self, fails: Callable[[pa.ChunkedArray], bool]) -> int:
        """Find, by bisection, the first row that makes a test of many cells fail."""
        start, end = 0, len(self)
        while end - start > 1:
            middle = (start + end) // 2
            start, end = (start, middle) if fails(self.data[start:middle]) else (middle, end)
        return start


def _with_one_dictionary(data: pa.ChunkedArray) -> tuple[Codes, pa.Array]:
    """Merge the chunks' dictionaries. Arrow's own way takes four bytes a row, twice over."""
    merged = pa.concat_arrays([chunk.dictionary for chunk in data.chunks]).dictionary_encode()
    new_codes = narrow(to_numpy(merged.indices), len(merged.dictionary))
    codes, row, value = np.empty(len(data), new_codes.dtype), 0, 0
    for chunk in data.chunks:
        codes[row : row + len(chunk)] = look_up(new_codes[value:], to_numpy(chunk.indices))
        row, value = row + len(chunk), value + len(chunk.dictionary)
    return codes, merged.dictionary


def _is_plain_dictionary(data: pa.ChunkedArray) -> bool:
    """Tell whether a column is a dictionary of text, with no null among its rows or values."""
    return (
        pa.types.is_dictionary(data.type)
        and data.type.value_type in (pa.string(), pa.large_string())
        and not any(chunk.null_count or chunk.dictionary.null_count for chunk in data.chunks)
    )


def _parse(data: Any, decimal_comma: bool) -> Floats | None:
    if not (pa.types.is_integer(data.type) or pa.types.is_floating(data.type)):
        data = as_text(data)
    try:
        numbers = data.cast(pa.float64(), safe=False)
    except pa.ArrowInvalid:
        if _is_a_word(data[0].as_py()):  # Tidying compiles a pattern, which takes a millisecond.
            return None
        try:
            numbers = _tidy_numbers(data, decimal_comma).cast(pa.float64())
        except pa.ArrowInvalid:
            return None
    return to_numpy(filled(numbers, np.nan), np.float64)


def _is_a_word(cell: str) -> bool:
    return cell[:1].isalpha() and not cell.lower().startswith(("tensor", "inf", *MISSING_WORDS))


def _tidy_numbers(text: Any, decimal_comma: bool) -> Any:
    """Rewrite numbers as people type them in the form that Arrow parses."""
    text = pc.replace_substring(pc.utf8_trim_whitespace(text), "−", "-")
    text = pc.replace_substring_regex(
        text, r"^(?:tensor\()?\[?([-+.0-9eE]+)\]?(?:(?:, \w+=.*)?\))?$", r"\1"
    )
    if decimal_comma:
        text = pc.replace_substring(text, ",", ".")
    missing = pc.is_in(pc.ascii_lower(text), strings(["", *MISSING_WORDS]))
    return pc.if_else(missing, strings(["nan"])[0], text)
