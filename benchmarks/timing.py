"""Timing whole processes in turn, so that a busy moment falls on all sides alike."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

CLASSWISE = Path(sys.executable).with_name("classwise")
ROUNDS = 5

# A process's peak memory starts from its parent's, so a small parent does the measuring.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[1:])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - start, peak / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(code)
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def race(commands: Mapping[str, Sequence[object]], rounds: int = ROUNDS) -> dict[str, Timing]:
    """Each command's median time and peak memory."""
    results: dict[str, list[Timing]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            line = [sys.executable, "-c", _MEASURE, *map(str, command)]
            done = subprocess.run(line, capture_output=True, text=True, check=False)
            if done.returncode:
                sys.exit(f"{name} failed: {done.stderr}")
            output, _, measures = done.stdout.rstrip().rpartition("\n")
            results[name].append(Timing(*map(float, measures.split()), output))
    return {
        name: Timing(
            statistics.median(run.seconds for run in runs),
            statistics.median(run.megabytes for run in runs),
            runs[-1].output,
        )
        for name, runs in results.items()
    }


def median_seconds(
    call: Callable[[], object], rounds: int = ROUNDS, clock: Callable[[], float] = time.perf_counter
) -> float:
    """Of a call within this process."""
    times = []
    for _ in range(rounds):
        start = clock()
        call()
        times.append(clock() - start)
    return statistics.median(times)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, a row as soon as it is measured."""
    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
