"""What the rows cost: the search's time and memory, the exports, and the size of the page."""

import io
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute
import pyarrow.parquet
from PIL import Image

import classwise
from timing import CLASSWISE, print_table, race
from workloads import tables, write_runs

ROUNDS = 3


def with_features(rows: int) -> Iterator[pa.Table]:
    """Two runs with ten categories and ten measurements. The second fails on one category."""
    random = np.random.default_rng(1)
    names = pa.array([f"level_{number}" for number in range(40)])
    levels = {f"kind_{n}": random.integers(0, 4 * (n + 1), rows) for n in range(10)}
    columns = {name: names.take(codes) for name, codes in levels.items()}
    columns |= {f"size_{n}": random.lognormal(n % 5, 1, rows).round(3) for n in range(10)}
    is_flawed = pa.array((levels["kind_7"] == 3) & (random.random(rows) < 0.4))
    for number, table in enumerate(tables(rows, runs=2)):
        given = dict(zip(table.column_names, table.columns, strict=True))
        if number:
            given["y_pred"] = pa.compute.if_else(is_flawed, "crack", given["y_pred"])
        yield pa.table(given | columns)


def times(folder: Path) -> Iterator[list[object]]:
    for rows, suffix in [(100_000, "csv"), (1_000_000, "csv"), (1_000_000, "parquet")]:
        runs = [folder / f"run{number}.{suffix}" for number in range(2)]
        if suffix == "csv":
            write_runs(folder, with_features(rows))
        else:
            for path, table in zip(runs, with_features(rows), strict=True):
                pyarrow.parquet.write_table(table, path)
        plain = [CLASSWISE, "report", *runs, "-o", folder / "report.html"]
        flags = {
            "plain": [],
            "search": ["--find-slices"],
            "slices": ["--slice", "kind_9", "--slice", "size_0"],
            "export": ["-o", folder / f"rows.{suffix}"],
        }
        found = race({name: [*plain, *own] for name, own in flags.items()}, ROUNDS)
        assert "a slice that got worse" in found["search"].output
        ratio = f"{found['search'].seconds / found['plain'].seconds:.1f}"
        yield [f"{rows:,}, {suffix}", *found.values(), ratio]


def page_sizes() -> Iterator[list[object]]:
    """The page against that of the same numbers as counts, which have no rows to show."""
    random, file = np.random.default_rng(2), io.BytesIO()
    Image.fromarray(random.integers(0, 256, (48, 48, 3), np.uint8)).save(file, "png")
    cells = {"text": "A <long> message, with “quotes” & more. " * 30, "image": file.getvalue()}
    for rows, runs, classes in [(10_000, 3, 5), (200_000, 3, 5), (50_000, 20, 1000)]:
        frames = {f"run{n}": own for n, own in enumerate(tables(rows, runs, classes))}
        for name, cell in cells.items():
            frames["run0"] = frames["run0"].append_column(name, pa.repeat(cell, rows))
        wide = pa.table({"y_true": frames["run0"]["y_true"], "count": np.ones(rows, int)})
        for name, frame in frames.items():
            wide = wide.append_column(f"pred_{name}", frame["y_pred"])
        bare = len(classwise.compare(wide, count_column="count").to_html().encode())
        pages = (classwise.compare(frames, show=show).to_html() for show in ([], "text", "image"))
        sizes = [f"{(len(page.encode()) - bare) / 1e6:.2f} MB" for page in pages]
        yield [f"{rows:,} rows, {runs} runs, {classes:,} classes", *sizes]


if __name__ == "__main__":
    headings = ["Rows", "Plain", "`--find-slices`", "Two slices", "Export", "Search ÷ plain"]
    with TemporaryDirectory() as scratch:
        print_table(headings, times(Path(scratch)))
    print_table(["The page grows by", "No column shown", "Text", "Images"], page_sizes())
