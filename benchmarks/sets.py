"""Fifty test sets, against the same rows as one."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from timing import CLASSWISE, print_table, race
from workloads import tables, write_csv

SETS = 50
SIZES = (50_000, 1_000_000, 10_000_000)


def measure(rows: int) -> list[object]:
    with tempfile.TemporaryDirectory() as name:
        folder, size = Path(name), rows // SETS
        tasks = pa.array([f"set{n}" for n in range(SETS)]).take(np.arange(rows) // size)
        runs = dict(zip(("main", "new"), tables(rows, 2), strict=True))
        files = [
            write_csv(runs[run].append_column("task", tasks), folder / f"{run}.csv") for run in runs
        ]
        for run, table in runs.items():
            for n in range(SETS):
                write_csv(
                    table.slice(n * size, size).append_column("task", tasks.slice(n * size, size)),
                    folder / run / f"set{n}.csv",
                )
        report = [CLASSWISE, "report", "--fail-on-regression", "-o", folder / "comment.md"]
        commands = {
            "one": [*report, *files],
            "folders": [*report, *(folder / run for run in runs), "--test-sets"],
            "column": [*report, *files, "--test-set-column", "task"],
        }
        return [f"{rows:,}", *race(commands, rounds=3).values()]


def results() -> Iterator[list[object]]:
    return map(measure, map(int, sys.argv[1:] or SIZES))


if __name__ == "__main__":
    print_table(["Rows", "As one", "`--test-sets`", "`--test-set-column`"], results())
