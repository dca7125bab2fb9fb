"""Parsed JSON and Python's lists as tables, in the layouts of pandas, services and loops."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.names import Role, Strength, is_known
from classwise.inputs.readers.records import nested
from classwise.inputs.table.table import TOP_ROWS, Table
from classwise.inputs.table.text import from_python, spell
from classwise.options import Options
from classwise.text import listed, quoted

MOST_KEYS = 100  # So many of an object's keys show its layout.
BATCH = 4096  # So many records stay in the processor's cache while their fields are found.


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
    plain = {key: len(item) for key, item in lists.items() if not are_records(item)}
    records = None if _has_answers(list(plain), options) else _record_list(value, origin, options)
    # The rest are facts about the run, unless the records are an extract, such as its mistakes.
    if records and not any(is_known(key) and plain[key] >= len(records) for key in plain):
        return list_table(records, origin, options)
    if not any(map(is_known, lists)) and (inner := _inner_columns(value, options)):
        return value_table(inner, origin, options)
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
        starts = range(0, len(items), BATCH)
        return nested.record_table(lambda: (items[s : s + BATCH] for s in starts), origin, options)
    if dict in kinds:
        raise not_a_record(items, origin)
    if kinds == {list} and len(set(map(len, items))) == 1 and items[0] and _are_numbers(items[0]):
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


def not_a_record(items: list[Any], origin: str, before: int = 0) -> InputError:
    """Name the first item that is no record. So many came `before` these."""
    row = next(row for row, item in enumerate(items, before + 1) if not isinstance(item, dict))
    return InputError(f"{origin}: item {row:,} is not a record, as others are")


def _record_list(value: dict[str, Any], origin: str, options: Options) -> list[Any] | None:
    """Find an object's one list of records, however deep; or of several, that with the answers."""
    found = dict(_record_lists(value, ()))
    fields = {s: list_table(found[s][:TOP_ROWS], origin, options).names for s in found}
    best = [steps for steps in found if _has_answers(fields[steps], options, Strength.USUAL)]
    best = best or [steps for steps in found if _has_answers(fields[steps], options)]
    if not best:
        return next(iter(found.values())) if len(found) == 1 else None
    best += [
        steps
        for steps in found
        if steps not in best
        and len(found[steps]) > len(found[best[0]])
        and any(names.strength(name, Role.TRUTH) for name in fields[steps])
    ]
    if best[1:]:
        paths = listed([nested.name(steps) for steps in best], quoted)
        raise InputError(
            f"{origin} has several lists of records that may be its rows: {paths}",
            "save each one that is a run as a file of its own",
        )
    return found[best[0]]


def _has_answers(titles: Sequence[str], options: Options, least: Strength = Strength.WEAK) -> bool:
    is_flagged = any(names.matching(titles, name) for name in options.prediction_column)
    return is_flagged or any((names.strength(t, Role.PREDICTION) or 0) >= least for t in titles)


def _record_lists(value: Any, steps: nested.Steps) -> Iterator[tuple[nested.Steps, list[Any]]]:
    if are_records(value):
        yield steps, value
    elif isinstance(value, dict):
        for key, item in islice(value.items(), MOST_KEYS):
            yield from _record_lists(item, (*steps, key))


def _inner_columns(value: dict[str, Any], options: Options) -> dict[str, Any] | None:
    """Find the one object within another that lists the answers, as under "results"."""
    found = [own for own in _inner_objects(value) if _has_answers(_first_keys(own), options)]
    if len(found) != 1:  # Several may be the rows, each under its id.
        return None
    lists = [str(key) for key, item in found[0].items() if isinstance(item, list)]
    return found[0] if _has_answers(lists, options) else None


def _inner_objects(value: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for item in islice(value.values(), MOST_KEYS):
        if isinstance(item, dict):
            yield item
            yield from _inner_objects(item)


def _first_keys(value: dict[str, Any]) -> list[str]:
    return [str(key) for key in islice(value, MOST_KEYS)]


def _by_keys(value: dict[str, dict[str, Any]], origin: str, options: Options) -> Table:
    """Read rows by id, or columns by name and then by index; pandas writes both."""
    outer = _first_keys(value)
    if not _has_roles(outer, options):
        some = [dict(islice(row.items(), MOST_KEYS)) for row in islice(value.values(), MOST_KEYS)]
        if _has_roles(list_table(some, origin, options).names, options):
            rows = list_table(list(value.values()), origin, options)
            return rows.with_column(0, "", from_python(list(value)))
    inner = list(dict.fromkeys(chain.from_iterable(value.values())))
    columns = [[column.get(key) for key in inner] for column in value.values()]
    return _columns(["", *value], [inner, *columns], origin)


def _has_roles(titles: Sequence[str], options: Options) -> bool:
    flagged = names.flagged_names(options)
    return any(is_known(title) or names.simplify(title) in flagged for title in titles)


def _columns(titles: list[str], columns: list[Any], origin: str) -> Table:
    return Table(
        origin, titles, lambda wanted, rows: [from_python(columns[i][:rows]) for i in wanted]
    )


def are_records(value: Any) -> bool:
    """Tell whether a value is a list that starts with a record."""
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _are_numbers(row: list[Any]) -> bool:
    return all(isinstance(cell, int | float) for cell in row)
