"""Each feature and awkward input as a whole process, at a usual size and at ten times that.

python benchmarks/breadth.py [WORD...] times only the variations whose titles have such a word.
"""

import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from timing import CLASSWISE, Timing, print_table, race
from workloads import STATES, tables, write_csv, write_runs

SIZES, ROUNDS = (100_000, 1_000_000), 3
SETS, COMMITS = 50, 20

# A variation writes its files in a folder, for so many rows, and gives the command's arguments.
Variation = Callable[[Path, int], list[object]]
Change = Callable[[pa.Table], pa.Table]


def runs(*flags: str, count: int = 3, classes: int = 6, change: Change | None = None) -> Variation:
    """Runs as CSV files. `{}` in a flag is their folder."""

    def write(folder: Path, rows: int) -> list[object]:
        made = tables(rows, count, classes)
        files = write_runs(folder, map(change, made) if change else made)
        return [*files, *(flag.format(folder) for flag in flags)]

    return write


def random() -> np.random.Generator:
    """It starts anew for each run, so that all their files get the same column."""
    return np.random.default_rng(1)


def adding(name: str, cells: Callable[[int], object]) -> Change:
    return lambda table: table.append_column(name, pa.array(cells(len(table))))


def codes(name: str, count: int) -> Change:
    return adding(name, lambda rows: random().integers(0, count, rows))


