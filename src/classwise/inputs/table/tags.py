"""Cells that hold any number of labels: lists as any tool prints them, joined tags, and flags."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from classwise.inputs.table import spelling
from classwise.inputs.table.arrow import filled, null_where, strings, to_numpy
from classwise.inputs.table.column import Column, Labels
from classwise.inputs.table.text import as_text, clean
from classwise.metrics.counts import Codes, Flags, Floats, look_up, narrow

NULLS = ("nan", "NaN", "NA", "<NA>", "null", "NULL", "\\N")  # The word None may be a label.
FLAGS = {"0": 0.0, "1": 1.0, "-1": -1.0, "": np.nan}
_WRAPPER = r"(?s)^(?:tensor|array|frozenset|set)\((.*?)(?:,\s+\w+=.*)?\)$"
_LIST = r"(?s)^(?:\[.*\]|\{.*\}|\(.*\))$"
_QUOTED = "|".join(rf"{quote}(?:[^{quote}\\]|\\.)*{quote}" for quote in "\"'")
_NUMPY_SCALAR = rf"\bnp\.(?:\w+\(({_QUOTED}|[^()]*)\)|(True|False)_)"
_NUMBERS_BY_SPACES = re.compile(r"(?:[-+.\de]+|True|False)(?:\s+(?:[-+.\de]+|True|False))+")


class Tags(Struct, frozen=True, kw_only=True):
    """Some cells' labels as they were written, end to end.

    Attributes:
        cell: This is each row's cell, since equal cells are opened once.
        sizes: This is each cell's number of labels.
        is_blank: It is true for a cell that is empty, and not even an empty list.
    """

    cell: Codes
    sizes: Codes
    items: Labels
    is_blank: Flags
    are_lists: bool

    @classmethod
    def of_flags(cls, flags: Flags, names: Sequence[str], cell: Codes | None = None) -> "Tags":
        """Give each row of a (rows × labels) array the names of its columns that are true."""
        rows, labels = np.divmod(np.flatnonzero(flags), len(names))
        return cls(
            cell=np.arange(len(flags)) if cell is None else cell,
            sizes=np.bincount(rows, minlength=len(flags)),
            items=Labels(narrow(labels, len(names)), names),
            is_blank=np.zeros(len(flags), bool),
            are_lists=False,
        )

    @property
    def width(self) -> int:
        """The length of the lists, if they all have one; else 0."""
        sizes = self.sizes[~self.is_blank]
        return int(sizes[0]) if self.are_lists and len(sizes) and not np.ptp(sizes) else 0

    def indicators(self) -> Flags | None:
        """Give lists of 0 and 1 that have one length as a (cells × labels) array."""
        if self.width < 2 or not {*map(spelling.key, self.items.values)} <= {"0", "1"}:
            return None
        flags = np.zeros((len(self.sizes), self.width), bool)
        is_one = self.items.translated([spelling.key(text) == "1" for text in self.items.values])
        flags[~self.is_blank] = is_one.reshape(-1, self.width)
        return flags

    def pairs(self, labels: Codes, size: int) -> Codes:
        """Sort the items' labels within their cells, as cell × size + label. −1 is left out."""
        kind = np.min_scalar_type(-len(self.sizes) * size - 1)
        keys = np.repeat(np.arange(len(self.sizes), dtype=kind) * size, self.sizes) + labels
        return np.sort(keys[labels >= 0])

    @property
    def repeats(self) -> int:
        """The number of labels that their cell already has."""
        return int((np.diff(self.pairs(self.items.codes, len(self.items.values))) == 0).sum())


def open_cells(column: Column, separator: str) -> Tags:
    """Read lists if most of the filled cells are, and else tags between the separator."""
    if hasattr(column.data.type, "value_field"):
        sizes = to_numpy(filled(pc.list_value_length(column.data), 0), np.intp)
        items, is_blank = _items(pc.list_flatten(column.data)), to_numpy(pc.is_null(column.data))
        return Tags(
            cell=np.arange(len(sizes)), sizes=sizes, items=items, is_blank=is_blank, are_lists=True
        )

    cell, values = column.encoded
    text = pc.utf8_trim_whitespace(as_text(values))
    if pc.any(pc.ends_with(text, ")")).as_py():
        text = pc.replace_substring_regex(text, r"^(?:frozen)?set\(\)$", "[]")
        text = pc.replace_substring_regex(text, _WRAPPER, r"\1")
    is_blank, is_list = pc.is_in(text, strings(["", *NULLS])), pc.match_substring_regex(text, _LIST)
    are_lists = 2 * to_numpy(is_list)[cell].sum() > (~to_numpy(is_blank))[cell].sum()
    if are_lists:
        text = pc.if_else(is_list, pc.utf8_slice_codeunits(text, 1, -1), text)
        sizes, items = _split_lists(pc.utf8_trim_whitespace(text), is_blank)
    else:
        sizes, items = _split(text, separator, is_blank)
    return Tags(
        cell=cell, sizes=sizes, items=items, is_blank=to_numpy(is_blank), are_lists=bool(are_lists)
    )


def flag_values(column: Column) -> Floats | None:
    """Read a column of 1, 0, −1 and blanks, however they are spelt; None if it has more."""
    codes, values = column.encoded
    if len(values) > 3 * len(FLAGS):
        return None
    keys = ["" if spelling.is_missing(t) else spelling.key(t) for t in as_text(values).to_pylist()]
    if not set(keys) <= FLAGS.keys():
        return None
    return look_up(np.array([FLAGS[key] for key in keys], np.float16), codes)


def _split(text: pa.Array, separator: str, is_blank: pa.Array) -> tuple[Codes, Labels]:
    is_empty = pc.or_(is_blank, pc.equal(text, strings([""])[0]))
    lists = pc.split_pattern(null_where(is_empty, text), separator)
    return np.diff(to_numpy(lists.offsets, np.intp)), _items(lists.flatten())


def _split_lists(text: pa.Array, is_blank: pa.Array) -> tuple[Codes, Labels]:
    """Split at commas. A pattern is far slower, and is only for what that leaves in pieces."""
    if pc.any(pc.match_substring(text, "np.")).as_py():
        text = pc.replace_substring_regex(text, _NUMPY_SCALAR, r"\1\2")
    sizes, items = _split(text, ",", is_blank)
    if not all(map(_is_one_item, items.values)):
        parted = pc.replace_substring_regex(text, rf"({_QUOTED}|[^,\s]+)[,\s]*", "\\1\x1f")
        sizes, items = _split(pc.utf8_rtrim(parted, "\x1f"), "\x1f", is_blank)
    return sizes, items.renamed(list(map(_unquoted, items.values)))


def _is_one_item(text: str) -> bool:
    if text.startswith(("'", '"')):
        return bool(re.fullmatch(_QUOTED, text))
    return not _NUMBERS_BY_SPACES.fullmatch(text)


def _unquoted(text: str) -> str:
    if not re.fullmatch(_QUOTED, text):
        return "" if text in (*NULLS, "None") else text
    for parse in (json.loads, ast.literal_eval) if "\\" in text else ():
        with suppress(ValueError, SyntaxError):
            return clean(parse(text))
    return clean(text[1:-1])


def _items(data: Any) -> Labels:
    return Column.of("", data).labels if len(data) else Labels(np.zeros(0, np.int8), [""])
