"""Several test sets: how they are found, and that their rows are never pooled."""

import pickle

import numpy as np
import pandas as pd
import pytest

import classwise
from repositories import predictions, with_ids
from samples import ROOT, simulate
from suites import TOPICS, suite

BOTH = "main new --test-sets"
FILES = suite(main={"a": 60, "b": 80}, new={"a": 90, "b": 80})


def mean(outcome, run="main"):
    return outcome.data["models"][run]["headline"]["value"]


def test_each_set_has_its_own_classes_and_counts_the_same(report):
    files = FILES | {"main/topics.csv": TOPICS, "new/topics.csv": TOPICS}
    outcome = report(BOTH, files)
    data = outcome.data
    assert {name: own["chance"] for name, own in data["test_sets"].items()} == pytest.approx(
        {"a": 1 / 2, "b": 1 / 2, "topics": 1 / 3}
    )
    assert mean(outcome) == pytest.approx((0.8 + 0.9 + 0.5) / 3)
    assert data["comparisons"]["new"]["headline"]["value"] == pytest.approx(0.05)
    assert (data["verdict"], data["comparisons"]["new"]["better_on"]) == ("better", ["a"])
    assert (
        data["test_sets"]["a"]["models"] == report("main=main/a.csv new=new/a.csv").data["models"]
    )


@pytest.mark.parametrize(
    ("paths", "sets", "repeats"),
    [
        (["test1.csv", "test2.csv"], ["test1", "test2"], 0),
        (["0.csv", "1.csv"], ["0", "1"], 0),
        (["a/predictions.csv", "b/predictions.csv"], ["a", "b"], 0),
        (["test_set=a/part-0.csv", "test_set=b/part-0.csv"], ["a", "b"], 0),
        (["a-0-of-2.csv", "a-1-of-2.csv", "b.csv", "_draft.csv"], ["a", "b"], 0),
        (["a/seed1.csv", "a/seed2.csv", "b/seed1.csv", "b/seed2.csv"], ["a", "b"], 2),
        (["seed1/a.csv", "seed2/a.csv", "seed1/b.csv", "seed2/b.csv"], ["a", "b"], 2),
        (["a_seed1.csv", "a_seed2.csv", "b_seed1.csv", "b_seed2.csv"], ["a", "b"], 2),
    ],
)
def test_layouts(report, paths, sets, repeats):
    data = report("m --test-sets", {f"m/{path}": predictions(70) for path in paths}).data
    assert list(data["test_sets"]) == sets
    assert len(data["test_sets"][sets[0]]["models"]["m"].get("repeats", [])) == repeats


def test_a_folder_for_each_set_may_hold_the_runs(report):
    files = {f"all/{own}/{run}.csv": predictions(70) for own in "ab" for run in ("main", "new")}
    assert list(report("all --test-sets", files).data["comparisons"]) == ["new"]


def test_a_folder_of_runs_is_not_taken_for_test_sets(report):
    files = {f"all/{name}": text for name, text in FILES.items()}
    report("all --test-sets", files).assert_refused("'main' would be a test set")


@pytest.mark.parametrize("run", ["main", "new"])
def test_run_that_lacks_a_set(report, run):
    files = {name: text for name, text in FILES.items() if name != f"{run}/b.csv"}
    report(BOTH, files).assert_refused(f"'{run}' lacks the test set 'b'")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("main new", "--test-sets"),
        ("main/a.csv --test-sets", "no folder"),
        ("main/a.csv --test-set-column task", "no input has a column 'task'"),
        (f"{BOTH} --test-set-column task", "contradict"),
        (f"{BOTH} --metric recall[none]", "in the test set 'a', "),
    ],
)
def test_refusals(report, arguments, words):
    report(arguments, FILES).assert_refused(words)


def test_repeat_that_lacks_a_set(report):
    files = {f"m/{path}.csv": predictions(70) for path in ("seed1/a", "seed2/a", "seed1/b")}
    report("m --test-sets", files).assert_refused("2 repeats of 'a' and 1 repeat of 'b'")


ANSWERS = {"m/a.csv": "id,pred\n1,x\n2,x\n", "m/b.csv": "id,pred\n2,q\n1,p\n"}
TRUTHS = {"truth/a.csv": "id,label\n1,x\n2,y\n", "truth/b/all.csv": "id,label\n1,p\n2,q\n"}


def test_truth_folder(report):
    assert mean(report("m --test-sets --truth truth", ANSWERS | TRUTHS), "m") == 0.75


def test_truth_has_just_the_runs_sets(report):
    command, more = "m --test-sets --truth truth", {"truth/c.csv": "id,label\n1,x\n"}
    outcome = report(command, ANSWERS | {"truth/a.csv": TRUTHS["truth/a.csv"]})
    outcome.assert_refused("--truth lacks the test set 'b'")
    report(command, TRUTHS | more).assert_refused("'m' lacks the test set 'c'")


LONG = "model,task,y_true,y_pred\n" + "".join(
    f"{run},{task},x,x\n{run},{task},y,{answer}\n"
    for run, task, answer in ["oax", "nay", "nby", "oby"]
)


def test_column_with_one_baseline_whatever_the_order(report):
    data = report("p.csv --test-set-column task", {"p.csv": LONG}).data
    assert [own["baseline"] for own in data["test_sets"].values()] == ["o", "o"]
    assert data["comparisons"]["n"]["headline"]["value"] == 0.25


