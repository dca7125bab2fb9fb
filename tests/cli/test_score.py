import pytest


def test_the_calculator_agrees_with_the_report(command, report):
    calculated = command("score cat=6/8 dog=970/992 --format json").data
    rows = "y_true,y_pred\ncat,cat ×6\ncat,dog ×2\ndog,dog ×970\ndog,cat ×22\n"
    reported = report("a.csv", {"a.csv": rows}).data["models"]["a"]
    for metric in ("balanced_accuracy", "accuracy", "adjusted_balanced_accuracy"):
        assert calculated[metric] == reported[metric]
    assert calculated["classes"]["cat"]["recall"] == reported["classes"]["cat"]["recall"]


def test_what_is_undefined_says_why(command):
    lines = [
        " ".join(line.split())
        for line in command("score --tp 9 --fn 1 --fp 0 --tn 0").out.splitlines()
    ]
    assert "Sensitivity 90.0% 59.6 to 98.2" in lines
    assert {"Specificity – no rows", "Adjusted accuracy – undefined: one class"} <= set(lines)


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        ("", "either"),
        ("--tp 1 --fn 1", "either"),
        ("1/2 --tp 1", "either"),
        ("0.5/1", "0.5/1"),
        ("0/0", "at least 1"),
        ("a=1/2 a=1/3", "twice"),
    ],
)
def test_bad_counts(command, arguments, word):
    command(f"score {arguments}").assert_refused(word)
