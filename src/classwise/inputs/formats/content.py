"""A file's bytes, which stay on disk where they can: the columns we need may be a sliver of it."""

import codecs
import os
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from classwise.errors import InputError
from classwise.text import quoted

BLOCK = 1 << 18


@dataclass(frozen=True)
class Content:
    open: Callable[[], pa.NativeFile]
    is_ascii: bool
    has_quotes: bool

    @classmethod
    def of(cls, source: Path | bytes, digest: Any = None) -> "Content":
        """One pass learns what later steps ask, and feeds the digest."""

        def open_source() -> pa.NativeFile:
            return (
                pa.OSFile(os.fsencode(source))
                if isinstance(source, Path)
                else pa.BufferReader(source)
            )

        is_ascii, has_quotes = True, False
        for block in cls(open_source, is_ascii, has_quotes).blocks():
            is_ascii, has_quotes = is_ascii and block.isascii(), has_quotes or b'"' in block
            if digest:
                digest.update(block)
        return cls(open_source, is_ascii, has_quotes)

    def blocks(self, start: int = 0) -> Iterator[bytes]:
        with self.open() as file:
            file.seek(start)
            yield from iter(lambda: file.read(BLOCK), b"")

    def is_blank(self, start: int = 0) -> bool:
        return all(block.isspace() for block in self.blocks(start))

    def head(self) -> bytes:
        return next(self.blocks(), b"")

    def tail(self) -> bytes:
        with self.open() as file:
            return next(self.blocks(max(file.size() - BLOCK, 0)), b"")

    def whole(self) -> bytes:
        with self.open() as file:
            return bytes(file.read())

    def as_utf8(self, origin: object, encoding: str | None) -> "Content":
        """And without a byte-order mark."""
        try:
            if encoding or self.head().startswith(codecs.BOM_UTF8):
                text = self.whole().decode(encoding or "utf-8")
                return Content.of(text.removeprefix("\ufeff").encode())
            if not self.is_ascii:
                deque(codecs.iterdecode(self.blocks(), "utf-8"), maxlen=0)
        except UnicodeError as error:
            near = getattr(error, "object", b"")[max(getattr(error, "start", 0) - 20, 0) :][:30]
            raise InputError(
                f"{origin} is not {encoding or 'UTF-8'} text (near "
                f"{quoted(near.decode(errors='replace'))})",
                "name its encoding, as in --encoding cp1252 or --encoding utf-16, "
                "or save it as UTF-8",
            ) from error
        except LookupError as error:
            raise InputError(f"--encoding {encoding} is not a text encoding") from error
        return self


def read_content(path: Path, digest: Any = None) -> Content:
    try:
        with path.open("rb") as file:  # a pipe can be read only once, so it is kept in memory
            return Content.of(path if path.is_file() else file.read(), digest)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def read_text(path: Path, encoding: str | None) -> str:
    return read_content(path).as_utf8(path, encoding).whole().decode()
