"""A file's bytes, which stay on disk where they can: the columns we need may be a sliver of it."""

import codecs
import os
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow as pa
from msgspec import Struct

from classwise.errors import InputError
from classwise.text import quoted

BLOCK = 1 << 18
LFS_POINTER = b"version https://git-lfs"  # This is how such a file starts.


class Content(Struct, frozen=True):
    """Bytes that can be read again and again, and what one pass over them found."""

    open: Callable[[], pa.NativeFile]
    is_ascii: bool = True
    has_quotes: bool = False
    has_backslashes: bool = False

    @classmethod
    def of(cls, source: Path | bytes) -> "Content":
        """Learn what later steps ask, in one pass."""

        def open_source() -> pa.NativeFile:
            is_file = isinstance(source, Path)
            return pa.OSFile(os.fsencode(source)) if is_file else pa.BufferReader(source)

        is_ascii, has_quotes, has_backslashes = True, False, False
        for block in cls(open_source).blocks():
            is_ascii, has_quotes = is_ascii and block.isascii(), has_quotes or b'"' in block
            has_backslashes = has_backslashes or (has_quotes and b"\\" in block)
        return cls(open_source, is_ascii, has_quotes, has_backslashes)

    def blocks(self, start: int = 0) -> Iterator[bytes]:
        """Read from an offset to the end, a little at a time."""
        with self.open() as file:
            file.seek(start)
            yield from iter(lambda: file.read(BLOCK), b"")

    def is_blank(self, start: int = 0) -> bool:
        """Tell whether only white space follows an offset."""
        return all(block.isspace() for block in self.blocks(start))

    def head(self) -> bytes:
        """Read the first block."""
        return next(self.blocks(), b"")

    def tail(self) -> bytes:
        """Read the last block."""
        with self.open() as file:
            return next(self.blocks(max(file.size() - BLOCK, 0)), b"")

    def whole(self) -> bytes:
        """Read everything into memory."""
        with self.open() as file:
            return bytes(file.read())

    def as_utf8(self, origin: object, encoding: str | None) -> "Content":
        """Give the same text as UTF-8, without a byte-order mark."""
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


def read_content(path: Path) -> Content:
    """Open a file. A pipe can be read only once, so it is kept in memory."""
    try:
        with path.open("rb") as file:
            content = Content.of(path if path.is_file() else file.read())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if content.head().startswith(LFS_POINTER):
        raise InputError(
            f"{path} is a Git LFS pointer, and not the file itself",
            "run git lfs pull; in a GitHub workflow, give actions/checkout `lfs: true`",
        )
    return content


def read_text(path: Path, encoding: str | None) -> str:
    """Read a small text file whole."""
    return read_content(path).as_utf8(path, encoding).whole().decode()
