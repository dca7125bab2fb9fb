"""Stages 1 to 3 for a frame of Spark, Dask, DuckDB or Polars: the engine counts its own rows."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa

from classwise.errors import InputError
from classwise.inputs.baseline import choose_baseline
from classwise.inputs.columns import names, roles
from classwise.inputs.columns.amounts import check_weights, claim_count
from classwise.inputs.columns.claims import NONE, Columns, named_columns
from classwise.inputs.predictions import Input, Note
from classwise.inputs.reading import Reading
from classwise.inputs.sheet import (
    COUNT,
    GROUP,
    SQUARE_SUM,
    WEIGHT,
    WEIGHT_SUM,
    Answer,
    Sheet,
    slice_tag,
)
from classwise.inputs.split import Splitter, no_prediction_column
from classwise.inputs.tables.keys import KeyPool, Keys
from classwise.inputs.tables.objects import engine_name
from classwise.inputs.tables.table import Table
from classwise.metrics.counts import Floats
from classwise.options import Options
from classwise.text import quoted

log = logging.getLogger("classwise")

NEEDS_ROWS = (
    *("truth", "threshold", "positive", "id_column", "model_column", "missing", "drop_duplicates"),
    *("matrix", "repeats", "header", "sheet"),
)
SAMPLE_ROWS = 1000
MOST_COUNTS = 5_000_000
FAULTS = "faulty rows"


def read_engine(data: Any, options: Options, label_names: Mapping[str, str]) -> Reading:
    origin = f"the {engine_name(data)} frame"
    for name in NEEDS_ROWS:
        if options.is_given(name):
            raise InputError(
                f"{name} needs single rows, and only counts come back from {origin}",
                "do that step in the engine, or pass a pandas frame or a file",
            )
    frame = nw.from_native(data).lazy()
    columns = _assign_roles(_collect(frame.head(SAMPLE_ROWS), origin), options, label_names)
    _settle_by_counting(frame, columns, options)

    titles = columns.titles()
    predicted = titles[roles.PREDICTION]
    runs = {"model": predicted[0]} if len(predicted) == 1 else _run_names(predicted, options)
    baseline = choose_baseline(list(runs), options)
    # One candidate at a time: all at once would leave nearly as many groups as rows.
    pairs = [[baseline, name] for name in runs if name != baseline] or [[baseline]]
    sheets = [
        _count(frame, columns, {name: runs[name] for name in pair}, options) for pair in pairs
    ]

    message = (
        f"Only counts came back from {origin}, so ids were not checked, and there are no example "
        "rows and no score metrics."
    )
    note = Note("counted-by-engine", "The engine counted the rows.", message)
    rows = int(sheets[0].numbers[COUNT].sum())
    return Reading(sheets, None, [Input(origin, None, rows, tuple(runs), titles)], [note])


def _collect(frame: Any, origin: str) -> Table:
    table: pa.Table = frame.collect(backend="pyarrow").to_native()
    if not table.num_rows:
        raise InputError(f"{origin} has no rows")
    return Table.of(origin, table.column_names, table.columns)


def _assign_roles(sample: Table, options: Options, label_names: Mapping[str, str]) -> Columns:
    """By the rules for files, on the first rows."""
    splitter = Splitter(options, label_names)
    columns = splitter.start(sample)
    for option, wanted in named_columns(options):
        columns.named(option, wanted, required=True)
    answers = splitter.answer_finder(columns, []).by_name()
    if not answers:
        raise no_prediction_column(sample)
    if any(answer.labels is None for answer in answers):
        raise InputError(
            f"{sample.origin} holds scores and no predicted labels, and scores need single rows",
            "apply the threshold in the engine",
        )
    has_ids = any(columns.tiers(names.ID))
    roles.claim_tags(columns, replace(options, group_column=options.group_column or NONE))
    if not has_ids:
        claim_count(columns, options, [])
    columns.roles.pop(roles.SCORE, None)
    return columns


def _settle_by_counting(frame: Any, columns: Columns, options: Options) -> None:
    """The first rows cannot tell whether a column's values repeat, or are all one."""
    table = columns.table
    groups = (
        [] if options.group_column else [c for tier in columns.tiers(names.GROUP) for c in tier]
    )
    for column in [*columns.tiers(names.MODEL)[0], *groups]:
        name = table.names[column]
        sizes = frame.drop_nulls(name).group_by(name).agg(nw.len().alias("classwise_rows"))
        summary = sizes.select(nw.len().alias("values"), nw.col("classwise_rows").max())
        values, most = summary.collect(backend="pyarrow").select("values", "classwise_rows").row(0)
        if values > 1 and column not in groups:
            raise InputError(
                f"{table.origin} has several values in {quoted(name)}, and counts cannot pair them",
                "pivot it to one prediction column a model; or drop it, if it is a feature",
            )
        if values > 1 and (most > 1 or COUNT in columns.roles):
            columns.claim(GROUP, column)
            return


