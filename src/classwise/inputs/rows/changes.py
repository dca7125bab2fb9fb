"""How far a run's test rows are from an older one's, which a gate and a history must know."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from msgspec import Struct

from classwise.inputs.labels.vocabulary import EMPTY, Vocabulary
from classwise.inputs.names import Role
from classwise.inputs.predictions import Predictions, Sample, TestSetChange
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
    multi_label = baseline.answers[0].schema.sets
    sets = multi_label.sets if multi_label else None
    classes = vocabulary.classes if sets else vocabulary.texts[: int(before.max()) + 1]

    def by_class(chosen: Flags, unknown: Flags) -> Floats:
        known = (sets.total if sets else sums)(before[chosen], count[chosen], len(classes))
        return np.append(known, count[unknown].sum())

    for rows in (rows for rows in runs if rows.ids or (rows.size == baseline.size and truth)):
        lacked = _lacks(ids, rows)
        after = _for_ids(ids, rows, rows.true_codes) if by_file is None else by_file
        unknown = lacked & has_no_truth
        if ((lost := is_scored & (lacked | (after != before))) | unknown).any():
            change = TestSetChange(
                classes=classes,
                rows=by_class(is_scored, unknown),
                lost=by_class(lost, unknown),
                all_rows=float(count[is_scored | unknown].sum()),
                all_lost=float(count[lost | unknown].sum()),
            )
            yield from ((run, change) for run in rows.runs)


def change_since(old: Predictions, new: Predictions, run: str) -> TestSetChange:
    """Count the rows of a lone run, read with an older truth, that a run now lacks or relabels."""
    before, after = old.samples[0], next(own for own in new.samples if run in own.runs)
    classes, codes = old.classes.tolist(), _codes_in(new, old)
    count = before.totals.count
    rows, all_rows = before.support(len(classes)), float(count.sum())
    if (found := _find_rows(before, after)) is None:
        now = after.support(len(new.classes))
        lost = (rows - np.append(now, 0)[codes]).clip(0)
        all_lost = (
            max(lost.max(), all_rows - after.totals.count.sum()) if before.sets else lost.sum()
        )
    else:
        spelt = [
            own if code < 0 else new.classes[code] for own, code in zip(classes, codes, strict=True)
        ]
        is_lost = (found < 0) | (after.marks(new.classes)[found] != before.marks(spelt))
        lost, all_lost = before.by_class(count * is_lost, len(classes)), count[is_lost].sum()
    return TestSetChange(
        classes=classes, rows=rows, lost=lost, all_rows=all_rows, all_lost=float(all_lost)
    )


def rows_added(old: Predictions, new: Predictions) -> int:
    """Count the rows that an older reading lacks."""
    found = _find_rows(new.samples[0], old.samples[0])
    return 0 if found is None else int((found < 0).sum())


class TestSetMark(Struct, frozen=True):
    """A mark is two sums that tell test sets apart, whatever their order, without their rows."""

    of_classes: int
    of_ids: int | None

    @classmethod
    def of(cls, predictions: Predictions) -> Self:
        """Sum a number for each row's class, alone and times its id's. The sums wrap around."""
        sample = predictions.samples[0]
        rows = sample.marks(predictions.classes)
        if not sample.totals.single:
            rows *= sample.totals.count.astype(np.uint64)
        ids = sample.origins and sample.origins.ids
        return cls(int(rows.sum()), ids.checksum(rows) if ids else None)

    def matches(self, other: Self) -> bool:
        """Compare by id where both have ids, and otherwise by the sizes of the classes."""
        both_have_ids = None not in (self.of_ids, other.of_ids)
        return self == other if both_have_ids else self.of_classes == other.of_classes


def _codes_in(new: Predictions, old: Predictions) -> Codes:
    """Give each old class's code among the new ones, or −1."""
    found = map(new.find_class, old.classes)
    return np.array([-1 if code is None else code for code in found])


def _find_rows(before: Sample, after: Sample) -> Codes | None:
    """Find each old row among the new ones, by id or else by line. Counted rows have neither."""
    if not (before.origins and after.origins):
        return None
    if before.origins.ids and after.origins.ids:
        [found] = before.origins.ids.locate([after.origins.ids])
        return np.arange(len(before.truth)) if found is None else found
    old, new = (origins.tables[0] for origins in (before.origins, after.origins))
    by_line = np.full(max(old.table.size, new.table.size), -1)
    rows = np.arange(len(after.truth))
    by_line[rows if new.places is None else new.places] = rows
    return by_line[: len(before.truth)] if old.places is None else by_line[old.places]


def _lacks(ids: Keys, rows: Rows) -> Flags:
    """Tell for each id whether these rows lack it."""
    return np.equal(_for_ids(ids, rows, np.zeros(rows.size, np.int8)), EMPTY)


def _for_ids(ids: Keys, rows: Rows, codes: Codes) -> Codes:
    """Look up some rows' codes by id. Rows without ids are in the same order."""
    [found] = ids.locate([rows.ids]) if rows.ids else [None]
    return codes if found is None else np.where(found < 0, EMPTY, codes[found])
