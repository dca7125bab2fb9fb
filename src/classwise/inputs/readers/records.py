"""JSON and JSON Lines, in the shapes that pandas, services and hand-written loops produce."""

import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.names import Role, Strength, is_known
from classwise.inputs.readers import harness, inspect_log, nested
from classwise.inputs.readers.content import BLOCK, Content
from classwise.inputs.table.table import TOP_ROWS, Table
from classwise.inputs.table.text import from_python, spell
from classwise.options import Options
from classwise.text import listed, quoted

MOST_KEYS = 100  # So many of an object's keys show its layout.


def read(content: Content, origin: str, options: Options) -> Table:
    """Read one JSON value, or one a line. Of lines, only a few are ever in memory."""
    value: Any
    if _has_lines(content):
        lines = partial(_lines, content, origin)
        if isinstance((first := next(lines()))[0], dict):
            read_records = harness.read if harness.is_sample(first[0]) else nested.record_table
            return read_records(lines, origin, options)
        value = list(chain.from_iterable(lines()))
    else:
        value = _parse(content.whole().decode(), origin)
    if not _are_records(value):  # Records are checked as they are opened.
        nested.check_depth([value], origin)
    harness.check_not_a_summary(value, origin)
    if inspect_log.is_log(value):
        table = inspect_log.read_json(value, origin, options)
    elif harness.is_sample(value):
        table = harness.read(lambda: [[value]], origin, options)
    elif _are_records(value) and harness.is_sample(value[0]):
        table = harness.read(lambda: [value], origin, options)
    else:
        table = value_table(value, origin, options)
    # Python's objects take ten times the file's size, so they are not kept.
    whole = Table.of(origin, table.names, table.read(list(table.columns), None))
    return replace(whole, log=table.log)


def value_table(value: Any, origin: str, options: Options) -> Table:
    """Make a table of a parsed JSON value, whichever of the usual layouts it has."""
    if not isinstance(value, dict):
        return list_table(value if isinstance(value, list) else [value], origin, options)
    if isinstance(value.get("columns"), list) and "data" in value:  # pandas calls it "split".
        columns = [list(column) for column in zip(*value["data"], strict=True)]
        index = {"": value["index"]} if "index" in value else {}
        return _list_columns(
            index | dict(zip(map(str, value["columns"]), columns, strict=True)), origin
        )

    lists = {key: item for key, item in value.items() if isinstance(item, list)}
    plain = [key for key, item in lists.items() if not _are_records(item)]
    has_columns = any(
        names.strength(key, Role.PREDICTION) or key in options.prediction_column for key in plain
    )
    if not has_columns and (records := _record_list(value, origin, options)):
        return list_table(records, origin, options)  # The rest are facts about the run.
    if lists:
        return _list_columns(lists, origin)
    if value and all(isinstance(item, dict) for item in value.values()):
        return _by_keys(value, origin, options)
    if any(is_known(key) for key in value):  # It is JSON Lines with one line.
        return list_table([value], origin, options)
    return _columns(["id", "prediction"], [list(value), list(value.values())], origin)


def list_table(items: list[Any], origin: str, options: Options) -> Table:
    """Make a table of records, of rows of numbers, or of labels."""
    kinds = set(map(type, items))
    if kinds == {dict}:
        return nested.record_table(lambda: [items], origin, options)
    if dict in kinds:
        raise _not_a_record(items, origin)
    if kinds == {list} and len(set(map(len, items))) == 1 and _are_numbers(items[0]):
        return _columns([""] * len(items[0]), list(zip(*items, strict=True)), origin)
    return _columns([""], [items], origin)


def column_lists(lists: dict[str, Any], origin: str) -> dict[str, Any]:
    """Choose the lists that are columns: not one of another length with an unknown name."""
    labels = [key for key in lists if names.strength(key, Role.TRUTH, Role.PREDICTION)]
    longest = max(labels or lists, key=lambda key: len(lists[key]))
    rows = len(lists[longest])
    columns = {key: item for key, item in lists.items() if is_known(key) or len(item) == rows}
    for key, item in columns.items():
        if len(item) != rows:
            raise InputError(
                f"{origin} has {len(item):,} values of {quoted(key)}, "
                f"but {rows:,} of {quoted(longest)}"
            )
    for key in lists.keys() & {"classes", "classes_", "class_names"} - columns.keys():
        columns["classes"] = [spell(lists[key])] * rows  # They name each row's scores.
    return columns


