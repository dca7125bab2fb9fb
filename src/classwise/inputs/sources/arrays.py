"""Slices, groups and weights that Python gives as arrays, in place of a column's name."""

from collections.abc import Iterable, Mapping
from typing import Any

from classwise.inputs.names import NONE, Role
from classwise.inputs.table.table import Table

Arrays = Mapping[tuple[Role, str], Table]  # The text names a slice.


def separate_arrays(options: Mapping[str, Any]) -> tuple[dict[str, Any], Arrays]:
    """Give the options that remain, and each array as a table of one column."""
    rest, arrays = dict(options), {}
    for role, in_its_place in ((Role.WEIGHT, None), (Role.GROUP, NONE)):
        if _is_many(given := rest.get(role.option)):
            arrays[role, ""], rest[role.option] = _as_table(given, role.option), in_its_place
    given = rest.get("slice")
    if _is_many(given) or hasattr(type(given), "columns"):
        rest["slice"] = []
        for name, item in _slices(given):
            if not _is_many(item):
                rest["slice"].append(item)
                continue
            if (Role.SLICE, name) in arrays:
                name = f"{name} {len(arrays) + 1}"
            arrays[Role.SLICE, name] = _as_table(item, f"the slice {name}")
    return rest, arrays


def _slices(given: Any) -> list[tuple[str, Any]]:
    """Give each slice a name: that of its key, its column or its series."""
    if isinstance(given, Mapping) or hasattr(type(given), "columns"):
        return [(str(name), given[name]) for name in getattr(given, "columns", given)]
    is_series = hasattr(given, "to_frame") and not hasattr(given, "nlevels")
    items = [given] if is_series else list(given)
    # No one names a column twice, so repeats show that these are cells.
    if not any(map(_is_many, items)) and len(set(items)) < len(items):
        items = [given]
    return [(str(getattr(item, "name", None) or "slice"), item) for item in items]


def _as_table(data: Any, origin: str) -> Table:
    from classwise.inputs.readers.objects import object_table

    return object_table(data, origin)


def _is_many(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)
