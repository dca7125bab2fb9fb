"""Inspect's logs: one JSON object, or a zip archive with a file for each sample."""

import math
from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any, TypedDict

from classwise.errors import InputError
from classwise.inputs.names import Role
from classwise.inputs.readers.archives import open_zip, read_member
from classwise.inputs.readers.content import Content
from classwise.inputs.readers.logs import shared
from classwise.inputs.readers.records import nested
from classwise.inputs.readers.records.parsing import parse
from classwise.inputs.table.table import Log, Table
from classwise.inputs.table.text import spell
from classwise.options import Options
from classwise.text import quoted

HEADERS = ("header.json", "_journal/start.json")  # A log that was cut off has only the second.
MARKS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0, "yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
BATCH = 100


class Sample(TypedDict, total=False):
    """The fields of a sample, without the transcript that is most of it."""

    id: Any
    epoch: Any
    input: Any
    choices: Any
    target: Any
    output: Any
    scores: Any
    score: Any  # The first version had only one.
    metadata: Any
    error: Any


def is_log(value: Any) -> bool:
    """Recognise a log, or its header."""
    return (
        isinstance(value, dict) and isinstance(value.get("eval"), dict) and "task" in value["eval"]
    )


def read_json(log: dict[str, Any], origin: str, options: Options) -> Table:
    """Read a .json log."""
    samples = [_trimmed(sample) for sample in log.get("samples") or []]
    return _table(log, lambda: [samples], origin, options)


def read_archive(content: Content, origin: str, options: Options) -> Table:
    """Read a .eval log, a few samples at a time."""
    with open_zip(content.open(), origin) as archive:
        header = read_header(archive, origin)
        # A sample that was tried again is stored twice, and its name leads to the later copy.
        members = [
            name for name in dict.fromkeys(archive.namelist()) if name.startswith("samples/")
        ]

    def batches() -> Iterator[list[Any]]:
        with open_zip(content.open(), origin) as archive:
            for start in range(0, len(members), BATCH):
                names = members[start : start + BATCH]
                texts = (read_member(archive, name) for name in names)
                yield [_trimmed(parse(text, origin, Sample)) for text in texts]

    return _table(header, batches, origin, options)


def read_header(archive: Any, origin: str) -> dict[str, Any]:
    """Read what an archive says of its task and its model."""
    for name in (name for name in HEADERS if name in archive.namelist()):
        return dict(parse(read_member(archive, name), origin))
    raise InputError(f"{origin} is a zip archive, but no log of Inspect: it has no {HEADERS[0]}")


def _table(header: dict[str, Any], batches: nested.Batches, origin: str, options: Options) -> Table:
    """Take the first scorer's answers, or the model's own where it gives none."""
    task = f"the task {quoted(header['eval']['task'])} in {origin}"
    ids, epochs, targets, answers, marks, scorer = [], [], [], [], [], ""
    choices: set[tuple[str, ...]] = set()
    for sample in (sample for batch in batches() for sample in batch):
        scores = sample.get("scores") or {}
        scorer = scorer or next(iter(scores), "")
        score = scores.get(scorer) or {}
        ids.append(sample["id"])
        epochs.append(sample.get("epoch", 1))
        targets.append(_target(sample.get("target"), task))
        answers.append(_completion(sample) if score.get("answer") is None else score["answer"])
        choices.add(tuple(map(str, sample.get("choices") or ())))
        marks.append(_mark(score.get("value")))
    if not ids:
        raise InputError(f"{origin} has no samples", "run Inspect without --no-log-samples")
    shared.check_are_classes(ids, targets, task, options)

    answer = f"scores.{scorer}.answer" if scorer else "output.completion"
    value = f"scores.{scorer}.value" if not all(map(math.isnan, marks)) else ""
    columns: dict[str, list[Any]] = {"id": ids, "epoch": epochs, "target": targets}
    columns[answer] = shared.as_marked(answers, targets, marks, options)
    if value:
        columns[value] = marks
    letters = frozenset(ascii_uppercase[: max(map(len, choices))])
    offered = letters if letters >= set(targets) else frozenset()
    log = Log(
        tool="Inspect",
        task=header["eval"]["task"],
        roles={Role.ID: "id", Role.TRUTH: "target", Role.PREDICTION: answer},
        marks=value,
        repeat="epoch",
        is_whole=header.get("status") == "success",
        reducer=((header["eval"].get("config") or {}).get("epochs_reducer") or ["mean"])[0],
        offered=offered,
        # Where all questions have the same choices in one order, each letter is a real class.
        are_positions=len(choices) > 1 if offered else shared.are_letters(targets),
    )
    return shared.log_table(columns, log, batches, origin, options)


def _trimmed(sample: dict[str, Any]) -> dict[str, Any]:
    """Keep the fields of a `Sample` that have a value."""
    kept = {key: sample[key] for key in Sample.__annotations__ if sample.get(key) is not None}
    if score := kept.pop("score", None):
        kept.setdefault("scores", {"score": score})
    return kept


def _target(target: Any, task: str) -> str:
    if isinstance(target, list) and len(target) > 1:
        raise shared.no_classes(task, f"a row has several targets, as in {quoted(spell(target))}")
    return spell(target[0] if target and isinstance(target, list) else target or "").strip()


def _completion(sample: dict[str, Any]) -> str:
    """Give the answer's text without any reasoning; a failed request has none."""
    [content] = nested.pluck([sample], ("output", "choices", "0", "message", "content"))
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if part.get("type") == "text")
    return str(content or "")


def _mark(value: Any) -> float:
    if isinstance(value, str):
        return MARKS.get(value, MARKS.get(value.lower(), math.nan))
    return float(value) if isinstance(value, int | float) and 0 <= value <= 1 else math.nan
