"""What version 0.1.0 wrote and read keeps its meaning: JSON schema 1, and the configuration."""

import json
import shutil
import tomllib
from fnmatch import fnmatchcase

import pandas as pd
import pytest

from samples import ROOT

RECORD = ROOT / "tests" / "schema_1"
COMMANDS = tomllib.loads((RECORD / "commands.toml").read_text("utf-8"))

# These keep their type but not their value. Each has an upgrade step in the changelog.
CHANGED = [
    # Sentences are reworded.
    "*/summary",
    "*/sections/*",
    "*/message",
    # The examples are the most confident rows. A test below checks them.
    "*/broken_examples",
    # The gate's second look gives the change in the headline. A test below checks it.
    "classes/gate/checks/0/value",
    # With repeats, a metric is the mean of their values, and a change's margin pools their spread.
    *(f"repeats/models/*/{name}/value" for name in ("f1", "macro_f1", "mcc", "kappa")),
    *(f"repeats/comparisons/*/{key}" for key in ("low", "high", "least_certain_class")),
]
# This finding is now about a candidate, and no longer about whichever run ranks first.
RAISED_ANEW = "metrics-disagree"


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    shutil.copytree(RECORD / "inputs", tmp_path, dirs_exist_ok=True)


def recorded(name):
    return json.loads((RECORD / "reports" / f"{name}.json").read_text("utf-8"))


def with_findings_by_name(report):
    """Findings have another order now, so they are matched by their code and model."""
    findings = [each for each in report.get("findings", []) if each["code"] != RAISED_ANEW]
    by_name = {f"{finding['code']} {finding['model']}": finding for finding in findings}
    assert len(by_name) == len(findings)
    return report | {"findings": by_name}


def differences(old, new, path):
    """Yield each place where the new value does not keep the old one. It may have more keys."""
    if type(old) is not type(new):
        yield f"{path} was {old!r}, and is of another type: {new!r}"
    elif any(fnmatchcase(path, pattern) for pattern in CHANGED):
        return
    elif isinstance(old, dict):
        for key in old:
            if key in new:
                yield from differences(old[key], new[key], f"{path}/{key}")
            else:
                yield f"{path}/{key} is gone"
    elif isinstance(old, list) and len(old) == len(new):
        for place, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{path}/{place}")
    elif new != (pytest.approx(old, abs=1e-9) if isinstance(old, float) else old):
        yield f"{path} was {old!r}, and is {new!r}"


def assert_keeps(name, new):
    old = recorded(name)
    assert list(differences(with_findings_by_name(old), with_findings_by_name(new), name)) == []
    assert list(new.get("models", [])) == list(old.get("models", []))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_key_keeps_its_type_and_value(command, name):
    assert_keeps(name, command(f"{COMMANDS[name]} --format json").data)


def test_the_gates_old_value_follows_from_the_large_classes(command):
    """Two of the six classes have at least 30 rows."""
    data = command(f"{COMMANDS['classes']} --format json").data
    change = data["comparisons"]["new"]
    assert data["gate"]["checks"][0]["value"] == change["balanced_accuracy"]["value"]
    old_value = recorded("classes")["gate"]["checks"][0]["value"]
    assert change["large_classes"]["value"] * 2 / 6 == pytest.approx(old_value)


def test_broken_examples_are_still_ids_of_broken_rows(command):
    main, new = (pd.read_csv(f"classes_{run}.csv", index_col="id") for run in ("main", "new"))
    broken = main.index[(main["y_pred"] == main["y_true"]) & (new["y_pred"] != new["y_true"])]
    data = command(f"{COMMANDS['classes']} --format json").data
    examples = data["comparisons"]["new"]["broken_examples"]
    assert examples
    assert set(examples) <= set(broken)


def test_a_configuration_gives_the_report_that_it_gave(report):
    configuration = """
        [tool.classwise]
        slice = ["site"]
        costs = "costs.csv"
        beta = 2
        prevalence = ["f=0.01"]
        title = "Review"
        notes = "notes.txt"
        fail-on-regression = true
        tolerance = 0
        require = ["recall[b].low>=0.5", "delta.accuracy.high>=-0.5", "top_3>=0.8"]
    """
    outcome = report("main=classes_main.csv new=classes_new.csv", {"pyproject.toml": configuration})
    assert outcome.code == 1
    assert_keeps("classes", outcome.data)
