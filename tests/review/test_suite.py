"""A suite never pools its rows, and its words name the sets."""

import pickle

import numpy as np
import pandas as pd
import pytest

import classwise
from repositories import with_ids
from samples import simulate
from suites import TOPICS, suite

BOTH = "main new --test-sets"
FILES = suite(main={"a": 60, "b": 80}, new={"a": 90, "b": 80})


def mean(outcome, run="main"):
    return outcome.data["models"][run]["headline"]["value"]


def test_each_set_has_its_own_classes_and_counts_the_same(report):
    files = FILES | {"main/topics.csv": TOPICS, "new/topics.csv": TOPICS}
    outcome = report(BOTH, files)
    data = outcome.data
    assert {name: own["chance"] for name, own in data["test_sets"].items()} == pytest.approx(
        {"a": 1 / 2, "b": 1 / 2, "topics": 1 / 3}
    )
    assert mean(outcome) == pytest.approx((0.8 + 0.9 + 0.5) / 3)
    assert data["comparisons"]["new"]["headline"]["value"] == pytest.approx(0.05)
    assert (data["verdict"], data["comparisons"]["new"]["better_on"]) == ("better", ["a"])
    assert (
        data["test_sets"]["a"]["models"] == report("main=main/a.csv new=new/a.csv").data["models"]
    )


def test_exported_rows_give_the_same_review(report):
    files = {name: with_ids(text) for name, text in FILES.items()}
    first = report(f"{BOTH} -o rows.csv", files).data
    assert list(pd.read_csv("rows.csv"))[:3] == ["test_set", "id", "y_true"]
    again = report("rows.csv --test-set-column test_set -o again.csv").data
    assert (again["models"], again["comparisons"]) == (first["models"], first["comparisons"])
    assert list(pd.read_csv("again.csv")).count("test_set") == 1


def test_frames_and_mappings():
    frames = {"two": simulate(2, 100), "five": simulate(5, 300)}
    runs = {run: {name: own[run] for name, own in frames.items()} for run in ("main", "new")}
    truth = {name: own["y_true"] for name, own in frames.items()}
    report = classwise.compare(runs, truth=truth, test_sets=True)
    scores = report.per_test_set["balanced_accuracy"]
    assert report.leaderboard.loc["new", "balanced_accuracy"] == pytest.approx(
        np.mean([scores["two", "new"], scores["five", "new"]])
    )
    assert report.per_class.index.names == ["test_set", "model", "class"]
    assert len(report.per_class) == 2 * (2 + 5)
    assert report.rows["test_set"].value_counts().to_dict() == {"five": 300, "two": 100}
    assert pickle.loads(pickle.dumps(report)).to_dict() == report.to_dict()


@pytest.mark.parametrize(
    ("new", "headline"),
    [
        ((90, 40), "new beats main on 1 of 2 test sets, but is 15.0 points worse on b"),
        ((40, 50), "new is 15.0 points worse than main on a, and worse on 1 other"),
        ((90, 72), "new beats main by 5.5 points over 2 test sets, and no set is clearly worse"),
        ((71, 69), "This test cannot tell whether new beats main over 2 test sets"),
        ((70, 70), "new gives the same labels as main on 2 test sets"),
    ],
)
def test_verdict(report, new, headline):
    files = suite(main={"a": 70, "b": 70}, new=dict(zip("ab", new, strict=True)))
    assert report(BOTH, files).data["summary"][0] == headline


def test_verdict_names_where_other_candidates_lose(report):
    files = FILES | suite(odd={"a": 60, "b": 40})
    assert report(f"{BOTH} odd", files).data["summary"][-1] == "odd clearly loses on b (−20.0)."


def test_findings_name_their_set(report):
    files = suite(main={"a": 70, "b": 70}, new={"a": 70, "b": 0})
    found = {own["code"]: own for own in report(BOTH, files).data["findings"]}
    assert found["never-predicted"]["test_set"] == found["test-set-regressed"]["test_set"] == "b"
    assert "On b: new never predicts fraud" in found["never-predicted"]["message"]
