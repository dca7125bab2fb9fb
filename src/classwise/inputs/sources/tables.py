"""Reads every source's table, and keeps no more of their ids than a join needs."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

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
from classwise.inputs.sources.source import Source
from classwise.inputs.table.arrow import from_numpy, strings
from classwise.inputs.table.pieces import concatenate
from classwise.inputs.table.table import Table
from classwise.metrics.counts import rows_by_code
from classwise.options import USUAL_BASELINES, Options

log = logging.getLogger("classwise")

SIDE_BY_SIDE = 2  # One file is in Arrow while the other is in Python.
LARGE = 50_000_000  # From this many bytes on, a file or a column of ids is worth saving memory on.


class SourceTable(Struct, frozen=True):
    """A source's rows as one table, and the files that they came from."""

    source: Source
    table: Table
    files: list[Input]


def read_tables(sources: Sequence[Source], options: Options) -> list[SourceTable]:
    """Read them all, and keep the ids' text of only the one that the others will be joined to."""
    place = _likely_reference(sources, options)
    # A large file fills every core, and a second one beside it would only double the memory.
    pool = ThreadPoolExecutor(1 if any(map(_is_large, sources)) else SIDE_BY_SIDE)

    def read_other(source: Source) -> SourceTable:
        result = read_table(source, options)
        _spare_ids(result, reference.result().table, options)
        return result

    try:
        reference = pool.submit(read_table, sources[place], options)
        tasks = [
            reference if own == place else pool.submit(read_other, source)
            for own, source in enumerate(sources)
        ]
        for task in dict.fromkeys([reference, *tasks]):
            table = task.result().table
            for index in _id_columns(table, options):
                _ = table.keys([index]).unique  # The schema will ask, and the answer is kept.
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    pa.default_memory_pool().release_unused()  # NumPy cannot use what Arrow has freed and kept.
    return [task.result() for task in tasks]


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
            from classwise.inputs.readers.objects import object_table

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


def _likely_reference(sources: Sequence[Source], options: Options) -> int:
    """Find the truth, which comes last, or else the baseline. A wrong guess costs only time."""
    if options.truth is not None:
        return len(sources) - 1
    wanted = options.baseline or USUAL_BASELINES
    return next((place for place, source in enumerate(sources) if source.name in wanted), 0)


def _is_large(source: Source) -> bool:
    return sum(path.stat().st_size for path in source.paths if path.is_file()) > LARGE


def _id_columns(table: Table, options: Options) -> list[int]:
    """Find the columns that are sure to be taken as ids."""
    return [
        index
        for index in [*table.loaded, *table.shelved]
        if names.strength(table.names[index], Role.ID) is Strength.STRONG
        or (index == 0 and names.ends_in_id(table.names[index]))
        or options.id_column == (table.names[index],)
    ]


def _spare_ids(read: SourceTable, reference: Table, options: Options) -> None:
    """Share the reference's ids where they are equal, and otherwise free a large column's text."""
    table, known = read.table, [reference[index] for index in _id_columns(reference, options)]
    for index in _id_columns(table, options):
        cells = table[index].data
        # Arrow's `==` compares whole arrays, and stops at the first difference.
        if twin := next((ids for ids in known if ids.data == cells), None):
            table.loaded[index] = twin
        elif read.source.paths and cells.nbytes > LARGE:
            table.shelve(index)
