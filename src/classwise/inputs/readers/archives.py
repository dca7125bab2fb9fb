"""Zip archives and compressed files, which may unpack only to a limit."""

import struct
import zipfile
from typing import Any

import pyarrow as pa

from classwise.errors import InputError

MOST_BYTES, MOST_TIMES = 500_000_000, 200  # An archive may unpack to the larger of these.
ZSTANDARD = 93  # Python's zipfile reads this method only from 3.14.
_ENTRY_HEADER = struct.Struct("<26xHH")  # It ends in the lengths of two fields that follow it.


def unpacked(file: pa.NativeFile, compression: str, origin: object) -> bytes:
    """Decompress a whole file."""
    limit, blocks, size = _limit(file.size()), [], 0
    with pa.CompressedInputStream(file, compression) as stream:
        while size <= limit and (block := stream.read(1 << 24)):
            blocks.append(block)
            size += len(block)
    _check(size, limit, origin)
    return b"".join(blocks)


def open_zip(file: Any, origin: object) -> zipfile.ZipFile:
    """Open an archive. No member is ever read past the size that it declares."""
    limit = _limit(file.seek(0, 2))
    archive = zipfile.ZipFile(file)
    _check(sum(member.file_size for member in archive.infolist()), limit, origin)
    return archive


def read_member(archive: Any, name: str) -> bytes:
    """Unpack one member."""
    member, file = archive.getinfo(name), archive.fp
    if member.compress_type != ZSTANDARD:
        with archive.open(member) as stream:
            return bytes(stream.read(member.file_size))
    file.seek(member.header_offset)
    file.seek(sum(_ENTRY_HEADER.unpack(file.read(_ENTRY_HEADER.size))), 1)
    packed = file.read(member.compress_size)
    return bytes(pa.decompress(packed, member.file_size, "zstd", asbytes=True))


def _limit(packed_size: int) -> int:
    return max(MOST_BYTES, MOST_TIMES * packed_size)


def _check(size: int, limit: int, origin: object) -> None:
    if size > limit:
        raise InputError(
            f"{origin} unpacks to over {MOST_BYTES // 10**6} MB and over {MOST_TIMES} times its "
            "size, which is the limit",
            "if it is sound, unpack it yourself, or save its predictions alone",
        )
