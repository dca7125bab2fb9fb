"""Lets the readers open a file or folder of a commit, as they open one on disk."""

import io
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from classwise.inputs.against.git import FOLDER, Entry


class CommittedPath(type(Path())):  # type: ignore[misc]
    """This path is spelt `REV:path`, as messages should show it, and Git supplies its content.

    Nothing is copied to disk. It is no regular file, so readers hold it in memory like a pipe.
    """

    entry: Entry | None = None
    hidden: Collection[Path] = ()

    @classmethod
    def of(cls, entry: Entry | None, spelling: str, hidden: Collection[Path] = ()) -> Self:
        """Make the path of an entry. A folder does not list the files that are `hidden` on disk."""
        path = cls(spelling)
        path.entry, path.hidden = entry, hidden
        return path

    def exists(self) -> bool:
        """Tell whether the commit has this path."""
        return self.entry is not None

    def is_dir(self) -> bool:
        """Tell whether it is a folder there."""
        return self.entry is not None and self.entry.mode == FOLDER

    def is_file(self) -> bool:
        """Deny it, so that no reader looks on disk."""
        return False

    def iterdir(self) -> Iterator[Self]:
        """List the folder."""
        return (self / name for name in self._children)

    def open(self, *_: Any, **__: Any) -> io.BytesIO:
        """Open the file, for reading bytes only."""
        if self.entry is None:
            raise FileNotFoundError(str(self))
        return io.BytesIO(self.entry.read())

    def __truediv__(self, name: Any) -> Self:
        return self.of(self._children.get(str(name)), f"{self}/{name}", self.hidden)

    @cached_property
    def _children(self) -> dict[str, Entry | None]:
        if self.entry is None or not self.is_dir():
            return {}
        commit, folder = self.entry.commit, self.entry.path
        return {
            name: child
            for name, child in commit.children(folder).items()
            if commit.repository.root / folder / name not in self.hidden
        }
