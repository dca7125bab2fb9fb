"""A baseline from Git goes with the truth, the configuration and the settings of its own time."""

import pytest

from repositories import commit, predictions, with_ids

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


SENTENCES = "y_true,y_pred\ncat,cat and no dog ×20\ndog,dog ×20\n"
NUMBERS = "y_true,y_pred\ncat,0 ×20\ndog,1 ×15\ndog,0 ×5\n"
WORDS = "y_true,score\nok,0.1 ×20\nbad,0.9 ×20\n"


@pytest.mark.parametrize(
    ("rows", "option", "before", "after", "old"),
    [
        (SENTENCES, "extract", "'first'", "'last'", 1),
        (NUMBERS, "label-names", "['cat', 'dog']", "['dog', 'cat']", 0.875),
        (WORDS, "positive", "'bad'", "'ok'", 1),
    ],
)
def test_todays_way_to_make_labels_never_changes_a_baseline(
    branch, report, repository, rows, option, before, after, old
):
    then, now = (configured(f"{option} = {value}") for value in (before, after))
    branch({"p.csv": rows} | then, now)
    for options in (GATE, "--against main"):
        report(f"p.csv {options}").assert_refused(f"--{option} has changed since main")
    commit(repository, {"p.csv": rows + rows.splitlines()[-1].partition(" ×")[0] + "\n"})
    history = report("p.csv --against HEAD --history 2").data["history"]
    assert history[0]["headline"]["value"] == old


def test_a_committed_file_of_names_that_changed_with_the_model(branch, report):
    swapped = "y_true,y_pred\ncat,1 ×20\ndog,0 ×5\ndog,1 ×15\n"
    branch({"p.csv": NUMBERS, "n.txt": "cat\ndog\n"}, {"p.csv": swapped, "n.txt": "dog\ncat\n"})
    report(f"p.csv --label-names n.txt {GATE}").assert_refused("--label-names has changed")


@pytest.mark.parametrize(
    ("rows", "before", "after"),
    [
        (SENTENCES, configured(), configured("extract = 'first'")),
        (predictions(90), configured("positive = 'fine'"), configured("positive = 'fraud'")),
    ],
)
def test_an_option_that_takes_no_answer_from_the_baseline_may_change(
    branch, report, rows, before, after
):
    branch({"p.csv": rows} | before, after)
    assert report(f"p.csv {GATE}").code == 0


def answers(caught, column="y_pred"):
    return with_ids("\n".join([column, *["fraud"] * caught, *["fine"] * (200 - caught)]))


OLD = {"p.csv": answers(95), "t.csv": answers(100, "y_true")}
AGREEING = answers(40, "y_true")


@pytest.mark.parametrize("is_on_main", [True, False])
def test_the_old_truth_is_the_one_that_the_revision_configured(branch, report, is_on_main):
    other = {"u.csv": AGREEING}
    base = OLD | configured("truth = 't.csv'") | (other if is_on_main else {})
    branch(base, {"p.csv": answers(40)} | configured("truth = 'u.csv'"))
    assert report(f"p.csv {GATE}", other).code == 1


def test_the_old_truth_is_the_column_that_the_revision_configured(branch, report):
    rows = "a,b,y_pred\nfine,fine,fine ×100\nfraud,fraud,fraud ×40\nfraud,fine,{} ×60\n"
    before, after = (configured(f"truth-column = '{name}'") for name in "ab")
    branch({"p.csv": rows.format("fraud")} | before, {"p.csv": rows.format("fine")} | after)
    assert report(f"p.csv {GATE}").code == 1


def test_an_uncommitted_truth_cannot_stand_in_for_a_deleted_one(branch, report, repository):
    branch(OLD, {"p.csv": answers(40)})
    gate, made = f"p.csv --truth made.csv {GATE}", {"made.csv": AGREEING}
    assert "not committed" in report(gate, made).findings["new-truth"]
    (repository / "made.csv").unlink()
    commit(repository, {"t.csv": None})
    report(gate, made).assert_refused("deletes t.csv", "--test-set-tolerance 1")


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
