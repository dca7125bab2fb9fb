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
from classwise.options import as_keywords
from samples import SAMPLES, numbers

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
    code = "import sys, classwise; assert not {'numpy', 'pandas', 'click'} & set(sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert done.stdout + done.stderr == b""


@pytest.mark.parametrize("index", [[1, 2, 3, 4], [0, 1, 2, 7]])
def test_indexes_that_partly_overlap_are_an_error(index):
    truth, guess = pd.Series(TRUTH), pd.Series(GUESS, index)
    with pytest.raises(classwise.InputError, match="partly overlap"):
        classwise.compare({"a": guess}, truth=truth)


def test_a_random_splits_truth_pairs_with_a_new_series():
    report = classwise.compare({"a": pd.Series(GUESS)}, truth=pd.Series(TRUTH, [9, 2, 7, 0]))
    assert report.leaderboard["accuracy"].item() == 0.75


@pytest.mark.parametrize(("truth", "name"), [(TRUTH, "1"), (pd.Series(TRUTH, [*"pqrs"]), "q")])
def test_a_row_is_named_by_its_index(truth, name):
    report = classwise.compare({"main": TRUTH, "new": GUESS}, truth=truth)
    assert report.to_dict()["comparisons"]["new"]["broken_examples"] == [name]


def test_an_error_names_a_row_by_its_index():
    frame = pd.DataFrame({"y_true": TRUTH, "y_pred": GUESS, "w": [1, -1, 1, 1]}, [*"pqrs"])
    with pytest.raises(classwise.InputError, match="index q"):
        classwise.compare(frame, weight_column="w")


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pl.Series])
def test_slices_groups_and_weights_as_arrays(container):
    facts = {
        "slice": ["n", "s", "n", "s"],
        "group_column": [1, 1, 2, 3],
        "weight_column": [3, 1, 1, 1],
    }
    frame = pd.DataFrame({"y_true": TRUTH, "y_pred": GUESS, **facts})
    named = classwise.compare({"a": frame}, **{name: name for name in facts}).to_dict()
    arrays = {name: container(cells) for name, cells in facts.items()}
    for runs, truth in [({"a": GUESS}, TRUTH), ({"a": frame}, None)]:
        assert numbers(classwise.compare(runs, truth=truth, **arrays).to_dict()) == numbers(named)


def test_several_slices_as_arrays_keep_their_names():
    frame = pd.DataFrame({"y_true": TRUTH, "y_pred": GUESS, "site": "n", "sex": [*"fmfm"]})
    for given in (frame[["site", "sex"]], ["site", frame["sex"]], dict(frame[["site", "sex"]])):
        assert list(classwise.compare(frame, slice=given).to_dict()["slices"]) == ["site", "sex"]
    with pytest.raises(classwise.InputError, match="each of the 4 rows"):
        classwise.compare(frame, slice=["n", "n", "s"])


def test_a_hint_says_how_python_spells_its_flags():
    runs = {"main": {"y_true": ["a", "b"], "y_pred": ["a", "b"]}}
    with pytest.raises(classwise.InputError) as raised:
        classwise.compare(runs, tolerance=0.1)
    assert raised.value.hint == "add --fail-on-regression (in Python: fail_on_regression=True)"
    assert as_keywords("--no-id, --no-header or --truth x, not --this") == (
        " (in Python: no_id=True, header=False, truth=...)"
    )
