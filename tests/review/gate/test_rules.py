"""The rules of `--require`, and what a gate says of them."""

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


def test_two_likely_baselines_are_a_guess(report):
    report("main.csv prod=new.csv --require 'accuracy>=0.5'", FILES).assert_refused("--baseline")


def test_every_format_is_written_and_says_what_failed(command, tmp_path):
    outcome = command(
        "report main.csv new.csv --require 'accuracy>=0.9' -o r.html -o r.md -o r.json", FILES
    )
    assert outcome.code == 1
    for text in [outcome.out, *(path.read_text("utf-8") for path in tmp_path.glob("r.*"))]:
        assert "0.85 (0.05 short)" in text
    assert len(list(tmp_path.glob("r.*"))) == 3
