"""Every row, as a frame, as CSV and as Parquet."""

import csv
import pickle

import numpy as np
import pandas as pd
import pytest

import classwise
from samples import numbers, simulate, write_files

FILES = {
    "main.csv": "id,y_true,y_pred,zip,age,why\n1,a,a,007,1.5,p\n"
    "2,a,a,10,,q\n3,b,a,11,3.0,r\n4,b,a,1,-4,s\n5,,a,1,1,t\n",
    "new.csv": "id,y_true,y_pred,zip,why\n5,,a,1,u\n4,b,huh,1,v\n"
    "3,b,b,11,w\n2,a,b,10,x\n1,a,a,007,y\n",
}


@pytest.fixture
def files(tmp_path):
    write_files(tmp_path, FILES)
    return [tmp_path / name for name in FILES]


def test_the_frame(files):
    expected = {
        "id": [1, 2, 3, 4],
        "y_true": [*"aabb"],
        "pred_main": [*"aaaa"],
        "pred_new": [*"abb", "huh"],
        "change_new": ["both right", "broken", "fixed", "both wrong"],
        "zip": ["007", "10", "11", "1"],
        "age": [1.5, np.nan, 3, -4],
        "why (main)": [*"pqrs"],
        "why (new)": [*"yxwv"],
    }
    pd.testing.assert_frame_equal(classwise.compare(files).rows, pd.DataFrame(expected))


@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet"])
@pytest.mark.parametrize("unpaired", [False, True])
def test_read_back_it_gives_the_same_numbers(tmp_path, name, unpaired):
    frame = simulate(["-1", "+x", "a,b", 'say "hi"']).assign(w=lambda own: own.index % 3 + 0.5)
    frame = frame.assign(y_pred="stale", pred_old="-1", truth="other", model="v1", id=7)
    options = {"truth_column": "y_true", "prediction_column": ["main", "new"], "no_id": True}
    arrays = {"slice": {"site": frame.index % 2}, "group_column": frame.index // 4}
    report = classwise.compare(frame, **options, **arrays, weight_column="w", unpaired=unpaired)
    again = classwise.compare(report.save(tmp_path / name), slice="site", unpaired=unpaired)
    ours, theirs = (own.leaderboard.drop(columns="verdict") for own in (report, again))
    pd.testing.assert_frame_equal(ours, theirs)
    if name.endswith("parquet"):
        assert numbers(again.to_dict()) == pytest.approx(numbers(report.to_dict()))


@pytest.mark.parametrize("cell", ["1.10", "1e3", "9007199254740993", "9007199254740993.0", "NA"])
def test_text_stays_text_where_a_number_would_change_it(tmp_path, cell):
    write_files(tmp_path, {"a.csv": f"y_true,y_pred,x\na,a,0.5\nb,a,{cell}\n"})
    assert list(classwise.compare(tmp_path / "a.csv").rows.x) == ["0.5", cell]


def test_scores_come_along(tmp_path):
    frame = pd.DataFrame({"y_true": [*"aabb"], "prob_a": [0.9, 0.4, 0.1, 0.45]})
    frame["prob_b"] = 1 - frame.prob_a
    report = classwise.compare(frame, positive="b", output=tmp_path / "rows.csv")
    again = classwise.compare(tmp_path / "rows.csv", positive="b")
    assert again.leaderboard.log_loss.item() == report.leaderboard.log_loss.item()
    both = classwise.compare({"main": frame, "new": frame}, positive="b").rows
    assert list(both.score_new_b) == list(frame.prob_b)


def test_in_a_csv_a_formula_stays_text_and_in_parquet_nothing_changes(tmp_path):
    cells = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", " =1", "\t=1", "-1.5", "a;=1", 'x"\n=y', "é"]
    frame = pd.DataFrame({"y_true": [0, 1] * 5, "y_pred": 1, "=text": cells, "blob": b"\0"})
    classwise.compare(frame, output=[tmp_path / "rows.csv", tmp_path / "rows.parquet"])
    with (tmp_path / "rows.csv").open(encoding="utf-8", newline="") as file:
        written = [row[-1] for row in csv.reader(file)]
    assert written == ["'=text", *(f"'{cell}" for cell in cells[:6]), *cells[6:]]
    exact = pd.read_parquet(tmp_path / "rows.parquet")
    pd.testing.assert_frame_equal(exact[["=text", "blob"]], frame[["=text", "blob"]])


def test_each_repeat_has_a_column(tmp_path):
    for name, answers in {
        "main/seed1": "ab",
        "main/seed2": "aa",
        "new/seed1": "bb",
        "new/seed2": "bb",
    }.items():
        lines = f"id,y_true,y_pred\n1,a,{answers[0]}\n2,b,{answers[1]}\n"
        write_files(tmp_path, {f"{name}.csv": lines})
    rows = classwise.compare(tmp_path).rows
    assert rows.filter(like="pred_main").to_numpy().tolist() == [[*"aa"], [*"ba"]]
    assert list(rows.change_new) == ["broken", "mixed"]


def test_an_export_never_overwrites_an_input(report):
    report("main.csv new.csv -o ./new.csv", FILES).assert_refused("never overwritten")


def test_counts_cannot_be_exported(report, tmp_path):
    files = {"m.csv": ",a,b\na,5,1\nb,2,7\n"}
    report("m.csv --matrix -o r.json -o rows.csv", files).assert_refused("single rows")
    assert not (tmp_path / "r.json").exists()
    with pytest.raises(classwise.InputError, match="only counts"):
        _ = classwise.compare("m.csv", matrix=True).rows


def test_rows_are_not_read_from_a_file_that_has_changed(files):
    report = classwise.compare(files)
    files[0].write_text(FILES["main.csv"].replace("007", "0007"))
    with pytest.raises(classwise.InputError, match="changed"):
        _ = report.rows


def test_a_pickled_report_has_no_rows(files):
    with pytest.raises(classwise.ClasswiseError, match="pickled"):
        _ = pickle.loads(pickle.dumps(classwise.compare(files))).rows
