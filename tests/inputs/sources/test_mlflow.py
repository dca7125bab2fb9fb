"""A real MLflow, on SQLite in a scratch folder."""

import sys

import pytest

from classwise.inputs.sources import mlflow
from repositories import predictions
from suites import failures
from tools import unavailable

SWEEP = "eval/predictions.csv --mlflow sweep"


@pytest.fixture(scope="module", autouse=True)
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mlflow")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
        patch.setenv("DO_NOT_TRACK", "true")
        patch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{folder}/store.db")
        patch.chdir(folder)
        try:
            from mlflow.tracking import MlflowClient
        except ImportError:
            unavailable("MLflow")
        client = MlflowClient()
        fill(client, folder)
        yield client


def fill(client, folder):
    experiment = client.create_experiment("sweep", str(folder / "artifacts"))
    names = ["main", "wide", "wide", "empty", "deleted", "failed"]
    for number, name in enumerate(names):
        start = 1 if name == "empty" else number + 2
        run = client.create_run(experiment, start_time=start, run_name=name).info.run_id
        if name != "empty":
            client.log_text(run, predictions(60 + 10 * min(number, 4)), "eval/predictions.csv")
            client.log_text(run, predictions(60 + number), "sets/a.csv")
            client.log_text(run, predictions(90 if name == "main" else 50), "sets/b.csv")
        client.log_param(run, "width", 2**number)
        client.log_param(run, "api_key", f"hunter{number}")
        client.log_param(run, "data", f"https://me:hunter{number}@data.test/{number}")
        for step, milliseconds in enumerate([99, 10 * (number + 1)]):
            client.log_metric(run, "ms", milliseconds, step=step)
        client.set_terminated(run, "FAILED" if name == "failed" else "FINISHED")
        if name == "deleted":
            client.delete_run(run)
    client.delete_experiment(client.create_experiment("gone", str(folder / "gone")))


def test_every_page_of_finished_runs(report, monkeypatch):
    monkeypatch.setattr(mlflow, "PAGE", 1)
    outcome = report(SWEEP)
    best, second, main = models = outcome.data["models"]
    assert (best[:6], second[:6], main) == ("wide (", "wide (", "main")
    assert [outcome.score(name) for name in models] == pytest.approx([0.9, 0.85, 0.8])
    assert outcome.findings["artifact-missing"].endswith("no eval/predictions.csv in empty.")


def test_parameters_and_last_metrics_come_along(report):
    outcome = report(
        f"{SWEEP} --require info.ms<=20 --run-info i.csv", {"i.csv": "run,gb\nmain,3\n"}
    )
    info = outcome.data["models"]["main"]["info"]
    assert (info["width"], info["ms"], info["gb"]) == (1, 10, 3)
    assert failures(outcome) == [("info.ms<=20", None)]


@pytest.mark.parametrize("format", ["markdown", "json", "terminal"])
def test_no_secret_and_no_path_of_the_store(command, format):
    outcome = command(f"report {SWEEP} --format {format}")
    assert "width" in outcome.out
    assert not any(word in outcome.out for word in ("hunter", "store.db", "/tmp"))


def test_folder_of_test_sets(report):
    outcome = report("sets --mlflow sweep --test-sets --fail-on-regression")
    assert {name for _, name in failures(outcome)} == {"b", None}


def test_a_gate_needs_the_artifact_of_each_later_run_but_a_parent(report, client, tmp_path):
    experiment = client.create_experiment("later", str(tmp_path / "artifacts"))

    def finished(name, start, has_artifact, **tags):
        run = client.create_run(experiment, start, tags, name).info.run_id
        if has_artifact:
            client.log_text(run, predictions(90), "p.csv")
        client.set_terminated(run)
        return run

    finished("main", 1, True)
    finished("child", 3, True, **{"mlflow.parentRunId": finished("parent", 2, False)})
    assert report("p.csv --mlflow later --fail-on-regression").code == 0
    finished("newest", 4, False)
    report("p.csv --mlflow later --fail-on-regression").assert_refused("cannot check 'newest'")
    assert "newest" in report("p.csv --mlflow later").findings["artifact-missing"]


def test_rows_outlive_the_download(report, tmp_path):
    assert report(f"{SWEEP} -o rows.csv").code == 0
    assert len((tmp_path / "rows.csv").read_text().splitlines()) == 201


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("p.csv --mlflow sweeep", "did you mean 'sweep'"),
        ("p.csv --mlflow gone", "deleted"),
        ("p.csv --mlflow sweep", "none of the 4 finished runs"),
        ("../p.csv --mlflow sweep", "one RUN"),
        ("a.csv b.csv --mlflow sweep", "one RUN"),
    ],
)
def test_refusals(report, arguments, words):
    report(arguments).assert_refused(words)


def test_error_lacks_the_password(report, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "nonsense://me:hunter2@127.0.0.1/store")
    outcome = report(SWEEP)
    outcome.assert_refused("MLflow failed")
    assert "hunter2" not in outcome.error


def test_without_a_store_none_is_made(report, monkeypatch, tmp_path):
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    report(SWEEP).assert_refused("set MLFLOW_TRACKING_URI")
    assert not list(tmp_path.iterdir())


def test_without_the_extra(report, monkeypatch):
    monkeypatch.setitem(sys.modules, "mlflow.tracking", None)
    report(SWEEP).assert_refused("pip install 'classwise[mlflow]'")
