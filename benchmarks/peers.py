"""classwise against its peers, and against itself at ten times the size: `make bench`."""

import json
import math
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import CLASSWISE, ROUNDS, Timing, print_table, race
from workloads import tables, write_runs

SCRIPTS = Path(__file__).with_name("peer_scripts")
PEERS = {
    "Polars": [SCRIPTS / "polars_joined.py"],
    "plain scikit-learn": [SCRIPTS / "scikit_learn.py", "plain"],
    "tuned scikit-learn": [SCRIPTS / "scikit_learn.py", "tuned"],
    "PyCM": [SCRIPTS / "pycm_tables.py"],
}
LARGE = 5_000_000
SMALL, MANY = {"rows": 20_000}, {"rows": 50_000, "runs": 20, "classes": 1000}

# Each race has its work, its data, our output and the peer.
RACES = [
    ("20,000 rows", SMALL, "html", "Polars"),
    ("500,000 rows", {"rows": LARGE // 10}, "html", "Polars"),
    ("5,000,000 rows, one order", {"rows": LARGE}, "html", "Polars"),
    ("shuffled", {"rows": LARGE, "shuffled": True}, "html", "Polars"),
    ("UUIDs, one order", {"rows": LARGE, "uuids": True}, "html", "Polars"),
    ("UUIDs, shuffled", {"rows": LARGE, "uuids": True, "shuffled": True}, "html", "Polars"),
    ("20,000 rows", SMALL, "html", "tuned scikit-learn"),
    ("5,000,000 rows, one order", {"rows": LARGE}, "html", "tuned scikit-learn"),
    ("20,000 rows, to PDF", SMALL, "pdf", "plain scikit-learn"),
    ("20,000 rows", SMALL, "html", "PyCM"),
]
# Each growth has its work, and the data before and after.
GROWTH = [
    ("500,000 to 5,000,000 rows", {"rows": LARGE // 10}, {"rows": LARGE}),
    ("3 to 30 runs of 500,000 rows", {"rows": 500_000}, {"rows": 500_000, "runs": 30}),
    ("5,000 to 50,000 classes", *({"rows": 500_000, "classes": k} for k in (5000, 50_000))),
    ("20,000 rows, to 20 runs of 50,000 rows and 1,000 classes", SMALL, MANY),
]


def report(paths: list[Path], *options: object) -> list[object]:
    return [CLASSWISE, "report", *paths, *options]


def check_numbers(paths: list[Path], name: str, peer: Timing) -> None:
    [ours] = race({"": report(paths, "--format", "json")}, rounds=1).values()
    for run, model in json.loads(ours.output)["models"].items():
        if not math.isclose(model["balanced_accuracy"]["value"], json.loads(peer.output)[run]):
            sys.exit(f"{name} and classwise disagree on {run}")


def against(peer: str, paths: list[Path], ours: list[object]) -> tuple[Timing, Timing]:
    theirs = [sys.executable, *PEERS[peer], paths[0].with_name("peer.html"), *paths]
    is_quick = paths[0].stat().st_size < 20_000_000
    timings = race({"ours": ours, "theirs": theirs}, 3 * ROUNDS if is_quick else ROUNDS)
    check_numbers(paths, peer, timings["theirs"])
    return timings["ours"], timings["theirs"]


def races(folder: Path) -> Iterator[list[object]]:
    for work, data, suffix, peer in RACES:
        paths = write_runs(folder, tables(**data))
        ours, theirs = against(peer, paths, report(paths, "-o", folder / f"report.{suffix}"))
        yield [work, ours, peer, theirs, f"{theirs.seconds / ours.seconds:.2f}"]


def growth(folder: Path) -> Iterator[list[object]]:
    for work, *sizes in GROWTH:
        runs = [write_runs(folder / str(n), tables(**data)) for n, data in enumerate(sizes)]
        commands = {
            str(n): report(paths, "-o", folder / "report.html") for n, paths in enumerate(runs)
        }
        before, after = race(commands, rounds=3).values()
        ratios = f"{after.seconds / before.seconds:.1f}, {after.megabytes / before.megabytes:.1f}"
        yield [work, before, after, ratios]


def others(folder: Path) -> Iterator[list[object]]:
    yield ["`classwise --help`", race({"": [CLASSWISE, "--help"]})[""]]

    paths = write_runs(folder, tables(**SMALL))
    with_no_cache = ["sh", "-c", 'TMPDIR=$(mktemp -d "$0/XXXXXX") "$@"', folder]
    ours, theirs = against(
        "Polars", paths, [*with_no_cache, *report(paths, "-o", folder / "r.html")]
    )
    ratio = theirs.seconds / ours.seconds
    yield ["20,000 rows, a machine's first report", f"{ours}; {ratio:.2f} times as fast as Polars"]

    paths, html, pdf = write_runs(folder, tables(**MANY)), folder / "many.html", folder / "many.pdf"
    [both] = race({"": report(paths, "-o", html, "-o", pdf)}, rounds=1).values()
    yield ["20 runs of 1,000 classes, HTML", f"a file of {html.stat().st_size / 1e6:.1f} MB"]
    pages = subprocess.check_output(["pdftotext", pdf, "-"]).count(b"\f")
    yield ["the same, with a PDF", f"{both}; {pages} pages"]

    paths = write_runs(folder, tables(**MANY | {"runs": 200}))
    [timing] = race({"": report(paths, "-o", folder / "many.json")}, rounds=1).values()
    yield ["200 runs of 1,000 classes, to JSON", timing]


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print_table(["Work", "classwise", "Peer", "Its time", "Times as fast"], races(folder))
        print_table(["Growth", "Before", "After", "Times the time, memory"], growth(folder))
        print_table(["Work", "Measured"], others(folder))
