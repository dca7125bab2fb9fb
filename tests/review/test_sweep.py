"""The runs' settings, and the trade-off."""

import pytest

from repositories import predictions
from suites import failures, suite

CAUGHT = {"main": 60, "big": 90, "small": 89, "slow": 70}
INFO = "run,layers,loss,batch,ms\nmain,2,plain,32,10\nbig,12,focal,32,80\nsmall,4,focal,32,12.5\n"
FILES = {f"runs/{run}.csv": predictions(n) for run, n in CAUGHT.items()}
FILES["runs/info.csv"] = INFO + "slow.csv,24,plain,32,200\nother,1,plain,64,1\n"
SWEEP = "runs --run-info runs/info.csv"


@pytest.mark.parametrize("format", ["terminal", "markdown"])
def test_only_what_varies_is_shown(command, format):
    shown = command(f"report {SWEEP} --trade-off ms --format {format}", FILES).out.replace("`", "")
    assert all(word in shown for word in ("layers", "focal", "12.5", "small has the lowest ms"))
    assert "batch" not in shown


def test_no_setting_is_called_shared_unless_every_run_has_it(report, tmp_path):
    for info, is_shared in ((FILES["runs/info.csv"], True), (INFO, False)):
        report(f"{SWEEP} -o r.html --static", FILES | {"runs/info.csv": info})
        assert ("<code>batch</code>" in (tmp_path / "r.html").read_text("utf-8")) == is_shared


def test_trade_off(report):
    assert report(f"{SWEEP} --trade-off ms", FILES).data["trade_off"] == {
        "name": "ms",
        "cheapest_tie": "small",
        "frontier": ["main", "small", "big"],
        "summary": "Of the 2 runs that tie for best, small has the lowest ms: 12.5. "
        "It is 0.5 points behind big, whose own is 80.",
    }


def test_tied_run_without_the_number_is_named(report):
    outcome = report(f"{SWEEP} --trade-off ms", FILES | {"runs/info.csv": INFO.replace("12.5", "")})
    assert outcome.data["trade_off"]["summary"].endswith("ms is not known for small.")
    assert "slow" in outcome.findings["run-info-missing"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (f"{SWEEP} --trade-off mss", "did you mean 'ms'"),
        (f"{SWEEP} --trade-off loss", "holds text"),
        (f"{SWEEP} --require info.ms.high<=5", "no run has"),
        (f"{SWEEP} --require 'info.ms<=5 where site=x'", "cannot read the rule"),
        (f"{SWEEP} -o runs/info.csv", "never overwritten"),
        ("runs/big.csv --trade-off ms", "needs --run-info"),
        ("runs/big.csv --require info.ms<=5", "needs --run-info"),
        ("runs/big.csv --run-info runs/info.csv --require delta.info.ms<=5", "needs a baseline"),
        ("x=runs/big.csv --run-info runs/info.csv", "none of the runs"),
        ("runs/big.csv --run-info twice.csv", "two lines for 'big'"),
    ],
)
def test_refusals(report, arguments, words):
    report(arguments, FILES | {"twice.csv": INFO + "big,1,x,1,1\n"}).assert_refused(words)


def test_with_test_sets(report):
    files = suite(main={"a": 60, "b": 60}, big={"a": 90, "b": 90}, small={"a": 89, "b": 90})
    command = "main big small --test-sets --run-info i.csv --trade-off ms --require info.ms<=50"
    outcome = report(command, files | {"i.csv": INFO})
    assert failures(outcome) == [("info.ms<=50", None)]
    assert outcome.data["trade_off"]["cheapest_tie"] == "small"


def test_comment_has_no_text_that_may_be_a_key(command):
    files = FILES | {"runs/info.csv": INFO.replace("focal", "ab12cd34ef56gh78ij90")}
    comment = command(f"report {SWEEP} --format markdown", files).out
    assert "ab12" not in comment
    assert "`plain`" in comment


def test_the_trade_off_leads_unless_a_baseline_was_asked_about(report):
    against_main = "big beats main by 15.0 points, and no class is clearly worse"
    headline, detail, *_ = report(f"{SWEEP} --trade-off ms", FILES).data["summary"]
    assert headline == "small ties for best, at the lowest ms"
    assert detail.startswith(f"{against_main}. ")
    for option in ("--baseline main", "--fail-on-regression"):
        assert report(f"{SWEEP} --trade-off ms {option}").data["summary"][0] == against_main
