"""How far each candidate's test rows are from the baseline's, which a gate must know."""

from collections.abc import Iterator, Sequence

import numpy as np

from classwise.inputs.labels.vocabulary import EMPTY, Vocabulary
from classwise.inputs.names import Role
from classwise.inputs.predictions import TestSetChange
from classwise.inputs.rows.rows import Rows
from classwise.inputs.table.keys import Keys
from classwise.metrics.counts import Codes, Flags, Floats, sums


def changes_to_test_set(
    runs: Sequence[Rows], truth: Rows | None, vocabulary: Vocabulary
) -> Iterator[tuple[str, TestSetChange]]:
    """Count the rows of the baseline, which is first, that each run lacks or relabels.

    Without ids, runs are compared only if their classes have the same sizes.

    After the classes' counts comes one more, of the rows that the truth file lacks too. Their class
    is unknown, but a truth file that was cut along with the run must not hide them.
    """
    baseline, ids = runs[0], runs[0].ids
    if ids is None or vocabulary.options.unpaired or (truth and not truth.ids):
        return
    by_file = _for_ids(ids, truth, truth.true_codes) if truth else None
    before = by_file if baseline.truth is None else baseline.truth
    assert before is not None, "a run without a truth of its own has a truth file"
    is_scored = np.isin(before, vocabulary.declared) if vocabulary.declared else before >= 0
    has_no_truth = truth is not None and baseline.truth is None and _lacks(ids, truth)
    count = baseline.numbers.get(Role.COUNT, np.ones(baseline.size))
    classes = vocabulary.texts[: int(before.max()) + 1]

    def by_class(chosen: Flags, unknown: Flags) -> Floats:
        known = sums(before[chosen], count[chosen], len(classes))
        return np.append(known, count[unknown].sum())

    for rows in (rows for rows in runs if rows.ids or (rows.size == baseline.size and truth)):
        lacked = _lacks(ids, rows)
        after = _for_ids(ids, rows, rows.true_codes) if by_file is None else by_file
        unknown = lacked & has_no_truth
        lost = by_class(is_scored & (lacked | (after != before)), unknown)
        if lost.any():
            change = TestSetChange(classes, by_class(is_scored, unknown), lost)
            yield from ((run, change) for run in rows.runs)


def _lacks(ids: Keys, rows: Rows) -> Flags:
    """Tell for each id whether these rows lack it."""
    return np.equal(_for_ids(ids, rows, np.zeros(rows.size, np.int8)), EMPTY)


def _for_ids(ids: Keys, rows: Rows, codes: Codes) -> Codes:
    """Look up some rows' codes by id. Rows without ids are in the same order."""
    [found] = ids.locate([rows.ids]) if rows.ids else [None]
    return codes if found is None else np.where(found < 0, EMPTY, codes[found])
