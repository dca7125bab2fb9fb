"""How the JSON is laid out and encoded."""

import json
import tracemalloc

import pytest

import classwise
from samples import SAMPLES, simulate


@pytest.mark.parametrize("title", ["é 正 😀 \u202e \x9b", "no text: \udcff"])
def test_it_is_ascii_and_keeps_any_text(title, tmp_path):
    report = classwise.compare(SAMPLES / "wafer", title=title)
    written = report.save(tmp_path / "report.json").read_text("ascii")
    assert written == report.to_json()
    assert json.loads(written) == report.to_dict()
    assert report.to_dict()["title"] == title


def test_each_run_has_a_line():
    lines = classwise.compare(SAMPLES / "wafer").to_json().splitlines()
    start = lines.index('  "models": {')
    assert lines[start + 1].startswith('    "inspector": {"rows": 100000, ')
    assert lines[start + 2].startswith('    "always_good": {')
    assert lines[start + 3] == "  },"


def test_it_is_saved_without_being_whole_in_memory(tmp_path):
    runs = [f"run{number}" for number in range(40)]
    report = classwise.compare(simulate(40, 1000, runs), prediction_column=runs)
    report.to_json()  # Imports do not count.
    tracemalloc.start()
    size = report.save(tmp_path / "report.json").stat().st_size
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < size / 2
