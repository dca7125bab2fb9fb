"""Repeats of one run that came as counted tables or matrices, laid over one set of rows.

Which rows coincide is unknown. That does not matter: a run's own numbers depend only on its
counts, and counted tables in separate files are never paired with another run.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from classwise.inputs.sheet import COUNT, Sheet
from classwise.metrics.counts import sums


def overlay_counted_repeats(sheets: Sequence[Sheet]) -> list[Sheet]:
    families: dict[object, list[Sheet]] = defaultdict(list)
    for index, sheet in enumerate(sheets):
        [answer, *others] = sheet.answers
        is_bare = set(sheet.numbers) == {COUNT} and not (sheet.tags or sheet.ids or others)
        supports = sums(sheet.true_codes, sheet.numbers[COUNT], 0).tobytes() if is_bare else None
        families[(answer.run, supports) if is_bare and answer.repeat else index].append(sheet)
    return [_overlay(family) if len(family) > 1 else family[0] for family in families.values()]


def _overlay(sheets: list[Sheet]) -> Sheet:
    """Line up each table's rows by class, and cut wherever any of them starts a new entry."""
    ordered = [sheet.take(np.argsort(sheet.true_codes, kind="stable")) for sheet in sheets]
    ends = [sheet.numbers[COUNT].cumsum() for sheet in ordered]
    cuts = reduce(np.union1d, ends)
    cut = [sheet.take(np.searchsorted(end, cuts)) for sheet, end in zip(ordered, ends, strict=True)]
    answers = tuple(sheet.answers[0] for sheet in cut)
    return replace(cut[0], answers=answers, numbers={COUNT: np.diff(cuts, prepend=0)})
