"""Fetches an MLflow experiment's runs: one artifact of each, with its name and its settings."""

import io
import logging
import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, Self

from msgspec import Struct

from classwise.errors import ClasswiseError, InputError
from classwise.inputs.predictions import Note
from classwise.inputs.run_info import RunInfo, settings, without_credentials
from classwise.inputs.sources.source import check_run_count, is_path
from classwise.options import suggestion
from classwise.text import code, folded, model, quoted, shorten

log = logging.getLogger("classwise")

PAGE = 1000
AT_ONCE = 4  # So many runs are fetched side by side.
Content = bytes | dict[str, "Content"]


class FetchedPath(type(Path())):  # type: ignore[misc]
    """This path is spelt `runs:/ID/PATH`, as MLflow does, and holds its own content.

    So no copy is left on disk, and no message shows where the store is.
    """

    content: Content | None = None

    @classmethod
    def of(cls, content: Content | None, spelling: str) -> Self:
        """Make the path of a file's bytes, or of a folder's entries."""
        path = cls(spelling)
        path.content = content
        return path

    def exists(self) -> bool:
        """Tell whether the run has this artifact."""
        return self.content is not None

    def is_dir(self) -> bool:
        """Tell whether it is a folder."""
        return isinstance(self.content, dict)

    def is_file(self) -> bool:
        """Deny it, so that no reader looks on disk."""
        return False

    def iterdir(self) -> Iterator[Self]:
        """List the folder."""
        return (self / name for name in (self.content if isinstance(self.content, dict) else ()))

    def open(self, *_: Any, **__: Any) -> io.BytesIO:
        """Open the file, for reading bytes only."""
        if not isinstance(self.content, bytes):
            raise FileNotFoundError(str(self))
        return io.BytesIO(self.content)

    def __truediv__(self, name: Any) -> Self:
        entries = self.content if isinstance(self.content, dict) else {}
        return self.of(entries.get(str(name)), f"{self}/{name}")


class Experiment(Struct, frozen=True, kw_only=True):
    """An experiment holds the runs that have the artifact, oldest first."""

    runs: dict[str, Path]
    info: RunInfo
    notes: tuple[Note, ...]


def fetch_experiment(name: str, given: Any) -> Experiment:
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
    def content(path: Path) -> Content:
        return (
            {own.name: content(own) for own in path.iterdir()}
            if path.is_dir()
            else path.read_bytes()
        )

    with tempfile.TemporaryDirectory() as folder:
        copy = Path(client.download_artifacts(run_id, artifact, folder))
        return FetchedPath.of(content(copy), f"runs:/{run_id}/{artifact}")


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
