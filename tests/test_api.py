"""`compare()` on Python's own objects, and what it returns."""

import subprocess
import sys

import nbclient
import nbformat
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import classwise
from samples import SAMPLES

TRUTH, GUESS = ["x", "x", "y", "y"], ["x", "y", "y", "y"]


@pytest.mark.parametrize(
    "container",
    [
        list,
        tuple,
        iter,
        np.array,
        pd.Series,
        pd.Categorical,
        pa.array,
        pl.Series,
        lambda x: np.array(x, object),
        lambda x: pd.DataFrame({"label": x}),
        lambda x: pl.DataFrame({"label": x}),
        lambda x: {"label": np.array(x)},
    ],
)
def test_what_holds_labels(container):
    report = classwise.compare({"svm": container(GUESS)}, truth=container(TRUTH))
    assert report.leaderboard.loc["svm", "balanced_accuracy"] == 0.75


def test_predict_proba_and_a_frame_of_it():
    scores = np.array([[0.9, 0.1], [0.4, 0.6], [0.3, 0.7], [0.2, 0.8]])
    runs = {
        "array": scores,
        "rows": list(scores),
        "frame": pd.DataFrame(scores),
        "named": pd.DataFrame(scores[:, ::-1], columns=["y", "x"]),
    }
    board = classwise.compare(runs, truth=TRUTH).leaderboard
    assert board[["balanced_accuracy", "roc_auc"]].to_numpy().tolist() == [[0.75, 1]] * 4


def test_paths_frames_and_named_indexes_are_joined_by_id():
    frame = pd.read_csv(SAMPLES / "digits/logistic.csv").sample(frac=1, random_state=0)
    runs = {
        "main": SAMPLES / "digits/logistic.csv",
        "frame": frame,
        "indexed": frame.set_index("id"),
    }
    assert classwise.compare(runs).leaderboard["verdict"].tolist() == [
        "baseline",
        "identical",
        "identical",
    ]


def test_series_pair_by_position_unless_their_indexes_object():
    truth = pd.Series(TRUTH, [40, 10, 30, 20])
    assert (
        classwise.compare({"a": pd.Series(GUESS)}, truth=truth).leaderboard["accuracy"].item()
        == 0.75
    )
    sorted_guess = pd.Series(GUESS, truth.index).sort_index()
    for runs, given in [({"a": sorted_guess}, truth), ({"a": sorted_guess, "b": truth}, TRUTH)]:
        with pytest.raises(classwise.InputError, match="another order"):
            classwise.compare(runs, truth=given)


def test_options_take_pythons_own_types():
    costs = pd.DataFrame([[0, 1], [5, 0]], ["no", "yes"], ["no", "yes"])
    report = classwise.compare(
        {"a": [0.1, 0.35, 0.2, 0.9]},
        truth=np.array([0, 0, 1, 1]),
        threshold={"a": 0.3},
        label_names=["no", "yes"],
        positive=1,
        costs=costs,
        prevalence={"yes": 0.1},
        require="cost<=1",
    )
    assert (report.leaderboard["cost"].item(), report.passed) == (1.5, False)


@pytest.mark.parametrize(
    ("runs", "options", "words"),
    [
        ({"a": GUESS}, {"truth": TRUTH[:3]}, "4 rows"),
        ({"a": []}, {"truth": []}, "no rows"),
        ({"a": GUESS}, {}, "truth"),
        ({}, {}, "no run"),
        ({"a": None}, {"truth": TRUTH}, "NoneType"),
        ({"a": pl.LazyFrame({"y_pred": GUESS})}, {"truth": TRUTH}, "alone"),
        ([0, 1], {"truth": [0, 1]}, "name arrays"),
        ({"a": GUESS}, {"truht": TRUTH}, "did you mean 'truth'"),
        ({"a": GUESS}, {"truth": TRUTH, "static": "no"}, "true or false"),
    ],
)
def test_bad_input_is_a_value_error(runs, options, words):
    with pytest.raises(ValueError, match=words) as caught:
        classwise.compare(runs, **options)
    assert isinstance(caught.value, classwise.InputError)


def test_the_frames_agree_with_the_json():
    report = classwise.compare(SAMPLES / "faults")
    data = report.to_dict()
    assert list(report.leaderboard.index) == list(data["models"])
    assert (
        report.leaderboard.loc["weighted", "delta_low"]
        == data["comparisons"]["weighted"]["balanced_accuracy"]["low"]
    )
    crack = report.per_class.loc["weighted", "crack"]
    assert (crack["support"], crack["recall_high"]) == (
        14,
        data["models"]["weighted"]["classes"]["crack"]["recall"]["high"],
    )


def test_saving_never_replaces_an_input(tmp_path):
    run = tmp_path / "run.json"
    run.write_text('[{"y_true": "x", "y_pred": "x"}]')
    with pytest.raises(classwise.InputError, match="is an input"):
        classwise.compare(run).save(run)


def test_two_reviews_in_a_notebook_keep_their_style_to_themselves(browser):
    cells = [
        f"import classwise\nclasswise.compare({str(SAMPLES / name)!r})"
        for name in ("wafer", "faults")
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbclient.execute(notebook)
    outputs = [output["data"]["text/html"] for cell in notebook.cells for output in cell.outputs]

    page = browser.new_page()
    page.set_content("<h1>Mine</h1>" + "".join(outputs))
    headlines = [
        page.frame_locator("iframe").nth(n).locator(".headline").text_content() for n in (0, 1)
    ]
    assert [headline.split()[0] for headline in headlines] == ["inspector", "weighted"]
    assert page.evaluate("getComputedStyle(document.querySelector('h1')).fontSize") == "32px"


def test_a_notebook_that_strips_the_frame_still_shows_the_verdict():
    report = classwise.compare({"<s>new": ["a", "b"]}, truth=["a", "b"])
    outside, _ = report._repr_html_().split("<iframe")
    assert outside == "<p>&lt;s&gt;new scores 100.0% in balanced accuracy.</p>"


def test_importing_is_light_and_silent():
    code = "import sys, classwise; assert not {'numpy', 'pandas', 'typer'} & set(sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert done.stdout + done.stderr == b""
