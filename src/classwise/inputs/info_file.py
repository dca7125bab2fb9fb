"""Reads the table of `--run-info`."""

from collections.abc import Iterator, Mapping
from typing import Any

from classwise.errors import InputError
from classwise.inputs.readers.files import split_suffixes
from classwise.inputs.run_info import RunInfo, settings
from classwise.inputs.sources.arguments import side_source
from classwise.inputs.sources.tables import read_table
from classwise.inputs.table.column import Column
from classwise.inputs.table.indexes import is_pandas
from classwise.options import Options
from classwise.text import listed, quoted

MOST_LINES = 10_000


def read_run_info(options: Options, runs: list[str], known: RunInfo) -> RunInfo:
    """Give these runs' settings: those that are `known` already, and over them the table's."""
    given: RunInfo = {}
    for name, cells in _lines(options) if options.run_info is not None else ():
        # A script that lists its runs often lists their files.
        run = name if name in runs else split_suffixes(name)[0]
        if run in given:
            raise InputError(f"--run-info has two lines for {quoted(run)}")
        if run in runs:
            given[run] = settings(cells)
    if options.run_info is not None and not given:
        raise InputError(
            "--run-info names none of the runs in its first column",
            f"they are {listed(runs, quoted, 12)}",
        )
    return {run: own for run in runs if (own := known.get(run, {}) | given.get(run, {}))}


def _lines(options: Options) -> Iterator[tuple[str, dict[str, str]]]:
    data: Any = options.run_info
    if isinstance(data, Mapping) and all(isinstance(own, Mapping) for own in data.values()):
        for run, own in data.items():
            yield str(run), {str(name): str(x) for name, x in own.items() if x is not None}
        return
    if is_pandas(data, "DataFrame") and data.index.inferred_type == "string":
        data = data.reset_index()
    as_table = Options(header=True, encoding=options.encoding)
    table = read_table(side_source("run_info", data, as_table), as_table).table
    if table.size > MOST_LINES:
        raise InputError(f"{table.origin} has {table.size:,} lines, and the limit is 10,000")
    if len(set(table.names)) < len(table.names) or len(table.names) < 2:
        raise InputError(
            f"{table.origin} has the columns {table.titles(table.columns)}",
            "--run-info needs the run's name first, and then settings with names that differ",
        )
    table.load(table.columns)
    names = [table.title(index) for index in table.columns[1:]]
    for run, *cells in zip(*(_cells(table[index]) for index in table.columns), strict=True):
        yield run, dict(zip(names, cells, strict=True))


def _cells(column: Column) -> list[str]:
    cells = [column.labels.values[code] for code in column.labels.codes]
    has_commas = column.decimal_comma and column.numbers is not None
    return [cell.replace(",", ".") for cell in cells] if has_commas else cells
