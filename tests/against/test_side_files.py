"""A baseline from Git goes with the truth, the configuration and the settings of its own time."""

import pytest

from repositories import commit, predictions

GATE = "--against main --fail-on-regression"
SCORES = {"p.csv": "y_true,score\n0,0.1 ×90\n0,0.55 ×10\n1,0.7 ×50\n1,0.95 ×50\n"}


def configured(*lines):
    return {"pyproject.toml": "\n".join(["[tool.classwise]", *lines, ""])}


@pytest.mark.parametrize(
    ("before", "after", "old", "new"),
    [
        (configured("threshold = 0.6"), configured("threshold = 0.9"), 1, 0.75),
        (configured("threshold = 'p=0.6'"), configured("threshold = 'p=0.9'"), 1, 0.75),
        (configured("threshold = 0.6"), configured(), 1, 0.95),
        (configured("threshold = 0.6"), {"pyproject.toml": None}, 1, 0.95),
        ({}, configured("threshold = 0.9"), 0.95, 0.75),
    ],
)
def test_baseline_is_cut_at_its_own_threshold(branch, report, before, after, old, new):
    branch(SCORES | before, after)
    outcome = report(f"p.csv {GATE} --history 2")
    assert (outcome.code, outcome.score("main"), outcome.score("p")) == (1, old, new)
    assert [own["headline"]["value"] for own in outcome.data["history"]] == [old]


def test_a_flag_or_an_uncommitted_configuration_cuts_both(branch, report):
    branch(SCORES)
    assert report(f"p.csv {GATE}", configured("threshold = 0.9")).score("main") == 0.75
    commit(".")
    assert report(f"p.csv {GATE} --threshold 0.6").score("main") == 1


def test_another_configured_column_stops_a_gate(branch, report):
    both = {"p.csv": "y_true,a,b\nx,x,y ×20\ny,y,y ×20\n"}
    branch(both | configured("prediction-column = 'a'"), configured("prediction-column = 'b'"))
    report(f"p.csv {GATE}").assert_refused("--prediction-column")
    assert report(f"p.csv {GATE} --prediction-column b").code == 0


def test_configured_path_starts_at_the_configuration(branch, report, repository, monkeypatch):
    settings = configured("against = ['main:m/p.csv']", "fail-on-regression = true")
    branch({"m/p.csv": predictions(95)} | settings, {"m/p.csv": predictions(40)})
    monkeypatch.chdir(repository / "m")
    assert report("p.csv --config ../pyproject.toml").code == 1


def test_new_truth_stops_a_gate(branch, report):
    answers = "y_pred\nx ×30\ny ×10\n"
    old = {"p.csv": "y_pred\nx ×20\ny ×20\n", "t.csv": "y_true\nx ×20\ny ×20\n"}
    branch(old, {"p.csv": answers, "v2.csv": answers.replace("pred", "true")})
    report(f"p.csv --truth v2.csv {GATE}").assert_refused("--test-set-tolerance 1")
    for options in ("--against main", f"{GATE} --test-set-tolerance 1"):
        assert "new-truth" in report(f"p.csv --truth v2.csv {options}").findings
    assert "new-truth" not in report("p.csv --truth t.csv --against main").findings


@pytest.mark.parametrize("name", ["old.jsonl", "old.txt"])
def test_deleted_data_beside_a_new_run_may_be_its_old_self(branch, report, name):
    branch({name: '{"y_true": 1}\n' * 20}, {name: None, "v2.csv": predictions(40)})
    report(f"v2.csv {GATE}").assert_refused(f"deletes {name}")


def test_run_info_is_read_at_the_revision(branch, report):
    branch({"p.csv": predictions(90), "i.csv": "run,ms\np,40\n"}, {"i.csv": "run,ms\np,90\n"})
    outcome = report("p.csv --against main --run-info i.csv --require delta.info.ms<=5")
    assert [(own["passed"], own["value"]) for own in outcome.data["gate"]["checks"]] == [
        (False, 50)
    ]
