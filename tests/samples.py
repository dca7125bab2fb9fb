"""Small data for tests."""

import gzip
import io
import json
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_runs"
CLASSWISE = [sys.executable, "-m", "classwise"]
AWKWARD = [
    "</script><img src=x onerror=alert(1)>",
    "{{7*7}}",
    "[red]",
    "<s>",
    'a"b&amp;',
]


def write_files(folder, files):
    """Text is written as UTF-8, and a line that ends in " ×3" stands for three such lines."""
    for name, content in files.items():
        if isinstance(content, str):
            text = re.sub(r"(?m)^(.*) ×(\d+)\n", lambda m: f"{m[1]}\n" * int(m[2]), content)
            content = gzip.compress(text.encode()) if name.endswith(".gz") else text.encode()
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def simulate(classes=4, rows=400, runs=("main", "new"), seed=0):
    """A wide frame: `y_true`, and a column for each run, the later ones better."""
    random = np.random.default_rng(seed)
    names = np.array([f"c{n}" for n in range(classes)] if isinstance(classes, int) else classes)
    shares = 1 / np.arange(1, len(names) + 1)
    truth = random.choice(len(names), rows, p=shares / shares.sum())
    truth[: len(names)] = range(len(names))
    frame = pd.DataFrame({"y_true": names[truth]})
    for skill, run in zip(np.linspace(0.6, 0.85, len(runs)), runs, strict=True):
        guess = random.integers(0, len(names), rows)
        frame[run] = names[np.where(random.random(rows) < skill, truth, guess)]
    return frame


def numbers(data, without=("broken_examples",)):
    """A review's JSON as flat paths and values, less what tells how it was read."""

    def walk(value, path):
        if isinstance(value, dict | list):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                if key not in without:
                    yield from walk(item, f"{path}/{key}")
        else:
            yield path, value

    kept = ("rows", "groups", "classes", "support", "models", "comparisons", "slices")
    return dict(walk({key: data[key] for key in kept}, ""))


def lines(text):
    """A small file, written on one line with / between its lines."""
    return text.replace("/", "\n") + "\n"


def json_lines(items):
    return "".join(f"{json.dumps(item)}\n" for item in items)


def saved(write):
    """The bytes that a function writes to a file."""
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()
