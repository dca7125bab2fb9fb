"""The sections' first sentences, of which none claims more than its numbers do."""

import numpy as np
import pandas as pd
import pytest

import classwise
from classwise.review.wording.refocus import about
from classwise.text import plain

HEADER = "y_true,pred_main,pred_new\n"
TRUTH = np.arange(1000) % 2


def wrong_in(rows):
    return TRUTH ^ np.isin(np.arange(1000), rows)


def scored(score):
    return pd.DataFrame({"y_true": TRUTH, "prob": score})


@pytest.fixture
def score():
    return 1 / (1 + np.exp(1 - 2 * TRUTH - np.random.default_rng(0).normal(size=1000)))


def test_a_slight_lead_in_ranking_is_called_noise(score):
    nudged = np.clip(score + np.random.default_rng(1).normal(0, 0.01, 1000), 0, 1)
    lead = classwise.compare({"main": scored(score), "new": scored(nudged)}).to_dict()["sections"]
    assert "within noise of main's" in lead["scores"]


@pytest.mark.parametrize(("fixed", "is_noise"), [(1, True), (30, False)])
def test_a_slightly_lower_cost_is_called_noise(report, fixed, is_noise):
    files = {
        "a.csv": f"{HEADER}x,y,x ×{fixed}\nx,x,x ×100\ny,y,y ×100\n",
        "costs.csv": ",x,y\nx,0,1\ny,1,0\n",
    }
    for baseline in ("main", "new"):
        lead = report(f"a.csv --costs costs.csv --baseline {baseline}", files).data["sections"]
        assert "new costs 0.000 a row, the least of the models" in lead["costs"]
        assert ("(within noise of main's" in lead["costs"]) == is_noise


NOT_WEAK = "For a, no slice that can be compared is clearly worse than"


@pytest.mark.parametrize(
    ("depot", "metric", "lead"),
    [
        ("x,y,depot\n", "accuracy", NOT_WEAK),
        ("x,y,depot\ny,y,depot ×50\n", "recall[x]", NOT_WEAK),
        (
            "x,y,depot ×20\ny,y,depot ×20\n",
            "balanced_accuracy",
            "a is weaker where site is depot: 50.0% on 40 rows, against 95.5% overall.",
        ),
        (
            "x,y,depot ×20\ny,y,depot ×20\n",
            "recall[x]",
            "a is weaker where site is depot: 0.0% on 40 rows (20 of x), against 90.9% overall.",
        ),
        (
            "x,y,depot ×20\ny,y,depot ×20\n",
            "false_alarms[y]",
            "For a, no slice can be compared with the whole test set in false alarms of y.",
        ),
    ],
)
def test_a_slice_is_weak_only_on_enough_rows(report, depot, metric, lead):
    files = {"a.csv": f"y_true,y_pred,site\nx,x,shop ×200\ny,y,shop ×200\n{depot}"}
    sections = report(f"a.csv --slice site --metric {metric}", files).data["sections"]
    assert sections["slices"].startswith(lead)


def test_a_precision_that_production_lacks_is_not_quoted(report):
    files = {"a.csv": "y_true,y_pred\nx,x ×5\ny,y ×5\n"}
    assert (
        report("a.csv --prevalence x=0", files)
        .data["sections"]["prevalence"]
        .endswith("its precision for y would go from 100.0% to 100.0%.")
    )


def test_the_weakest_of_many_random_slices_is_not_called_weak():
    def lead(seed):
        random = np.random.default_rng(seed)
        columns = {name: random.integers(10, size=1000) for name in ("region", "desk")}
        run = wrong_in(random.choice(1000, 200))
        return classwise.compare({"a": run}, truth=TRUTH, slice=columns).to_dict()["sections"][
            "slices"
        ]

    assert sum("is weaker" in lead(seed) for seed in range(20)) <= 1


def test_a_chosen_run_without_scores_is_not_given_anothers(score):
    runs = {"main": scored(score), "new": pd.DataFrame({"y_true": TRUTH, "y_pred": wrong_in([1])})}
    review = about(classwise.compare(runs)._review, "new")
    assert plain(review.leads["scores"]) == "new has no scores that can be used."
