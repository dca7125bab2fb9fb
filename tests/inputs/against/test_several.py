"""The verdict is against the first baseline, and the gate checks against each."""

import pandas as pd
import pytest

import classwise
from classwise.text import plain
from repositories import commit, git, predictions, with_ids

BOTH = "--baseline main --baseline release"
FILES = {"release.csv": predictions(95), "main.csv": predictions(81), "new.csv": predictions(80)}


def failures(outcome):
    checks = outcome.data["gate"]["checks"]
    return [(own["rule"], own["model"], own["baseline"]) for own in checks if not own["passed"]]


def test_small_falls_add_up_against_the_release(report, repository):
    commit(repository, {"p.csv": FILES["release.csv"]})
    git(repository, "tag", "v1")
    commit(repository, {"p.csv": FILES["main.csv"]})
    gate = "p.csv --fail-on-regression --against main"
    assert report(gate, {"p.csv": FILES["new.csv"]}).code == 0
    outcome = report(f"{gate} --against release=v1")
    assert failures(outcome) == [("--fail-on-regression", "p", "release")]
    assert (outcome.data["baseline"], list(outcome.data["comparisons"])) == ("main", ["p"])
    assert outcome.data["also_against"]["release"]["p"]["verdict"] == "worse"
    assert outcome.score("release") == 0.975
    assert report(f"{gate} --against v1 --baseline v1").data["baseline"] == "v1"


def test_floors_are_checked_once_and_never_on_a_baseline(report):
    rules = "--require accuracy>=0.5 --require delta.accuracy>=-0.01"
    outcome = report(f"main.csv release.csv new.csv {BOTH} {rules}", FILES)
    assert [own["model"] for own in outcome.data["gate"]["checks"]] == ["new"] * 3
    assert failures(outcome) == [("delta.accuracy>=-0.01", "new", "release")]
    assert outcome.data["gate"]["checks"][-1]["message"].startswith("Against release: ")


def test_rule_with_a_scope_holds_against_each(report):
    files = {
        name: text.replace("\n", ",north\n").replace("y_pred,north", "y_pred,site")
        for name, text in FILES.items()
    }
    rule = "delta.accuracy>=-0.01 where site=north"
    outcome = report(f"main.csv release.csv new.csv {BOTH} --require '{rule}'", files)
    assert failures(outcome) == [(rule, "new", "release")]


def test_rows_that_the_release_lacks_still_count_against_main(report):
    files = {
        "release.csv": with_ids(predictions(60, frauds=60)),
        "main.csv": with_ids(predictions(100)),
        "new.csv": with_ids(predictions(60)),
    }
    outcome = report(
        f"main.csv release.csv new.csv {BOTH} --missing drop --fail-on-regression", files
    )
    assert failures(outcome) == [("--fail-on-regression", "new", None)]
    assert outcome.data["also_against"]["release"]["new"]["verdict"] == "identical"
    assert "Against release: release.csv lacks 40 ids" in outcome.findings["rows-left-out"]


def test_test_set_is_checked_against_each(report):
    files = {name: with_ids(predictions(60, frauds=60)) for name in ("main.csv", "new.csv")}
    files["release.csv"] = with_ids(predictions(60))
    outcome = report(f"main.csv release.csv new.csv {BOTH} --missing drop --require mcc>0", files)
    assert failures(outcome) == [("--test-set-tolerance", "new", "release")]


@pytest.mark.parametrize(
    ("release", "standing"),
    [
        (95, "Against release (97.5%), new is 7.5 points worse (likely "),
        (40, "Against release (70.0%), new is 20.0 points better (likely "),
        (81, "Against release (90.5%), new is 0.5 points behind, which could be noise ("),
        (80, "Against release (90.0%), new gives the same labels."),
    ],
)
def test_standing_with_columns_as_baselines(release, standing):
    frame = pd.DataFrame({"y_true": ["fine"] * 100 + ["fraud"] * 100})
    for name, caught in {"main": 80, "release": release, "new": 80}.items():
        frame[f"pred_{name}"] = [line.split(",")[1] for line in predictions(caught).split()[1:]]
    [further] = classwise.compare(frame, baseline=["main", "release"])._review.further
    assert plain(further.standings["new"]).startswith(standing)


def test_weights_that_only_one_baseline_has_are_not_dropped(report):
    weighted = FILES["main.csv"].replace("\n", ",2\n").replace("y_pred,2", "y_pred,sample_weight")
    outcome = report(f"main.csv release.csv new.csv {BOTH}", FILES | {"main.csv": weighted})
    outcome.assert_refused("only main.csv gives each row's weight, which")


def test_a_candidate_must_remain(report):
    report(f"main.csv release.csv {BOTH}", FILES).assert_refused("no candidate")
