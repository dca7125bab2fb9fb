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
    "plain scikit-learn": [SCRIPTS / "scikit_learn.py", "plain"],
    "tuned scikit-learn": [SCRIPTS / "scikit_learn.py", "tuned"],
    "PyCM": [SCRIPTS / "pycm_tables.py"],
}
TUNED, PLAIN, FASTEST = (
    ["tuned scikit-learn"],
    ["plain scikit-learn"],
    ["tuned scikit-learn", "PyCM"],
)
LARGE = 5_000_000

# The work, its data, our output, the peers, and how many times as fast we aim to be.
RACES = [
    ("20,000 rows", {"rows": 20_000}, "html", TUNED, 3),
    ("20,000 rows, to PDF", {"rows": 20_000}, "pdf", PLAIN, 1),
    ("20,000 rows, against tables with no charts", {"rows": 20_000}, "html", ["PyCM"], None),
    ("5,000,000 rows", {"rows": LARGE}, "html", FASTEST, 3),
    ("the same, shuffled", {"rows": LARGE, "shuffled": True}, "html", FASTEST, 2),
    ("UUIDs", {"rows": LARGE, "uuids": True}, "html", FASTEST, 1),
    ("UUIDs, shuffled", {"rows": LARGE, "uuids": True, "shuffled": True}, "html", FASTEST, 1),
]
SMALL, MANY = {"rows": 20_000}, {"rows": 50_000, "runs": 20, "classes": 1000}
# The work, the data before and after, and the most times as long that it may take.
GROWTH = [
    ("500,000 to 5,000,000 rows", {"rows": LARGE // 10}, {"rows": LARGE}, 11),
    ("3 to 30 runs of 500,000 rows", {"rows": 500_000}, {"rows": 500_000, "runs": 30}, 11),
    ("5,000 to 50,000 classes", *({"rows": 500_000, "classes": k} for k in (5000, 50_000)), 11),
    ("20,000 rows, to 20 runs of 50,000 rows and 1,000 classes", SMALL, MANY, 5),
]


def report(paths: list[Path], *options: object) -> list[object]:
    return [CLASSWISE, "report", *paths, *options]


def check_numbers(paths: list[Path], peers: dict[str, Timing]) -> None:
    [ours] = race({"": report(paths, "--format", "json")}, rounds=1).values()
    for run, model in json.loads(ours.output)["models"].items():
        for name, peer in peers.items():
            if not math.isclose(model["balanced_accuracy"]["value"], json.loads(peer.output)[run]):
                sys.exit(f"{name} and classwise disagree on {run}")


def races(folder: Path) -> Iterator[list[object]]:
    for work, data, suffix, names, target in RACES:
        paths = write_runs(folder, tables(**data))
        commands = {
            name: [sys.executable, *PEERS[name], folder / "peer.html", *paths] for name in names
        }
        commands["classwise"] = report(paths, "-o", folder / f"report.{suffix}")
        peers = race(commands, 3 if data["rows"] == LARGE else ROUNDS)
        ours = peers.pop("classwise")
        check_numbers(paths, peers)
        ratio = min(peer.seconds for peer in peers.values()) / ours.seconds
        theirs = "; ".join(f"{name} {timing}" for name, timing in peers.items())
        yield [work, ours, theirs, f"{ratio:.1f}", target or "none"]


def growth(folder: Path) -> Iterator[list[object]]:
    for work, *sizes, target in GROWTH:
        runs = [write_runs(folder / str(n), tables(**data)) for n, data in enumerate(sizes)]
        commands = {
            str(n): report(paths, "-o", folder / "report.html") for n, paths in enumerate(runs)
        }
        before, after = race(commands, rounds=3).values()
        ratios = f"{after.seconds / before.seconds:.1f}, {after.megabytes / before.megabytes:.1f}"
        yield [work, before, after, ratios, target]


def others(folder: Path) -> Iterator[list[object]]:
    small = report(write_runs(folder, tables(**SMALL)), "-o", folder / "report.html")
    timings = race({"report": small, "help": [CLASSWISE, "--help"]}, rounds=9)
    share = timings["help"].seconds / timings["report"].seconds
    yield [
        "`classwise --help`",
        f"{timings['help'].seconds:.2f} s, {share:.2f} of 20,000 rows",
        "under 0.5",
    ]

    cold = ["sh", "-c", 'TMPDIR=$(mktemp -d "$0/XXXXXX") "$@"', folder, *small]
    tuned = [
        sys.executable,
        *PEERS[TUNED[0]],
        folder / "peer.html",
        *sorted(folder.glob("run[012].csv")),
    ]
    ours, theirs = race({"ours": cold, "theirs": tuned}).values()
    measured = f"{ours.seconds:.2f} s, {theirs.seconds / ours.seconds:.1f} times as fast"
    yield ["20,000 rows, a machine's first report", measured, "3"]

    paths, html, pdf = write_runs(folder, tables(**MANY)), folder / "many.html", folder / "many.pdf"
    [both] = race({"": report(paths, "-o", html, "-o", pdf)}, rounds=1).values()
    yield ["20 runs of 1,000 classes, HTML", f"{html.stat().st_size / 1e6:.1f} MB", "under 6 MB"]
    pages = subprocess.check_output(["pdftotext", pdf, "-"]).count(b"\f")
    yield ["the same, PDF", f"{pages} pages, {both.seconds:.1f} s", "under 30 of each"]


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print_table(["Work", "classwise", "Peers", "Times as fast", "Target"], races(Path(scratch)))
        print_table(
            ["Growth", "Before", "After", "Times the time, memory", "Target"], growth(Path(scratch))
        )
        print_table(["Work", "Measured", "Target"], others(Path(scratch)))
