"""Costs, and production's class mix."""

import pytest

import classwise
from samples import SAMPLES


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
