"""The verdict, the findings and the sections' first sentences."""

import pytest

import classwise
from samples import SAMPLES

HEADER = "y_true,main,new\n"


def summary(report, rows, options=""):
    outcome = report(
        f"a.csv --prediction-column main --prediction-column new {options}",
        {"a.csv": HEADER + rows},
    )
    return outcome.data["summary"]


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


def test_the_wafer_sample():
    data = classwise.compare(
        SAMPLES / "wafer", costs=SAMPLES / "wafer_costs.csv", prevalence={"defect": 0.5}
    ).to_dict()
    inspector = data["models"]["inspector"]
    assert inspector["classes"]["defect"]["false_alarms_per_catch"] == pytest.approx(3988 / 276)
    assert inspector["cost"]["value"] == pytest.approx((24 * 1000 + 276 + 3988) / 100_000)
    assert data["cheapest_constant"] == {"class": "defect", "cost": 1}
    assert "4,264 rows that inspector flags as defect, 3,988 are not" in data["sections"]["alarms"]
    assert set(data["sections"]) == {"changes", "alarms", "costs", "prevalence"}


def test_in_the_faults_sample_the_two_accuracies_disagree():
    board = classwise.compare(SAMPLES / "faults").leaderboard
    assert (board["balanced_accuracy"].idxmax(), board["accuracy"].idxmax()) == (
        "weighted",
        "boosted",
    )


@pytest.mark.parametrize(("copies", "disagree"), [(1, False), (20, True)])
def test_the_cost_disagrees_only_by_more_than_noise(report, copies, disagree):
    rows = f"0,1,0 ×{2 * copies}\n0,0,0 ×{8 * copies}\n1,1,0 ×{5 * copies}\n1,1,1 ×{5 * copies}\n"
    files = {"a.csv": f"y_true,pred_main,pred_new\n{rows}", "costs.csv": ",0,1\n0,0,10\n1,1,0\n"}
    message = report("a.csv --costs costs.csv", files).findings.get("metrics-disagree", "")
    assert ("new is clearly better than main in mean cost (1.000 to 0.250)" in message) == disagree


def test_a_prediction_that_is_no_class_costs_the_most(report):
    files = {"a.csv": "y_true,y_pred\nx,hm\ny,y\n", "costs.csv": ";X;Y\nx;0;2,5\ny;9;0\n"}
    assert report("a.csv --costs costs.csv", files).data["models"]["a"]["cost"]["value"] == 1.25


@pytest.mark.parametrize(
    ("options", "costs", "word"),
    [
        ("--costs costs.csv", ",x,y\nx,0,\ny,1,0\n", "no cost for a true 'x'"),
        ("--costs costs.csv", ",x,y\nx,0,$5\ny,1,0\n", "$5"),
        ("--prevalence x=0.7 --prevalence y=0.7", "", "more than 1"),
        ("--prevalence x=0.2 --prevalence y=0.2", "", "add up to 0.4"),
        ("--prevalence x=30", "", "0.3"),
        ("--prevalence z=0.1", "", "no class"),
        ("--beta 0", "", "--beta"),
        ("--confidence 95", "", "0.95"),
    ],
)
def test_bad_assumptions(report, options, costs, word):
    report(
        f"a.csv {options}", {"a.csv": "y_true,y_pred\nx,y\ny,y\n", "costs.csv": costs}
    ).assert_refused(word)


def test_unnamed_classes_share_the_rest_in_proportion(report):
    data = report("a.csv --prevalence z=0.2", {"a.csv": "y_true,y_pred\nx,x ×3\ny,x\nz,z\n"}).data
    assert data["prevalence"] == pytest.approx({"x": 0.6, "y": 0.2, "z": 0.2})
    assert data["models"]["a"]["at_prevalence"]["accuracy"]["value"] == pytest.approx(0.8)
