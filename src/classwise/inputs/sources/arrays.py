"""Slices, groups and weights that Python gives as arrays, in place of a column's name."""

from collections.abc import Iterable, Mapping
from typing import Any

from classwise.inputs.names import NONE, Role
from classwise.inputs.readers.objects import object_table
from classwise.inputs.table.table import Table

Arrays = Mapping[tuple[Role, str], Table]  # The text names a slice.


def separate_arrays(options: Mapping[str, Any]) -> tuple[dict[str, Any], Arrays]:
    """Give the options that remain, and each array as a table of one column."""
    rest, arrays = dict(options), {}
    for role, in_its_place in ((Role.WEIGHT, None), (Role.GROUP, NONE)):
        if _is_many(given := rest.get(role.option)):
            arrays[role, ""], rest[role.option] = object_table(given, role.option), in_its_place

    given = rest.get("slice", "")
    if isinstance(given, Mapping) or hasattr(type(given), "columns"):
        slices = [(str(name), given[name]) for name in getattr(given, "columns", given)]
    elif _is_many(given):
        items = (
            [given] if hasattr(given, "to_frame") and not hasattr(given, "nlevels") else list(given)
        )
        # No one names a column twice, so repeats show that these are cells.
        are_cells = not any(map(_is_many, items)) and len(set(items)) < len(items)
        items = [given] if are_cells else items
        slices = [(str(getattr(item, "name", None) or "slice"), item) for item in items]
    else:
        return rest, arrays
    rest["slice"] = [item for _, item in slices if not _is_many(item)]
    for name, item in (pair for pair in slices if _is_many(pair[1])):
        name = f"{name} {len(arrays) + 1}" if (Role.SLICE, name) in arrays else name
        arrays[Role.SLICE, name] = object_table(item, f"the slice {name}")
    return rest, arrays


def _is_many(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)
