"""The rules on the runs' measurements."""

import pytest

from repositories import predictions

CAUGHT = {"main": 60, "big": 90, "small": 89, "slow": 70}
INFO = "run,layers,loss,batch,ms\nmain,2,plain,32,10\nbig,12,focal,32,80\nsmall,4,focal,32,12.5\n"
FILES = {f"runs/{run}.csv": predictions(n) for run, n in CAUGHT.items()}
FILES["runs/info.csv"] = INFO + "slow.csv,24,plain,32,200\nother,1,plain,64,1\n"
SWEEP = "runs --run-info runs/info.csv"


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
