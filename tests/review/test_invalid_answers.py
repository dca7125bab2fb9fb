"""A report quotes a stray label, but no invalid answer that may be private."""

import pickle
from tempfile import TemporaryDirectory

import pandas as pd
import pytest

import classwise


def review(*invalid, seeds=1, counts=None):
    truth = ["flu"] * 20 + ["cold"] * (20 + len(invalid))
    frame = pd.DataFrame({"y_true": truth, "y_pred": [*truth[:40], *invalid]})
    if seeds > 1:
        with TemporaryDirectory() as folder:
            for seed in range(seeds):
                frame.to_csv(f"{folder}/seed{seed}.csv", index=False)
            return classwise.compare(folder, extract="none")
    if counts:
        return classwise.compare(frame.assign(n=counts), count_column="n", extract="none")
    return classwise.compare(frame, extract="none")


def message(report):
    (found,) = (f for f in report.to_dict()["findings"] if f["code"] == "unknown-prediction")
    return found["message"]


@pytest.mark.parametrize(
    ("answer", "rows", "seeds"),
    [
        ("Ada Quill", 1, 1),
        ("Ada Quill", 2, 1),
        ("Ada Quill", 1, 5),
        ("Ada has the flu", 5, 1),
        ("Ada_Quill_of_Elm_Street_is_unwell", 5, 1),
        ("ada@quill", 5, 1),
        ("http://intranet/ada", 5, 1),
        ("quill.example/ada", 5, 1),
        ("Record 4710", 5, 1),
        ("555-010-999", 5, 1),
    ],
)
def test_an_answer_that_may_be_private_is_only_counted(answer, rows, seeds):
    report = review(*[answer] * rows, seeds=seeds)
    assert f"no true class in {rows} row" in message(report)
    assert "may be private" in message(report)
    assert answer not in report.to_json() + report.to_markdown() + report.to_html(static=True)
    assert answer.encode() not in pickle.dumps(report)


@pytest.mark.parametrize("answer", ["covid-19", "N/A or unsure", "999", "I don't know."])
@pytest.mark.parametrize("seeds", [1, 2])
def test_a_stray_label_is_quoted(answer, seeds):
    assert message(review(*[answer] * 3, seeds=seeds)).endswith(f": “{answer}” (3).")


def test_a_counted_row_stands_for_its_rows():
    assert "“covid” (7)" in message(review("covid", counts=[1] * 40 + [7]))


def test_the_commonest_are_quoted_and_the_rest_counted():
    report = review(*["Ada has the flu"] * 6, *["covid"] * 3, "")
    ending = "10 rows (20.0%): “covid” (3), an empty cell (1) and other answers (6)."
    assert message(report).endswith(ending)
