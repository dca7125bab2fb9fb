"""The docs' commands and examples run, and their tables agree with the code."""

import json
import re
import shutil
from types import SimpleNamespace

import duckdb
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.naive_bayes import GaussianNB

import classwise
from classwise.inputs.names import NAMES, Strength
from classwise.inputs.schema.schema import UNUSED
from classwise.metrics.catalogue import METRICS
from samples import ROOT, SAMPLES

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), SAMPLES / "README.md"]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


# tests/publish runs the commands that need Git or a server.
COMMANDS = [
    line.removeprefix("classwise ")
    for page in sorted(PAGES)
    for block in blocks(page, "sh")
    for line in block.splitlines()
    if re.match("classwise (report|score)", line) and not re.search("git show|--against", line)
]


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SAMPLES, "sample_runs")
    shutil.copy("sample_runs/faults/main.csv", "main.csv")
    shutil.copy("sample_runs/faults/weighted.csv", "candidate.csv")


@pytest.mark.parametrize("line", COMMANDS)
def test_commands(command, request, line):
    if ".pdf" in line:
        request.getfixturevalue("pango")
    outcome = command(line)
    assert outcome.code == 0, outcome.error


def test_python_examples(capsys):
    exec("\n".join(blocks("docs/python.md", "python")), {})
    assert capsys.readouterr().out.startswith("weighted beats main")


@pytest.mark.parametrize("example", blocks("docs/inputs.md", "python"))
def test_saving_predictions(example):
    """NumPy's arrays stand in for tensors, and a function for the `Trainer`."""
    features, truth = load_wine(return_X_y=True, as_frame=True)
    model = GaussianNB().fit(features, truth)
    logits, labels = model.predict_joint_log_proba(features), truth.to_numpy()
    trainer = SimpleNamespace(predict=lambda _: (logits, labels, {}))
    names = {"X_test": features, "y_test": truth, "model": model, "test_set": None}
    exec(example, names | {"pd": pd, "logits": logits, "labels": labels, "trainer": trainer})
    assert classwise.compare("candidate.csv").leaderboard["accuracy"].item() == model.score(
        features, truth
    )


def test_the_warehouse_query(report):
    main, candidate = pd.read_csv("main.csv"), pd.read_csv("candidate.csv")
    database = duckdb.connect()
    database.register(
        "predictions", main.assign(pred_main=main["y_pred"], pred_candidate=candidate["y_pred"])
    )
    database.sql(*blocks("docs/inputs.md", "sql")).write_csv("counts.csv")
    counted, rows = (
        report("counts.csv --count-column n --slice site"),
        report("main.csv candidate.csv --slice site"),
    )
    assert counted.data["summary"] == rows.data["summary"]
    assert counted.data["sections"]["slices"] == rows.data["sections"]["slices"]


def test_the_table_of_names_is_the_codes():
    page = " ".join((ROOT / "docs/inputs.md").read_text("utf-8").split())
    for role, by_strength in NAMES.items():
        cells = [
            " ".join(f"`{name}`" for name in by_strength.get(strength, "").split())
            for strength in (Strength.STRONG, Strength.USUAL, Strength.WEAK)
        ]
        assert " ".join(f"| {role.capitalize()} | {' | '.join(cells)} |".split()) in page


def test_the_table_of_metrics_is_the_codes():
    page = (ROOT / "docs/report.md").read_text("utf-8")
    table = page.partition("## The headline")[2].partition("##")[0]
    names = " ".join(re.findall(r"(?m)^\| (`.*?) \|", table))
    documented = {
        name: (brackets == "[CLASS]", bool(arrow))
        for name, brackets, arrow in re.findall(r"`(\w+)([^`]*)`( ↓)?", names)
    }
    assert documented == {
        name: (metric.per_class, metric.lower_is_better) for name, metric in METRICS.items()
    }


def test_every_finding_is_documented():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    table = (
        (ROOT / "docs/report.md").read_text("utf-8").partition("## Findings")[2].partition("##")[0]
    )
    documented = set(re.findall(r"`(\w[\w-]+)`", table))
    codes = re.findall(r'(?:Finding|Note|cls)\(\s*(?:code=)?"([\w-]+)"', source)
    assert {*codes, *(code for code, _ in UNUSED.values())} == documented


def test_every_key_of_the_json_is_documented():
    frame = pd.DataFrame({"y_true": [0, 0, 1], "prob": [0.1, 0.6, 0.7], "site": "north"})
    options = {
        "slice": "site",
        "beta": 2,
        "prevalence": "1=0.1",
        "costs": pd.DataFrame([[0, 1], [1, 0]]),
    }
    report = classwise.compare({"main": frame, "new": frame}, fail_on_regression=True, **options)
    found = classwise.compare("sample_runs/messages", find_slices=True).to_dict()
    of_rows = [found[key] for key in ("found_slices", "slice_search", "labels_to_check")]
    info = {"main": {"site": 1}, "new": {"site": 2}}
    runs = {run: {"north": frame} for run in info}
    suite = classwise.compare(runs, test_sets=True, run_info=info, trade_off="site")
    keys = set(re.findall(r'"(\w+)":', report.to_json() + suite.to_json() + json.dumps(of_rows)))
    documented = set(re.findall(r"`(\w+)`", (ROOT / "docs/json.md").read_text("utf-8")))
    assert keys - documented == {
        "0",
        "1",
        "main",
        "site",
        "north",
        "truth",
        "score",
        "slice",
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [
                heading.lower().replace(" ", "-").replace("`", "") for heading in headings
            ]
