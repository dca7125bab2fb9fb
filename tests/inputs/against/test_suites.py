"""A folder of test sets, with its baseline and its history from Git."""

import pytest

from repositories import commit, predictions, with_ids
from suites import failures, suite

FLAG = "--fail-on-regression"
GATE = f"p --test-sets --against main {FLAG}"
BASE = suite(p={"a": 60, "b": 80})


def test_fall_on_one_set(report, branch):
    branch(BASE, suite(p={"a": 100, "b": 60}))
    assert failures(report(GATE)) == [(FLAG, "b")]


def test_without_the_flag(report, branch):
    branch(BASE)
    report("p --against main").assert_refused("--test-sets")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"p/b.csv": None}, "'p' lacks the test set 'b'"),
        ({"p/c.csv": predictions(1)}, "'main' lacks the test set 'c'"),
    ],
)
def test_set_on_one_side_only(report, branch, change, words):
    branch(BASE, change)
    report(GATE).assert_refused(words)
    report(GATE).assert_refused("git archive")


def test_first_pull_request_keeps_its_floors(report, branch):
    branch({"README.md": "Hello"}, BASE)
    outcome = report(f"{GATE} --require recall[fraud]>=0.7")
    assert failures(outcome) == [("recall[fraud]>=0.7", "a")]
    assert outcome.data["gate"]["skipped"] == [{"rule": FLAG, "baseline": "main"}]
    assert "no-baseline" in outcome.findings


def test_committed_truth_that_relabels_one_set(report, branch):
    truth = "id,label\n" + "".join(f"r{n},{'xy'[n % 2]}\n" for n in range(40))
    answers = truth.replace("label", "pred")
    files = {"p/a.csv": answers, "p/b.csv": answers, "t/a.csv": truth, "t/b.csv": truth}
    branch(files, {"t/b.csv": truth.replace(",x", ",y", 10)})
    assert failures(report(f"{GATE} --truth t")) == [("--test-set-tolerance", "b")]


def test_history_is_the_mean_and_breaks_where_a_set_is_added(report, repository):
    for files in (suite(p={"a": 60}), suite(p={"b": 80}), suite(p={"a": 70})):
        commit(repository, files)
    history = report("p --test-sets --against main --history 5").data["history"]
    assert [own["headline"]["value"] for own in history] == pytest.approx([0.8, 0.85, 0.875])
    assert [own["new_test_set"] for own in history] == [False, True, False]


def test_column(report, branch):
    def rows(caught):
        header, *lines = with_ids(predictions(caught)).splitlines()
        same = with_ids(predictions(80)).splitlines()[1:]
        return "\n".join([f"task,{header}", *(f"a,{x}" for x in same), *(f"b,{x}" for x in lines)])

    branch({"p.csv": rows(80)}, {"p.csv": rows(50)})
    assert (FLAG, "b") in failures(report(f"p.csv --test-set-column task --against main {FLAG}"))
