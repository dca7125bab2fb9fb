"""Stage 1: a file of any format into a `Table`. No later stage knows a format."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from classwise.errors import InputError
from classwise.inputs.formats import binary, delimited, records
from classwise.inputs.table import Table
from classwise.options import Options
from classwise.text import shorten

Result = TypeVar("Result")


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: str
    read: Callable[[bytes, str, Options], Table]
    signature: bytes = b""  # a pattern for how such a file starts
    is_text: bool = False


def _refuse(data: bytes, origin: str, options: Options) -> Table:
    raise InputError(
        f"{origin} is {_by_signature(data).name}, which classwise does not read",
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


def read_text(path: Path, encoding: str | None) -> str:
    return _as_utf8(_read_bytes(path), path, encoding).decode()


def _read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def _as_utf8(data: bytes, origin: object, encoding: str | None) -> bytes:
    if encoding is None and data.isascii():
        return data
    try:
        return data.decode(encoding or "utf-8").removeprefix("\ufeff").encode()
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{origin} is not {encoding or 'UTF-8'} text (line {line:,})",
            "name its encoding, as in --encoding cp1252 or --encoding utf-16, or save it as UTF-8",
        ) from error
    except LookupError as error:
        raise InputError(f"--encoding {encoding} is not a text encoding") from error


def read_file(path: Path, options: Options) -> tuple[Table | None, str]:
    """The file's table, or None if it is empty; and its SHA-256."""
    data = _read_bytes(path)
    digest = hashlib.sha256(data).hexdigest()
    if compression := COMPRESSIONS.get(path.suffix.lower()):
        data = _guarded(path, compression, lambda: _decompress(data, compression))
    if not data or data.isspace():
        return None, digest

    named, seen = split_suffixes(path.name)[1], _by_signature(data)
    format = named or seen
    if seen not in (format, DELIMITED) and not (seen is JSON and path.suffix == ".txt"):
        raise InputError(
            f"{path} is {seen.name}, although its name says {format.name}",
            "give it the suffix of what it holds, or save it again",
        )
    format = seen if seen is JSON else format
    if format.is_text:
        data = _as_utf8(data, path, options.encoding)
    table = _guarded(path, format.name, lambda: format.read(data, str(path), options))
    return replace(
        table, read=lambda wanted: _guarded(path, format.name, lambda: table.read(wanted))
    ), digest


def _by_signature(data: bytes) -> Format:
    found = (f for f in FORMATS if f.signature and re.match(f.signature, data[:200]))
    return next(found, DELIMITED)


def _decompress(data: bytes, compression: str) -> bytes:
    return bytes(pa.input_stream(pa.py_buffer(data), compression).read())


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
