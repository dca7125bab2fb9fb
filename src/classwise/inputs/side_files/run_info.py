"""Reads the table of `--run-info`."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from classwise.errors import InputError
from classwise.inputs.readers.content import read_text
from classwise.inputs.readers.files import split_suffixes
from classwise.inputs.run_info import RunInfo, settings
from classwise.inputs.sources.arguments import side_source
from classwise.inputs.sources.tables import read_table
from classwise.inputs.table.amounts import possible_amounts, read_amounts
from classwise.inputs.table.column import Column
from classwise.inputs.table.indexes import is_pandas
from classwise.inputs.table.table import Table
from classwise.options import Options
from classwise.text import listed, quoted

MOST_LINES = 10_000


def read_run_info(options: Options, runs: list[str]) -> RunInfo:
    """Give the settings of those of these runs that the table has a line for."""
    given: RunInfo = {}
    for name, cells in _lines(options, runs):
        if (run := _run_of(name, runs)) is None:
            continue
        if run in given:
            raise InputError(f"--run-info has two lines for {quoted(run)}")
        given[run] = settings(cells)
    if not given:
        raise InputError(
            "--run-info names none of the runs in its first column",
            f"they are {listed(runs, quoted, 12)}",
        )
    return given


def _run_of(name: str, runs: list[str]) -> str | None:
    """A script that lists its runs often lists their files."""
    return next((run for run in (name, split_suffixes(name)[0]) if run in runs), None)


def _lines(options: Options, runs: list[str]) -> Iterator[tuple[str, dict[str, str]]]:
    data: Any = options.run_info
    if is_pandas(data, "DataFrame") and data.index.inferred_type == "string":
        data = data.reset_index()
    as_table = Options(header=True, encoding=options.encoding)
    source = side_source("run_info", data, as_table)
    if source.paths and source.paths[0].suffix.lower() == ".json":
        with suppress(ValueError, OSError, RecursionError):  # The reader of tables names the fault.
            saved = json.loads(read_text(source.paths[0], options.encoding))
            if _is_by_run(saved) and any(_run_of(name, runs) for name in saved):
                data = saved
    if _is_by_run(data):
        for run, own in data.items():
            yield str(run), {str(name): str(x) for name, x in own.items() if x is not None}
        return

    table = read_table(source, as_table).table
    if table.size > MOST_LINES:
        raise InputError(f"{table.origin} has {table.size:,} lines, and the limit is 10,000")
    if len(set(table.names)) < len(table.names) or len(table.names) < 2:
        raise InputError(
            f"{table.origin} has the columns {table.titles(table.columns)}",
            "--run-info needs the run's name first, and then settings with names that differ",
        )
    table.load(table.columns)
    first, *others = table.columns[1:] if _starts_with_index(table, runs) else table.columns
    columns = {table.title(index): _values(table, index, options) for index in others}
    for line, run in enumerate(_cells(table[first])):
        yield run, {name: cells[line] for name, cells in columns.items()}


def _is_by_run(data: Any) -> bool:
    return isinstance(data, Mapping) and all(isinstance(own, Mapping) for own in data.values())


def _starts_with_index(table: Table, runs: list[str]) -> bool:
    """Notice the numbers of the lines, which pandas and R save before the first column."""
    first, second = (_cells(table[index]) for index in table.columns[:2])
    named = [len({_run_of(cell, runs) for cell in cells} - {None}) for cells in (first, second)]
    return all(map(str.isdecimal, first)) and named[1] > named[0]


def _cells(column: Column) -> list[str]:
    return [column.labels.values[code] for code in column.labels.codes]


def _values(table: Table, index: int, options: Options) -> list[str]:
    """Read 1,200 as a weight is read, if a number is asked for. Elsewhere it may be a list."""
    column, name = table[index], table.title(index)
    cells, readings = _cells(column), possible_amounts(column, are_whole=False)
    if not (readings and any(re.search(r"[,'’\s]", cell) for cell in cells)):
        return cells
    in_rule = re.compile(rf"(?i:info)\.\s*{re.escape(name)}\s*[<>≤≥]")
    if name == options.trade_off or any(map(in_rule.search, options.require)):
        readings = [read_amounts(table, index, "measurement")]
    elif not column.decimal_comma or (abs(readings[0] - readings[-1]) > 0).any():
        return cells
    return ["" if math.isnan(number) else f"{number:.15g}" for number in readings[0]]
