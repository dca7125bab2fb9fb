"""The samples that lm-evaluation-harness logs."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, TypedDict

import numpy as np
from msgspec import Struct

from classwise.errors import InputError
from classwise.inputs.names import Role
from classwise.inputs.readers.logs import shared
from classwise.inputs.readers.records.nested import Batches
from classwise.inputs.table.table import Log, Table
from classwise.inputs.table.text import spell
from classwise.options import Options
from classwise.text import listed, quoted

TOOL = "lm-evaluation-harness"
FILE_NAME = re.compile(r"samples_(?P<task>.+?)(?:_(?P<time>\d{4}-\d\d-\d\dT[\d.:-]+))?\.jsonl")
ROLES: dict[str, str] = {Role.ID: "doc_id", Role.TRUTH: "target", Role.PREDICTION: "filtered_resps"}
GREEDY = ([True], [False], ["True"], ["False"])


class Request(TypedDict, total=False):
    """What the model was asked to rate. The prompt before it is most of a log."""

    arg_1: Any


class Line(TypedDict, total=False):
    """The fields of a line that make its `Sample`."""

    doc_id: Any
    filter: Any
    target: Any
    filtered_resps: Any
    arguments: dict[str, Request] | list[Any] | None
    acc: Any
    acc_norm: Any
    acc_mutual_info: Any
    exact_match: Any


class Sample(Struct, frozen=True, kw_only=True, gc=False):
    """What is needed of one line. It has a generated answer, or choices with likelihoods."""

    id: Any
    filter: str
    target: str
    answer: str
    choices: tuple[str, ...]
    likelihoods: tuple[float, ...]
    mark: float

    @property
    def chosen(self) -> int:
        """The place of the likeliest choice."""
        return self.likelihoods.index(max(self.likelihoods))


def is_sample(record: Any) -> bool:
    """Recognise one of its lines."""
    return isinstance(record, dict) and record.keys() >= set(ROLES.values())


def is_summary(value: Any) -> bool:
    """Recognise the file of totals that lies beside the samples."""
    return isinstance(value, dict) and value.keys() >= {"results", "versions"}


def read_summary(summary: dict[str, Any], origin: str, options: Options) -> Table:
    """Read the samples within the totals, as `simple_evaluate` returns them."""
    tasks = summary.get("samples")
    tasks = {task: own for task, own in tasks.items() if own} if isinstance(tasks, dict) else {}
    if len(tasks) > 1:
        raise InputError(
            f"{origin} holds the samples of {len(tasks):,} tasks: {listed(list(tasks), quoted, 5)}",
            "save each task's list as samples_TASK.jsonl, a record a line, and give --test-sets",
        )
    for task, samples in tasks.items():
        if isinstance(samples, list) and all(map(is_sample, samples)):
            return read([samples].copy, origin, options, name=task)
    raise InputError(
        f"{origin} holds only the totals of {TOOL}",
        "the answers are in the samples_*.jsonl files that lm_eval --log_samples writes beside it",
    )


def read(
    batches: Batches,
    origin: str,
    options: Options,
    *,
    name: str = "",
    needed: Batches | None = None,
) -> Table:
    """Read a task's samples. `needed` gives them faster, with only the fields of a `Line`."""
    if named := FILE_NAME.match(PurePath(origin).name):
        name = named["task"]
    task = f"the task {quoted(name)} in {origin}" if name else f"the task in {origin}"
    first = next(iter(batches()))[0]
    has_choices = bool(_likelihoods(first))
    metrics = ("acc", "acc_norm") if has_choices else ("exact_match", "acc")
    metric = next((own for own in metrics if own in first), "")
    samples = [_sample(record, metric) for batch in (needed or batches)() for record in batch]

    columns, roles = {"doc_id": [sample.id for sample in samples]}, {**ROLES}
    if len(set(filters := list(_filters(samples)))) > 1:  # Each filter is a run.
        columns["filter"], roles[Role.MODEL] = filters, "filter"
    offered, places = frozenset[str](), tuple[str, ...]()
    if has_choices:
        texts = {text for choices in {sample.choices for sample in samples} for text in choices}
        most = max(len(sample.likelihoods) for sample in samples)
        if len(texts) != most:
            places = tuple(map(str, range(most)))
        columns |= _choices(samples, places, task, with_scores=metric != "acc_norm")
        offered = frozenset([*(places or texts), *columns["target"]])
    else:
        columns |= _generated(samples, task, options)
    if "probabilities" in columns:
        roles[Role.SCORE] = "probabilities"
    if metric:
        columns[metric] = [sample.mark for sample in samples]
    log = Log(
        tool=TOOL,
        task=name,
        roles=roles,
        marks=metric,
        offered=offered,
        are_positions=bool(places) or shared.are_letters(offered or columns["target"]),
    )
    return shared.log_table(columns, log, batches, origin, options)


