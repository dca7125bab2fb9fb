"""Which format a file has, and reading it so that every failure gets one clear message."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.names import flagged_columns, likely_columns
from classwise.inputs.readers.content import Content, read_content
from classwise.inputs.readers.digests import start_hash, version_of
from classwise.inputs.table.table import Table
from classwise.options import Options
from classwise.text import shorten


class Format(Struct, frozen=True):
    """A kind of file, and how to recognise it. One that has no `reader` is refused by its name."""

    name: str
    suffixes: str = ""
    reader: str = ""  # This is MODULE:FUNCTION in this folder, which is imported only if needed.
    signature: bytes = b""  # This is a pattern for how such a file starts.
    is_text: bool = False

    def read(self, content: Content, origin: str, options: Options) -> Table:
        """Make a table of a file of this kind."""
        if not self.reader:
            raise InputError(
                f"{origin} is {self.name}, which classwise does not read",
                "save the predictions as CSV or Parquet",
            )
        table: Table = resolve_name(f"{__package__}.{self.reader}")(content, origin, options)
        return table


ZIP = rb"(?s)PK\x03\x04.{26}"  # The name of its first member follows.
DELIMITED = Format("delimited text", ".csv .tsv .txt .tab .psv", "delimited:read", is_text=True)
JSON = Format(
    "JSON", ".json .jsonl .ndjson", "json_text:read", rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"', True
)
FASTTEXT = Format(
    "fastText's lines", "", "fasttext:read", rb"__label__[^\s,;|]+( |\t(?!__label__))", True
)
FORMATS = (
    DELIMITED,
    JSON,
    FASTTEXT,
    Format(
        "a log of Inspect",
        ".eval",
        "logs.inspect_log:read_archive",
        ZIP + rb"(_journal/|samples/|header\.json)",
    ),
    Format("NumPy arrays", ".npz", "columnar:read_arrays", ZIP + rb"[ -~]+?\.npy"),
    Format("ARFF", ".arff", "arff:read", is_text=True),
    Format("Parquet", ".parquet .pq", "columnar:read_parquet", rb"PAR1[^ -~]"),
    Format("Feather", ".feather .arrow", "columnar:read_feather", rb"ARROW1\0"),
    Format("a NumPy array", ".npy", "columnar:read_array", rb"\x93NUMPY"),
    Format(
        "a workbook or a zip archive",
        ".xlsx .xlsm .xls .ods",
        "workbook:read",
        rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    ),
    Format("a pickle", signature=rb"\x80[\x02-\x05]"),
    Format("compressed", signature=rb"\x1f\x8b|BZh\d1AY|\x28\xb5\x2f\xfd|\xfd7zXZ"),
    Format("a web page or a PDF", signature=rb"(?i)\s*<(!doctype|html)|%PDF-"),
)
BY_SUFFIX = {suffix: format for format in FORMATS for suffix in format.suffixes.split()}
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}


def split_suffixes(name: str) -> tuple[str, Format | None]:
    """Give a file's name without its format and compression suffixes, and that format."""
    path = Path(name)
    if path.suffix.lower() in COMPRESSIONS:
        path = Path(path.stem)
    format = BY_SUFFIX.get(path.suffix.lower())
    return path.stem if format else path.name, format


def read_file(path: Path, options: Options) -> tuple[Table | None, str]:
    """Give the file's table, with its likely columns loaded, or None if empty; and its SHA-256."""
    version = version_of(path)
    with guarded(path, "a file", version):
        content = read_content(path)
        digest = start_hash(path, version, content.open)
        return _read_table(path, content, version, options), digest.result()


def _read_table(path: Path, content: Content, version: object, options: Options) -> Table | None:
    compression = COMPRESSIONS.get(path.suffix.lower())
    with guarded(path, compression or "a file", version):
        if compression:
            from classwise.inputs.readers.archives import unpacked

            content = Content.of(unpacked(content.open(), compression, path))
        if content.is_blank():
            return None
        format = _format(path, content)
        content = content.as_utf8(path, options.encoding) if format.is_text else content
    with guarded(path, format.name, version):
        parsed = format.read(content, str(path), options)

    def read(wanted: list[int], rows: int | None) -> Sequence[Any]:
        with guarded(path, format.name, version):
            return parsed.read(wanted, rows)

    table = replace(parsed, read=read)
    load_likely(table, options)
    return table


def load_likely(table: Table, options: Options) -> None:
    """Parse, in one pass, the columns that are likely to get a role."""
    if table.log:
        own = map(table.names.index, table.log.roles.values())
        table.load([*own, *flagged_columns(table.names, options)])
    else:
        table.load(likely_columns(table.names, options))


def _format(path: Path, content: Content) -> Format:
    """Go by the name, or by how the file starts where that says nothing, as a pipe's does."""
    named, seen = split_suffixes(path.name)[1], _by_signature(content)
    if named is None or (seen.is_text and ".txt" in path.suffixes):
        return seen
    is_zip = content.head().startswith(b"PK") and named.signature.startswith(ZIP)
    if seen not in (named, DELIMITED, FASTTEXT) and not is_zip:
        raise InputError(
            f"{path} is {seen.name}, although its name says {named.name}",
            "give it the suffix of what it holds, or save it again",
        )
    return named


def _by_signature(content: Content) -> Format:
    start = content.head()[:200]
    return next((f for f in FORMATS if f.signature and re.match(f.signature, start)), DELIMITED)


@contextmanager
def guarded(path: Path, kind: str, version: object = None) -> Iterator[None]:
    """Each library fails on a broken file in its own way, and none notices one that changes."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            f"{path} cannot be read as {kind}: {shorten(str(error), 160)}",
            "it may be cut short or corrupt, or of another kind than its name says",
        ) from error
    finally:
        if version and version_of(path) != version:
            raise InputError(f"{path} changed while it was read", "run again once it is written")
