"""The findings, of which none claims more than its numbers do."""

import pytest

import classwise
from samples import ROOT, SAMPLES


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


def test_false_alarms_are_counted_by_class(report):
    files = {"a.csv": "y_true,y_pred\nok,ok ×500\nok,x ×90\nx,x ×30\nok,y ×40\ny,y ×30\n"}
    assert report("a.csv", files).findings["false-alarms"] == (
        "Most alarms for a class are false. a wrongly flags x (90 of 120) and y (40 of 70)."
    )


def test_a_score_near_chance_names_its_metric_unless_that_is_the_headline(report):
    files = {"a.csv": "y_true,y_pred\nx,x ×90\ny,x ×10\n"}
    assert "a scores 50.0% (" in report("a.csv", files).findings["near-chance"]
    other = report("a.csv --metric accuracy").findings["near-chance"]
    assert "a scores 50.0% in balanced accuracy (" in other


@pytest.mark.parametrize(
    ("column", "row"), [("size", "One row"), ("sample_weight", "An average row")]
)
def test_rows_of_a_small_class_are_worth_the_same_only_without_weights(report, column, row):
    files = {"a.csv": f"y_true,y_pred,{column}\nx,x,1 ×40\ny,y,1 ×3\ny,y,50\nz,z,1 ×9\n"}
    assert report("a.csv", files).findings["small-class"] == (
        f"A class is too small to judge well. {row} of y (4 rows) is worth 25.0 points of its "
        "recall, and 8.3 of balanced accuracy. Also small: z (9 rows)."
    )


def test_the_places_of_choices_raise_no_false_alarms(report):
    [log] = (ROOT / "tests/inputs/logs/harness").rglob("samples_quiz_*")
    about_classes = {"false-alarms", "small-class"}
    assert not about_classes & report(f"'{log}'").findings.keys()
    assert about_classes <= report(f"'{log}' --metric balanced_accuracy").findings.keys()
