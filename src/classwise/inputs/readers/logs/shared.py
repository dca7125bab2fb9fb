"""What the readers of evaluation tools' logs share."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from string import ascii_lowercase
from typing import Any

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.readers.records.nested import Batches, record_table
from classwise.inputs.table import spelling
from classwise.inputs.table.extraction import Extractor
from classwise.inputs.table.table import Log, Table
from classwise.inputs.table.text import from_python
from classwise.options import Options
from classwise.text import listed, quoted

FEW_WORDS, FEW_NUMBERS = 3, 11


def log_table(
    columns: Mapping[str, list[Any]], log: Log, samples: Batches, origin: str, options: Options
) -> Table:
    """Put the columns that were worked out before the samples' own fields, which stay on disk."""
    fields = record_table(samples, origin, options, scan=False)
    own = [from_python(cells) for cells in columns.values()]
    others = [index for index in fields.columns if fields.names[index] not in columns]

    def read(wanted: list[int], rows: int | None) -> list[Any]:
        stored = iter(fields.read([others[i - len(own)] for i in wanted if i >= len(own)], rows))
        return [own[index][:rows] if index < len(own) else next(stored) for index in wanted]

    return replace(Table(origin, [*columns, *(fields.names[i] for i in others)], read), log=log)


def as_marked(
    answers: Sequence[str], targets: Sequence[str], marks: Sequence[float], options: Options
) -> list[str]:
    """Read free text that the tool marked right as the true class. A class stays what it is."""
    if options.extract:
        return list(answers)
    classes = {*targets, *options.label} - {""}
    keys, named = set(map(spelling.key, classes)), cache(Extractor(classes).named)

    def if_right(answer: str, target: str) -> str:
        if (key := spelling.key(answer)) in keys and key != spelling.key(target):
            return answer
        if answer == target or target in named(answer):
            return target
        # A scorer that looks for "safe" also finds it in "It is unsafe".
        return next((own for own in named(answer) if target.lower() in own.lower()), target)

    rows = list(zip(answers, targets, marks, strict=True))
    right = {(a, target): if_right(a, target) for a, target, mark in rows if mark == 1}
    # A judge may err, so its mark carries over to other rows only if the text bears it out.
    meant = {a: own for (a, _), own in right.items() if a != own and set(named(a)) == {own}}

    def if_not_right(answer: str, target: str) -> str:
        return answer if meant.get(answer) == target else meant.get(answer, answer)

    return [right[a, target] if mark == 1 else if_not_right(a, target) for a, target, mark in rows]


def are_letters(classes: Iterable[str]) -> bool:
    """Recognise A, B and so on, which stand for the places of a question's choices."""
    letters = set(map(spelling.key, set(classes))) - {""}
    return len(letters) > 1 and letters == set(ascii_lowercase[: len(letters)])


def check_are_classes(
    ids: Sequence[Any], targets: Sequence[str], task: str, options: Options
) -> None:
    """Refuse targets that are mostly each row's own, or more numbers than a scale has."""
    if options.label or options.label_names or options.truth_column or options.truth is not None:
        return
    targets = list(dict(zip(ids, targets, strict=True)).values())  # Each item counts once.
    rows = Counter(map(spelling.key, targets))
    are_own = 2 * list(rows.values()).count(1) > len(targets)
    if spelling.are_numbers(list(rows)):
        count_up = {*rows, "0"} == set(map(str, range(len({*rows, "0"}))))
        are_classes = len(rows) <= FEW_NUMBERS and (count_up or not are_own)
    else:
        are_classes = not are_own or len(rows) <= FEW_WORDS or max(map(len, rows)) == 1
    if not are_classes:
        raise no_classes(
            task,
            f"its {len(targets):,} rows have {len(rows):,} different targets, such as "
            f"{listed(list(dict.fromkeys(targets))[:2], quoted)}",
            "if they are classes all the same, give --truth-column target",
        )


def no_classes(task: str, reason: str, remedy: str = "leave that task out") -> InputError:
    """Refuse a task that is no classification."""
    return InputError(f"{task} is no classification: {reason}", remedy)
