"""Groups and repeats. benchmarks/noise.py measures how well they hold their level."""

import numpy as np
import pytest

import classwise
from samples import numbers, simulate


def widths(data):
    """A count of false alarms grows with copies, and no invalid answer shows how groups vary."""
    flat = numbers(data, ["false_alarms", "invalid_share"])
    return {
        path: flat[path[:-3] + "high"] - low for path, low in flat.items() if path.endswith("/low")
    }


@pytest.fixture
def frame():
    frame = simulate(3, 300, ["main", "new", "again", "third"])
    return frame.assign(site=np.arange(300) % 2, sample_weight=1 + np.arange(300) % 3)


def write_seeds(folder, frame, runs):
    for name, columns in runs.items():
        (folder / name).mkdir()
        for seed, column in enumerate(columns):
            frame.assign(y_pred=frame[column]).to_csv(
                folder / name / f"seed{seed}.csv", index=False
            )


def test_copies_of_each_row_in_its_group_add_no_evidence(frame):
    options = {"prediction_column": ["main", "new"], "slice": "site"}
    copies = frame.assign(patient_id=frame.index).loc[frame.index.repeat(10)]
    once, grouped, naive = (
        widths(classwise.compare(rows, **options, group_column=group).to_dict())
        for rows, group in [(frame, None), (copies, None), (copies, "none")]
    )
    assert len(once) > 30
    assert all(0.8 * once[path] < grouped[path] < 1.3 * once[path] for path in once)
    assert all(naive[path] < 0.5 * grouped[path] for path in once)


def test_a_groups_name_is_in_no_output(frame):
    frame["patient_id"] = [f"SECRET{row // 5}" for row in frame.index]
    frame["id"] = frame["patient_id"] + frame.index.map("-scan{}".format)
    report = classwise.compare(frame, prediction_column=["new", "main"], baseline="new")
    assert report.to_dict()["groups"] == 60
    assert "SECRET" not in report.to_json() + report.to_html(static=True) + report.to_markdown()


def test_repeats_that_agree_change_nothing(frame, tmp_path):
    frame["patient_id"] = frame.index // 5
    write_seeds(tmp_path, frame, {"main": ["main"] * 3, "new": ["new"] * 2})
    repeated = classwise.compare(tmp_path, slice="site").to_dict()
    single = classwise.compare(frame, prediction_column=["main", "new"], slice="site").to_dict()
    without = ["repeats", "p", "broken_examples", "precision"]
    assert numbers(repeated, without) == pytest.approx(numbers(single, without), abs=1e-7)


def test_a_run_is_the_mean_of_its_repeats(frame, tmp_path):
    write_seeds(tmp_path, frame, {"main": ["main"], "new": ["new", "again"]})
    data = classwise.compare(tmp_path).to_dict()
    each = [
        classwise.balanced_accuracy(
            frame["y_true"], frame[run], sample_weight=frame["sample_weight"]
        )
        for run in ("new", "again")
    ]
    assert list(data["models"]["new"]["repeats"].values()) == pytest.approx(each)
    assert data["models"]["new"]["balanced_accuracy"]["value"] == pytest.approx(np.mean(each))
    assert data["comparisons"]["new"]["balanced_accuracy"]["p"] is None
    summary = " ".join(data["summary"])
    assert "main was trained once" in summary
    assert "a third would narrow" in summary
