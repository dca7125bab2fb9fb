"""Stage 1: a file of any format into a `Table`. No later stage knows a format."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from classwise.errors import InputError
from classwise.inputs.formats import binary, delimited, records
from classwise.inputs.formats.content import Content, read_content
from classwise.inputs.tables.table import Table
from classwise.options import Options
from classwise.text import shorten

Result = TypeVar("Result")


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: str
    read: Callable[[Content, str, Options], Table]
    signature: bytes = b""  # a pattern for how such a file starts
    is_text: bool = False


def _refuse(content: Content, origin: str, options: Options) -> Table:
    raise InputError(
        f"{origin} is {_by_signature(content).name}, which classwise does not read",
        "save the predictions as CSV or Parquet",
    )


DELIMITED = Format("delimited text", ".csv .tsv .txt .tab .psv", delimited.read, is_text=True)
JSON = Format("JSON", ".json .jsonl .ndjson", records.read, rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"', True)
FORMATS = (
    DELIMITED,
    JSON,
    Format("ARFF", ".arff", delimited.read_arff, is_text=True),
    Format("Parquet", ".parquet .pq", binary.read_parquet, rb"PAR1[^ -~]"),
    Format("Feather", ".feather .arrow", binary.read_feather, rb"ARROW1\0"),
    Format("a NumPy array", ".npy", binary.read_array, rb"\x93NUMPY"),
    Format(
        "a workbook or a zip archive",
        ".xlsx .xlsm .xls .ods",
        binary.read_workbook,
        rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    ),
    Format("a pickle", "", _refuse, rb"\x80[\x02-\x05]"),
    Format("compressed", "", _refuse, rb"\x1f\x8b|BZh\d1AY|\x28\xb5\x2f\xfd|\xfd7zXZ"),
    Format("a Git LFS pointer", "", _refuse, rb"version https://git-lfs"),
    Format("a web page or a PDF", "", _refuse, rb"(?i)\s*<(!doctype|html)|%PDF-"),
)
BY_SUFFIX = {suffix: format for format in FORMATS for suffix in format.suffixes.split()}
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}


def split_suffixes(name: str) -> tuple[str, Format | None]:
    """A file's name without its format and compression suffixes, and that format."""
    path = Path(name)
    if path.suffix.lower() in COMPRESSIONS:
        path = Path(path.stem)
    format = BY_SUFFIX.get(path.suffix.lower())
    return path.stem if format else path.name, format


def read_file(path: Path, options: Options) -> tuple[Table | None, str]:
    """The file's table, or None if it is empty; and its SHA-256."""
    digest = hashlib.sha256()
    content = read_content(path, digest)
    if compression := COMPRESSIONS.get(path.suffix.lower()):
        content = _guarded(path, compression, partial(_decompress, content, compression))
    if content.is_blank():
        return None, digest.hexdigest()

    format = _format(path, content)
    if format.is_text:
        content = content.as_utf8(path, options.encoding)
    table = _guarded(path, format.name, partial(format.read, content, str(path), options))

    def read(wanted: list[int]) -> Sequence[pa.ChunkedArray]:
        return _guarded(path, format.name, partial(table.read, wanted))

    return replace(table, read=read), digest.hexdigest()


def _format(path: Path, content: Content) -> Format:
    """By its name; by how it starts if that says nothing, as a pipe's or a .txt's."""
    named, seen = split_suffixes(path.name)[1], _by_signature(content)
    if named is None or (seen is JSON and ".txt" in path.suffixes):
        return seen
    if seen not in (named, DELIMITED):
        raise InputError(
            f"{path} is {seen.name}, although its name says {named.name}",
            "give it the suffix of what it holds, or save it again",
        )
    return named


def _by_signature(content: Content) -> Format:
    start = content.head()[:200]
    return next((f for f in FORMATS if f.signature and re.match(f.signature, start)), DELIMITED)


def _decompress(content: Content, compression: str) -> Content:
    with pa.CompressedInputStream(content.open(), compression) as stream:
        return Content.of(stream.read())


def _guarded(path: Path, kind: str, read: Callable[[], Result]) -> Result:
    """Each library fails on a broken file in its own way; users get one message."""
    try:
        return read()
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            f"{path} cannot be read as {kind}: {shorten(str(error), 160)}",
            "it may be cut short or corrupt, or of another kind than its name says",
        ) from error
