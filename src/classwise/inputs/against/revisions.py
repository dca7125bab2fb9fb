"""Turns each `--against` into a baseline, or into the certainty that the run is new."""

import glob
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from classwise.errors import InputError
from classwise.inputs.against.git import FOLDER, Commit, Entry, LinkOutError, Repository
from classwise.inputs.against.renames import find_data, find_renamed
from classwise.inputs.predictions import Note
from classwise.inputs.readers.files import split_suffixes
from classwise.inputs.sources.arguments import find_sources, input_files, named_runs
from classwise.inputs.sources.source import Source, is_path
from classwise.inputs.sources.stored import StoredPath
from classwise.options import Options
from classwise.text import code, counted, listed, model, quoted

# A colon between braces belongs to the revision, as in main@{12:00}.
_AGAINST = re.compile(
    r"(?:(?P<name>[^=:{]*)=)?(?P<revision>(?:\{[^}]*\}|[^:])*)(?::(?P<path>.*))?", re.DOTALL
)


class Revision(Struct, frozen=True, kw_only=True):
    """A revision is one `--against`, looked up.

    Attributes:
        run: This is the name by which the commit's own files call the run.
        path: This is where the run is in the commit, or would be.
        sources: There are none if the run is newer than the commit.
    """

    name: str
    commit: Commit
    run: str
    path: str
    sources: list[Source]
    notes: tuple[Note, ...]


def find_revisions(runs: Any, sources: Sequence[Source], options: Options) -> list[Revision]:
    """Look up every `--against`, each under a name that no other run has."""
    taken = {source.name for source in sources}
    only_run = sources[0].name if len(taken) == 1 else None
    texts = dict.fromkeys(options.against)
    revisions = [_find_revision(text, runs, only_run, options) for text in texts]
    for revision in revisions:
        if revision.name in taken:
            raise InputError(
                f"--against {revision.commit.name} would be a second run named "
                f"{quoted(revision.name)}",
                f"give it another name, as in --against before={revision.commit.name}",
            )
        taken.add(revision.name)
    return revisions


def committed_sources(name: str, entry: Entry, spelling: str, options: Options) -> list[Source]:
    """List the tables of one run in a commit, by the same rules as on disk."""
    side_files = {file.resolve() for file in input_files([], options)}
    sources = find_sources({name: _as_path(entry, spelling, side_files)}, options)
    if len(names := list(dict.fromkeys(source.name for source in sources))) > 1:
        raise InputError(
            f"{spelling} holds several runs ({listed(names, quoted)}), and a baseline is one",
            f"name its file or folder, as in --against {entry.commit.name}:PATH; "
            "if its files are test sets, give --test-sets",
        )
    return sources


def starting_at(folder: Path, text: str) -> str:
    """Take the path of an `--against`, if it has one, as relative to a folder."""
    parts = _AGAINST.fullmatch(text)
    if not (parts and parts["path"]):
        return text
    return text[: parts.start("path")] + str(folder / os.path.expanduser(parts["path"]))


def committed_file(commit: Commit, given: Any, remedy: str = "") -> Path | None:
    """Find an option's file as it was in a commit. The remedy is for a rename that is in doubt."""
    repository = commit.repository
    path = repository.inside(Path(given)) if is_path(given) else None
    if path is None:
        return None
    with suppress(LinkOutError):
        if entry := find_data(commit, path):
            return _as_path(entry, f"{commit.name}:{path}")
        current = find_data(repository.commit("HEAD"), path)
        if current and (entry := find_renamed(current, commit, remedy)):
            return _as_path(entry, str(entry))
    return None


def is_committed(repository: Repository, given: Any) -> bool:
    """Tell whether an option's file is committed in this branch."""
    return committed_file(repository.commit("HEAD"), given) is not None


def _as_path(entry: Entry | None, spelling: str, hidden: Collection[Path] = ()) -> StoredPath:
    """Let readers open an entry. A folder does not list the files that are `hidden` on disk."""
    if entry is None:
        return StoredPath(spelling)
    if entry.mode != FOLDER:
        return StoredPath.file(spelling, entry.read)
    on_disk = entry.commit.repository.root / entry.path

    def entries() -> dict[str, StoredPath]:
        return {
            name: _as_path(child, f"{StoredPath(spelling)}/{name}", hidden)
            for name, child in entry.commit.children(entry.path).items()
            if on_disk / name not in hidden
        }

    return StoredPath.folder(spelling, entries)