def test_column_in_which_a_model_lacks_a_set(report):
    outcome = report("p.csv --test-set-column task", {"p.csv": LONG + "o,c,x,x\n"})
    outcome.assert_refused("'n' lacks the test set 'c'")


def test_row_without_a_set(report):
    outcome = report("p.csv --test-set-column task", {"p.csv": LONG + "o,,x,x\n"})
    outcome.assert_refused("names no test set", "row 9")


def test_column_that_only_the_truth_has(report):
    files = {
        "truth.csv": "id,label,usage\n1,x,public\n2,y,public\n3,x,private\n4,y,private\n",
        "m.csv": "id,pred\n4,x\n3,x\n2,y\n1,x\n",
    }
    command = "m.csv --truth truth.csv --test-set-column usage"
    sets = report(command, files).data["test_sets"]
    assert {name: own["models"]["m"]["headline"]["value"] for name, own in sets.items()} == {
        "private": 0.5,
        "public": 1,
    }
    report(command, {"m.csv": files["m.csv"] + "5,x\n"}).assert_refused("1 id that truth.csv lacks")


def test_exported_rows_give_the_same_review(report):
    files = {name: with_ids(text) for name, text in FILES.items()}
    first = report(f"{BOTH} -o rows.csv", files).data
    assert list(pd.read_csv("rows.csv"))[:3] == ["test_set", "id", "y_true"]
    again = report("rows.csv --test-set-column test_set -o again.csv").data
    assert (again["models"], again["comparisons"]) == (first["models"], first["comparisons"])
    assert list(pd.read_csv("again.csv")).count("test_set") == 1


def test_frames_and_mappings():
    frames = {"two": simulate(2, 100), "five": simulate(5, 300)}
    runs = {run: {name: own[run] for name, own in frames.items()} for run in ("main", "new")}
    truth = {name: own["y_true"] for name, own in frames.items()}
    report = classwise.compare(runs, truth=truth, test_sets=True)
    scores = report.per_test_set["balanced_accuracy"]
    assert report.leaderboard.loc["new", "balanced_accuracy"] == pytest.approx(
        np.mean([scores["two", "new"], scores["five", "new"]])
    )
    assert report.per_class.index.names == ["test_set", "model", "class"]
    assert len(report.per_class) == 2 * (2 + 5)
    assert report.rows["test_set"].value_counts().to_dict() == {"five": 300, "two": 100}
    assert pickle.loads(pickle.dumps(report)).to_dict() == report.to_dict()


def test_arrays_cannot_be_split():
    frame = simulate().assign(task=np.arange(400) % 2)
    with pytest.raises(classwise.InputError, match="arrays cannot be split"):
        classwise.compare(frame, test_set_column="task", weight_column=np.ones(400))


def test_a_tools_tasks_are_the_sets(report):
    logs = sorted((ROOT / "tests/inputs/logs/harness").rglob("samples_*"))
    chosen = [log for log in logs if "16-56" in log.name and log.name[8:12] in ("quiz", "star")]
    data = report("a__b --test-sets", {f"a__b/{log.name}": log.read_bytes() for log in chosen}).data
    assert (list(data["test_sets"]), list(data["models"])) == (["quiz", "stars"], ["a/b"])


@pytest.mark.parametrize(
    ("new", "headline"),
    [
        ((90, 40), "new beats main on 1 of 2 test sets, but is 15.0 points worse on b"),
        ((40, 50), "new is 15.0 points worse than main on a, and worse on 1 other"),
        ((90, 72), "new beats main by 5.5 points over 2 test sets, and no set is clearly worse"),
        ((71, 69), "This test cannot tell whether new beats main over 2 test sets"),
        ((70, 70), "new gives the same labels as main on 2 test sets"),
    ],
)
def test_verdict(report, new, headline):
    files = suite(main={"a": 70, "b": 70}, new=dict(zip("ab", new, strict=True)))
    assert report(BOTH, files).data["summary"][0] == headline


def test_verdict_names_where_other_candidates_lose(report):
    files = FILES | suite(odd={"a": 60, "b": 40})
    assert report(f"{BOTH} odd", files).data["summary"][-1] == "odd clearly loses on b (−20.0)."


def test_findings_name_their_set(report):
    files = suite(main={"a": 70, "b": 70}, new={"a": 70, "b": 0})
    found = {own["code"]: own for own in report(BOTH, files).data["findings"]}
    assert found["never-predicted"]["test_set"] == found["test-set-regressed"]["test_set"] == "b"
    assert "On b: new never predicts fraud" in found["never-predicted"]["message"]


def test_comment_and_terminal_show_each_set_as_text(command):
    name = "@all|<b>[red]"
    files = suite(main={"a": 70, name: 70}, new={"a": 90, name: 40})
    comment = command(f"report {BOTH} --format markdown", files).out
    assert "| `@all\\|<b>[red]` | 200 | 2 | 85.0% | 70.0% (−15.0 ▼) |" in comment
    lines = [" ".join(line.split()) for line in command(f"report {BOTH}").out.splitlines()]
    assert f"{name} 200 85.0% 70.0% −15.0 worse" in lines


def test_comment_on_many_sets_keeps_the_one_that_fell(command):
    sets = {f"set{n}": 70 for n in range(40)}
    files = suite(main=sets, new=sets | {"set39": 30})
    comment = command(f"report {BOTH} --format markdown", files).out
    assert "| `set39` |" in comment
    assert "40 test sets, of which 30 are shown" in comment
