"""Each rule of `--fail-on-regression`, and its tolerance."""

import pytest

import classwise

FILES = {
    "main.csv": "y_true,y_pred\na[1]>=2,a[1]>=2 ×90\na[1]>=2,y ×10\ny,y ×100\n",
    "new.csv": "y_true,y_pred\na[1]>=2,a[1]>=2 ×70\na[1]>=2,y ×30\ny,y ×100\n",
}


def test_a_tolerance_needs_a_gate_and_says_when_it_was_used(report):
    report("main.csv new.csv --tolerance 0.2", FILES).assert_refused("--fail-on-regression")
    assert report("main.csv new.csv --tolerance 0.2 --no-fail-on-regression").data["gate"] is None
    [check] = report("main.csv new.csv --tolerance 0.2 --fail-on-regression").data["gate"]["checks"]
    assert "within the tolerance" in check["message"]


def test_a_fall_of_exactly_the_tolerance_passes(report):
    assert report("main.csv new.csv --fail-on-regression --tolerance 0.1", FILES).code == 0
    assert report("main.csv new.csv --fail-on-regression --tolerance 0.099").code == 1


@pytest.mark.parametrize(
    ("small_class", "passes_from"), [("s,s,s ×29\n", 0.16), ("s,big,s ×6\ns,s,s ×23\n", 0.13)]
)
def test_a_gain_in_a_small_class_never_turns_a_pass_into_a_failure(
    report, small_class, passes_from
):
    rows = {"a.csv": f"y_true,pred_main,pred_new\nbig,big,s ×300\nbig,big,big ×692\n{small_class}"}
    assert report(f"a.csv --fail-on-regression --tolerance {passes_from}", rows).code == 0
    assert report(f"a.csv --fail-on-regression --tolerance {passes_from - 0.01}").code == 1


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


@pytest.mark.parametrize(
    ("rows", "broken", "options", "passes"),
    [
        (500, (100, 200), "", False),
        (500, (100, 200), "--tolerance 0.25", True),
        (500, (10, 40), "", True),
        (10, (0, 2), "", True),
    ],
    ids=["a large fall", "within the tolerance", "five points", "noise in the rows too"],
)
def test_a_few_groups_excuse_only_five_points(report, rows, broken, options, passes):
    text = "user_id,y_true,pred_main,pred_new\n"
    for user, count in zip("ab", broken, strict=True):
        for name, other in ("xy", "yx"):
            text += f"{user},{name},{name},{other} ×{count}\n"
            text += f"{user},{name},{name},{name} ×{rows - count}\n"
    data = report(f"a.csv --fail-on-regression {options}", {"a.csv": text}).data
    [check] = data["gate"]["checks"]
    verdict = data["comparisons"]["new"]["verdict"]
    assert (data["groups"], verdict, check["passed"]) == (2, "inconclusive", passes)
    assert passes or check["message"] == (
        "new is 30.0 points worse than main in balanced accuracy, "
        "which the spread between only 2 groups cannot excuse."
    )
