"""Seeded prediction files to time."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

STATES = ["healthy", "imbalance", "misalignment", "bearing", "looseness", "crack"]


def tables(
    rows: int, runs: int = 3, classes: int = 6, *, shuffled: bool = False, uuids: bool = False
) -> Iterator[pa.Table]:
    """`id,y_true,y_pred` for each run, with imbalanced text classes."""
    random = np.random.default_rng(0)
    names = pa.array(STATES[:classes] if classes <= 6 else [f"kind_{n}" for n in range(classes)])
    shares = 1 / np.arange(1, classes + 1) ** (2.5 if classes <= 6 else 0.5)
    truth = random.choice(classes, rows, p=shares / shares.sum())
    truth[:classes] = np.arange(classes)
    ids = _uuids(random, rows) if uuids else pa.array(np.arange(rows))
    for skill in np.linspace(0.7, 0.85, runs):
        predicted = np.where(random.random(rows) < skill, truth, random.integers(0, classes, rows))
        table = pa.table({"id": ids, "y_true": names.take(truth), "y_pred": names.take(predicted)})
        yield table.take(random.permutation(rows)) if shuffled else table


def write_csv(table: pa.Table, path: Path) -> Path:
    """Without quotes, as pandas writes it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write((",".join(table.column_names) + "\n").encode())
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
        pyarrow.csv.write_csv(table, file, options)
    return path


def write_runs(folder: Path, runs: Iterator[pa.Table]) -> list[Path]:
    return [write_csv(table, folder / f"run{number}.csv") for number, table in enumerate(runs)]


def _uuids(random: np.random.Generator, rows: int) -> pa.Array:
    letters = np.frombuffer(b"0123456789abcdef", np.uint8)[
        random.integers(0, 16, (rows, 36), np.uint8)
    ]
    letters[:, [8, 13, 18, 23]] = ord("-")
    offsets = np.arange(rows + 1, dtype=np.int32) * 36
    return pa.StringArray.from_buffers(rows, pa.py_buffer(offsets), pa.py_buffer(letters))