def _sample(record: dict[str, Any], metric: str) -> Sample:
    likelihoods, choices = _likelihoods(record), list[str]()
    if likelihoods:
        requests = record.get("arguments") or []
        if isinstance(requests, dict):
            choices = [str(request["arg_1"]).strip() for request in requests.values()]
        else:  # Older versions wrote each as a list.
            choices = [str(request[1]).strip() for request in requests]
    if "acc_mutual_info" in record:  # It asks for each choice again, without the question.
        half = len(likelihoods) // 2
        likelihoods, choices = likelihoods[:half], choices[:half]
    if metric == "acc_norm" and choices:
        likelihoods = [x / (len(text) or 1) for x, text in zip(likelihoods, choices, strict=True)]
    answer = record["filtered_resps"]
    while isinstance(answer, list) and len(answer) == 1:
        answer = answer[0]
    mark = record.get(metric)
    return Sample(
        id=record["doc_id"],
        filter=record.get("filter", ""),
        target=spell(record["target"]).strip(),
        answer="" if likelihoods else spell(answer),
        choices=tuple(choices),
        likelihoods=tuple(likelihoods),
        mark=float(mark) if isinstance(mark, int | float) else math.nan,
    )


def _filters(samples: list[Sample]) -> Iterator[str]:
    """Older versions list every document again for each filter, without its name."""
    times: Counter[Any] = Counter()
    for sample in samples:
        times[sample.id] += 1
        yield sample.filter or f"filter {times[sample.id]}"


def _likelihoods(record: dict[str, Any]) -> list[float]:
    """Read the pairs of a log-likelihood and whether it is the greedy one, often saved as text."""
    pairs = record["filtered_resps"] or []
    are_pairs = all(isinstance(pair, list) and pair[1:] in GREEDY for pair in pairs)
    return [float(pair[0]) for pair in pairs] if are_pairs else []


def _generated(samples: list[Sample], task: str, options: Options) -> dict[str, list[Any]]:
    """Give the targets, and the answers that the model wrote."""
    targets = [sample.target for sample in samples]
    shared.check_are_classes([sample.id for sample in samples], targets, task, options)
    answers, marks = [own.answer for own in samples], [own.mark for own in samples]
    return {"target": targets, "filtered_resps": shared.as_marked(answers, targets, marks, options)}


def _choices(
    samples: list[Sample], places: tuple[str, ...], task: str, *, with_scores: bool
) -> dict[str, list[Any]]:
    """Name the classes by these places, or without any by the texts that all questions share."""
    sizes = {len(sample.likelihoods) for sample in samples}
    if max(sizes) < 2:
        raise shared.no_classes(task, "it rates one text for each row, and offers no choices")
    if any(0 < sample.mark < 1 for sample in samples):
        raise shared.no_classes(task, "several of a row's choices may be right")
    truth = _true_places(samples, task)
    classes = [places or sample.choices for sample in samples]
    rows = list(zip(samples, classes, truth, strict=True))
    columns: dict[str, list[Any]] = {
        "target": [sample.target if true is None else own[true] for sample, own, true in rows],
        "filtered_resps": [own[s.chosen] if s.likelihoods else "" for s, own, _ in rows],
    }
    if with_scores and len(sizes) == len(set(classes)) == 1:
        likelihoods = np.array([sample.likelihoods for sample in samples])
        shares = np.exp(likelihoods - likelihoods.max(axis=1, keepdims=True))
        columns["probabilities"] = (shares / shares.sum(axis=1, keepdims=True)).tolist()
        columns["classes"] = [spell(classes[0])] * len(samples)
    return columns


def _true_places(samples: list[Sample], task: str) -> list[int | None]:
    """A target such as "2" may be a place or a choice's text, and the tool's marks tell which."""

    def by_place(sample: Sample) -> int | None:
        is_place = sample.target.isdecimal() and int(sample.target) < len(sample.likelihoods)
        return int(sample.target) if is_place else None

    def by_text(sample: Sample) -> int | None:
        if sample.choices == (sample.target,) * 2 and sample.mark in (0, 1):
            # As in WinoGrande, the choices are two beginnings, and the target is their one end.
            return sample.chosen if sample.mark else 1 - sample.chosen
        is_text = sample.target in sample.choices and len(set(sample.choices)) > 1
        return sample.choices.index(sample.target) if is_text else None

    def fit(truth: list[int | None]) -> int:
        known = [pair for pair in zip(samples, truth, strict=True) if pair[1] is not None]
        return len(known) + sum((sample.chosen == true) == sample.mark for sample, true in known)

    truth = max(([*map(reading, samples)] for reading in (by_place, by_text)), key=fit)
    if 2 * truth.count(None) > len(truth):
        target = quoted(samples[truth.index(None)].target)
        raise shared.no_classes(task, f"a target such as {target} is not one of its row's choices")
    return truth
