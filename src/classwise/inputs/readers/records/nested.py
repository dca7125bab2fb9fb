"""Records within records, as a flat table whose columns are named by their paths."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any

import pyarrow as pa
from msgspec import Struct

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.names import Nested, Role
from classwise.inputs.table.arrow import chunked
from classwise.inputs.table.pieces import stack
from classwise.inputs.table.table import Table
from classwise.inputs.table.text import from_python
from classwise.options import Options

DEEPEST = 100
MOST_FIELDS = 2000  # Past so many nested ones, their keys are data, such as hashes or tokens.
_NULL = {type(None)}

Steps = tuple[Any, ...]  # These are the keys, and the places in lists, that lead to a field.
Batches = Callable[[], Iterable[list[Any]]]  # Each call gives all the records, a few at a time.


class _Field(Struct, frozen=True):
    """A field of some records, with a cell for each of those that have its parent."""

    steps: Steps
    cells: list[Any]
    is_filled: bool


def record_table(batches: Batches, origin: str, options: Options, *, scan: bool = True) -> Table:
    """Find all the fields in one pass, and keep only the likely ones. Others take another pass.

    Without `scan`, the fields are those of the first batch, and nothing is kept.
    """
    fields: dict[Steps, bool] = {}  # This says whether any record has a value there.
    kept: dict[Steps, list[pa.ChunkedArray]] = {}
    asked = asked_paths(options)
    for number, records in enumerate(batches() if scan else islice(batches(), 1)):
        found = {field.steps: field for field in _fields(records, (), origin)}
        for steps in asked:
            cells = pluck(records, steps)
            if set(map(type, cells)) - _NULL:
                found[steps] = _Field(steps, cells, is_filled=True)
        for steps, field in found.items():
            if steps in fields or len(fields) < MOST_FIELDS or _is_needed(steps, asked):
                fields[steps] = field.is_filled or fields.get(steps, False)
        if scan and not number:
            first = [steps for steps, is_filled in fields.items() if is_filled]
            kept = {first[i]: [] for i in names.likely_columns(list(map(name, first)), options)}
        for steps, pieces in kept.items():
            is_in_all = steps in found and len(found[steps].cells) == len(records)
            pieces.append(
                _stored(found[steps].cells if is_in_all else pluck(records, steps), steps)
            )

    # A failed request has null where the others have a record, and that is no column.
    parents = {steps[:end] for steps in fields for end in range(len(steps))}
    columns = unshadowed([s for s, is_filled in fields.items() if is_filled or s not in parents])

    def read(wanted: list[int], rows: int | None) -> list[pa.ChunkedArray]:
        paths = [columns[index] for index in wanted]
        unread = {steps: list[Any]() for steps in paths if rows or steps not in kept}
        if unread:
            for records in _first(batches(), rows):
                for steps, pieces in unread.items():
                    pieces.append(_stored(pluck(records, steps), steps))
        return [stack(unread.get(steps) or kept.pop(steps)) for steps in paths]

    return Table(origin, [name(steps) for steps in columns], read)


def pluck(values: list[Any], steps: Steps) -> list[Any]:
    """Follow a path in each value, and give None where it leads nowhere."""
    for step in steps:
        if isinstance(step, str) and step.removeprefix("-").isdecimal():
            values = [_item(value, step) for value in values]
        else:
            values = [value.get(step) if isinstance(value, dict) else None for value in values]
    return values


def name(steps: Steps) -> str:
    """Name a field by its path."""
    return Nested(".".join(map(str, steps))) if steps[1:] else str(steps[0])


def check_depth(values: list[Any], origin: str, depth: int = 0) -> None:
    """Refuse values that are nested past the limit."""
    level: list[Iterable[Any]] = [values]
    while not {dict, list}.isdisjoint(map(type, chain.from_iterable(level))):
        if (depth := depth + 1) > DEEPEST:
            raise too_deep(origin)
        items = chain.from_iterable(level)
        level = [v.values() if type(v) is dict else v for v in items if type(v) in (dict, list)]


def too_deep(origin: str) -> InputError:
    """Say that a file is nested past the limit."""
    return InputError(f"{origin} is nested more than {DEEPEST} levels deep, which is the limit")


def asked_paths(options: Options) -> list[Steps]:
    """List the paths that the options name. They may lead into any place of a list."""
    wanted = [*(text for _, text in names.flagged(options)), *options.show]
    return [tuple(text.split(".")) for text in wanted if "." in text and "*" not in text]


def _fields(values: list[Any], steps: Steps, origin: str) -> Iterator[_Field]:
    """Open records, and lists of a single record. Anything else is a column."""
    kinds = set(map(type, values))
    unopened = kinds - _NULL
    if kinds & {dict, list} and len(steps) >= DEEPEST:
        raise too_deep(origin)
    if dict in kinds:
        records = values if len(kinds) == 1 else [own for own in values if type(own) is dict]
        keys = _keys(records)
        if steps and len(keys) > 100 and len(keys) * len(records) > 10 * sum(map(len, records)):
            check_depth(records, origin, len(steps))  # Few records share a key, so keys are data.
        else:
            unopened.remove(dict)
            for key in keys:
                yield from _fields(list(map(dict.get, records, repeat(key))), (*steps, key), origin)
    if list in kinds:
        lists = [value for value in values if type(value) is list]
        if max(map(len, lists)) == 1 and type(next(filter(None, lists))[0]) is dict:
            unopened.remove(list)
            yield from _fields(list(chain.from_iterable(lists)), (*steps, "0"), origin)
        else:
            check_depth(lists, origin, len(steps))
            # In a conversation, the last turn may well be the answer.
            last = lists[0][-1] if lists[0] and type(lists[0][-1]) is dict else {}
            for key in (key for key in ("content", "text") if key in last):
                yield from _fields(pluck(lists, ("-1", key)), (*steps, "-1", key), origin)
    if steps:
        yield _Field(steps, values, is_filled=bool(unopened))


def _keys(records: list[dict[Any, Any]]) -> Collection[Any]:
    """List the records' keys in the order first seen. Most often the first has them all."""
    if len(set().union(*records)) == len(records[0]):
        return records[0].keys()
    return dict.fromkeys(chain.from_iterable(records))


def unshadowed(fields: list[Steps]) -> list[Steps]:
    """Let a column that really has a dot in its name win over a path."""
    plain = {steps[0] for steps in fields if len(steps) == 1}
    return [steps for steps in fields if len(steps) == 1 or name(steps) not in plain]


def _is_needed(steps: Steps, asked: Sequence[Steps]) -> bool:
    return len(steps) == 1 or steps in asked or names.is_known(name(steps))


def _item(value: Any, step: str) -> Any:
    if isinstance(value, list):
        return value[int(step)] if -len(value) <= int(step) < len(value) else None
    return value.get(step, value.get(int(step))) if isinstance(value, dict) else None


def _stored(cells: list[Any], steps: Steps) -> pa.ChunkedArray:
    """Store labels as a dictionary, which takes a fraction of the memory."""
    data = from_python(cells)
    is_label = data.type == pa.string() and names.strength(name(steps), Role.TRUTH, Role.PREDICTION)
    return chunked(data.dictionary_encode() if is_label else data)


def _first(batches: Iterable[list[Any]], rows: int | None) -> Iterable[list[Any]]:
    return [list(islice(chain.from_iterable(batches), rows))] if rows else batches
