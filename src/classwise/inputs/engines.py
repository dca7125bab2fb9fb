"""A frame of Spark, Dask, DuckDB or Polars, whose rows the engine counts itself."""

import logging
from collections.abc import Iterator, Mapping
from typing import Any

import narwhals as nw
import pyarrow as pa
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.names import NONE, Role, Strength
from classwise.inputs.predictions import Input, Note
from classwise.inputs.readers.engine_frames import engine_name
from classwise.inputs.rows.lineups import choose_baselines
from classwise.inputs.schema.describe import Part
from classwise.inputs.schema.profile import ColumnProfile
from classwise.inputs.schema.resolve import resolve
from classwise.inputs.schema.schema import Candidate, Schema
from classwise.inputs.sources.source import Source
from classwise.inputs.sources.tables import SourceTable
from classwise.inputs.table.amounts import read_counts
from classwise.inputs.table.table import Table
from classwise.options import Options
from classwise.text import quoted, shorten

log = logging.getLogger("classwise")

NEEDS_ROWS = (
    *("truth", "threshold", "positive", "id_column", "model_column", "score_column", "missing"),
    *("drop_duplicates", "matrix", "repeats", "header", "sheet", "show", "find_slices"),
    *("test_sets", "test_set_column"),
)
SAMPLE_ROWS = 1000
MOST_COUNTS = 5_000_000
SUMS = {"rows": Role.COUNT, "weight": Role.WEIGHT, "square": Role.SQUARED_WEIGHT}


def count_in_engine(
    data: Any, options: Options, label_names: Mapping[str, str]
) -> tuple[Part, list[Schema]]:
    """Give the frame's schema, decided on its first rows, and each candidate's counts."""
    origin = f"the {engine_name(data)} frame"
    for name in filter(options.is_given, NEEDS_ROWS):
        raise InputError(
            f"{name} needs single rows, and only counts come back from {origin}",
            "do that step in the engine, or pass a pandas frame or a file",
        )
    # Columns go by their positions, because Spark takes a dot in a name for a path.
    titles = column_names(data)
    plain = [_name(index) for index in range(len(titles))]
    frame = nw.from_native(data.toDF(*plain) if engine_name(data) == "Spark" else data).lazy()
    frame = frame.rename(dict(zip(frame.collect_schema().names(), plain, strict=True)))
    sample = Table.of(origin, titles, _collect(frame.head(SAMPLE_ROWS), origin).columns)

    # The first rows cannot tell whether ids, models or groups repeat.
    undecided = replace(
        options, no_id=True, model_column=NONE, group_column=options.group_column or NONE
    )
    resolution = resolve([sample], None, undecided, label_names)
    [[schema]] = resolution.runs
    columns = schema.columns(Role.PREDICTION)
    if not columns or not all(
        ColumnProfile(sample, i, resolution.vocabulary).holds_labels for i in columns
    ):
        raise InputError(
            f"{origin} holds scores and no predicted labels, and scores need single rows",
            "apply the threshold in the engine",
        )
    chosen, lost = (
        [c for c in own if c.role is not Role.SCORE] for own in (schema.chosen, schema.lost)
    )
    schema = Schema(sample, (*chosen, *_groups(frame, schema, options)), tuple(lost))

    runs = dict(zip((run or "model" for run in schema.runs), columns, strict=True))
    baselines = choose_baselines(list(runs), options)
    # All the candidates at once would leave nearly as many combinations as rows.
    pairs = [[*baselines, name] for name in runs if name not in baselines] or [baselines]
    counts = [_count(frame, schema, {name: runs[name] for name in pair}) for pair in pairs]

    message = (
        f"Only counts came back from {origin}, so ids were not checked, and there are no example "
        "rows and no score metrics."
    )
    notes = (Note("counted-by-engine", "The engine counted the rows.", message), *schema.notes())
    rows = int(read_counts(counts[0].table, *counts[0].columns(Role.COUNT)).sum())
    read = SourceTable(Source("model", origin, notes=notes), sample, [Input(origin, None, rows)])
    return Part(read, schema, list(runs)), counts


def column_names(data: Any) -> list[str]:
    """Ask the engine what a frame's columns are called."""
    return list(nw.from_native(data).lazy().collect_schema().names())


