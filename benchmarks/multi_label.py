"""Times multi-label reviews of two runs, beside a script with scikit-learn's binarizer."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from timing import CLASSWISE, print_table, race

PEER = Path(__file__).with_name("peer_scripts") / "binarizer.py"
WORKLOADS = [(100_000, 50), (100_000, 5000), (1_000_000, 5000)]  # These are rows and labels.
MOST_DENSE = 10**8  # The script's arrays have a cell for each row and label.


def write_runs(folder: Path, rows: int, labels: int) -> list[Path]:
    """Three labels a row, with a long tail. A run misses or replaces each with some chance."""
    random, names = np.random.default_rng(0), np.array([f"tag{n}" for n in range(labels)], object)
    shares = 1 / np.arange(3, labels + 3)

    def draw() -> np.ndarray:
        return names[random.choice(labels, (rows, 3), p=shares / shares.sum())]

    def joined(tags: np.ndarray) -> list[str]:
        return ["|".join(dict.fromkeys(filter(None, row))) for row in tags.tolist()]

    truth, paths = draw(), [folder / "main.csv", folder / "new.csv"]
    for path, wrong in zip(paths, (0.1, 0.08), strict=True):
        luck = random.random(truth.shape)
        said = np.where(luck < wrong, draw(), np.where(luck < 2 * wrong, "", truth))
        run = pd.DataFrame({"y_true": joined(truth), "y_pred": joined(said)})
        run.to_csv(path, index_label="id")
    return paths


def measure(folder: Path, rows: int, labels: int) -> list[object]:
    paths = write_runs(folder, rows, labels)
    flags = ["--multi-label", "--label-separator", "|", "--format", "json"]
    commands = {"ours": [CLASSWISE, "report", *paths, *flags, "-o", folder / "ours.html"]}
    if rows * labels <= MOST_DENSE:
        commands["peer"] = [sys.executable, PEER, *paths, folder / "peer.html"]
    times = race(commands, rounds=3)
    ours, peer = times["ours"], times.get("peer")
    if peer is None:
        return [f"{rows:,}", f"{labels:,}", ours, "too large", ""]
    models = json.loads(ours.output)["models"]
    found = [models[path.stem]["macro_f1"]["value"] for path in paths]
    np.testing.assert_allclose(found, list(map(float, peer.output.split())))
    return [f"{rows:,}", f"{labels:,}", ours, peer, f"{peer.seconds / ours.seconds:.1f}"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        headings = ["Rows", "Labels", "classwise", "scikit-learn", "Times as fast"]
        print_table(headings, (measure(Path(scratch), *own) for own in WORKLOADS))
