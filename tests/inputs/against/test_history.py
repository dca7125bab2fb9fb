"""`--history` scores the commits that changed the run."""

import pytest

import classwise
from classwise.text import plain
from repositories import commit, git, predictions, with_ids


def values(outcome):
    return [
        own["headline"] and round(own["headline"]["value"], 6) for own in outcome.data["history"]
    ]


def history(count=20):
    return classwise.compare("p.csv", against="main", history=count)._review.history


def test_only_changes_on_the_first_parent_line_count(report, repository):
    first = commit(repository, {"p.csv": predictions(90)})
    commit(repository, {"README.md": "Words"})
    git(repository, "switch", "--create", "change")
    for caught in (10, 80):
        commit(repository, {"p.csv": predictions(caught)})
    git(repository, "switch", "main")
    git(repository, "merge", "--no-ff", "--no-edit", "change")
    commit(repository, {"p.csv": predictions(70)})
    outcome = report("p.csv --against main --history 10", {"p.csv": predictions(60)})
    assert values(outcome) == [0.95, 0.9, 0.85]
    oldest = outcome.data["history"][0]
    assert (oldest["commit"], oldest["rows"], oldest["new_test_set"]) == (first, 200, False)
    assert oldest["headline"]["low"] < 0.95 < oldest["headline"]["high"]
    assert values(report("p.csv --against main --history 2 --metric recall[fraud]")) == [0.8, 0.7]
    assert plain(history().trend) == (
        "Over the last 3 commits, balanced accuracy went 95.0% → 90.0% → 85.0%."
    )


def test_long_trend_is_short(command, repository):
    for caught in range(90, 70, -2):
        commit(repository, {"p.csv": predictions(caught)})
    assert plain(history().trend).endswith("95.0% → … → 90.0% → 89.0% → 88.0% → 87.0% → 86.0%.")


@pytest.mark.parametrize(
    "changed",
    [
        predictions(80, frauds=120),
        with_ids(predictions(80)).replace("r1,", "x1,"),
        with_ids(predictions(80)).replace("r0,fine", "r0,fraud").replace("r199,fraud", "r199,fine"),
    ],
)
def test_line_breaks_where_the_test_set_changed(command, repository, changed):
    header, *rows = with_ids(predictions(85)).splitlines()
    for text in (with_ids(predictions(90)), "\n".join([header, *rows[::-1], ""]), changed):
        commit(repository, {"p.csv": text})
    found = history()
    assert [point.new_test_set for point in found.points] == [False, False, True]
    assert found.reaches_this_test_set
    assert "the one commit since the test set changed" in found.trend


def test_unreadable_version_is_a_gap(report, repository):
    for text in (predictions(90), "nothing\n", None, predictions(80)):
        commit(repository, {"p.csv": text})
    outcome = report("p.csv --against main --history 9 --fail-on-regression")
    assert (outcome.code, values(outcome)) == (0, [0.95, None, None, 0.9])
    unreadable = outcome.data["history"][1]
    assert f"{unreadable['commit'][:7]}:p.csv" in unreadable["problem"]
    assert "deleted p.csv" in outcome.data["history"][2]["problem"]
    assert unreadable["commit"][:7] in outcome.findings["history-gap"]


def test_each_version_has_the_truth_of_its_time(report, repository):
    for truth, answers in (("aabb", "aabb"), ("abbb", "abbb"), ("abbb", "abba")):
        files = {"t.csv": ["y_true", *truth], "p.csv": ["y_pred", *answers]}
        commit(repository, {name: with_ids("\n".join(own)) for name, own in files.items()})
    outcome = report("p.csv --truth t.csv --against main --history 3 --metric accuracy")
    assert values(outcome) == [1, 1, 0.75]
    assert [own["new_test_set"] for own in outcome.data["history"]] == [False, True, False]


def test_renames_and_links_are_followed(report, repository):
    commit(repository, {"old.csv": predictions(90)})
    commit(repository, {"old.csv": None, "p.csv": predictions(88)})
    assert values(report("p.csv --against main --history 5")) == [0.95, 0.94]
    (repository / "latest").symlink_to(".")
    commit(repository)
    commit(repository, {"p.csv": predictions(80)})
    assert values(report("latest/p.csv --against main --history 2")) == [0.94, 0.9]


def test_shallow_clone_says_that_it_is_cut(report, repository, clone):
    for caught in (90, 80, 70):
        commit(repository, {"p.csv": predictions(caught)})
    clone("--depth=2")
    outcome = report("p.csv --against main --history 5")
    assert values(outcome) == [0.9, 0.85]
    assert "shallow" in outcome.findings["history-gap"]


def test_first_pull_request_has_no_history(branch, report):
    branch({}, {"p.csv": predictions(90)})
    assert report("p.csv --against main --history 5").data["history"] == []


@pytest.mark.parametrize(
    ("options", "reason"),
    [("--history 3", "needs --against"), ("--history 0 --against main", "from 1 to 500")],
)
def test_bad_options(report, options, reason):
    report(f"p.csv {options}").assert_refused(reason)
