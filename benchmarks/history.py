"""Twenty commits of history, against the same twenty files as the runs of one review."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import CLASSWISE, print_table, race
from workloads import tables, write_csv

COMMITS = 20
SIZES = (3_000, 100_000, 1_000_000)


def measure(rows: int) -> list[object]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        git = ["git", "-C", name, "-c", "user.name=bench", "-c", "user.email=bench@example.test"]
        subprocess.run([*git, "init", "--quiet", "--initial-branch=main"], check=True)
        runs = []
        for number, table in enumerate(tables(rows, COMMITS)):
            runs.append(write_csv(table, folder / f"run{number}.csv"))
            write_csv(table, folder / "predictions.csv")
            subprocess.run([*git, "add", "predictions.csv"], check=True)
            subprocess.run([*git, "commit", "--quiet", "--message", str(number)], check=True)
        report = [CLASSWISE, "report", "-o", folder / "report.html"]
        against = [*report, folder / "predictions.csv", "--against", "main"]
        commands = {
            "two files": [*report, *runs[-2:]],
            "against": against,
            "history": [*against, "--history", COMMITS],
            "runs": [*report, *runs],
        }
        return [f"{rows:,}", *race(commands, rounds=3).values()]


def results() -> Iterator[list[object]]:
    return map(measure, map(int, sys.argv[1:] or SIZES))


if __name__ == "__main__":
    headings = ["Rows", "Two files", "`--against`", f"`--history {COMMITS}`", f"{COMMITS} runs"]
    print_table(headings, results())
