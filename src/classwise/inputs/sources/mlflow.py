"""Fetches an MLflow experiment's runs: one artifact of each, with its name and its settings."""

import logging
import os
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import dropwhile
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec import Struct

from classwise.errors import ClasswiseError, InputError
from classwise.inputs.predictions import Note
from classwise.inputs.run_info import RunInfo, settings, without_credentials
from classwise.inputs.sources.source import check_run_count, is_path
from classwise.inputs.sources.stored import StoredPath
from classwise.text import code, folded, listed, model, quoted, shorten, suggestion

log = logging.getLogger("classwise")

PAGE = 1000
AT_ONCE = 4  # So many runs are fetched side by side.


class Experiment(Struct, frozen=True, kw_only=True):
    """An experiment holds the runs that have the artifact, oldest first."""

    runs: dict[str, Path]
    info: RunInfo
    notes: tuple[Note, ...]


def fetch_experiment(name: str, given: Any, *, is_gated: bool) -> Experiment:
    """Fetch the artifact that is `given` from each finished run of an experiment."""
    artifact = _artifact_path(given)
    try:
        from mlflow.tracking import MlflowClient, is_tracking_uri_set
    except ImportError as error:
        raise ClasswiseError(
            "--mlflow needs MLflow's client, which is not installed",
            "pip install 'classwise[mlflow]'",
        ) from error
    if not is_tracking_uri_set():  # The client would make an empty store in this folder.
        raise InputError(
            "--mlflow needs to know the store", "set MLFLOW_TRACKING_URI, as in sqlite:///mlflow.db"
        )
    log.info("Asking MLflow for %s", name)
    with _explained():
        client = MlflowClient()
        runs = _named(list(_finished_runs(client, name)))
        with ThreadPoolExecutor(AT_ONCE) as pool:
            has = pool.map(lambda run: _has(client, run.info.run_id, artifact), runs.values())
            having = {own: run for (own, run), ok in zip(runs.items(), has, strict=True) if ok}
            check_run_count(len(having))
            paths = pool.map(lambda run: _fetch(client, run.info.run_id, artifact), having.values())
            fetched = dict(zip(having, paths, strict=True))
    if not fetched:
        raise InputError(
            f"none of the {len(runs):,} finished runs of {quoted(name)} has {quoted(artifact)}",
            "RUN is the artifact's path within a run, as in predictions.csv or eval/rows.parquet",
        )
    if is_gated:
        _check_none_escapes(runs, having, artifact)
    return Experiment(
        runs=fetched,
        info={own: settings(_logged(run.data)) for own, run in having.items()},
        notes=tuple(_note_lacking([own for own in runs if own not in having], artifact)),
    )


def _artifact_path(given: Any) -> str:
    first, *others = given if isinstance(given, list | tuple) and given else [given]
    path = PurePosixPath(os.fsdecode(first) if is_path(first) else "")
    if others or not path.parts or path.is_absolute() or ".." in path.parts:
        raise InputError(
            "with --mlflow, give one RUN: an artifact's path within each run",
            "as in classwise report predictions.csv --mlflow EXPERIMENT",
        )
    return str(path)


@contextmanager
def _explained() -> Iterator[None]:
    """Each store and each kind of storage has errors of its own, which may quote an address."""
    try:
        yield
    except ClasswiseError:
        raise
    except Exception as error:
        reason = shorten(without_credentials(str(error)), 400)
        raise ClasswiseError(f"MLflow failed: {reason}", "check MLFLOW_TRACKING_URI") from None


def _finished_runs(client: Any, name: str) -> Iterator[Any]:
    experiment = client.get_experiment_by_name(name)
    if experiment is None or experiment.lifecycle_stage != "active":
        known = [own.name for own in client.search_experiments()]
        raise InputError(
            f"MLflow has no experiment {quoted(name)}, or it is deleted",
            suggestion(name, known) if known else None,
        )
    token = None
    while True:  # By default the search leaves out deleted runs.
        page = client.search_runs(
            [experiment.experiment_id],
            filter_string="attributes.status = 'FINISHED'",
            max_results=PAGE,
            order_by=["attributes.start_time ASC"],
            page_token=token,
        )
        yield from page
        if not (token := page.token):
            return


def _named(runs: list[Any]) -> dict[str, Any]:
    """Tell runs that have one name apart by the start of their ids."""
    uses = Counter(run.info.run_name for run in runs)
    named = {}
    for run in runs:
        name, short = run.info.run_name, run.info.run_id[:8]
        named[name if name and uses[name] == 1 else f"{name or 'run'} ({short})"] = run
    return named


def _has(client: Any, run_id: str, artifact: str) -> bool:
    """List its folder, since a failed download does not tell absence from an outage."""
    folder = artifact.rpartition("/")[0] or None
    return any(own.path == artifact for own in client.list_artifacts(run_id, folder))


def _fetch(client: Any, run_id: str, artifact: str) -> Path:
    """Spell the path as MLflow does, so that no message shows where the store is."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(client.download_artifacts(run_id, artifact, folder))
        return _in_memory(copy, f"runs:/{run_id}/{artifact}")


def _in_memory(path: Path, spelling: str) -> StoredPath:
    if path.is_dir():
        entries = {own.name: _in_memory(own, f"{spelling}/{own.name}") for own in path.iterdir()}
        return StoredPath.folder(spelling, lambda: entries)
    content = path.read_bytes()
    return StoredPath.file(spelling, lambda: content)


def _check_none_escapes(runs: dict[str, Any], having: Collection[str], artifact: str) -> None:
    """Refuse to gate without a run that lacks the artifact, though an older run has it."""
    parents = {run.data.tags.get("mlflow.parentRunId") for run in runs.values()}
    since_first = dropwhile(lambda name: name not in having, runs)
    lacking = [name for name in since_first if name not in having]
    if lacking := [name for name in lacking if runs[name].info.run_id not in parents]:
        raise InputError(
            f"a gate cannot check {listed(lacking, quoted)}, which did not log {quoted(artifact)}",
            "log it, or delete the run or mark it failed",
        )


def _logged(data: Any) -> dict[str, str]:
    """Give the parameters, and each metric's last value."""
    metrics = {
        f"metrics.{name}" if name in data.params else name: repr(value)
        for name, value in sorted(data.metrics.items())
    }
    return dict(sorted(data.params.items())) | metrics


def _note_lacking(runs: list[str], artifact: str) -> Iterator[Note]:
    if runs:
        message = f"There is no {code(artifact)} in {folded(runs, model, 5)}."
        yield Note("artifact-missing", "Some runs were not reviewed.", message, grave=True)