def _name(index: int) -> str:
    return f"column_{index}"


def _collect(frame: Any, origin: str) -> pa.Table:
    try:
        table = frame.collect(backend="pyarrow").to_native()
    except Exception as error:  # Each engine has its own, as for a weight that is no number.
        raise InputError(f"{origin} cannot be counted: {shorten(str(error), 300)}") from error
    if not table.num_rows:
        raise InputError(f"{origin} has no rows")
    return table


def _groups(frame: Any, schema: Schema, options: Options) -> Iterator[Candidate]:
    """Ask the engine whether the values of a column named as a group or a model repeat."""
    table = schema.table
    for role in [Role.MODEL] if options.group_column else [Role.MODEL, Role.GROUP]:
        for index in (i for i in schema.unused if names.strength(table.names[i], role)):
            sizes = (
                frame.drop_nulls(_name(index)).group_by(_name(index)).agg(nw.len().alias("rows"))
            )
            summary = sizes.select(nw.len().alias("values"), nw.col("rows").max())
            [found] = _collect(summary, table.origin).to_pylist()
            if found["values"] > 1 and role is Role.MODEL:
                raise InputError(
                    f"{table.origin} has several values in {quoted(table.names[index])}, and "
                    "counts cannot pair them",
                    "pivot it to one prediction column a model; or drop it, if it is a feature",
                )
            if found["values"] > 1 and (found["rows"] > 1 or schema.columns(Role.COUNT)):
                yield Candidate(role, (index,), Strength.WEAK)
                return


def _count(frame: Any, schema: Schema, runs: dict[str, int]) -> Schema:
    log.info("Counting %s", " and ".join(runs))
    table = schema.table
    kept = [c for c in schema.chosen if c.role in (Role.TRUTH, Role.GROUP, Role.SLICE)]
    kept.append(
        Candidate(Role.PREDICTION, tuple(runs.values()), Strength.FLAG, subjects=tuple(runs))
    )
    keys = sorted({index for candidate in kept for index in candidate.columns})
    counts = _collect(_grouped(frame, keys, schema).head(MOST_COUNTS + 1), table.origin)
    if counts.num_rows > MOST_COUNTS:
        raise InputError(
            f"{table.origin} has more than {MOST_COUNTS:,} combinations of {table.titles(keys)}, "
            "which is the limit",
            "is one of them an id or a score? group_column='none' takes the rows as independent",
        )
    if "faults" in counts.column_names and any(counts["faults"].unique().to_pylist()):
        raise InputError(
            f"{table.origin} has weights or counts that are empty, negative or not finite, "
            "or counts that are not whole"
        )
    # The frame's columns keep their places, and the sums follow them.
    blank, sums = pa.nulls(counts.num_rows), [name for name in SUMS if name in counts.column_names]
    arrays = [counts[_name(index)] if index in keys else blank for index in table.columns]
    counted = Table.of(
        table.origin, [*table.names, *sums], arrays + [counts[name] for name in sums]
    )
    kept += [
        Candidate(SUMS[name], (len(arrays) + n,), Strength.FLAG) for n, name in enumerate(sums)
    ]
    return Schema(counted, tuple(kept))


def _grouped(frame: Any, columns: list[int], schema: Schema) -> Any:
    keys = [_name(index) for index in columns]
    amounts = {
        role: nw.col(_name(index)).cast(nw.Float64)
        for role in (Role.COUNT, Role.WEIGHT)
        for index in schema.columns(role)
    }
    if not amounts:
        return frame.select(keys).group_by(keys).agg(nw.len().alias("rows"))
    count = amounts.get(Role.COUNT, nw.lit(1.0))
    sound = nw.all_horizontal(
        *(amount.is_finite() & (amount >= 0) for amount in amounts.values()),
        count == count.round(),
        ignore_nulls=False,
    )
    sums = {"rows": count, "faults": nw.when(sound).then(0).otherwise(1)}
    if (weight := amounts.get(Role.WEIGHT)) is not None:
        sums |= {"weight": count * weight, "square": count * weight * weight}
    return frame.select(*keys, **sums).group_by(keys).agg(nw.col(name).sum() for name in sums)
