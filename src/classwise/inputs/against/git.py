"""Asks Git for commits, and for files as they were in them. It never writes to a repository."""

import os
import posixpath
import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Self

from msgspec import Struct

from classwise.errors import InputError
from classwise.inputs.readers.content import LFS_POINTER
from classwise.text import quoted, shorten

FOLDER, LINK, SUBMODULE = "040000", "120000", "160000"  # These are Git's modes.
MOST_LINKS = 40  # Linux too takes more links than this for a circle.
_ENVIRONMENT = {"LC_ALL": "C", "GIT_LITERAL_PATHSPECS": "1", "GIT_LFS_SKIP_SMUDGE": "0"}


class LinkOutError(InputError):
    """This error means that a committed link leads to a file which Git does not keep."""


class Repository(Struct, frozen=True):
    """A repository is known by the top folder of its working tree."""

    root: Path

    @classmethod
    def around(cls, folder: Path) -> Self:
        """Find the repository that holds a folder."""
        top = cls(folder).output("rev-parse", "--show-toplevel")
        return cls(Path(os.fsdecode(top.removesuffix(b"\n"))).resolve())

    def run(self, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Run a command that may fail."""
        command = ["git", "-C", os.fspath(self.root), "-c", "core.warnAmbiguousRefs", *arguments]
        try:
            return subprocess.run(
                command, input=given, capture_output=True, env=os.environ | _ENVIRONMENT
            )
        except FileNotFoundError:
            raise InputError("--against needs Git, which is not installed") from None

    def output(self, *arguments: str) -> bytes:
        """Run a command that must work, since no failure may pass for an absent file."""
        done = self.run(*arguments)
        if done.returncode:
            raise InputError(f"--against cannot use Git in {self.root}: {_complaint(done)}")
        return done.stdout

    def fields(self, command: str, *arguments: str) -> list[str]:
        """Run a command that lists paths, which may hold any character."""
        return os.fsdecode(self.output(command, "-z", *arguments)).split("\0")[:-1]

    @property
    def is_shallow(self) -> bool:
        """Tell whether the clone lacks its oldest commits."""
        return self.output("rev-parse", "--is-shallow-repository").strip() == b"true"

    def ignores(self, path: str) -> bool:
        """Tell whether `.gitignore` keeps a path out of commits."""
        return bool(self.run("ls-files", "-oi", "--exclude-standard", "--", path).stdout)

    def is_unchanged(self, path: str) -> bool:
        """Tell whether a path is on disk as it was committed."""
        options = ("--porcelain", "--ignored", "--untracked-files=all")
        return not self.output("--no-optional-locks", "status", *options, "--", path)

    def commits_behind(self, branch: str) -> int:
        """Count the commits that a branch lacks of its upstream, if it has one."""
        lacking = f"{branch}..{branch}@{{upstream}}"
        return int(self.run("rev-list", "--count", lacking, "--").stdout or 0)

    def inside(self, path: Path) -> str | None:
        """Give a path from the root. Links above the root are followed, and those in it stay."""
        whole = Path(os.path.abspath(path))
        for start in (*reversed(whole.parents), whole):
            if (real := start.resolve()).is_relative_to(self.root):
                return (real.relative_to(self.root) / whole.relative_to(start)).as_posix()
        return None

    def find_commit(self, revision: str) -> "Commit | None":
        """Look a revision up, and refuse a name that could mean two commits."""
        done = self.run("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        if b"is ambiguous" in done.stderr:
            raise InputError(
                f"the revision {quoted(revision)} could mean more than one commit",
                f"write it in full, as in heads/{revision} or tags/{revision}",
            )
        found = re.fullmatch(rb"([0-9a-f]+)\n", done.stdout)
        return Commit(self, found[1].decode(), revision) if found else None

    def commit(self, revision: str) -> "Commit":
        """Look up a revision that must be there."""
        if commit := self.find_commit(revision):
            return commit
        if self.is_shallow:
            raise InputError(
                f"this shallow clone has no revision {quoted(revision)}",
                "fetch it, as in git fetch --depth=1 origin main:refs/remotes/origin/main, or "
                "clone everything (fetch-depth: 0 on GitHub, GIT_DEPTH: 0 on GitLab)",
            )
        remote = f"origin/{revision}"
        raise InputError(
            f"Git knows no revision {quoted(revision)}",
            f"did you mean {quoted(remote)}?"
            if self.find_commit(remote)
            else "check the name with git branch --all and git tag, or run git fetch",
        )


class Commit(Struct, frozen=True):
    """A commit, with the name by which messages call it. Its paths start at the root."""

    repository: Repository
    hash: str
    name: str

    def find(self, path: str, links: int = 0) -> "Entry | None":
        """Find a file or folder, following links and submodules as they were in this commit."""
        entry, parts = Entry(self, ".", FOLDER, self.hash), PurePosixPath(path).parts
        for depth in range(1, len(parts) + 1):
            found = self._entries("/".join(parts[:depth]))
            if not found:
                return None
            entry, rest = found[0], "/".join(parts[depth:])
            if entry.mode == LINK:
                return self._through_link(entry, rest, links)
            if entry.mode == SUBMODULE:
                return self._in_submodule(entry, rest)
        return entry

    def children(self, folder: str) -> "dict[str, Entry | None]":
        """List a folder's entries by name."""
        return {
            posixpath.basename(entry.path): (
                self.find(entry.path) if entry.mode in (LINK, SUBMODULE) else entry
            )
            for entry in self._entries(f"{folder}/")
        }

    def is_pointer(self, path: str) -> bool:
        """Tell whether a path is a link or a submodule."""
        return any(entry.mode in (LINK, SUBMODULE) for entry in self._entries(path))

    def log(self, paths: list[str], *limits: str) -> "list[tuple[Commit, datetime]]":
        """List the commits up to this one that changed any of the paths, newest first."""
        arguments = ("--timestamp", "--topo-order", *limits, self.hash, "--", *paths)
        lines = self.repository.output("rev-list", *arguments).decode().splitlines()
        return [
            (Commit(self.repository, hash, hash[:7]), datetime.fromtimestamp(int(seconds), UTC))
            for seconds, hash in map(str.split, lines)
        ]

    def removed_since(self, older: "Commit") -> dict[str, str | None]:
        """Give each file that is gone since an older commit, with its new path if Git sees one."""
        options = ("-r", "--find-renames", "--name-status", "--diff-filter=DR")
        fields = iter(self.repository.fields("diff-tree", *options, older.hash, self.hash))
        return {next(fields): next(fields) if status != "D" else None for status in fields}

    def merge_base(self, other: "Commit") -> "Commit | None":
        """Find where two lines of commits parted, which a shallow clone may not know."""
        found = self.repository.run("merge-base", self.hash, other.hash).stdout.decode().strip()
        return Commit(self.repository, found, found[:7]) if found else None

    def _entries(self, path: str) -> "list[Entry]":
        listing = self.repository.fields("ls-tree", self.hash, "--", path)
        lines = (line.split("\t", 1) for line in listing)
        return [Entry(self, path, about.split()[0], about.split()[2]) for about, path in lines]

    def _through_link(self, link: "Entry", rest: str, links: int) -> "Entry | None":
        target = os.fsdecode(self.repository.output("cat-file", "blob", link.hash))
        path = posixpath.normpath(posixpath.join(posixpath.dirname(link.path), target))
        if path.split("/")[0] in ("", "..", ".git"):
            raise LinkOutError(
                f"{link} is a link that leaves the repository, so its content is not in Git",
                "commit the file itself, through Git LFS if it is large",
            )
        if links == MOST_LINKS or not self.find(path, links + 1):
            raise InputError(f"{link} is a link to {path}, which is not committed there")
        return self.find(posixpath.join(path, rest), links + 1)

    def _in_submodule(self, submodule: "Entry", rest: str) -> "Entry":
        inner = Repository(self.repository.root / submodule.path)
        if not inner.find_commit(submodule.hash):
            raise InputError(
                f"{submodule} is a submodule, whose commit {submodule.hash[:7]} is not here",
                f"run git submodule update --init, and then git fetch in {submodule.path}",
            )
        # A rename in there cannot be seen from here, so no file counts as new.
        if entry := Commit(inner, submodule.hash, submodule.hash[:7]).find(rest):
            return entry
        raise InputError(f"{submodule} is a submodule that has no {rest}")


class Entry(Struct, frozen=True):
    """An entry is a file or a folder of a commit."""

    commit: Commit
    path: str
    mode: str
    hash: str

    def __str__(self) -> str:
        return f"{self.commit.name}:{self.path}"

    def read(self) -> bytes:
        """Read the file as a checkout would write it, through Git LFS and other filters."""
        repository = self.commit.repository
        done = repository.run("cat-file", "--filters", f"--path={self.path}", self.hash)
        # Filters follow today's attributes and settings, which may no longer ask for LFS.
        if done.stdout.startswith(LFS_POINTER):
            done = repository.run("lfs", "smudge", "--", self.path, given=done.stdout)
            if done.returncode or done.stdout.startswith(LFS_POINTER):
                raise InputError(
                    f"{self} is a Git LFS pointer, whose file cannot be had: {_complaint(done)}",
                    f"install git-lfs, and run git lfs fetch origin {self.commit.name}",
                )
        if done.returncode:
            raise InputError(
                f"Git cannot read {self}: {_complaint(done)}",
                "in a partial clone or with Git LFS, Git must be able to reach the remote",
            )
        return done.stdout


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    """Give Git's own words on one line, without the credentials that an address may hold."""
    words = " ".join(done.stderr.decode(errors="replace").split()).removeprefix("fatal: ")
    return shorten(re.sub(r"(?<=://)[^/\s]*@|\?\S+", "", words), 400)
