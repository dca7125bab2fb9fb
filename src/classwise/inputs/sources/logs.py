"""Which files are evaluation tools' logs, and of which task and model."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.readers.archives import open_zip
from classwise.inputs.readers.files import guarded
from classwise.inputs.readers.logs import harness, inspect_log
from classwise.inputs.sources.source import Source, public_names
from classwise.options import Options
from classwise.text import listed, quoted

_SUMMARY = r"(.*_\d{4}-\d\d-\d\dT[\d.:-]+|results|logs|listing|eval-set)\.json"
FIRST_SAMPLE = 1 << 20  # A log's first sample ends within so many bytes.
_INSPECT_START = re.compile(rb'\s*\{[^{]{0,200}"eval"\s*:\s*(?=\{)')


class LogFile(Struct, frozen=True, kw_only=True):
    """One model's log of one task. The model is "" where nothing names it."""

    path: Path
    task: str
    model: str
    time: str


def identify(path: Path) -> LogFile | None:
    """Recognise a log, without reading its samples."""
    if path.is_fifo() or not path.exists():
        return None
    with guarded(path, "a log"):
        return _harness_log(path) or _old_harness_log(path) or _inspect_log(path)


def logs_by_task(files: Iterable[Path]) -> dict[str, list[LogFile]]:
    """Group the logs among some files by their task."""
    tasks = defaultdict(list)
    for log in filter(None, map(identify, files)):
        tasks[log.task].append(log)
    return dict(tasks)


def is_summary(file: Path) -> bool:
    """Recognise by its name a file that a tool writes beside its logs."""
    return bool(re.fullmatch(_SUMMARY, file.name))


def log_sources(
    name: str | None, root: Path, tasks: dict[str, list[LogFile]], options: Options
) -> Iterator[Source]:
    """List the runs in a folder of logs. With `--test-sets`, each task is a test set."""
    if options.test_sets:
        filters = _shared_filters(tasks)
        for task in sorted(tasks):
            for source in _runs(name, root, tasks[task], options):
                yield replace(source, test_set=task, filters=filters)
    elif len(tasks) > 1:
        raise InputError(
            f"{root} holds the logs of {len(tasks):,} tasks, whose rows are not one test set: "
            f"{listed(sorted(tasks), quoted, 5)}",
            "--test-sets reviews each task as a test set; or give the logs of one, as in "
            f"{next(iter(tasks.values()))[0].path}",
        )
    else:
        [logs] = tasks.values()
        yield from _runs(name, root, logs, options)


def _runs(name: str | None, root: Path, logs: list[LogFile], options: Options) -> Iterator[Source]:
    """Make a run of each log of a task. With `--repeats`, a model's logs are one run."""
    public = public_names(log.model for log in logs)
    models = [public[log.model] or log.path.resolve().parent.name for log in logs]
    uses = Counter(models)
    for log, model in zip(logs, models, strict=True):
        when = (log.time or log.path.stem) if uses[model] > 1 else ""
        parts = [name] if name else []
        if model and (len(uses) > 1 or not name):
            parts.append(model)
        if when and not options.repeats:
            parts.append(when)
        yield Source(
            name="/".join(parts),
            origin=str(log.path),
            paths=(log.path,),
            repeat=when if options.repeats else "",
            lineage=() if name else (*root.resolve().parts, *parts, ""),
        )


def _shared_filters(tasks: dict[str, list[LogFile]]) -> tuple[str, ...]:
    """List the filters of the tasks that have several, each of which is a run."""
    found = (_filters(logs[0].path) for logs in tasks.values())
    return tuple(dict.fromkeys(name for own in found if len(own) > 1 for name in own))


def _filters(path: Path) -> list[str]:
    """The harness writes one filter's samples after another's, so only a change is parsed."""
    names, last = dict[str, None](), b"\0"
    if path.suffix == ".jsonl" and harness.FILE_NAME.match(path.name):
        with guarded(path, "a log"), path.open("rb") as file:
            for line in (line for line in file if last not in line and b'"filter"' in line):
                with suppress(json.JSONDecodeError, TypeError, KeyError):  # The reader says why.
                    names[name := json.loads(line)["filter"]] = None
                    last = f'"filter": {json.dumps(name)}'.encode()
    return list(names)


def _harness_log(path: Path) -> LogFile | None:
    if not (named := harness.FILE_NAME.match(path.name)):
        return None
    if not named["time"]:  # Such a name could be anyone's.
        with path.open("rb") as file:
            if b'"filtered_resps"' not in file.readline():
                return None
    summary = path.parent / f"results_{named['time']}.json"
    model = path.parent.name.replace("__", "/") if "__" in path.parent.name else ""
    if summary.exists():
        model = json.loads(summary.read_bytes()).get("model_name") or model
    return LogFile(path=path, task=named["task"], model=model, time=named["time"] or "")


def _old_harness_log(path: Path) -> LogFile | None:
    """Recognise ARGUMENTS_TASK.jsonl beside results.json, where ARGUMENTS are the model's."""
    summary = path.parent / "results.json"
    if path.suffix != ".jsonl" or not summary.exists():
        return None
    with path.open("rb") as file:
        if b'"filtered_resps"' not in file.read(FIRST_SAMPLE):
            return None
    if not harness.is_summary(about := json.loads(summary.read_bytes())):
        return None
    tasks = [task for task in about["results"] if path.stem.endswith(f"_{task}")]
    model = re.search("pretrained=([^,]+)", str((about.get("config") or {}).get("model_args")))
    task = max(tasks, key=len, default=path.stem)
    return LogFile(path=path, task=task, model=model[1] if model else "", time="")


def _inspect_log(path: Path) -> LogFile | None:
    if path.suffix not in (".eval", ".json"):
        return None
    with path.open("rb") as file:
        if path.suffix == ".eval":
            about = inspect_log.read_header(open_zip(file, path), str(path))["eval"]
        elif start := _INSPECT_START.match(file.read(300)):
            file.seek(start.end())
            about = json.JSONDecoder().raw_decode(file.read().decode())[0]
        else:
            return None
    if not about.keys() >= {"task", "model"}:
        return None
    return LogFile(path=path, task=about["task"], model=about["model"], time=path.stem)
