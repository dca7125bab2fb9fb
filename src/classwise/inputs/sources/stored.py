"""Lets the readers open a file or folder of Git or MLflow, as they open one on disk."""

import io
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Self


class StoredPath(type(Path())):  # type: ignore[misc]
    """This path is spelt as messages should show it, and gets its content from elsewhere.

    Nothing is copied to disk. It is no regular file, so readers hold it in memory like a pipe.
    One that is made as neither a `file` nor a `folder` does not exist.
    """

    _read: Callable[[], bytes] | None = None
    _list: Callable[[], Mapping[str, Self]] | None = None

    @classmethod
    def file(cls, spelling: str, read: Callable[[], bytes]) -> Self:
        """Make the path of a file."""
        path = cls(spelling)
        path._read = read
        return path

    @classmethod
    def folder(cls, spelling: str, entries: Callable[[], Mapping[str, Self]]) -> Self:
        """Make the path of a folder, whose entries are asked for once."""
        path = cls(spelling)
        path._list = cache(entries)
        return path

    def exists(self) -> bool:
        """Tell whether the store has this path."""
        return self._read is not None or self._list is not None

    def is_dir(self) -> bool:
        """Tell whether it is a folder there."""
        return self._list is not None

    def is_file(self) -> bool:
        """Deny it, so that no reader looks on disk."""
        return False

    def iterdir(self) -> Iterator[Self]:
        """List the folder."""
        return iter(self._list().values() if self._list else ())

    def open(self, *_: Any, **__: Any) -> io.BytesIO:
        """Open the file, for reading bytes only."""
        if self._read is None:
            raise FileNotFoundError(str(self))
        return io.BytesIO(self._read())

    def __truediv__(self, name: Any) -> Self:
        entries = self._list() if self._list else {}
        return entries.get(str(name)) or type(self)(f"{self}/{name}")
