"""Cells that list scores: as numbers, or as records of a class and its score."""

import ast
import json
import re
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from classwise.inputs.table.arrow import filled, null_where, strings, to_numpy
from classwise.inputs.table.text import as_text, spell
from classwise.metrics.counts import Codes, Floats

_NUMBERS = re.compile(r"(?:\w+\()?\[+\s*(?:np\.\w+\()?[-+.\d][^\s,\]]*[\s,]+[-+.\dn]")
_RECORD = re.compile(r"\[\s*\{[^{}]*\}")
_CLASS_KEY = re.compile(r"""['"](label|class|class_name|name)['"]:""")
_SCORE_KEY = re.compile(r"""['"](score|confidence|probability|prob)['"]:""")


class ScoreLists(Struct, frozen=True):
    """The items of all the lists, end to end. An empty cell has the length 0."""

    lengths: Codes
    scores: Floats
    classes: list[str] | None = None


def lists_scores(cell: str) -> bool:
    """Tell whether a cell starts as a list of scores does."""
    return bool(_NUMBERS.match(cell) or _record_keys(cell))


def parse_score_lists(data: pa.ChunkedArray, first_cell: str) -> ScoreLists | None:
    """Read every cell in the form that the first has; None if one has another."""
    try:
        if keys := _record_keys(first_cell):
            return _from_records(parse_lists(as_text(data).to_pylist()), *keys)
        lists = data if pa.types.is_nested(data.type) else _split(as_text(data))
        lengths, scores = pc.list_value_length(lists), pc.list_flatten(lists).cast(pa.float64())
    except (pa.ArrowException, ValueError, SyntaxError, TypeError, KeyError):
        return None
    return ScoreLists(
        to_numpy(filled(lengths, 0), np.intp), to_numpy(filled(scores, np.nan), np.float64)
    )


def parse_lists(cells: list[str]) -> list[Any]:
    """Read lists as JSON or Python spells them. An empty cell is an empty list."""
    try:
        return list(json.loads(f"[{','.join(cell or '[]' for cell in cells)}]"))
    except json.JSONDecodeError:
        return [ast.literal_eval(cell or "[]") for cell in cells]


def _record_keys(cell: str) -> tuple[str, str] | None:
    record = found[0] if (found := _RECORD.match(cell)) else ""
    label, score = _CLASS_KEY.search(record), _SCORE_KEY.search(record)
    return (label[1], score[1]) if label and score else None


def _from_records(lists: list[Any], class_key: str, score_key: str) -> ScoreLists:
    records = list(chain.from_iterable(lists))
    return ScoreLists(
        lengths=np.array(list(map(len, lists))),
        scores=np.array([record[score_key] for record in records], np.float64),
        classes=[spell(record[class_key]) for record in records],
    )


def _split(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Split numbers as JSON, Spark, NumPy and PyTorch print them."""
    if pc.any(pc.match_substring(text, "(")).as_py():
        text = pc.replace_substring_regex(text, r"[\w.]+\(|\)|, \w+=.*", "")
    text = pc.utf8_trim(pc.replace_substring(text, ",", " "), "[] \r\n")
    is_empty = pc.equal(text, strings([""])[0])
    return pc.utf8_split_whitespace(null_where(is_empty, text))
