"""Each rule of `--fail-on-regression`, and the check that the test set is still the same."""

import pandas as pd
import pytest

import classwise

HEADER = "y_true,pred_main,pred_new\n"


def trade(name, other, rows, fixed=0, broken=0, wrong=0):
    """Write a class's rows. A mistake names the other class."""
    kinds = {
        (other, name): fixed,
        (name, other): broken,
        (other, other): wrong,
        (name, name): rows - fixed - broken - wrong,
    }
    return "".join(f"{name},{old},{new} ×{n}\n" for (old, new), n in kinds.items())


@pytest.fixture
def gate(report):
    def run(rows, options=""):
        outcome = report(f"a.csv --fail-on-regression {options}", {"a.csv": HEADER + rows})
        [check] = outcome.data["gate"]["checks"]
        assert outcome.code == (0 if check["passed"] else 1)
        return check

    return run


@pytest.mark.parametrize(("broken", "suggests_repeats"), [(20, True), (100, False)])
def test_a_clear_fall_fails_and_a_small_one_suggests_repeats(gate, broken, suggests_repeats):
    check = gate(trade("x", "y", 1000, broken=broken) + trade("y", "x", 1000))
    assert not check["passed"]
    assert check["message"].startswith(
        f"new is {broken / 20} points worse than main in balanced accuracy, "
        "which is more than noise"
    )
    assert ("repeats of the baseline" in check["message"]) == suggests_repeats


@pytest.mark.parametrize(("tolerance", "passes"), [(40, True), (39, False)])
def test_the_tolerance_is_in_the_headlines_unit(gate, tolerance, passes):
    rows = trade("x", "y", 500, broken=40) + trade("y", "x", 500)
    check = gate(rows, f"--metric false_alarms[y] --tolerance {tolerance}")
    assert (check["passed"], check["value"], check["bound"]) == (passes, 40, tolerance)
    assert ("within the tolerance of 40 rows" in check["message"]) == passes


BIG = trade("big", "small", 992, 10, 109)
HIDDEN, TRADED = BIG + trade("small", "big", 30, 2, 1), BIG + trade("small", "big", 30, 7, 0)
STEADY = "".join(trade(f"c{n}", f"c{(n + 1) % 99}", 30, 2, 2) for n in range(99))
COLLAPSED = STEADY + trade("rare", "c0", 8, broken=7, wrong=1)


@pytest.mark.parametrize(
    ("rows", "change", "look", "message"),
    [
        (
            HIDDEN,
            -0.033233,
            (-0.085704, -0.112933, -0.059010),
            "With each class counted by how well it is measured, "
            "new is 8.6 points worse than main (likely 5.9 to 11.3).",
        ),
        (
            TRADED,
            0.066767,
            (-0.064531, -0.091745, -0.035168),
            "new is not clearly worse than main.",
        ),
        (
            COLLAPSED,
            -0.008750,
            (-0.002518, -0.017838, 0.012806),
            "With new, a class has collapsed: rare (0 of 8 rows right, down from 7).",
        ),
    ],
    ids=["a hidden fall", "a good trade", "a collapse"],
)
def test_worked_examples(gate, rows, change, look, message):
    check = gate(rows)
    assert (check["passed"], check["message"]) == (rows is TRADED, message)
    assert check["value"] == pytest.approx(change, abs=1e-6)
    evaluation = classwise.compare("a.csv", fail_on_regression=True)._review.evaluation
    got = evaluation.comparisons["new"].by_evidence
    assert (got.value, got.low, got.high) == pytest.approx(look, abs=1e-6)


def test_no_tolerance_excuses_a_collapse_under_any_headline(gate):
    assert "collapsed" in gate(COLLAPSED, "--metric macro_f1 --tolerance 0.5")["message"]


@pytest.mark.parametrize(
    "rare",
    [trade("rare", "c0", 4, broken=4), trade("rare", "c0", 20, broken=14)],
    ids=["under five rows", "over a quarter left"],
)
def test_what_is_no_collapse(gate, rare):
    assert gate(STEADY + rare)["passed"]


def test_a_collapse_passes_where_the_verdict_is_better(gate):
    rows = trade("x", "y", 900, fixed=300) + trade("y", "x", 20, broken=20) + trade("z", "x", 50)
    assert gate(rows, "--metric accuracy")["passed"]


def test_a_constant_answer_fails_however_small_the_class(gate):
    rows = trade("ok", "bad", 200, fixed=40) + trade("bad", "ok", 3, broken=1, wrong=2)
    assert gate(rows)["message"] == (
        "new is 6.7 points worse than main in balanced accuracy, and gives one answer to every row."
    )
    assert gate(rows, "--tolerance 0.07")["passed"]


@pytest.mark.parametrize(
    ("rows", "passes", "message"),
    [
        ("x,x,x ×9\ny,y,x ×2\n", False, "With new, MCC is undefined."),
        ("x,x,x ×9\ny,x,x ×2\n", False, "With new, MCC is undefined."),
        (
            "x,x,x ×9\ny,x,y ×2\n",
            True,
            "With main, MCC is undefined, so new is not compared in it.",
        ),
    ],
    ids=["the candidate's", "both", "the baseline's"],
)
def test_an_undefined_headline(gate, rows, passes, message):
    check = gate(rows, "--metric mcc")
    assert (check["passed"], check["message"]) == (passes, message)


