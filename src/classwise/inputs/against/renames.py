"""Finds a run in an older commit. It counts as new only if it cannot have had another name."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePosixPath

from msgspec import Struct

from classwise.errors import InputError
from classwise.inputs.against.git import FOLDER, Commit, Entry
from classwise.inputs.readers.files import COMPRESSIONS, split_suffixes
from classwise.inputs.sources.listing import PRIVATE
from classwise.text import listed

FEWEST_ROWS = 10


class Change(Struct, frozen=True):
    """A commit that changed a run, with the path that the run had in it."""

    commit: Commit
    date: datetime
    path: str


def find_data(commit: Commit, path: str) -> Entry | None:
    """Find a file, or a folder that holds more than a `.gitkeep` or a README."""
    entry = commit.find(path)
    return entry if entry and next(_data_files(entry), None) else None


def find_renamed(current: Entry, older: Commit, remedy: str) -> Entry | None:
    """Find what became this entry, in a commit that lacks its path; or None if it is new."""
    head, path = current.commit, current.path
    # What the older line gained after the two parted was never deleted here.
    parting = head.merge_base(older)
    was_there = parting is not None and find_data(parting, path) is not None
    start = older if parting is None or was_there else parting
    removed = head.removed_since(start)

    # Behind a new link, the path itself may be old.
    for old in (path, *_earlier_paths(head, path, older), _renamed_from(path, removed)):
        if old and (entry := find_data(older, old)):
            return entry
    if was_there:
        raise InputError(f"{older.name} has removed {path} since this branch left it", remedy)
    suffixes = set(map(_suffix, _data_files(current)))
    if suspects := [old for old in removed if _may_have_become(start, old, path, suffixes)]:
        raise InputError(
            f"{older.name} has no {path}, but this branch deletes {listed(suspects)}, "
            "which may be its old name",
            remedy,
        )
    return None


def deleted_since(older: Commit, like: str) -> list[str]:
    """List the files that this branch has deleted, and that have the suffix of another."""
    head = older.repository.commit("HEAD")
    removed = head.removed_since(head.merge_base(older) or older)
    suffix = _suffix(like)
    return [old for old, new in removed.items() if not new and suffix and _suffix(old) == suffix]


def versions(commit: Commit, path: str, *limits: str) -> Iterator[Change]:
    """List the commits that changed a path, newest first, with the name that it had in each."""
    entry = commit.find(path)
    is_here = entry and entry.commit is commit
    # A link changes with its target, and a file of a submodule with the submodule.
    folders = [str(folder) for folder in PurePosixPath(path).parents[:-1]]
    watched = [entry.path] if entry and is_here else []
    changes = commit.log([path, *watched, *filter(commit.is_pointer, folders)], *limits)
    yield from (Change(change, date, path) for change, date in changes)
    if changes and (before := _before_rename(changes[-1][0], path)):
        yield from versions(*before, *limits)


def _earlier_paths(commit: Commit, path: str, older: Commit) -> Iterator[str]:
    """Follow a path back through each rename since an older commit."""
    changes = commit.log([path], f"^{older.hash}")
    if changes and (before := _before_rename(changes[-1][0], path)):
        yield before[1]
        yield from _earlier_paths(*before, older)


def _before_rename(commit: Commit, path: str) -> tuple[Commit, str] | None:
    """Give a commit's parent and the path there, if the commit made this path by a rename."""
    parent = commit.repository.find_commit(f"{commit.hash}^")
    old = parent and _renamed_from(path, commit.removed_since(parent))
    return (parent, old) if parent and old else None


def _renamed_from(path: str, removed: dict[str, str | None]) -> str | None:
    """Give a file's old path, or a folder's if all that was moved into it came from one."""
    found = {
        old.removesuffix(new.removeprefix(path))
        for old, new in removed.items()
        if new and PurePosixPath(new).is_relative_to(path) and old.endswith(new.removeprefix(path))
    }
    return found.pop() if len(found) == 1 else None


def _may_have_become(commit: Commit, old: str, path: str, suffixes: set[str]) -> bool:
    """Suspect a file of the run's suffix, and data in any format of the run's name or beside it."""
    (stem, format), folder = split_suffixes(old), PurePosixPath(old).parent
    has_its_name = split_suffixes(path)[0] in (stem, *folder.parts[-1:])
    is_beside = folder == PurePosixPath(path).parent and not _is_note(commit, old)
    return _suffix(old) in suffixes or (format is not None and (has_its_name or is_beside))


def _is_note(commit: Commit, path: str) -> bool:
    """Tell a text of a few lines from the predictions that a `.txt` file may hold too."""
    entry = commit.find(path) if path.lower().endswith(".txt") else None
    return entry is not None and len(entry.read().splitlines()) < FEWEST_ROWS


def _suffix(path: str) -> str:
    name = PurePosixPath(path.lower())
    return PurePosixPath(name.stem).suffix if name.suffix in COMPRESSIONS else name.suffix


def _data_files(entry: Entry) -> Iterator[str]:
    if entry.mode != FOLDER:
        yield entry.path
        return
    for name, child in entry.commit.children(entry.path).items():
        is_data = child and (child.mode == FOLDER or split_suffixes(name)[1])
        if child and is_data and not name.startswith(PRIVATE):
            yield from _data_files(child)
