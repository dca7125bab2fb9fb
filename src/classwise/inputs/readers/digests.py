"""Hashes files beside other work. It loads no library, so that it can start before NumPy does.

Hashing while the command imports takes 4% off a report on large files.
"""

import hashlib
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from io import FileIO
from pathlib import Path
from typing import BinaryIO

Version = tuple[int, int, int]

BLOCK = 1 << 22  # After each block the thread waits for Python's lock, so blocks are large.
_started: dict[tuple[Path, Version | None], Future[str]] = {}


def version_of(path: Path) -> Version | None:
    """Give what changes whenever a file does, or None for what is no file on disk."""
    stat = path.stat() if path.is_file() else None
    return stat and (stat.st_ino, stat.st_size, stat.st_mtime_ns)


def hash_ahead(paths: Iterable[Path]) -> None:
    """Start on those of these that are files, one after another."""
    pool = ThreadPoolExecutor(1)
    for path in paths:
        with suppress(OSError):  # Reading it will explain the fault.
            if version := version_of(path):
                _started[path, version] = pool.submit(_sha256, partial(FileIO, path))
    pool.shutdown(wait=False)


def start_hash(path: Path, version: Version | None, open: Callable[[], BinaryIO]) -> Future[str]:
    """Give the coming SHA-256 of this version of a file, which may be under way already."""
    if started := _started.pop((path, version), None):
        return started
    pool = ThreadPoolExecutor(1)
    digest = pool.submit(_sha256, open)
    pool.shutdown(wait=False)
    return digest


def _sha256(open: Callable[[], BinaryIO]) -> str:
    digest = hashlib.sha256()
    with open() as file:
        while block := file.read(BLOCK):
            digest.update(block)
    return digest.hexdigest()
