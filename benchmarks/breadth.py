"""Every format, and the options and awkward inputs that cost time, as whole processes."""

import gzip
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import pandas as pd

from timing import CLASSWISE, print_table, race
from workloads import tables

ROWS, ROUNDS = 1_000_000, 3
ARROW_CSV = "import pyarrow.csv as c", "c.read_csv(path)"
READ_TIME = "import sys, time; {}; path = sys.argv[1]; t = time.time(); {}; print(time.time() - t)"


def arff(frame: pd.DataFrame, path: Path) -> None:
    header = "".join(f"@attribute {name} string\n" for name in frame)
    path.write_text(f"@relation run\n{header}@data\n{frame.to_csv(index=False, header=False)}")


def array(frame: pd.DataFrame, path: Path) -> None:
    np.save(
        path,
        np.rec.fromarrays([np.array(frame[name].tolist()) for name in frame], names=list(frame)),
    )


# How to write each format, and its library's bare read.
FORMATS: dict[str, tuple[Callable[[pd.DataFrame, Path], object], tuple[str, str]]] = {
    "parquet": (
        pd.DataFrame.to_parquet,
        ("import pyarrow.parquet as p", "p.ParquetFile(path).read()"),
    ),
    "csv": (lambda frame, path: frame.to_csv(path, index=False), ARROW_CSV),
    "csv.gz": (
        lambda f, path: path.write_bytes(gzip.compress(f.to_csv(index=False).encode(), 6)),
        ARROW_CSV,
    ),
    "feather": (
        pd.DataFrame.to_feather,
        ("import pyarrow as a", "a.ipc.open_file(path).read_all()"),
    ),
    "npy": (array, ("import numpy", "numpy.load(path)")),
    "arff": (arff, ("import pyarrow.csv as c", "c.read_csv(path, c.ReadOptions(skip_rows=5))")),
    "json": (
        lambda f, path: f.to_json(path, orient="records"),
        ("import json", "json.load(open(path))"),
    ),
    "jsonl": (
        lambda frame, path: frame.to_json(path, orient="records", lines=True),
        ("import json", "list(map(json.loads, open(path)))"),
    ),
    "xlsx": (
        lambda frame, path: frame.to_excel(path, index=False),
        (
            "import python_calamine as c",
            "c.load_workbook(path).get_sheet_by_index(0, load_merged_cells=False).to_python()",
        ),
    ),
}


def seconds(*arguments: object) -> float:
    return race({"": [CLASSWISE, "report", *arguments]}, ROUNDS)[""].seconds


def formats(folder: Path) -> Iterator[list[object]]:
    """The limit is twice the bare read, plus what Parquet takes end to end."""
    frame, parquet = next(tables(ROWS)).to_pandas(), []
    for suffix, (write, read) in FORMATS.items():
        path, cells = folder / f"run.{suffix}", []
        for size, rows in enumerate((1000, ROWS // 10 if suffix == "xlsx" else ROWS)):
            write(frame.head(rows), path)
            ours = seconds(path, "-o", folder / "report.html")
            bare = race({"": [sys.executable, "-c", READ_TIME.format(*read), path]}, 1)[""].output
            parquet += [ours] * (suffix == "parquet")
            cells += [f"{ours:.2f} s", f"{2 * float(bare) + parquet[size]:.2f} s"]
        yield [suffix, *cells]


def variations(folder: Path) -> Iterator[list[object]]:
    random = np.random.default_rng(0)
    frames = [table.to_pandas() for table in tables(ROWS, runs=10)]
    site, patient = (random.integers(0, count, ROWS) for count in (100, 100_000))
    noise = random.random(ROWS)
    unused = ",".join(["0.25"] * 200)

    def written(change: Callable[[pd.DataFrame], pd.DataFrame], names: list[str]) -> Path:
        home = Path(mkdtemp(dir=folder))
        for name, frame in zip(names, frames, strict=False):
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(change(frame).to_csv(index=False).replace('"', ""))
        return home

    def compared(
        work: str, plain: list[object], varied: list[object], target: object = "none"
    ) -> list[object]:
        commands = {
            name: [CLASSWISE, "report", *arguments, "-o", folder / "report.html"]
            for name, arguments in (("plain", plain), ("varied", varied))
        }
        before, after = race(commands, ROUNDS).values()
        return [work, before, after, f"{after.seconds / before.seconds:.2f}", target]

    three = [f"run{number}.csv" for number in range(3)]
    plain = [written(lambda frame: frame.assign(site=site, visit=patient), three)]
    yield compared("100 slices", plain, [*plain, "--slice", "site"], 1.5)
    yield compared("100,000 groups", plain, [*plain, "--group-column", "visit"], 1.5)
    yield compared("weights", plain, [*plain, "--weight-column", "site"])
    yield compared(
        "also to JSON and Markdown", plain, [*plain, "-o", folder / "r.json", "-o", folder / "r.md"]
    )

    def scored(frame: pd.DataFrame) -> pd.DataFrame:
        score = (0.4 * (frame["y_pred"] != "healthy") + 0.6 * noise).round(6)
        return frame[["id"]].assign(y_true=frame["y_true"] != "healthy", prob=score)

    changes = {
        "two classes' scores": scored,
        "labels of 100 letters": lambda f: f.assign(
            y_true=f["y_true"].str.ljust(100, "x"), y_pred=f["y_pred"].str.ljust(100, "x")
        ),
        "a column of 300 letters": lambda frame: frame.assign(text="lorem " * 50),
        "200 unused columns": lambda frame: frame.assign(
            **{",".join(map("x{}".format, range(200))): unused}
        ),
        "free text, a tenth all different": lambda f: f.assign(
            y_pred=f["y_pred"].where(noise > 0.1, "I think it is " + f["id"].astype(str))
        ),
    }
    for work, change in changes.items():
        yield compared(work, plain, [written(change, three)])
    runs = [written(lambda frame: frame, [f"run{n}.csv" for n in range(10)])]
    repeats = [written(lambda frame: frame, [f"{'ab'[n % 2]}/seed{n // 2}.csv" for n in range(10)])]
    yield compared("2 runs of 5 repeats, against 10 runs", runs, repeats, 1)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print_table(
            ["Format", "1,000 rows", "Limit", "1,000,000 rows", "Limit"], formats(Path(scratch))
        )
        print_table(
            ["Variation", "Without", "With", "Times as long", "Target"], variations(Path(scratch))
        )
