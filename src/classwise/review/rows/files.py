"""Writes the table of every row as CSV or Parquet."""

import io
import json
import string

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from classwise.inputs.table.arrow import from_numpy, strings, text_buffers
from classwise.inputs.table.text import as_text
from classwise.metrics.counts import blocks
from classwise.threads import on_every_core

BATCH = 1 << 16
_HARMLESS = f"{string.ascii_letters}{string.digits} ._/".encode()
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def to_parquet(table: pa.Table) -> bytes:
    """Write every cell as it is."""
    from pyarrow.parquet import write_table

    file = io.BytesIO()
    write_table(table, file)
    return file.getvalue()


def to_csv(table: pa.Table) -> bytes:
    """Write all but the columns of bytes. Arrow's own writer would put every text in quotes."""
    table = table.select([own.name for own in table.schema if "binary" not in str(own.type)])
    file = io.BytesIO()
    file.write(",".join(_cells(strings(table.column_names)).to_pylist()).encode() + b"\n")
    for rows in blocks(len(table), BATCH):
        columns = (column.combine_chunks() for column in table[rows].columns)
        file.write(_lines(on_every_core(_cells, columns)))
        file.write(b"\n")
    return file.getvalue()


def _lines(columns: list[pa.Array]) -> pa.Buffer:
    """Join cells into lines, with no line break after the last."""
    comma, newline = strings([",", "\n"]).cast(pa.large_string())
    lines = pc.binary_join_element_wise(*(own.cast(pa.large_string()) for own in columns), comma)
    as_one_list = pa.LargeListArray.from_arrays(from_numpy(np.array([0, len(lines)])), lines)
    return pc.binary_join(as_one_list, newline)[0].as_buffer()


def _cells(column: pa.Array) -> pa.Array:
    """Put an apostrophe before what a spreadsheet would run, and quotes where they are needed."""
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return as_text(column)
    is_list = column.type == pa.large_list(pa.large_string()) and not column.values.null_count
    text = as_text(_as_json(column) if is_list else column)
    if not text_buffers(text)[1].tobytes().translate(None, _HARMLESS):
        return text
    encoded = text.dictionary_encode()
    text = encoded.dictionary
    guarded = pc.replace_substring_regex(text, r"^(\s*[-+=@]|[\t\r])", r"'\1")
    text = pc.if_else(pc.match_substring_regex(text, _NUMBER), text, guarded)
    # Where a comma is the decimal mark, spreadsheets split at semicolons.
    quoted = pc.replace_substring_regex(
        pc.replace_substring(text, '"', '""'), r"(?s)^(.+)$", r'"\1"'
    )
    text = pc.if_else(pc.match_substring_regex(text, r'[",;\t\r\n]'), quoted, text)
    return text.take(encoded.indices)


def _as_json(lists: pa.Array) -> pa.Array:
    """Spell lists of labels as `as_text` would, but each label only once."""
    items = lists.flatten().dictionary_encode()
    spelt = strings([json.dumps(text, ensure_ascii=False) for text in items.dictionary.to_pylist()])
    offsets = pc.subtract(lists.offsets, lists.offsets[0])
    start, comma, end, nothing = strings(["[", ", ", "]", ""])
    inner = pc.binary_join(pa.LargeListArray.from_arrays(offsets, spelt.take(items.indices)), comma)
    return pc.binary_join_element_wise(start, inner, end, nothing)
