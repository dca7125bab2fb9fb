"""JSON and JSON Lines, in the shapes that pandas and hand-written loops produce."""

import json
from itertools import chain
from typing import Any

from classwise.errors import InputError
from classwise.inputs.names import is_known
from classwise.inputs.readers.content import Content
from classwise.inputs.table.table import Table
from classwise.inputs.table.text import from_python
from classwise.options import Options
from classwise.text import quoted


def read(content: Content, origin: str, options: Options) -> Table:
    """Read one JSON value, or one a line."""
    return value_table(_parse(content.whole().decode(), origin), origin)


def list_table(items: list[Any], origin: str) -> Table:
    """Make a table of records, of rows of numbers, or of labels."""
    kinds = set(map(type, items))
    if kinds == {dict}:
        keys = list(dict.fromkeys(chain.from_iterable(items)))

        def read_keys(wanted: list[int], rows: int | None) -> list[Any]:
            return [from_python([item.get(keys[i]) for item in items[:rows]]) for i in wanted]

        return Table(origin, [str(key) for key in keys], read_keys)
    if dict in kinds:
        row = next(row for row, item in enumerate(items) if not isinstance(item, dict))
        raise InputError(f"{origin}: item {row + 1:,} is not a record, as others are")
    if kinds == {list} and len(set(map(len, items))) == 1 and _are_numbers(items[0]):
        return _columns([""] * len(items[0]), list(zip(*items, strict=True)), origin)
    return _columns([""], [items], origin)


def _parse(text: str, origin: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise _broken(origin, error.lineno, error) from error
    # One value a line. Parsing them as one list is several times faster than line by line.
    lines = text.split("\n")
    try:
        return json.loads("[" + ",".join(filter(str.strip, lines)) + "]")
    except json.JSONDecodeError:
        for number, line in enumerate(lines, 1):
            try:
                json.loads(line.strip() or "null")
            except json.JSONDecodeError as error:
                raise _broken(origin, number, error) from error
        raise


def _broken(origin: str, line: int, error: json.JSONDecodeError) -> InputError:
    return InputError(
        f"{origin} is not valid JSON at line {line:,}: {error.msg}", "was it cut short?"
    )


def value_table(value: Any, origin: str) -> Table:
    """Make a table of a parsed JSON value, whichever of the usual layouts it has."""
    if not isinstance(value, dict):
        return list_table(value if isinstance(value, list) else [value], origin)
    if isinstance(value.get("columns"), list) and "data" in value:  # pandas calls it "split".
        columns = [list(column) for column in zip(*value["data"], strict=True)]
        index = {"": value["index"]} if "index" in value else {}
        return _list_columns(
            index | dict(zip(map(str, value["columns"]), columns, strict=True)), origin
        )

    lists = {key: item for key, item in value.items() if isinstance(item, list)}
    records = [item for item in lists.values() if item and isinstance(item[0], dict)]
    if len(records) == len(lists) == 1:  # The rest are facts about the run.
        return list_table(records[0], origin)
    if lists:
        return _list_columns(lists, origin)
    if value and all(isinstance(item, dict) for item in value.values()):
        return _nested(value, origin)
    if any(is_known(key) for key in value):  # It is JSON Lines with one line.
        return list_table([value], origin)
    return _columns(["id", "prediction"], [list(value), list(value.values())], origin)


def _list_columns(lists: dict[str, list[Any]], origin: str) -> Table:
    """Take lists as columns, but not a shorter one with an unknown name, such as the classes."""
    longest = max(lists, key=lambda key: len(lists[key]))
    columns = {
        k: item for k, item in lists.items() if is_known(k) or len(item) == len(lists[longest])
    }
    for key, item in columns.items():
        if len(item) != len(lists[longest]):
            raise InputError(
                f"{origin} has {len(item):,} values of {quoted(key)}, "
                f"but {len(lists[longest]):,} of {quoted(longest)}"
            )
    return _columns(list(columns), list(columns.values()), origin)


def _nested(value: dict[str, dict[str, Any]], origin: str) -> Table:
    """Read rows by id, or columns by name and then by index; pandas writes both."""
    inner = list(dict.fromkeys(chain.from_iterable(value.values())))
    if any(is_known(key) for key in inner[:100]) and not any(
        is_known(k) for k in list(value)[:100]
    ):
        columns = [[row.get(key) for row in value.values()] for key in inner]
        return _columns(["", *inner], [list(value), *columns], origin)
    columns = [[column.get(key) for key in inner] for column in value.values()]
    return _columns(["", *value], [inner, *columns], origin)


def _columns(names: list[str], columns: list[Any], origin: str) -> Table:
    return Table(
        origin, names, lambda wanted, rows: [from_python(columns[i][:rows]) for i in wanted]
    )


def _are_numbers(row: list[Any]) -> bool:
    return all(isinstance(cell, int | float) for cell in row)
