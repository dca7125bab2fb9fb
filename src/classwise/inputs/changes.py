"""How far each candidate's test rows are from the baseline's, which a gate must know."""

from collections.abc import Iterator, Sequence

import numpy as np

from classwise.inputs.labels.vocabulary import EMPTY, Vocabulary
from classwise.inputs.predictions import TestSetChange
from classwise.inputs.rows.rows import Rows
from classwise.inputs.table.keys import Keys
from classwise.metrics.counts import Codes, sums


def changes_to_test_set(
    runs: Sequence[Rows], truth: Rows | None, vocabulary: Vocabulary
) -> Iterator[tuple[str, TestSetChange]]:
    """Count the rows of the baseline, which is first, that each run lacks or relabels.

    Without ids, runs are compared only if their classes have the same sizes.
    """
    baseline, ids = runs[0], runs[0].ids
    if ids is None or vocabulary.options.unpaired or (truth and not truth.ids):
        return
    by_file = _for_ids(ids, truth, truth.true_codes) if truth else None
    before = by_file if baseline.truth is None else baseline.truth
    assert before is not None, "a run without a truth of its own has a truth file"
    counts = np.isin(before, vocabulary.declared) if vocabulary.declared else before >= 0
    for rows in (rows for rows in runs if rows.ids or (rows.size == baseline.size and truth)):
        lacked = _for_ids(ids, rows, np.zeros(rows.size, np.int8)) == EMPTY
        after = _for_ids(ids, rows, rows.true_codes) if by_file is None else by_file
        own, lost = (
            sums(before[counts], which, 0) for which in (None, (lacked | (after != before))[counts])
        )
        classes = vocabulary.texts[: len(own)]
        yield from ((run, TestSetChange(classes, own, lost)) for run in rows.runs if lost.any())


def _for_ids(ids: Keys, rows: Rows, codes: Codes) -> Codes:
    """Look up some rows' codes by id. Rows without ids are in the same order."""
    [found] = ids.locate([rows.ids]) if rows.ids else [None]
    return codes if found is None else np.where(found < 0, EMPTY, codes[found])
