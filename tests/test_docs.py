"""The docs' commands and examples run, and their tables agree with the code."""

import json
import re
import shutil
import tomllib
from collections import defaultdict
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
from repositories import commit, git, predictions
from samples import ROOT, SAMPLES, write_files
from tools import unavailable

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), SAMPLES / "README.md"]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def on_every_page(language):
    return [block for page in sorted(PAGES) for block in blocks(page, language)]


LINES = [
    line.partition("#")[0].strip()
    for block in on_every_page("sh")
    for line in block.splitlines()
    if line and not line.startswith("#")
]
COMMANDS = [line for line in LINES if re.match("classwise (report|score)", line)]


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    """The sample runs, and the files that the examples take for the reader's own."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SAMPLES, "sample_runs")
    shutil.copy("sample_runs/faults/main.csv", "main.csv")
    shutil.copy("sample_runs/faults/weighted.csv", "candidate.csv")
    write_files(tmp_path, {"scores.csv": "y_true,prob\n0,0.1\n1,0.3\n"})
    for seed in (1, 2, 3):
        write_files(tmp_path, {f"main/seed{seed}.csv": predictions(70 + seed)})
        write_files(tmp_path, {f"candidate/seed{seed}.csv": predictions(80 + seed)})


@pytest.fixture
def repository(tmp_path):
    git(tmp_path, "init", "--quiet")
    git(tmp_path, "tag", "v1.0", commit(tmp_path, {"predictions.csv": predictions(60)}))
    base = commit(tmp_path, {"predictions.csv": predictions(70)})
    git(tmp_path, "update-ref", "refs/remotes/origin/main", base)
    commit(tmp_path, {"predictions.csv": predictions(80)})


@pytest.fixture
def mlflow_store(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("DO_NOT_TRACK", "true")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/mlflow.db")
    try:
        from mlflow.tracking import MlflowClient
    except ImportError:
        unavailable("MLflow")
    client = MlflowClient()
    experiment = client.create_experiment("churn", str(tmp_path / "artifacts"))
    for name, caught in {"production": 70, "wide": 80}.items():
        run = client.create_run(experiment, run_name=name).info.run_id
        client.log_text(run, predictions(caught), "predictions.csv")
        client.log_metric(run, "latency_ms", caught)
        client.set_terminated(run)


@pytest.mark.parametrize("line", COMMANDS)
def test_commands(command, request, line):
    needs = {".pdf": "pango", "--against": "repository", "--mlflow": "mlflow_store"}
    for word, fixture in needs.items():
        if word in line:
            request.getfixturevalue(fixture)
    outcome = command(line.removeprefix("classwise "))
    assert outcome.code == 0, outcome.error


def test_no_example_escapes_the_tests():
    assert set(LINES) - set(COMMANDS) == {
        "make demo",  # .ci/run runs both.
        "make test",
        "classwise comment report.md",  # tests/publish runs it, and the YAML, against a stand-in.
        "export MLFLOW_TRACKING_URI=sqlite:///mlflow.db",
    }
    pages_with = defaultdict(set)
    for page in PAGES:
        for language in re.findall(r"(?s)```(\w*)\n.*?```", page.read_text("utf-8")):
            pages_with[language].add(page.name)
    assert pages_with.keys() == {"sh", "toml", "python", "sql", "yaml", "csv", "text"}
    assert pages_with["python"] == {"python.md", "inputs.md"}
    assert (pages_with["sql"], pages_with["yaml"]) == ({"inputs.md"}, {"pull-requests.md"})


@pytest.mark.parametrize("table", on_every_page("toml"))
def test_configurations(report, table):
    outcome = report("main/seed1.csv candidate/seed1.csv", {"pyproject.toml": table})
    assert outcome.code == 0, outcome.error
    assert outcome.data["metric"] == tomllib.loads(table)["tool"]["classwise"]["metric"]


def test_the_sweeps_lines_are_the_samples():
    [table] = on_every_page("csv")
    assert set(table.splitlines()) <= set((SAMPLES / "sweep/info.csv").read_text().splitlines())


def test_the_readmes_call():
    [call] = re.findall(r"`(classwise\.compare.*?)`", (ROOT / "README.md").read_text("utf-8"))
    labels = {"y_test": [0, 1, 1], "svm_labels": [0, 1, 0], "knn_labels": [1, 1, 0]}
    report = eval(call, {"classwise": classwise, **labels})
    assert report.leaderboard["balanced_accuracy"].to_dict() == {"svm": 0.75, "knn": 0.25}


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
    page = " ".join((ROOT / "docs/reading.md").read_text("utf-8").split())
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


@pytest.mark.parametrize("page", ["docs/architecture.md", "CONTRIBUTING.md"])
def test_the_paths_and_names_of_the_code_exist(page):
    """A path may leave out its first folders."""
    folders = ["action", "benchmarks", "docs", "sample_runs", "src", "templates", "tests"]
    paths = [*ROOT.iterdir(), *(path for name in folders for path in (ROOT / name).rglob("*"))]
    text = (ROOT / page).read_text("utf-8")
    named = re.findall(r"`([\w/]+(?:/|\.py|\.md|\.js|\.yml))`", text)
    assert len(named) > 10
    assert [name for name in named if not any(path.match(name) for path in paths)] == []

    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    defined = {"Path", *re.findall(r"(?m)^(?:class )?([A-Z]\w+)", source)}
    assert set(re.findall(r"`@?([A-Z]\w+)[`.]", text)) <= defined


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
