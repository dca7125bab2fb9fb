"""Ranges of numbers, and each class's rates in each slice."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import classwise
from classwise.review.slices import class_rates
from samples import simulate

RUNS = {"prediction_column": ["main", "new"]}


def slices(frame, by, **options):
    [found] = classwise.compare(frame, slice=by, **RUNS, **options).to_dict()["slices"].values()
    return found


def sizes(frame, by, **options):
    return [(name, own["rows"]) for name, own in slices(frame, by, **options).items()]


@pytest.mark.parametrize("convert", [lambda frame: frame, pl.from_pandas])
def test_a_range_holds_its_lower_end_and_ranges_keep_their_order(convert):
    frame = simulate(rows=6).assign(age=[5, 39.9, 40, 65, 100, None])
    expected = [
        ("under 9", 1),
        ("9 to 40", 1),
        ("40 to 100", 2),
        ("100 and over", 1),
        ("(empty)", 1),
    ]
    assert sizes(convert(frame), "age:40,9,100") == expected


def test_a_cut_is_where_it_is_written_whatever_the_precision():
    frame = simulate(rows=4).assign(x=np.array([0.6, 0.7, 0.7, 0.8], np.float32))
    assert sizes(frame, "x:0.7") == [("under 0.7", 1), ("0.7 and over", 3)]


def test_a_columns_own_name_wins_over_a_colon():
    frame = simulate(rows=4).assign(**{"a:1": [*"xxyy"], "a": 0.5, "b:c": [1.5, 2, 3, 4]})
    assert sizes(frame, "a:1") == [("x", 2), ("y", 2)]
    assert sizes(frame, "b:c:2") == [("under 2", 1), ("2 and over", 3)]


def test_measurements_are_cut_into_fifths_at_round_numbers():
    income = np.random.default_rng(0).lognormal(10, 1, 5000)
    found = sizes(simulate(rows=5000).assign(income=income), "income")
    cuts = [float(name.split()[0]) for name, _ in found[1:]]
    assert [rows for _, rows in found] == list(np.bincount(np.searchsorted(cuts, income)))
    assert all(abs(rows - 1000) <= 50 for _, rows in found)
    assert all(cut % 100 == 0 for cut in cuts)


@pytest.mark.parametrize(("values", "count"), [(np.arange(20) / 2, 20), (np.arange(50), 50)])
def test_few_or_whole_numbers_are_values(values, count):
    assert len(sizes(simulate().assign(x=np.resize(values, 400)), "x")) == count


def test_files_with_other_rows_share_their_fifths():
    frame = simulate().assign(id=range(400), x=np.arange(400) / 3)
    runs = {
        run: frame[["id", "y_true", "x"]].assign(y_pred=frame[run])[start:]
        for run, start in [("main", 0), ("new", 20)]
    }
    data = classwise.compare(runs, slice="x", missing="drop").to_dict()
    assert len(data["slices"]["x"]) == 5


@pytest.mark.parametrize(
    ("by", "words"),
    [
        ("x:a,b", "does not end in"),
        ("x:", "does not end in"),
        ("x:nan", "does not end in"),
        ("site:3", "holds 'north'"),
        (["x:1", "x:2"], "two ways"),
        ("y:1", "no column"),
        ("x", "x:10,100"),
    ],
)
def test_bad_ranges(by, words):
    with pytest.raises(classwise.InputError, match=words):
        slices(simulate(rows=1200).assign(x=range(1200), site="north"), by)


@pytest.mark.parametrize("extra", [None, "sample_weight", "patient_id", "unpaired"])
def test_a_slices_rates_are_those_of_its_rows_alone(extra):
    frame = simulate(rows=900).assign(site=lambda own: own.index % 3)
    frame.loc[10:14, "new"] = "no idea"
    more = {"sample_weight": frame.index % 4 + 1, "patient_id": frame.index // 9}
    frame = frame.assign(**{name: more[name] for name in more if name == extra})
    options = {"unpaired": extra == "unpaired"}
    part = frame[frame.site == 1]
    found = slices(frame, "site", **options)["1"]
    rule = "false_positive_rate[*]>=0"
    alone = classwise.compare(part, require=rule, **RUNS, **options).to_dict()
    for label, rates in found["models"]["new"]["classes"].items():
        own, changes = (alone[key]["new"]["classes"][label] for key in ("models", "comparisons"))
        for name, rate in rates.items():
            ends = ("value", "low", "high")
            slack = 0.02 if name == "false_positive_rate" else 1e-3
            assert [rate[e] for e in ends] == pytest.approx([own[name][e] for e in ends], abs=slack)
            change = found["comparisons"]["new"]["classes"][label][name]
            assert rate["value"] == pytest.approx(own[name]["value"])
            assert change["value"] == pytest.approx(changes[name]["value"])
            assert change["low"] < change["value"] < change["high"]
        alarms, is_other = rates["false_positive_rate"], part.y_true != label
        assert alarms["count"] == (is_other & (part.new == label)).sum()
        assert (alarms["out_of"], rates["recall"]["out_of"]) == (is_other.sum(), (~is_other).sum())
        assert rates["precision"]["out_of"] == (part.new == label).sum()


def test_a_class_that_a_slice_lacks_has_false_positives_and_no_recall():
    frame = pd.DataFrame({"y_true": [*"abaa"], "main": "a", "new": [*"abab"], "site": [*"xxyy"]})
    rates = slices(frame, "site")["y"]["models"]["new"]["classes"]["b"]
    assert (rates["recall"]["value"], rates["false_positive_rate"]["value"]) == (None, 0.5)


def test_past_the_limit_the_headlines_class_and_the_largest_are_kept(monkeypatch):
    monkeypatch.setattr(class_rates, "MOST_CELLS", 12)
    frame = simulate(classes=9, rows=900).assign(site=lambda own: own.index % 2)
    found = slices(frame, "site", metric="recall[c7]")
    assert list(found["0"]["models"]["main"]["classes"]) == ["c0", "c1", "c7"]