def _list_columns(lists: dict[str, Any], origin: str) -> Table:
    columns = column_lists(lists, origin)
    return _columns(list(columns), list(columns.values()), origin)


def _has_lines(content: Content) -> bool:
    with io.BufferedReader(content.open()) as file:
        first, *others = islice(filter(bytes.strip, file), 2)
    try:
        json.loads(first if others else b"")
    except (json.JSONDecodeError, RecursionError):
        return False
    return True


def _lines(content: Content, origin: str) -> Iterator[list[Any]]:
    """Parse a block of lines as one list, which is several times faster than line by line."""
    lines_read, items_read, are_records = 0, 0, False
    with io.BufferedReader(content.open(), BLOCK) as file:
        while lines := file.readlines(BLOCK):
            try:
                items = json.loads(b"[%b]" % b",".join([x for x in lines if not x.isspace()]))
            except (json.JSONDecodeError, RecursionError):
                numbered = enumerate(lines, lines_read + 1)
                items = [_parse(line.strip(), origin, n) for n, line in numbered if line.strip()]
            are_records = are_records or dict in map(type, items)
            if are_records and set(map(type, items)) - {dict}:
                raise _not_a_record(items, origin, items_read)
            lines_read, items_read = lines_read + len(lines), items_read + len(items)
            if items:
                yield items


def _parse(text: str | bytes, origin: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except RecursionError as error:
        raise nested.too_deep(origin) from error
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(
            f"{origin} is not valid JSON at line {line:,}: {error.msg}", "was it cut short?"
        ) from error


def _not_a_record(items: list[Any], origin: str, before: int = 0) -> InputError:
    row = next(row for row, item in enumerate(items, before + 1) if not isinstance(item, dict))
    return InputError(f"{origin}: item {row:,} is not a record, as others are")


def _record_list(value: dict[str, Any], origin: str, options: Options) -> list[Any] | None:
    """Find an object's one list of records, however deep; or of several, that with the answers."""

    def rating(records: list[Any]) -> int:
        fields = list_table(records[:TOP_ROWS], origin, options).names
        if any(names.matching(fields, name) for name in options.prediction_column):
            return Strength.FLAG
        return max((names.strength(name, Role.PREDICTION) or 0 for name in fields), default=0)

    found = dict(_record_lists(value, ()))
    ratings = {steps: rating(records) for steps, records in found.items()}
    best = [steps for steps in found if 0 < ratings[steps] == max(ratings.values())]
    if best[1:]:
        paths = listed([nested.name(steps) for steps in best], quoted)
        raise InputError(
            f"{origin} has several lists of records with predictions: {paths}",
            "save each one that is a run as a file of its own",
        )
    best = best or (list(found) if len(found) == 1 else [])
    return found[best[0]] if best else None


def _record_lists(value: Any, steps: nested.Steps) -> Iterator[tuple[nested.Steps, list[Any]]]:
    if _are_records(value):
        yield steps, value
    elif isinstance(value, dict):
        for key, item in islice(value.items(), MOST_KEYS):
            yield from _record_lists(item, (*steps, key))


def _by_keys(value: dict[str, dict[str, Any]], origin: str, options: Options) -> Table:
    """Read rows by id, or columns by name and then by index; pandas writes both."""
    outer = [str(key) for key in islice(value, MOST_KEYS)]
    if not _has_roles(outer, options):
        some = [dict(islice(row.items(), MOST_KEYS)) for row in islice(value.values(), MOST_KEYS)]
        if _has_roles(list_table(some, origin, options).names, options):
            rows = list_table(list(value.values()), origin, options)
            return rows.with_column(0, "", from_python(list(value)))
    inner = list(dict.fromkeys(chain.from_iterable(value.values())))
    columns = [[column.get(key) for key in inner] for column in value.values()]
    return _columns(["", *value], [inner, *columns], origin)


def _has_roles(titles: Sequence[str], options: Options) -> bool:
    flagged = {name for _, name in names.flagged(options) if not name.isdecimal()}
    return any(is_known(title) or title in flagged for title in titles)


def _columns(titles: list[str], columns: list[Any], origin: str) -> Table:
    return Table(
        origin, titles, lambda wanted, rows: [from_python(columns[i][:rows]) for i in wanted]
    )


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _are_numbers(row: list[Any]) -> bool:
    return all(isinstance(cell, int | float) for cell in row)
