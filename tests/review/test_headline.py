"""Everything follows `--metric`: the order, the verdict, the slices, the frames and the gate."""

import numpy as np
import pytest
from metrics.references import REFERENCES, assumptions, classes_for, simulate_runs, spelt
from single_label import METRICS

import classwise

pytestmark = pytest.mark.filterwarnings("ignore:::sklearn", "ignore::UserWarning")

LABELS = {"a.csv": "y_true,pred_main,pred_new\nx,x,x ×9\ny,x,y ×9\n"}
SCORED = "y_true,prob\n0,0.2 ×9\n1,0.7 ×9\n"


@pytest.mark.parametrize("name", METRICS)
def test_everything_follows_it(name):
    classes, site = classes_for(name)[0], np.arange(900) % 2
    runs = simulate_runs(classes, 900, skills=(0.5, -0.5, 2.5), invalid=(0.1, 0.2, 0))
    runs = dict(zip(["main", "poor", "good"], runs, strict=True))
    report = classwise.compare(
        {own: run.frame().assign(site=site) for own, run in runs.items()},
        metric=spelt(name),
        slice="site",
        fail_on_regression=True,
        **assumptions(classes),
    )
    data, board = report.to_dict(), report.leaderboard

    assert data["metric"] == spelt(name)
    assert list(data["models"]) == list(board.index) == ["good", "main", "poor"]
    assert list(board["verdict"]) == ["better", "baseline", "worse"]
    assert list(board["tied_with_best"]) == [True, False, False]
    assert board.loc["good", spelt(name)] == pytest.approx(REFERENCES[name](runs["good"]))
    assert (board.loc["good", "delta"] < 0) == METRICS[name].lower_is_better
    assert report.verdict.startswith("good beats main by ")
    assert METRICS[name].meaning in data["summary"][1]

    old, new = (REFERENCES[name](runs[own].take(site == 1)) for own in ("main", "poor"))
    part = data["slices"]["site"]["1"]
    assert part["models"]["poor"]["headline"]["value"] == pytest.approx(new)
    assert part["comparisons"]["poor"]["headline"]["value"] == pytest.approx(new - old)
    assert {f["model"] for f in data["findings"] if f["code"] == "slice-regressed"} == {"poor"}
    passed = {check["model"]: check["passed"] for check in data["gate"]["checks"]}
    assert passed == {"good": True, "poor": False}


@pytest.mark.parametrize(
    ("metric", "headline", "passes"),
    [
        ("recall[x]", "new beats main by 30.0 points in recall of x, but gets 90 more y", True),
        ("precision[x]", "new is 50.0 points worse than main in precision of x", False),
        ("false_alarms[x]", "new is 90 rows worse than main in false alarms of x", False),
        ("false_positive_rate[y]", "new beats main by 30.0 points in false-positive rate", True),
    ],
)
def test_one_trade_is_judged_by_the_metric_chosen(report, metric, headline, passes):
    rows = "y_true,pred_main,pred_new\nx,y,x ×30\nx,y,y ×10\nx,x,x ×60\ny,y,x ×90\ny,y,y ×810\n"
    outcome = report(f"a.csv --metric {metric} --fail-on-regression", {"a.csv": rows})
    assert outcome.data["summary"][0].startswith(headline)
    assert outcome.code == (0 if passes else 1)


@pytest.mark.parametrize(
    ("metric", "word"),
    [
        ("macro-fl", "did you mean 'macro_f1'"),
        ("rocauc", "did you mean 'roc_auc'"),
        ("recall", "needs a class"),
        ("recall[*]", "not one number"),
        ("recall[z]", "no class"),
        ("mcc[x]", "not a class's own"),
        ("mcc(0.5)", "takes no number"),
        ("recall_at_fpr", "needs a rate"),
        ("recall_at_fpr(5)", "needs a rate"),
    ],
)
def test_a_misspelt_metric(report, metric, word):
    report(f"a.csv --metric '{metric}'", LABELS).assert_refused(word)


