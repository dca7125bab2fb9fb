"""Reading every source's table, two at a time."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Lock

import numpy as np
import pyarrow as pa
from msgspec import Struct
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.names import Role, Strength
from classwise.inputs.predictions import Input
from classwise.inputs.readers.files import JSON, load_likely, read_file, split_suffixes
from classwise.inputs.readers.matrices import counted_table
from classwise.inputs.readers.objects import object_table
from classwise.inputs.sources.source import Source
from classwise.inputs.table.arrow import from_numpy, strings
from classwise.inputs.table.column import Column
from classwise.inputs.table.keys import SIDE_BY_SIDE, Keys
from classwise.inputs.table.table import Table, concatenate
from classwise.metrics.counts import rows_by_code
from classwise.options import Options

log = logging.getLogger("classwise")


class SourceTable(Struct, frozen=True):
    """A source's rows as one table, and the files that they came from."""

    source: Source
    table: Table
    files: list[Input]


def read_tables(sources: Sequence[Source], options: Options) -> list[SourceTable]:
    """Read them all. Equal columns of ids become one, which is checked while the rest are read."""
    pool = ThreadPoolExecutor(SIDE_BY_SIDE)
    checks: dict[Column, Future[bool]] = {}
    lock = Lock()

    def read(source: Source) -> SourceTable:
        result = read_table(source, options)
        for index, ids in _id_columns(result.table, options).items():
            with lock:
                # Arrow's `==` compares whole arrays, and stops at the first difference.
                if twin := next((known for known in checks if known.data == ids.data), None):
                    result.table.loaded[index] = twin
                else:
                    checks[ids] = pool.submit(_are_unique, ids.keys, will_be_joined=bool(checks))
        return result

    try:
        results = list(pool.map(read, sources))
        wait(checks.values())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return results


def read_table(source: Source, options: Options, *, as_counts: bool = True) -> SourceTable:
    """Read one source. With `--matrix` it becomes a counted table, unless `as_counts` is off."""
    is_json = any(split_suffixes(path.name)[1] is JSON for path in source.paths)
    if options.matrix and (is_json or isinstance(source.data, Mapping)):
        raise InputError(
            f"{source.origin} does not say which of its keys are true and which predicted",
            "give the matrix as CSV or a frame, with the true classes down",
        )
    pieces, files = [], []
    for path in source.paths or [None]:
        log.info("Reading %s", path or source.origin)
        if path:
            piece, digest = read_file(path, options)
        else:
            piece, digest = object_table(source.data, source.origin, options), None
        if piece and options.matrix:
            piece = counted_table(piece) if as_counts else piece
        elif piece and path:
            piece = _with_partition(piece, source.partitions.get(path, {}))
        files.append(Input(str(path or source.origin), digest, piece.size if piece else 0))
        if piece and piece.size:
            pieces.append(piece)
    if not pieces:
        raise InputError(f"{source.origin} has no rows")
    table = concatenate(pieces, source.origin)
    load_likely(table, options)
    return SourceTable(source, table, files)


def by_repeat(read: SourceTable) -> Iterator[SourceTable]:
    """Split a log that went through its test set several times."""
    source, table = read.source, read.table
    column = table.log.repeat if table.log else ""
    labels = table[table.names.index(column)].labels if column else None
    if labels is None or len(labels.values) == 1:
        yield read
        return
    for value, rows in zip(labels.values, rows_by_code(labels.codes), strict=True):
        repeat = f"{source.repeat} {column} {value}".strip()
        part = table.take(rows, f"{table.origin} ({column} {value})")
        yield SourceTable(replace(source, repeat=repeat), part, read.files)


def _with_partition(table: Table, partition: dict[str, str]) -> Table:
    keys = tuple(key for key in partition if key not in table.names)
    for key in keys:
        first = from_numpy(np.zeros(table.size, np.int8))
        cells = pa.DictionaryArray.from_arrays(first, strings([partition[key]]))
        table = replace(table.with_column(len(table.names), key, cells), partition_keys=keys)
    return table


def _id_columns(table: Table, options: Options) -> dict[int, Column]:
    return {
        index: column
        for index, column in table.loaded.items()
        if names.strength(table.names[index], Role.ID) is Strength.STRONG
        or (index == 0 and names.ends_in_id(column.name))
        or options.id_column == (column.name,)
    }


def _are_unique(keys: Keys, *, will_be_joined: bool) -> bool:
    """Ids in a second order need sorting for the join, and that sort shows their repeats too."""
    return bool(keys.ordering and keys.unique) if will_be_joined else keys.unique