def seed(wrong):
    return "y_true,y_pred\n" + "".join(
        f"{name},{other} ×{wrong}\n{name},{name} ×{500 - wrong}\n" for name, other in ("xy", "yx")
    )


@pytest.mark.parametrize(
    ("wrong", "options", "passes"),
    [((230, 285), "", False), ((230, 285), "--tolerance 0.41", True), ((35, 70), "", True)],
)
def test_a_wide_spread_between_repeats_excuses_only_five_points(report, wrong, options, passes):
    files = {"main.csv": seed(30)} | {f"new/seed{n}.csv": seed(own) for n, own in enumerate(wrong)}
    data = report(f"main.csv new --fail-on-regression {options}", files).data
    [check] = data["gate"]["checks"]
    assert (data["comparisons"]["new"]["verdict"], check["passed"]) == ("inconclusive", passes)
    assert passes or check["message"] == (
        "On average new is 45.5 points worse than main in balanced accuracy, "
        "which no spread between repeats excuses."
    )


@pytest.mark.parametrize("metric", ["mcc", "precision[y]"])
def test_a_headline_that_one_repeat_lacks_fails(report, metric):
    constant = "y_true,y_pred\nx,x ×500\ny,x ×500\n"
    files = {"main.csv": seed(30), "new/seed0.csv": seed(10), "new/seed1.csv": constant}
    outcome = report(f"main.csv new --fail-on-regression --metric {metric}", files)
    assert outcome.code == 1
    assert "undefined in at least one repeat" in outcome.data["gate"]["checks"][0]["message"]
    assert outcome.data["summary"][1].startswith("It is undefined for a repeat of new,")


@pytest.fixture
def main():
    """The first 40 of 400 rows are wrong, and the last 12 are of a rare class."""
    truth = ["x", "y"] * 194 + ["rare"] * 12
    predicted = ["y", "x"] * 20 + truth[40:]
    return pd.DataFrame({"id": range(1000, 1400), "y_true": truth, "y_pred": predicted})


def failures(main, new, **options):
    """Gate as the docs advise where the test set may change, with the candidate's own truth."""
    options = {"truth": new, "missing": "drop", "fail_on_regression": True} | options
    checks = classwise.compare({"main": main, "new": new}, **options).to_dict()["gate"]["checks"]
    return [check["message"] for check in checks if not check["passed"]]


CHANGED = (
    "The test set has changed: new lacks or relabels 40 of the baseline's 400 rows (10.0%), "
    "and 5% is allowed."
)


@pytest.mark.parametrize(
    "cheat",
    [
        lambda main: main[40:],
        lambda main: main.assign(y_true=main["y_pred"]),
        lambda main: main.assign(y_true=main["y_true"].where(main.index >= 40)),
    ],
    ids=["cut to the easy rows", "overwritten", "blanked"],
)
def test_a_changed_test_set_fails_any_gate(main, cheat):
    new = cheat(main)
    assert failures(main, new) == [CHANGED]
    assert failures(main, new, fail_on_regression=False, require="accuracy>=0.5") == [CHANGED]
    assert failures(main, new, test_set_tolerance=0.1) == []
    assert failures(main, new, unpaired=True) == []


def test_a_truth_that_was_cut_too_hides_no_rows(main):
    assert failures(main.drop(columns="y_true"), main[40:]) == [CHANGED]


def test_rows_that_nobody_has_labelled_are_not_lost(main):
    unlabelled = main.drop(columns="y_true")
    assert failures(unlabelled, unlabelled, truth=main[40:][["id", "y_true"]]) == []


def test_added_rows_and_a_few_removed_ones_pass(main):
    assert failures(main[100:], main) == []
    assert failures(main, main[20:]) == []


def test_a_counted_line_is_lost_with_all_its_rows(main):
    counted = main.assign(k=[101] + [1] * 399)
    [message] = failures(counted, counted[1:], count_column="k")
    assert "101 of the baseline's 500 rows" in message


def test_a_class_may_lose_half_its_rows_and_no_more(main):
    assert failures(main, main[:-6]) == []
    [message] = failures(main, main[:-7])
    assert "7 of the baseline's 12 rows of rare (58.3%), and 50% is allowed" in message


def test_without_ids_other_class_sizes_are_refused(main):
    main = main.drop(columns="id")
    with pytest.raises(classwise.InputError, match="not one test set"):
        failures(main, main[40:], truth=None)


def test_a_floor_holds_on_all_the_candidates_rows(main):
    assert failures(main[40:], main, require=["accuracy>=0.95", "delta.accuracy>=0"]) == [
        "With new, on all its 400 rows, plain accuracy is 0.9 (0.05 short)."
    ]


def test_a_floor_on_every_class_covers_those_of_both_runs(main):
    missed = main.assign(y_pred=main["y_pred"].mask(main.index >= 391, "x"))
    [new_class] = failures(main[:-12], missed, require="recall[*]>=0.5")
    assert "0.25 for rare" in new_class
    [lost] = failures(main, main[:-12], truth=None, unpaired=True, require="recall[*]>=0.5")
    assert "undefined for rare" in lost