@pytest.mark.parametrize("name", [name for name, metric in METRICS.items() if metric.needs])
@pytest.mark.parametrize("option", ["--metric '{}'", "--require '{}>=0'"])
def test_a_metric_that_labels_cannot_give_says_what_it_needs(report, name, option):
    files = {"a.csv": "y_true,y_pred\nc0,c0\nc1,c1\n"}
    report(f"a.csv {option.format(spelt(name))}", files).assert_refused(METRICS[name].needs)


def test_a_missing_option_is_refused_before_any_file_is_read(report):
    report("nowhere.csv --metric production_cost").assert_refused("--costs and --prevalence")


@pytest.mark.parametrize("option", ["--metric roc_auc", "--require 'delta.roc_auc>=0'"])
def test_the_run_that_lacks_scores_is_named(report, option):
    files = {"main.csv": "y_true,y_pred\n0,0 ×9\n1,1 ×9\n", "new.csv": SCORED}
    report(f"main.csv new.csv {option}", files).assert_refused("scores", "'main' has none")
    assert report("main.csv new.csv --require 'roc_auc>=0.9'").code == 0


def test_a_candidate_without_scores_fails_a_rule_that_another_can_be_held_to(report):
    files = {"main.csv": SCORED, "a.csv": SCORED, "b.csv": "y_true,y_pred\n0,0 ×9\n1,1 ×9\n"}
    checks = report("main.csv a.csv b.csv --require 'roc_auc>=0.9'", files).data["gate"]["checks"]
    assert {check["model"]: check["passed"] for check in checks} == {"a": True, "b": False}


def test_scores_for_different_classes_are_compared_only_where_that_is_fair(report):
    files = {
        "main.csv": "y_true,prob_bad\nbad,0.9 ×5\nbad,0.3 ×5\nok,0.4 ×10\nok,0.1 ×80\n",
        "new.csv": "y_true,prob_ok\nbad,0.1 ×5\nbad,0.7 ×5\nok,0.6 ×10\nok,0.9 ×80\n",
    }
    change = report("main.csv new.csv", files).data["comparisons"]["new"]
    assert change["roc_auc"]["value"] == pytest.approx(0)
    assert "average_precision" not in change
    report("main.csv new.csv --metric average_precision").assert_refused("'bad'", "--positive")
    data = report("main.csv new.csv --metric average_precision --positive bad").data
    assert data["comparisons"]["new"]["headline"]["value"] == pytest.approx(0)


def test_log_loss_needs_probabilities(report):
    files = {"a.csv": "y_true,score\n0,-2\n1,3\n"}
    report("a.csv --threshold 0 --metric log_loss", files).assert_refused("probabilities")


def mistaken(**mistakes):
    """Give runs that are each wrong in a range of 1,000 rows, and the truth."""
    truth, rows = np.arange(1000) % 2, np.arange(1000)
    return {run: truth ^ np.isin(rows, wrong) for run, wrong in mistakes.items()}, truth


def test_ties_are_paired_with_the_best_and_not_with_the_baseline():
    runs, truth = mistaken(main=range(300), best=range(100), near=range(10, 114), behind=range(120))
    data = classwise.compare(runs, truth=truth).to_dict()
    tied = {name: run["tied_with_best"] for name, run in data["models"].items()}
    assert tied == {"best": True, "near": True, "behind": False, "main": False}
    assert "This test cannot tell best from near." in data["summary"][2]


@pytest.mark.parametrize(("runs", "is_tied"), [(2, False), (3, False), (20, True)])
def test_ties_allow_for_the_number_of_runs(runs, is_tied):
    others = {f"poor{n}": range(400) for n in range(runs - 2)}
    predictions, truth = mistaken(main=range(20, 160), best=range(120), **others)  # 40 against 20
    models = classwise.compare(predictions, truth=truth).to_dict()["models"]
    assert models["main"]["tied_with_best"] == is_tied
