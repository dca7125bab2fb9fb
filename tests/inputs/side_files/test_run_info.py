"""Reading the runs' settings, without their secrets."""

import pandas as pd
import pytest

import classwise
from classwise.inputs.run_info import HIDDEN, settings
from repositories import predictions
from samples import simulate

CAUGHT = {"main": 60, "big": 90, "small": 89, "slow": 70}
INFO = "run,layers,loss,batch,ms\nmain,2,plain,32,10\nbig,12,focal,32,80\nsmall,4,focal,32,12.5\n"
FILES = {f"runs/{run}.csv": predictions(n) for run, n in CAUGHT.items()}
FILES["runs/info.csv"] = INFO + "slow.csv,24,plain,32,200\nother,1,plain,64,1\n"
SWEEP = "runs --run-info runs/info.csv"


def test_settings_are_given_back(report):
    models = report(SWEEP, FILES).data["models"]
    assert models["small"]["info"] == {"layers": 4, "loss": "focal", "batch": 32, "ms": 12.5}
    assert models["slow"]["info"]["ms"] == 200


def test_spreadsheet_with_decimal_commas(report):
    files = FILES | {"runs/info.csv": "\ufeffrun;ms;seed\r\nbig;1,5;007\r\nmain;2,25;008\r\n"}
    assert report(SWEEP, files).data["models"]["big"]["info"] == {"ms": 1.5, "seed": "007"}


@pytest.mark.parametrize("shape", [dict, lambda info: pd.DataFrame(info).T])
def test_from_python(shape):
    info = shape({"main": {"ms": 1.5}, "new": {"ms": 3}})
    report = classwise.compare(simulate(), prediction_column=["main", "new"], run_info=info)
    assert report.leaderboard["info.ms"].to_dict() == {"new": 3, "main": 1.5}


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
