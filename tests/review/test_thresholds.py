"""Operating points, and the cost in production's class mix."""

import numpy as np
import pandas as pd
import pytest
from metrics.references import REFERENCES, Rows, assumptions, spelt

import classwise

pytestmark = pytest.mark.filterwarnings("ignore:::sklearn", "ignore::UserWarning")

RANDOM = np.random.default_rng(0)
TRUTH = (RANDOM.random(400) < 0.2).astype(int)
SCORE = (1 / (1 + np.exp(1.5 - 1.5 * TRUTH - RANDOM.normal(size=400)))).round(1)
FRAME = pd.DataFrame({"y_true": np.array(["c0", "c1"])[TRUTH], "prob_c1": SCORE})


def at(threshold):
    flagged = (threshold < SCORE).astype(int)
    return Rows(TRUTH, flagged, np.column_stack([1 - SCORE, SCORE]), np.ones(400))


def points(**options):
    return classwise.compare(FRAME, **options).to_dict()["models"]["model"]["operating_points"]


def test_each_point_is_what_its_threshold_does():
    rules = ["recall_at_fpr(0.1)>=0", "precision_at_recall(0.9)>=0"]
    found = points(require=rules, **assumptions(2))
    assert list(found) == ["current", "best", "cheapest", *(rule[:-3] for rule in rules)]
    assert found["current"]["threshold"] == 0.5
    assert found["recall_at_fpr(0.1)"]["false_alarms"] <= 0.1 * (TRUTH == 0).sum()
    assert found["precision_at_recall(0.9)"]["recall"] >= 0.9
    for point in found.values():
        rows = at(point["threshold"])
        expected = {
            name: REFERENCES[name](rows) for name in ("recall", "precision", "false_alarms")
        }
        expected["missed"] = (rows.predicted < TRUTH).sum()
        assert point == pytest.approx(expected | {"threshold": point["threshold"]})


@pytest.mark.parametrize(
    ("metric", "target"),
    [
        *((name, name) for name in ("balanced_accuracy", "accuracy", "macro_f1", "mcc", "f1")),
        ("roc_auc", "balanced_accuracy"),
    ],
)
def test_the_best_threshold_follows_a_headline_that_depends_on_it(metric, target):
    best = points(metric=spelt(metric))["best"]["threshold"]
    highest = max(REFERENCES[target](at(threshold)) for threshold in np.unique(SCORE))
    assert REFERENCES[target](at(best)) == pytest.approx(highest)


def test_a_headline_of_scores_also_offers_the_best_f1_and_the_baselines_recall():
    runs = {"main": FRAME.assign(prob_c1=(SCORE + 0.2).clip(0, 1)), "new": FRAME}
    models = classwise.compare(runs, metric="average_precision").to_dict()["models"]
    old, new = (models[name]["operating_points"] for name in runs)
    highest = max(REFERENCES["f1"](at(threshold)) for threshold in np.unique(SCORE))
    assert REFERENCES["f1"](at(new["best_f1"]["threshold"])) == pytest.approx(highest)
    assert new["baseline_recall"]["missed"] == old["current"]["missed"] < new["current"]["missed"]
    assert new["baseline_recall"]["false_alarms"] == old["current"]["false_alarms"]
    assert "baseline_recall" not in old


@pytest.mark.parametrize("cost", ["cost", "production_cost"])
def test_the_cheapest_threshold_uses_productions_mix_where_it_is_known(cost):
    options = assumptions(2) | ({"prevalence": None} if cost == "cost" else {})
    found = points(metric=cost, **options)
    lowest = min(REFERENCES[cost](at(threshold)) for threshold in np.unique(SCORE))
    assert REFERENCES[cost](at(found["cheapest"]["threshold"])) == pytest.approx(lowest)
    assert found["best"] == found["cheapest"]


def test_a_recommended_threshold_shows_its_price():
    data = classwise.compare(FRAME).to_dict()
    now, best = (data["models"]["model"]["operating_points"][name] for name in ("current", "best"))
    assert now["false_alarms"] < best["false_alarms"]
    assert data["sections"]["scores"].endswith(
        f"taking false alarms from {now['false_alarms']} to {best['false_alarms']} "
        f"and misses from {now['missed']} to {best['missed']}."
    )


def test_a_constant_answer_can_be_cheaper_only_in_production(report):
    files = {
        "a.csv": "y_true,y_pred\nbad,bad ×95\nbad,ok ×5\nok,ok ×80\nok,bad ×20\n",
        "costs.csv": ",bad,ok\nbad,0,10\nok,1,0\n",
    }
    assert "above-constant-cost" not in report("a.csv --costs costs.csv", files).findings
    outcome = report("a.csv --costs costs.csv --prevalence bad=0.01")
    run = outcome.data["models"]["a"]
    assert (run["cost"]["value"], run["production_cost"]["value"]) == pytest.approx((0.35, 0.203))
    assert outcome.data["sections"]["costs"] == (
        "In production's class mix a costs 0.203 a row, but always answering ok costs 0.100."
    )
    assert "in production's class mix" in outcome.findings["above-constant-cost"]


def test_the_lead_follows_a_headline_of_the_scores():
    lead = classwise.compare(FRAME, metric="brier").to_dict()["sections"]["scores"]
    assert lead.startswith(f"In Brier score, model scores {((SCORE - TRUTH) ** 2).mean():.3f}")


def test_flagging_every_row_is_not_recommended():
    frame = pd.DataFrame({"y_true": [1, 1, 0, 0], "prob": [0.9, 0, 0.2, 0.1]})
    data = classwise.compare(frame, metric="recall[1]").to_dict()
    assert data["models"]["model"]["operating_points"]["best"]["false_alarms"] == 2
    assert "threshold" not in data["sections"]["scores"]


def test_the_rarer_class_goes_by_rows_and_not_by_lines():
    lines = pd.DataFrame({"y_true": [*"abbb"], "prob_a": [0.6, 0.7, 0.2, 0.1], "n": [50, 1, 1, 1]})
    lines["prob_b"] = 1 - lines["prob_a"]
    run = classwise.compare(lines, count_column="n").to_dict()["models"]["model"]
    assert run["average_precision"]["value"] == pytest.approx(2 / 3 + 3 / 53 / 3)
