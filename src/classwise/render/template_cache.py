"""Keeps compiled templates between runs, and never fails a report in doing so.

Compiling takes a quarter of a small report's time. The cache holds no user data.
"""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket

from classwise import __version__


class TemplateCache(jinja2.FileSystemBytecodeCache):
    """A template cache in which every fault is a miss, so that Jinja2 compiles and stores again.

    Each file starts with the digest of its bytecode, because Python would crash on damaged
    bytecode, or run it. The digest also exposes a file that another run is still writing.
    """

    def load_bytecode(self, bucket: Bucket) -> None:
        """Fill the bucket from its file, if that can be read and is intact."""
        with suppress(OSError):
            digest, _, bytecode = self._path(bucket).read_bytes().partition(b"\n")
            if digest == _digest(bytecode):
                bucket.bytecode_from_string(bytecode)

    def dump_bytecode(self, bucket: Bucket) -> None:
        """Store the bucket in its file, if that can be written."""
        bytecode = bucket.bytecode_to_string()
        with suppress(OSError):
            self._path(bucket).write_bytes(_digest(bytecode) + b"\n" + bytecode)

    def _path(self, bucket: Bucket) -> Path:
        return Path(self.directory, f"classwise-{__version__}-{bucket.key}.bytecode")


def open_template_cache() -> TemplateCache | None:
    """Return the cache in the user's private temporary folder, or None if there can be none."""
    with suppress(OSError, RuntimeError):
        return TemplateCache()
    return None


def _digest(bytecode: bytes) -> bytes:
    return sha256(bytecode).hexdigest().encode()
