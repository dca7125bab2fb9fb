"""The jackknife's intervals and the margin for repeats, against worked examples."""

import numpy as np
import pandas as pd
import pytest
from metrics.references import simulate_runs

import classwise
from classwise.metrics.estimate import Estimate
from classwise.metrics.intervals.combining import change_with_repeats

LABELS = ("000000111122", "y_pred", "000012111020", "000001111122")
SCORES = ("1110000000", "y_score", "9638543210", "9856543210")


def digits(text):
    return np.array(list(text), int)


def ends(estimate):
    return estimate["value"], estimate["low"], estimate["high"]


@pytest.mark.parametrize(
    ("metric", "rows", "groups", "old", "change"),
    [
        ("macro_f1", LABELS, 0, (0.638889, 0.245799, 0.905701), (0.293771, -0.219934, 0.807476)),
        ("macro_f1", LABELS, 4, (0.638889, 0.175571, 0.936299), (0.293771, -0.318975, 0.906517)),
        ("mcc", LABELS, 0, (0.454545, -0.208315, 0.831272), (0.421914, -0.228347, 1.072175)),
        ("roc_auc", SCORES, 0, (0.785714, 0.334087, 0.964026), (0.142857, -0.200087, 0.485801)),
        (
            "average_precision",
            SCORES,
            0,
            (0.698413, 0.187488, 0.958748),
            (0.168254, -0.451769, 0.788277),
        ),
    ],
)
def test_worked_examples(metric, rows, groups, old, change):
    truth, column, *answers = rows
    frame = pd.DataFrame({"y_true": digits(truth)})
    if groups:
        frame["patient_id"] = frame.index % groups
    runs = {
        name: frame.assign(**{column: digits(own) / 10 if rows is SCORES else digits(own)})
        for name, own in zip(["main", "new"], answers, strict=True)
    }
    data = classwise.compare(runs, metric=metric).to_dict()
    assert ends(data["models"]["main"]["headline"]) == pytest.approx(old, abs=1e-6)
    assert ends(data["comparisons"]["new"]["headline"]) == pytest.approx(change, abs=1e-6)


@pytest.mark.parametrize(
    ("old", "new", "margin"),
    [
        ([0.80], [0.81, 0.83, 0.82, 0.84, 0.80], 0.048089),
        ([0.80, 0.82], [0.85, 0.86], 0.048105),
        ([0.78, 0.84], [0.85, 0.86, 0.85, 0.84, 0.85], 0.077545),
        ([0.80], [0.90], 0),
    ],
)
def test_the_margin_for_repeats_on_either_side(old, new, margin):
    exact, sides = Estimate(*np.zeros((3, 1))), [np.array(own)[:, None] for own in (old, new)]
    for ordered in (sides, sides[::-1]):
        wider = change_with_repeats(exact, *ordered, 0.05)
        assert (wider.low[0], wider.high[0]) == pytest.approx((-margin, margin), abs=1e-6)


def test_unpaired_runs_add_their_margins_in_squares():
    old, new = (run.frame() for run in simulate_runs(2, 60))
    runs = {"main": old, "new": new[:50]}
    data = classwise.compare(runs, metric="macro_f1", unpaired=True).to_dict()
    (a, a_low, a_high), (b, b_low, b_high) = (ends(data["models"][n]["headline"]) for n in runs)
    below, above = np.hypot(b - b_low, a_high - a), np.hypot(b_high - b, a - a_low)
    expected = (b - a, b - a - below, b - a + above)
    assert ends(data["comparisons"]["new"]["headline"]) == pytest.approx(expected)


@pytest.mark.parametrize(("rows", "is_rough"), [(30, True), (600, False)])
def test_macro_average_precision_is_marked_rough_on_small_classes(rows, is_rough):
    data = classwise.compare(
        simulate_runs(6, rows)[0].frame(), metric="average_precision"
    ).to_dict()
    assert data["models"]["model"]["headline"].get("rough", False) == is_rough
    assert ("rough-interval" in [finding["code"] for finding in data["findings"]]) == is_rough
    assert ("is roughly" in data["summary"][1]) == is_rough


def test_a_cost_that_no_mistake_moves_is_certain(report):
    files = {"a.csv": "y_true,y_pred\nx,y\nx,x\ny,y\n", "costs.csv": ",x,y\nx,0,0\ny,0,0\n"}
    assert ends(report("a.csv --costs costs.csv", files).data["models"]["a"]["cost"]) == (0, 0, 0)


@pytest.mark.parametrize("rows", [30, 50, 70, 90])
def test_rounding_never_takes_a_rate_past_1(rows):
    [run] = simulate_runs(6, rows, skills=[9], invalid=[0], weighted=True)
    frame = run.frame().assign(sample_weight=run.weight)
    top = classwise.compare(frame, metric="top_3").to_dict()["models"]["model"]["headline"]
    assert 1 - 1e-12 < top["value"] <= top["high"] <= 1


def test_many_classes_of_modest_size_are_rough_too():
    truth = np.arange(600) % 10
    scores = np.random.default_rng(0).normal(size=(600, 10)) + np.eye(10)[truth]
    frame = pd.DataFrame(scores).add_prefix("logit_").assign(y_true=truth)
    assert classwise.compare(frame).to_dict()["models"]["model"]["average_precision"]["rough"]
