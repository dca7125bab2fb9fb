"""The fields within Arrow's records, as columns that are named by their paths."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from classwise.inputs.readers.records.nested import Steps, asked_paths, pluck, unshadowed
from classwise.inputs.table.text import from_python
from classwise.options import Options


def arrow_fields(fields: Iterable[pa.Field], options: Options) -> dict[Steps, pa.DataType]:
    """List the fields within Arrow's records, and those within lists that a flag names."""
    found = dict(chain.from_iterable(_arrow_fields(field.type, (field.name,)) for field in fields))
    lists = [steps for steps, kind in found.items() if pa.types.is_nested(kind)]
    for steps in asked_paths(options):
        for own in (own for own in lists if own == steps[: len(own)]):
            found[steps] = found[own]
    return {steps: found[steps] for steps in unshadowed(list(found))}


def arrow_cells(table: Any, steps: Steps) -> Any:
    """Follow a path in an Arrow table."""
    data = table[steps[0]]
    for place, step in enumerate(steps[1:], 1):
        if not pa.types.is_struct(data.type) or data.type.get_field_index(step) < 0:
            return from_python(pluck(data.to_pylist(), steps[place:]))
        data = pc.struct_field(data, [step])
    return data


def _arrow_fields(kind: pa.DataType, steps: Steps) -> Iterator[tuple[Steps, pa.DataType]]:
    """Keep a record whole if it holds bytes, as an image does."""
    if not pa.types.is_struct(kind) or any("binary" in str(field.type) for field in kind):
        yield steps, kind
        return
    for field in kind:
        yield from _arrow_fields(field.type, (*steps, field.name))