def small_groups(table: pa.Table) -> pa.Table:
    return codes("visit", len(table) // 10)(table)


def two_classes(table: pa.Table) -> pa.Table:
    is_fault, is_flagged = (pc.not_equal(table[name], STATES[0]) for name in ("y_true", "y_pred"))
    score = 0.4 * is_flagged.to_numpy() + 0.6 * random().random(len(table))
    return pa.table({"id": table["id"], "y_true": is_fault, "prob": score.round(6)})


def class_scores(table: pa.Table) -> pa.Table:
    names = pc.unique(table["y_true"])
    scores = random().random((len(names), len(table)))
    scores[pc.index_in(table["y_pred"], names).to_numpy(), np.arange(len(table))] += 1
    columns = [f"prob_{name}" for name in names.to_pylist()]
    values = (scores / scores.sum(axis=0)).round(6)
    return pa.table([*table.columns, *values], [*table.column_names, *columns])


def features(table: pa.Table) -> pa.Table:
    """Ten categories and ten measurements."""
    draw, levels = random(), pa.array([f"level_{number}" for number in range(40)])
    for n in range(10):
        table = table.append_column(
            f"kind_{n}", levels.take(draw.integers(0, 4 * n + 4, len(table)))
        )
        table = table.append_column(f"size_{n}", [draw.lognormal(n % 5, 1, len(table)).round(3)])
    return table


def unused_columns(table: pa.Table) -> pa.Table:
    names = [*table.column_names, *(f"x{number}" for number in range(100))]
    return pa.table([*table.columns, *[pa.repeat("0.25", len(table))] * 100], names)


def free_text(table: pa.Table) -> pa.Table:
    chatter = pc.binary_join_element_wise("I think it is", table["id"].cast(pa.string()), " ")
    answers = pc.if_else(random().random(len(table)) < 0.1, chatter, table["y_pred"])
    return table.set_column(2, "y_pred", answers)


def costs(classes: int) -> Variation:
    def write(folder: Path, rows: int) -> list[object]:
        names = pc.unique(next(tables(rows, 1, classes))["y_true"]).to_pylist()
        prices = (1 - np.eye(classes)) * np.arange(1, classes + 1)
        file = write_csv(pa.table([names, *prices], ["", *names]), folder / "costs.csv")
        flags = ["--costs", file, "--prevalence", f"{names[0]}=0.5"]
        return [*runs(classes=classes)(folder, rows), *flags]

    return write


def parquet(made: Iterable[pa.Table], folder: Path) -> list[Path]:
    files = []
    for number, table in enumerate(made):
        files.append(folder / f"run{number}.parquet")
        pyarrow.parquet.write_table(table, files[-1])
    return files


def wide_scores(folder: Path, rows: int) -> list[object]:
    return [*parquet(map(class_scores, tables(rows // 20, 1, 1000)), folder)]


def features_in_parquet(*flags: str) -> Variation:
    return lambda folder, rows: [*parquet(map(features, tables(rows, 2)), folder), *flags]


def repeats(folder: Path, rows: int) -> list[object]:
    for number, table in enumerate(tables(rows, 10)):
        write_csv(table, folder / "ab"[number % 2] / f"seed{number // 2}.csv")
    return [folder / "a", folder / "b"]


def sets_in_folders(folder: Path, rows: int) -> list[object]:
    size = rows // SETS
    for run, table in zip("ab", tables(rows, 2), strict=True):
        for number in range(SETS):
            write_csv(table.slice(number * size, size), folder / run / f"set{number}.csv")
    return [folder / "a", folder / "b", "--test-sets"]


def history(folder: Path, rows: int) -> list[object]:
    git = ["git", "-C", folder, "-c", "user.name=bench", "-c", "user.email=bench@example.test"]
    subprocess.run([*git, "init", "--quiet", "--initial-branch=main"], check=True)
    for number, table in enumerate(tables(rows, COMMITS)):
        write_csv(table, folder / "predictions.csv")
        subprocess.run([*git, "add", "predictions.csv"], check=True)
        subprocess.run([*git, "commit", "--quiet", "--message", str(number)], check=True)
    return [folder / "predictions.csv", "--against", "main", "--history", COMMITS]


weights = adding("w", lambda rows: random().random(rows).round(4))
VARIATIONS: dict[str, Variation] = {
    "Three plain runs": runs(),
    "Also to JSON and Markdown": runs("-o", "{}/report.json", "-o", "{}/report.md"),
    "Ten runs": runs(count=10),
    "Two runs of five repeats": repeats,
    "1,000 classes": runs(classes=1000),
    "50,000 classes": runs(classes=50_000),
    "Weights": runs("--weight-column", "w", change=weights),
    "200 groups": runs("--group-column", "visit", change=codes("visit", 200)),
    "Groups of ten rows": runs("--group-column", "visit", change=small_groups),
    "100 slices": runs("--slice", "site", change=codes("site", 100)),
    "Costs and prevalence": costs(6),
    "Costs of 1,000 classes": costs(1000),
    "Scores of two classes": runs("--metric", "average_precision", change=two_classes),
    "Scores of six classes": runs(change=class_scores),
    "Scores of 1,000 classes: one Parquet file, a twentieth of the rows": wide_scores,
    "100 unused columns": runs(change=unused_columns),
    "Free text, a tenth all different": runs(change=free_text),
    "Two Parquet files with 20 features": features_in_parquet(),
    "The features searched for slices": features_in_parquet("--find-slices"),
    "The features as CSV, exported": runs("-o", "{}/rows.csv", count=2, change=features),
    f"Two runs of {SETS} test sets, in folders": sets_in_folders,
    f"The {SETS} test sets by a column": runs(
        "--test-set-column", "task", count=2, change=codes("task", SETS)
    ),
    f"A history of {COMMITS} commits": history,
}


def measure(variation: Variation, rows: int) -> Timing:
    with TemporaryDirectory() as name:
        folder = Path(name)
        command = [CLASSWISE, "report", *variation(folder, rows), "-o", folder / "report.html"]
        return race({"": command}, ROUNDS)[""]


def results(words: list[str]) -> Iterator[list[object]]:
    for title, variation in VARIATIONS.items():
        if not words or any(word in title for word in words):
            yield [title, *(measure(variation, rows) for rows in SIZES)]


if __name__ == "__main__":
    print_table(["Variation", *(f"{rows:,} rows" for rows in SIZES)], results(sys.argv[1:]))
