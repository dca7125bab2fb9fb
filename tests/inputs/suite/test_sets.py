"""How several test sets are found."""

import numpy as np
import pytest

import classwise
from repositories import predictions
from samples import ROOT, simulate
from suites import suite

BOTH = "main new --test-sets"
FILES = suite(main={"a": 60, "b": 80}, new={"a": 90, "b": 80})


def mean(outcome, run="main"):
    return outcome.data["models"][run]["headline"]["value"]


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


def test_arrays_cannot_be_split():
    frame = simulate().assign(task=np.arange(400) % 2)
    with pytest.raises(classwise.InputError, match="arrays cannot be split"):
        classwise.compare(frame, test_set_column="task", weight_column=np.ones(400))


def test_a_tools_tasks_are_the_sets(report):
    logs = sorted((ROOT / "tests/inputs/logs/harness").rglob("samples_*"))
    chosen = [log for log in logs if "16-56" in log.name and log.name[8:12] in ("quiz", "star")]
    data = report("a__b --test-sets", {f"a__b/{log.name}": log.read_bytes() for log in chosen}).data
    assert (list(data["test_sets"]), list(data["models"])) == (["quiz", "stars"], ["a/b"])
