"""One file of each format to HTML, beside what its library takes just to read it."""

import gzip
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from timing import CLASSWISE, print_table, race
from workloads import tables

ROWS, WORKBOOK_ROWS = 1_000_000, 100_000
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


def formats(folder: Path) -> Iterator[list[object]]:
    frame = next(tables(ROWS)).to_pandas()
    for suffix, (write, read) in FORMATS.items():
        path, rows = folder / f"run.{suffix}", WORKBOOK_ROWS if suffix == "xlsx" else ROWS
        write(frame.head(rows), path)
        commands = {
            "report": [CLASSWISE, "report", path, "-o", folder / "report.html"],
            "read": [sys.executable, "-c", READ_TIME.format(*read), path],
        }
        report, bare = race(commands, rounds=3).values()
        yield [suffix, f"{rows:,}", report, f"{float(bare.output):.2f} s"]


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print_table(["Format", "Rows", "The report", "The bare read"], formats(Path(scratch)))
