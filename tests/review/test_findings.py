"""The findings, of which none claims more than its numbers do."""

import pytest

import classwise
from samples import SAMPLES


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


HEADER = "y_true,pred_main,pred_new\n"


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


def test_one_row_is_singular_although_it_comes_from_a_share(report):
    findings = report("a.csv", {"a.csv": "y_true,y_pred\nx,x ×24\ny,y ×24\ny,\n"}).findings
    assert "no true class in 1 row (" in findings["unknown-prediction"]
