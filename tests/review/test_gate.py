"""Rules and configuration. tests/cli/cases/gate.toml has the regression rule."""

import pytest

FILES = {
    "main.csv": "y_true,y_pred\na[1]>=2,a[1]>=2 ×90\na[1]>=2,y ×10\ny,y ×100\n",
    "new.csv": "y_true,y_pred\na[1]>=2,a[1]>=2 ×70\na[1]>=2,y ×30\ny,y ×100\n",
}


@pytest.mark.parametrize(
    ("rule", "passes"),
    [
        ("balanced_accuracy>=0.85", True),
        ("balanced_accuracy > .85", False),
        ("delta.balanced_accuracy>=-0.1", True),
        ("delta.macro_f1>=0", False),
        ("recall[a[1]>=2]>=0.7", True),
        ("recall[Y].low>=0.96", True),
        ("recall[*]>=0.71", False),
        ("delta.precision[*]<=0", True),
        ("false_alarms[y]<30", False),
        ("invalid_share<=0", True),
        ("mcc.low>=0.5", True),
        ("delta.mcc.high>=0", False),
    ],
)
def test_rules(report, rule, passes):
    outcome = report(f"main.csv new.csv --require '{rule}'", FILES)
    assert (outcome.data["gate"]["passed"], outcome.code) == (passes, 0 if passes else 1)


@pytest.mark.parametrize(
    ("rule", "word"),
    [
        ('__import__("os").getcwd()>=0', "cannot read"),
        ("accuracy", "quotes"),
        ("accuracy>=nan", "cannot read"),
        ("acuracy>=0.5", "'accuracy'"),
        ("recall>=0.5", "needs a class"),
        ("accuracy[y]>=0.5", "not a class's own"),
        ("accuracy.lo>=0.5", ".low"),
        ("accuracy>=90%", "0.9"),
        ("delta.accuracy>=-2", "-0.02"),
        ("cost<=2", "--costs"),
        ("roc_auc>=0.5", "scores"),
    ],
)
def test_a_rule_that_could_check_nothing(report, rule, word):
    report(f"main.csv new.csv --require '{rule}'", FILES).assert_refused(word)


def test_a_tolerance_needs_a_gate_and_says_when_it_was_used(report):
    report("main.csv new.csv --tolerance 0.2", FILES).assert_refused("--fail-on-regression")
    assert report("main.csv new.csv --tolerance 0.2 --no-fail-on-regression").data["gate"] is None
    [check] = report("main.csv new.csv --tolerance 0.2 --fail-on-regression").data["gate"]["checks"]
    assert "within the tolerance" in check["message"]


def test_two_likely_baselines_are_a_guess(report):
    report("main.csv prod=new.csv --require 'accuracy>=0.5'", FILES).assert_refused("--baseline")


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


def test_every_format_is_written_and_says_what_failed(command, tmp_path):
    outcome = command(
        "report main.csv new.csv --require 'accuracy>=0.9' -o r.html -o r.md -o r.json", FILES
    )
    assert outcome.code == 1
    for text in [outcome.out, *(path.read_text("utf-8") for path in tmp_path.glob("r.*"))]:
        assert "0.85 (0.05 short)" in text
    assert len(list(tmp_path.glob("r.*"))) == 3


def test_flags_win_over_the_configuration(report):
    config = {"pyproject.toml": '[tool.classwise]\nrequire = ["accuracy>=0.9"]\nconfidence = 0.9\n'}
    assert report("main.csv new.csv", FILES | config).code == 1
    outcome = report("main.csv new.csv --require 'accuracy>=0.8'")
    assert (outcome.code, outcome.data["confidence"]) == (0, 0.9)


def test_paths_are_relative_to_the_configuration(report, tmp_path):
    files = {
        "ci/gate.toml": 'truth = "gold.csv"\noutput = ["r.md"]\n',
        "ci/gold.csv": "y_true\nx\ny\n",
        "a.csv": "y_pred\nx\nx\n",
    }
    assert report("a.csv --config ci/gate.toml", files).score() == 0.5
    assert (tmp_path / "ci/r.md").exists()


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("tolerence = 0.1", "'tolerance'"),
        ('fail-on-regression = "no"', "true or false"),
        ("confidence = [0.9]", "a number"),
        ('missing = "dorp"', "'drop'"),
        ("require = ", "TOML"),
        ("[tool.clasbwise]\nfail-on-regression = true", "[tool.classwise]"),
    ],
)
def test_bad_configuration(report, text, word):
    report("main.csv new.csv --config gate.toml", FILES | {"gate.toml": text}).assert_refused(word)
