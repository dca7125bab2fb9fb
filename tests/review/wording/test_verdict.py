"""The verdict, of which no sentence claims more than its numbers do."""

import re

import numpy as np
import pandas as pd
import pytest

import classwise


def summary(report, rows, options=""):
    return report(f"a.csv {options}", {"a.csv": HEADER + rows}).data["summary"]


@pytest.mark.parametrize(
    ("rows", "headline"),
    [
        (
            "x,y,x ×40\nx,x,x ×60\ny,y,x ×90\ny,y,y ×810\n",
            "new beats main by 15.0 points, but gets 90 more y rows wrong",
        ),
        (
            "x,y,x ×40\nx,x,x ×60\ny,y,y ×900\n",
            "new beats main by 20.0 points, and no class is clearly worse",
        ),
        (
            "1,1,0 ×40\n1,1,1 ×60\n0,0,0 ×900\n",
            "new is 20.0 points worse than main, and gets 40 more class 1 rows wrong",
        ),
        (
            "x,y,x ×90\nx,x,x ×10\ny,y,y ×3\ny,y,x\n",
            "new beats main by 32.5 points, but may be worse on y",
        ),
        ("x,y,x\nx,x,y\nx,x,x ×60\ny,y,y ×90\n", "This test cannot tell whether new beats main"),
        ("x,y,y\nx,x,x ×60\ny,y,y ×90\n", "new makes the same predictions as main"),
    ],
)
def test_headline(report, rows, headline):
    assert summary(report, rows)[0] == headline


def test_an_open_verdict_names_the_class_to_collect(report):
    words = summary(report, "rare,ok,rare\nrare,rare,rare ×7\nok,ok,ok ×900\n")[1]
    assert "comes from rare, which has 8 rows" in words


def test_a_gentler_winner_is_offered(report):
    rows = (
        "y_true,pred_main,pred_bold,pred_mild\nx,y,x,x ×30\nx,y,x,y "
        "×40\nx,x,x,x ×30\ny,y,x,y ×90\ny,y,y,y ×810\n"
    )
    assert report("a.csv", {"a.csv": rows}).data["summary"][2] == (
        "bold also clearly beats mild, the runner-up. "
        "If that costs too much, mild gains 15.0 points and costs that class nothing."
    )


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


def test_an_open_verdict_names_a_gain_beside_a_loss(report):
    rows = "x,y,x ×20\nx,x,x ×80\ny,y,x ×190\ny,y,y ×710\n"
    assert summary(report, rows)[0] == (
        "This test cannot tell whether new beats main, "
        "but new gets 190 more y rows wrong, though 20 fewer of x"
    )


@pytest.mark.parametrize(("to_z", "is_named"), [(21, True), (20, False)])
def test_where_lost_rows_went_is_told_only_if_most_went_there(report, to_z, is_named):
    rows = f"x,x,z ×{to_z}\nx,x,y ×20\nx,x,x ×60\ny,y,y ×100\nz,z,z ×100\n"
    assert summary(report, rows)[1].endswith("added mistakes on x mostly call it z.") == is_named


def test_a_loss_that_another_threshold_avoids_says_so(score):
    timid = (score + TRUTH * 0.2) / 2.01  # It ranks better, but seldom passes 0.5.
    runs = {"main": scored(score), "new": scored(timid)}
    detail = classwise.compare(runs, metric="average_precision").to_dict()["summary"][1]
    found = re.search(
        r"above (\S+), new has (\d+) miss\w* and (\d+) false alarms? for class (\d), "
        r"where main now has (\d+) and (\d+)\.$",
        detail,
    )
    assert found[4] == "1"

    def mistakes(flagged):
        return [(~flagged & (TRUTH == 1)).sum(), (flagged & (TRUTH == 0)).sum()]

    new, old = mistakes(timid > float(found[1])), mistakes(score > 0.5)
    assert [int(found[place]) for place in (2, 3, 5, 6)] == new + old
    assert np.less_equal(new, old).all()


def test_no_threshold_is_offered_for_a_worse_ranking(score):
    blurred = np.clip(score + np.random.default_rng(1).normal(0, 0.3, 1000), 0, 1)
    summary = classwise.compare({"main": scored(score), "new": scored(blurred)}).to_dict()[
        "summary"
    ]
    assert "worse than main" in summary[0]
    assert "threshold" not in summary[1]