def _find_revision(text: str, runs: Any, only_run: str | None, options: Options) -> Revision:
    parts = _AGAINST.fullmatch(text)
    if not parts or not re.fullmatch(r"[^-\0][^\0]*", parts["revision"]) or parts["path"] == "":
        raise InputError(
            f"--against {quoted(text)} names no revision, or an empty path",
            "write it as main, release=v1.2 or origin/main:predictions.csv",
        )
    revision = parts["revision"]
    name = (parts["name"] or "").strip() or revision.rpartition("/")[2]
    given = Path(os.path.expanduser(parts["path"] or _only_path(runs, revision)))
    repository, path = _locate(given)
    commit, head = repository.commit(revision), repository.commit("HEAD")

    notes = list(_staleness(commit, head, path, is_the_run=parts["path"] is None))
    entry = find_data(commit, path)
    if entry is None:
        remedy = f"if the run had another path, give it: --against {revision}:PATH; if it is new, "
        remedy += "add it in a pull request that deletes no such file"
        entry = find_renamed(_in_this_branch(head, path, given, revision), commit, remedy)
        notes.append(_renamed(entry, path) if entry else _first_version(name, commit, path))
        path = entry.path if entry else path
    sources = committed_sources(name, entry, f"{revision}:{path}", options) if entry else []
    run = only_run or split_suffixes(path)[0]
    return Revision(
        name=name, commit=commit, run=run, path=path, sources=sources, notes=tuple(notes)
    )


def _only_path(runs: Any, revision: str) -> str:
    given = [value for _, value in named_runs(runs)]
    if len(given) == 1 and is_path(given[0]):
        path = str(os.fspath(given[0]))
        is_pattern = glob.has_magic(path) and not os.path.exists(path)
        if not (is_pattern or Path(path).is_fifo()):
            return path
    raise InputError(
        "--against needs a path, unless just one file or folder is given",
        f"say which is the baseline, as in --against {revision}:predictions.csv",
    )


def _locate(given: Path) -> tuple[Repository, str]:
    """Prefer the current folder's repository: in a submodule, main is another branch."""
    with suppress(InputError):
        repository = Repository.around(Path.cwd())
        if path := repository.inside(given):
            return repository, path
    nearest = next(folder for folder in (given, *given.absolute().parents) if folder.is_dir())
    repository = Repository.around(nearest.absolute())
    return repository, repository.inside(given) or "."


def _in_this_branch(head: Commit, path: str, given: Path, revision: str) -> Entry:
    """Insist on a committed run, or a mistyped or ignored path would end the gate for good."""
    if current := find_data(head, path):
        return current
    is_ignored = head.repository.ignores(path)
    raise InputError(
        f"{given} is committed neither in {revision} nor in this branch",
        "Git ignores it; commit it with git add --force, or give the baseline as a file"
        if is_ignored
        else "check the path, which starts at the current folder, or commit the file",
    )


def _first_version(name: str, commit: Commit, path: str) -> Note:
    message = (
        f"{code(path)} is new in this branch and absent from {code(commit.name)}, "
        f"so regressions against {model(name)} were not checked."
    )
    return Note("no-baseline", "There is no baseline yet.", message, grave=True)


def _renamed(entry: Entry, path: str) -> Note:
    message = f"Git sees {code(path)} as a rename of {code(entry)}, which is the baseline."
    return Note("baseline-renamed", "The run was renamed.", message)


def _staleness(commit: Commit, head: Commit, path: str, *, is_the_run: bool) -> Iterator[Note]:
    """Warn of a baseline that is probably not the one that was meant."""
    repository, title = commit.repository, "The baseline may not be the one that you meant."
    if behind := repository.commits_behind(commit.name):
        message = f"{code(commit.name)} is {counted(behind, 'commit')} behind its upstream branch."
        yield Note("stale-baseline", title, message, grave=True)
    if is_the_run and commit.hash == head.hash and repository.is_unchanged(path):
        message = (
            f"{code(commit.name)} is the commit that is checked out, so {code(path)} is compared "
            f"with itself. {code(f'--against {commit.name}~1')} is the commit before."
        )
        yield Note("stale-baseline", title, message, grave=True)
