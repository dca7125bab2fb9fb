"""No sentence claims more than its numbers do."""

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


def words(runs, **options):
    return classwise.compare(runs, truth=TRUTH, **options).to_dict()["summary"]


def scored(score):
    return pd.DataFrame({"y_true": TRUTH, "prob": score})


@pytest.fixture
def score():
    return 1 / (1 + np.exp(1 - 2 * TRUTH - np.random.default_rng(0).normal(size=1000)))


def test_the_same_labels_with_worse_scores_are_not_the_same_predictions(score):
    coarse = scored(np.where(score > 0.5, 0.9, 0.1))
    data = classwise.compare({"main": scored(score), "new": coarse}).to_dict()
    assert data["summary"][0] == "new gives the same labels as main, but other scores"
    assert "clearly worse in ROC AUC" in data["summary"][1]
    [message] = (f["message"] for f in data["findings"] if f["code"] == "metrics-disagree")
    assert "average precision" in message

    runs = {"main": scored(score), "best": scored(0.1 + 0.8 * TRUTH), "new": coarse}
    summary = classwise.compare(runs).to_dict()["summary"]
    assert summary[2] == "new is identical to main in every label."


@pytest.mark.parametrize(
    ("rows", "disagree"),
    [
        ("x,y,x ×40\nx,x,x ×60\ny,y,x ×90\ny,y,y ×810\n", True),
        ("x,y,x ×40\nx,x,x ×60\ny,y,x ×45\ny,y,y ×855\n", False),
        ("x,y,x\nx,x,x ×99\ny,x,y ×90\ny,y,y ×810\n", False),
    ],
    ids=["a clear fall", "a fall within noise", "the same direction"],
)
def test_metrics_disagree_only_clearly_and_in_the_other_direction(report, rows, disagree):
    assert ("metrics-disagree" in report("a.csv", {"a.csv": HEADER + rows}).findings) == disagree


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


def test_the_other_candidates_are_set_against_the_baseline_by_name():
    runs = {"main": wrong_in(range(300)), "poor": wrong_in(range(400))}
    runs |= {f"run{n}": wrong_in(range(50 * n)) for n in range(4)}
    assert words(runs)[2] == (
        "run0 also clearly beats run1, the runner-up. "
        "Of the other candidates, 3 are better than main and 1 is worse than main."
    )


def test_the_headline_counts_the_other_classes_rows_that_broke(report):
    rows = (
        "a,ok,a ×90\na,a,a ×10\nmalware,malware,ok ×29\nmalware,malware,malware ×71\n"
        "ok,ok,a ×2429\nok,ok,ok ×20000\n"
    )
    headline = report("a.csv", {"a.csv": HEADER + rows}).data["summary"][0]
    assert headline.endswith("but gets 29 more malware rows wrong, and 2,429 more in 1 other class")


def test_a_fallback_keeps_half_of_the_gain(report):
    rows = (
        "y_true,pred_main,pred_bold,pred_timid\nx,y,x,x ×12\nx,y,x,y ×58\nx,x,x,x ×30\n"
        "y,y,x,y ×90\ny,y,y,y ×810\n"
    )
    standings = report("a.csv", {"a.csv": rows}).data["summary"][2]
    assert standings.endswith("timid is better than main.")
    assert "If that costs too much" not in standings


def test_a_headline_about_another_run_than_the_best_says_why():
    runs = {"main": range(200), "steady": range(180), "lucky": range(200, 376)}
    summary = words({name: wrong_in(rows) for name, rows in runs.items()})
    assert summary[0].startswith("steady beats main by 2.0 points")
    assert summary[2].startswith("lucky scores best, 82.4%, but its own gain over main could be")


def test_a_run_without_a_value_is_neither_close_nor_the_runner_up():
    runs = {"main": wrong_in(range(200)), "good": TRUTH, "constant": np.zeros(1000, int)}
    assert words(runs, metric="mcc")[2] == "constant is not comparable with main in MCC."


def test_an_open_verdict_says_when_lower_is_better():
    runs = {"main": wrong_in(range(20)), "new": wrong_in(range(20, 38))}
    assert ", where lower is better." in words(runs, metric="false_positive_rate[1]")[1]
    assert "lower" not in words(runs, metric="recall[1]")[1]


def test_one_row_is_singular_although_it_comes_from_a_share(report):
    findings = report("a.csv", {"a.csv": "y_true,y_pred\nx,x ×24\ny,y ×24\ny,\n"}).findings
    assert "no true class in 1 row (" in findings["unknown-prediction"]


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
