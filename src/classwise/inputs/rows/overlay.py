"""Repeats of one run that came as counted tables or matrices, laid over one set of rows.

Which rows coincide is unknown. That does not matter: a run's own numbers depend only on its
counts, and counted tables in separate files are never paired with another run.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce

import numpy as np
from msgspec.structs import replace

from classwise.inputs.names import Role
from classwise.inputs.rows.rows import Rows
from classwise.metrics.counts import sums


def overlay_counted_repeats(tables: Sequence[Rows]) -> list[Rows]:
    """Make one set of rows of each run's counted repeats, and leave all else as it is."""
    families: dict[object, list[Rows]] = defaultdict(list)
    for index, rows in enumerate(tables):
        [answer, *others] = rows.answers
        is_bare = set(rows.numbers) == {Role.COUNT} and not (
            rows.groups or rows.slices or rows.ids or others
        )
        supports = sums(rows.true_codes, rows.numbers[Role.COUNT], 0).tobytes() if is_bare else None
        families[(answer.run, supports) if is_bare and answer.repeat else index].append(rows)
    return [_overlay(family) if len(family) > 1 else family[0] for family in families.values()]


def _overlay(tables: list[Rows]) -> Rows:
    """Line up each table's rows by class, and cut wherever any of them starts a new entry."""
    ordered = [rows.take(np.argsort(rows.true_codes, kind="stable")) for rows in tables]
    ends = [rows.numbers[Role.COUNT].cumsum() for rows in ordered]
    cuts = reduce(np.union1d, ends)
    cut = [rows.take(np.searchsorted(end, cuts)) for rows, end in zip(ordered, ends, strict=True)]
    answers = tuple(rows.answers[0] for rows in cut)
    return replace(cut[0], answers=answers, numbers={Role.COUNT: np.diff(cuts, prepend=0)})