def _run_names(titles: list[str], options: Options) -> dict[str, str]:
    if options.prediction_column:
        return {title: title for title in titles}
    return {names.predicting_model(title) or title: title for title in titles}


def _count(frame: Any, columns: Columns, runs: dict[str, str], options: Options) -> Sheet:
    log.info("Counting %s", " and ".join(runs))
    titles, origin = columns.titles(), columns.table.origin
    tags = {
        slice_tag(name): title
        for name, title in zip(options.slice, titles.get("slice", []), strict=True)
    }
    if GROUP in titles:
        tags[GROUP] = titles[GROUP][0]
    keys = list(dict.fromkeys([*titles[roles.TRUTH], *runs.values(), *tags.values()]))
    table = _collect(_grouped(frame, keys, titles).head(MOST_COUNTS + 1), origin)
    if table.size > MOST_COUNTS:
        raise InputError(
            f"{origin} has more than {MOST_COUNTS:,} combinations of "
            f"{', '.join(map(quoted, keys))}, "
            "which is the limit",
            "is one of them an id or a score? group_column='none' takes the rows as independent",
        )
    counted = Columns(table, KeyPool())
    counted.claim(roles.TRUTH, table.names.index(titles[roles.TRUTH][0]))
    column = {name: table[index] for index, name in enumerate(table.names)}
    numbers: dict[str, Floats] = {
        name: values
        for name in (COUNT, WEIGHT_SUM, SQUARE_SUM, FAULTS)
        if (found := column.get(_alias(name))) is not None and (values := found.numbers) is not None
    }
    if numbers.pop(FAULTS, np.zeros(1)).any():
        raise InputError(
            f"{origin} has weights or counts that are empty, negative or not finite, "
            "or counts that are not whole"
        )
    if WEIGHT_SUM in numbers:
        check_weights(numbers[WEIGHT_SUM], origin)
    return Sheet(
        origin,
        table.size,
        roles.true_labels(counted),
        tuple(Answer(run, labels=column[title].labels) for run, title in runs.items()),
        numbers=numbers,
        tags={tag: Keys.of([column[title]]) for tag, title in tags.items()},
    )


def _grouped(frame: Any, keys: list[str], titles: dict[str, list[str]]) -> Any:
    amounts = {
        role: nw.col(titles[role][0]).cast(nw.Float64) for role in (COUNT, WEIGHT) if role in titles
    }
    if not amounts:
        return frame.select(keys).group_by(keys).agg(nw.len().alias(_alias(COUNT)))
    count = amounts.get(COUNT, nw.lit(1.0))
    sound = nw.all_horizontal(
        *(amount.is_finite() & (amount >= 0) for amount in amounts.values()),
        count == count.round(),
        ignore_nulls=False,
    )
    sums = {COUNT: count, FAULTS: nw.when(sound).then(0).otherwise(1)}
    if (weight := amounts.get(WEIGHT)) is not None:
        sums |= {WEIGHT_SUM: count * weight, SQUARE_SUM: count * weight * weight}
    rows = frame.select(*keys, *(value.alias(_alias(name)) for name, value in sums.items()))
    return rows.group_by(keys).agg(nw.col(_alias(name)).sum() for name in sums)


def _alias(name: str) -> str:
    """A column name that every engine accepts, and that no user's column has."""
    return f"classwise_{(COUNT, WEIGHT_SUM, SQUARE_SUM, FAULTS).index(name)}"
