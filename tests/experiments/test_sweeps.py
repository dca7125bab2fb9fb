"""The runs' settings, the trade-off, and the rules on them."""

import pandas as pd
import pytest

import classwise
from classwise.inputs.run_info import HIDDEN, settings
from repositories import predictions
from samples import simulate
from suites import failures, suite

CAUGHT = {"main": 60, "big": 90, "small": 89, "slow": 70}
INFO = "run,layers,loss,batch,ms\nmain,2,plain,32,10\nbig,12,focal,32,80\nsmall,4,focal,32,12.5\n"
FILES = {f"runs/{run}.csv": predictions(n) for run, n in CAUGHT.items()}
FILES["runs/info.csv"] = INFO + "slow.csv,24,plain,32,200\nother,1,plain,64,1\n"
SWEEP = "runs --run-info runs/info.csv"


def test_settings_are_given_back(report):
    models = report(SWEEP, FILES).data["models"]
    assert models["small"]["info"] == {"layers": 4, "loss": "focal", "batch": 32, "ms": 12.5}
    assert models["slow"]["info"]["ms"] == 200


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
        "summary": "Of the 2 runs that tie for best, small has the lowest ms: 12.5 against 80. "
        "It is 0.5 points behind big.",
    }


def test_tied_run_without_the_number_is_named(report):
    outcome = report(f"{SWEEP} --trade-off ms", FILES | {"runs/info.csv": INFO.replace("12.5", "")})
    assert outcome.data["trade_off"]["summary"].endswith("ms is not known for small.")
    assert "slow" in outcome.findings["run-info-missing"]


@pytest.mark.parametrize(
    ("rule", "failed"),
    [
        ("info.ms<=80", ["slow"]),
        ("info.ms<80", ["big", "slow"]),
        ("delta.info.ms<=2.5", ["big", "slow"]),
    ],
)
def test_rules(report, rule, failed):
    checks = report(f"{SWEEP} --require {rule}", FILES).data["gate"]["checks"]
    assert [own["model"] for own in checks if not own["passed"]] == failed


@pytest.mark.parametrize("line", ["", "slow,1,plain,32,\n", "slow,1,plain,32,n/a\n"])
def test_run_without_the_number_fails_its_rule(report, line):
    outcome = report(f"{SWEEP} --require info.ms<=100", FILES | {"runs/info.csv": INFO + line})
    [failed] = (own for own in outcome.data["gate"]["checks"] if not own["passed"])
    assert (failed["value"], failed["message"]) == (None, "slow has no number for ms.")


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


def test_spreadsheet_with_decimal_commas(report):
    files = FILES | {"runs/info.csv": "\ufeffrun;ms;seed\r\nbig;1,5;007\r\nmain;2,25;008\r\n"}
    assert report(SWEEP, files).data["models"]["big"]["info"] == {"ms": 1.5, "seed": "007"}


@pytest.mark.parametrize("shape", [dict, lambda info: pd.DataFrame(info).T])
def test_from_python(shape):
    info = shape({"main": {"ms": 1.5}, "new": {"ms": 3}})
    report = classwise.compare(simulate(), prediction_column=["main", "new"], run_info=info)
    assert report.leaderboard["info.ms"].to_dict() == {"new": 3, "main": 1.5}


def test_with_test_sets(report):
    files = suite(main={"a": 60, "b": 60}, big={"a": 90, "b": 90}, small={"a": 89, "b": 90})
    command = "main big small --test-sets --run-info i.csv --trade-off ms --require info.ms<=50"
    outcome = report(command, files | {"i.csv": INFO})
    assert failures(outcome) == [("info.ms<=50", None)]
    assert outcome.data["trade_off"]["cheapest_tie"] == "small"


@pytest.mark.parametrize(
    ("name", "given", "kept"),
    [
        ("OPENAI_API_KEY", "made-up", HIDDEN),
        ("hubToken", "made-up", HIDDEN),
        ("db.password", "1234", HIDDEN),
        ("command", "train.py --hf-token made-up", HIDDEN),
        ("config", "{'lr': 1, 'secret': 'made-up'}", HIDDEN),
        ("data", "postgresql://me:p@ss@db.test/rows?sig=made-up", "postgresql://db.test/rows"),
        ("tokenizer", "bert-base", "bert-base"),
        ("max_tokens", "512", 512),
        ("first_token_ms", "12.5", 12.5),
    ],
)
def test_secrets_are_dropped_as_they_are_read(name, given, kept):
    assert settings({name: given}) == {name: kept}


def test_comment_has_no_text_that_may_be_a_key(command):
    files = FILES | {"runs/info.csv": INFO.replace("focal", "ab12cd34ef56gh78ij90")}
    comment = command(f"report {SWEEP} --format markdown", files).out
    assert "ab12" not in comment
    assert "`plain`" in comment


@pytest.mark.parametrize("use", ["--trade-off ms", "--require info.ms<=100"])
def test_number_that_may_be_thousands_or_a_fraction(report, use):
    files = FILES | {"i.tsv": "run\tms\nmain\t10\nbig\t1,200\n"}
    runs = "runs/main.csv runs/big.csv --run-info i.tsv"
    report(f"{runs} {use}", files).assert_refused("thousands")
    assert report(runs).data["models"]["big"]["info"] == {"ms": "1,200"}


@pytest.mark.parametrize(
    ("name", "text", "ms"),
    [
        ("i.csv", 'run,ms\nmain,10\nbig,"1,200"\n', 1200),
        ("i.csv", "run;ms\nmain;10,5\nbig;1,200\n", 1.2),
        ("i.csv", "run;ms\nmain;10,5\nbig;1.200\n", 1200),
        ("i.csv", ",run,ms\n0,main,10\n1,big,80\n", 80),
        ("i.json", '{"main": {"ms": 10}, "big": {"ms": 80}}', 80),
        ("i.json", '[{"run": "main", "ms": 10}, {"run": "big", "ms": 80}]', 80),
    ],
)
def test_info_as_people_save_it(report, name, text, ms):
    runs = f"runs/main.csv runs/big.csv --run-info {name} --trade-off ms"
    assert report(runs, FILES | {name: text}).data["models"]["big"]["info"] == {"ms": ms}
