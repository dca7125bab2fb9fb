"""The mean over test sets, and its interval."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import classwise
from samples import simulate


def review(frames, **options):
    rows = pd.concat([own.assign(task=f"t{n}") for n, own in enumerate(frames)], ignore_index=True)
    options |= {"test_set_column": "task", "prediction_column": ["main", "new"]}
    return classwise.compare(rows, **options).to_dict()


def ends(estimate):
    return np.array([estimate[end] for end in ("low", "value", "high")])


@pytest.mark.parametrize("metric", ["balanced_accuracy", "accuracy", "macro_f1", "recall[c1]"])
def test_one_set_gives_the_usual_numbers(metric):
    data = review([simulate()], metric=metric)
    for part in ("models", "comparisons"):
        own = data["test_sets"]["t0"][part]["new"]["headline"]
        assert ends(data[part]["new"]["headline"]) == pytest.approx(ends(own))


def test_sets_with_as_many_classes_are_one_balanced_accuracy():
    frames = [simulate([f"{n}a", f"{n}b", f"{n}c"], 50 + 100 * n, seed=n) for n in range(3)]
    data = review(frames)
    whole = pd.concat(frames, ignore_index=True)
    for part, confidence in (("models", 0.95), ("comparisons", 0.975)):
        one = classwise.compare(whole, prediction_column=["main", "new"], confidence=confidence)
        expected = ends(one.to_dict()[part]["new"]["headline"])
        assert ends(data[part]["new"]["headline"]) == pytest.approx(expected)


def test_other_metrics_add_their_margins_in_squares():
    data = review([simulate(2 + n, 200, seed=n) for n in range(3)], metric="macro_f1")
    low, value, high = np.array(
        [ends(own["models"]["new"]["headline"]) for own in data["test_sets"].values()]
    ).T
    margins = [-np.linalg.norm(value - low), 0, np.linalg.norm(high - value)]
    assert ends(data["models"]["new"]["headline"]) == pytest.approx((value.sum() + margins) / 3)


@pytest.mark.parametrize("metric", ["balanced_accuracy", "macro_f1"])
def test_copies_of_one_set_are_no_more_evidence(metric):
    one, five = (review([simulate()] * count, metric=metric) for count in (1, 5))
    assert ends(five["models"]["new"]["headline"]) == pytest.approx(
        ends(one["models"]["new"]["headline"]), abs=0.002
    )
    assert "test-sets-share-rows" in [own["code"] for own in five["findings"]]


def test_many_sets_do_not_average_away_a_lucky_seed(report):
    caught = [600, 700, 800]
    files = {
        f"m/seed{seed}/{name}.csv": f"y_true,y_pred\nx,x ×1000\ny,y ×{n}\ny,x ×{1000 - n}\n"
        for seed, n in enumerate(caught)
        for name in "abcdefgh"
    }
    low, value, _ = ends(report("m --test-sets", files).data["models"]["m"]["headline"])
    assert value - low == pytest.approx(stats.t.ppf(0.975, 2) * 0.05 / 3**0.5, rel=0.01)


def test_lower_is_better_orders_the_runs_and_the_sets():
    frames = [simulate(rows=2000, seed=n) for n in range(2)]
    frames[1] = frames[1].rename(columns={"main": "new", "new": "main"})
    data = review(frames, metric="false_positive_rate[c0]")
    comparison = data["comparisons"]["new"]
    assert (comparison["better_on"], comparison["worse_on"]) == (["t0"], ["t1"])
    values = [own["headline"]["value"] for own in data["models"].values()]
    assert values == sorted(values)
