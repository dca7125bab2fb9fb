"""The stages of reading, in order: read tables, resolve their schemas, encode rows, match them."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.names import Role
from classwise.inputs.predictions import Predictions
from classwise.inputs.readers.matrices import counted_options
from classwise.inputs.rows.align import align
from classwise.inputs.rows.classes import check_classes
from classwise.inputs.rows.cross_examine import cross_examine
from classwise.inputs.rows.encode import encode, with_arrays
from classwise.inputs.rows.lineups import Lineup, lineups
from classwise.inputs.rows.logged import (
    check_one_task,
    for_each_filter,
    rescored_notes,
    with_offered_classes,
)
from classwise.inputs.rows.rows import Rows
from classwise.inputs.rows.samples import make_predictions
from classwise.inputs.rows.slices import named_slices, with_slices
from classwise.inputs.schema.describe import Part, described
from classwise.inputs.schema.resolve import learn_classes, resolve
from classwise.inputs.schema.schema import Schema
from classwise.inputs.side_files.label_names import read_label_names
from classwise.inputs.sources.arguments import side_source
from classwise.inputs.sources.arrays import Arrays
from classwise.inputs.sources.source import Source, run_names
from classwise.inputs.sources.tables import SourceTable, by_repeat, read_tables
from classwise.options import Options, flag

log = logging.getLogger("classwise")


def load_sources(
    sources: list[Source], options: Options, arrays: Arrays, scopes: Sequence[str] = ()
) -> Predictions:
    """Read files and Python's objects. The rules' `scopes` are more columns to slice by."""
    return load_tables(read_sources(sources, options), options, arrays, scopes)


def read_sources(sources: list[Source], options: Options) -> list[SourceTable]:
    """Read the runs' tables, and last the truth's if there is one."""
    options = counted_options(options) if options.matrix else options
    truth = [] if options.truth is None else [side_source("truth", options.truth, options)]
    return read_tables(sources + truth, options)


def load_tables(
    read: list[SourceTable], options: Options, arrays: Arrays, scopes: Sequence[str]
) -> Predictions:
    """Make one test set of the tables that `read_sources` gives."""
    label_names = read_label_names(options)
    options = counted_options(options) if options.matrix else options
    slices = named_slices(
        options, scopes, [own.table.names for own in read], [n for _, n in arrays]
    )
    options = replace(options, slice=tuple(slices))
    read, truth_read = (read, None) if options.truth is None else (read[:-1], read[-1])
    read = [repeat for own in read for repeat in by_repeat(own)]

    tables = [own.table for own in read]
    options = with_offered_classes(tables, options)
    resolved = resolve(tables, truth_read.table if truth_read else None, options, label_names)
    vocabulary, parts = resolved.vocabulary, _named_parts(read, resolved.runs)
    runs = [encode(own.schema, vocabulary, own.runs, own.read.source.repeat) for own in parts]
    if truth_read and resolved.truth:
        truth = with_arrays(encode(resolved.truth, vocabulary), arrays)
        truth, *runs = with_slices([truth, *runs], slices)
        return _matched(runs, truth, [*parts, Part(truth_read, resolved.truth, [])], vocabulary)
    runs[0] = with_arrays(runs[0], arrays)
    return _matched(with_slices(runs, slices), None, parts, vocabulary)


def _named_parts(read: list[SourceTable], schemas: list[list[Schema]]) -> list[Part]:
    """Make a part of each schema of each table, and give all their runs names that differ."""
    parts = [
        (own, filtered)
        for own, own_schemas in zip(read, schemas, strict=True)
        for schema in own_schemas
        for filtered in for_each_filter(schema, own.source)
    ]
    named = run_names((own.source.name, run) for own, schema in parts for run in schema.runs)
    return [
        Part(own, schema, [named[own.source.name, run] for run in schema.runs])
        for own, schema in parts
    ]


def load_engine(
    frame: Any, options: Options, arrays: Arrays, scopes: Sequence[str] = ()
) -> Predictions:
    """Let Spark, Dask, DuckDB or Polars count its own rows, and read the counts."""
    from classwise.inputs import engines  # narwhals is slow to import.

    if arrays:
        raise InputError("arrays cannot be matched with an engine's rows", "add them as columns")
    label_names = read_label_names(options)
    slices = named_slices(options, scopes, [engines.column_names(frame)], ())
    options = replace(options, slice=tuple(slices))
    whole, counts = engines.count_in_engine(frame, options, label_names)
    vocabulary = learn_classes(counts, options, label_names)
    runs = [
        encode(schema, vocabulary, [run or "model" for run in schema.runs]) for schema in counts
    ]
    return _matched(with_slices(runs, slices), None, [whole], vocabulary)


def _matched(
    runs: list[Rows], truth: Rows | None, parts: list[Part], vocabulary: Vocabulary
) -> Predictions:
    log.info("Matching rows")
    _check_single_rows(runs, vocabulary.options)
    first, *further = (
        _match_lineup(lineup, truth, parts, vocabulary)
        for lineup in lineups(runs, truth, parts, vocabulary.options)
    )
    return replace(first, further=tuple(further))


def _match_lineup(
    lineup: Lineup, truth: Rows | None, parts: list[Part], vocabulary: Vocabulary
) -> Predictions:
    runs, options = lineup.runs, vocabulary.options
    check_one_task(runs)
    check_classes(runs, truth, vocabulary)
    aligned = align(runs, truth, vocabulary)
    if truth:
        aligned = [rows.noting(*rescored_notes(rows)) for rows in aligned]
    for rows in aligned:
        cross_examine(rows, parts[-1].schema if truth else None, vocabulary)
    predictions = make_predictions(aligned, lineup.names, lineup.baseline, vocabulary)
    predictions = described(predictions, parts, vocabulary)
    if options.has_gate:
        from classwise.inputs.rows.changes import changes_to_test_set

        changes = dict(changes_to_test_set(runs, truth, vocabulary))
        predictions = replace(predictions, changes=changes)
    if options.has_gate and options.missing != "error":
        predictions = replace(predictions, alone=partial(_alone, runs, truth, aligned, vocabulary))
    return _with_costs(predictions, options)


def _with_costs(predictions: Predictions, options: Options) -> Predictions:
    if options.costs is None:
        return predictions
    from classwise.inputs.side_files.costs import with_costs

    return with_costs(predictions, options)


def _check_single_rows(runs: list[Rows], options: Options) -> None:
    """Refuse what needs single rows, where a line stands for many."""
    counted = [rows.origin for rows in runs if Role.COUNT in rows.numbers]
    exports = [path for path in options.output if path.suffix.lower() in (".csv", ".parquet")]
    needs = [*map(flag, filter(options.is_given, ["show", "find_slices"])), *exports]
    if counted and needs:
        raise InputError(
            f"{needs[0]} needs single rows, and {counted[0]} gives only counts",
            "give a file or a pandas frame with a line for each test row",
        )


def _alone(
    runs: list[Rows], truth: Rows | None, shared: list[Rows], vocabulary: Vocabulary, run: str
) -> Predictions | None:
    """Match one run with the truth alone, if that gives it rows that it shares with no other."""
    own = [replace(rows, answers=tuple(a for a in rows.answers if a.run == run)) for rows in runs]
    aligned = align([rows for rows in own if rows.answers], truth, vocabulary)
    if aligned[0].size == next(rows.size for rows in shared if run in rows.runs):
        return None
    return _with_costs(make_predictions(aligned, [run], run, vocabulary), vocabulary.options)
