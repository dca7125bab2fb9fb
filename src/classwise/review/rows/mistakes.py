"""Counts a run's mistakes by cell, class and slice, and nominates rows to show for each."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import Codes, Flags, Floats, distinct, narrow, sums
from classwise.review.results.examples import Counts, Mistakes
from classwise.review.rows.answers import NO_KIND, RunAnswers
from classwise.review.rows.turns import best_of_each, priority, quotas

DRAWN_CLASSES = 20  # A heatmap of this many shows every cell, so all of them keep their counts.
SLICE_PACE = 3  # A slice's rows are also among the cells', so it gets a turn less often.


class Nominees(Struct, frozen=True, kw_only=True):
    """Rows that could be shown. They join the pool by turn, and in a turn by their stratum's share.

    A stratum is the rows of one kind in one cell or slice. A cell's share is of its true class, as
    in a heatmap, and a slice's of all the rows.
    """

    rows: Codes
    turn: Floats
    share: Floats


def nominate(
    rows: Codes, stratum: Codes, order: Floats, sizes: Floats, shares: Floats, most: int
) -> Nominees:
    """Nominate about `most` of these rows, equally many from each stratum."""
    found, turn = best_of_each(stratum, order, quotas(sizes.astype(np.intp), shares, most))
    return Nominees(rows=rows[found], turn=turn.astype(float), share=shares[stratum[found]])


def count_mistakes(
    answers: RunAnswers,
    place: Callable[[Codes], Codes],
    support: Floats,
    found: Mapping[int, Flags],
    most_rows: int,
    most_counts: int,
) -> tuple[Mistakes, list[Nominees]]:
    """Go over the rows that the run or the baseline gets wrong.

    `place` finds rows in their file, and `found` marks each found slice.
    """
    sample, kinds, classes = answers.sample, len(answers.kinds), len(answers.classes)
    every_kind = answers.kind()
    rows = np.flatnonzero(every_kind != NO_KIND)
    kind, count = every_kind[rows], None if sample.totals.single else sample.totals.count[rows]
    order = priority(place(rows), answers.confidence(rows) if answers.has_scores else None)
    nominees = []
    all_rows = len(sample.truth) if count is None else sample.totals.count.sum().round()

    def by_stratum(codes: Codes, size: int, among: Any) -> tuple[Codes, Floats]:
        stratum = narrow(codes, size * kinds) * kinds + kind[among]
        sizes = sums(stratum, None if count is None else count[among], size * kinds)
        return stratum, sizes.round()

    def counted(codes: Codes, wholes: Floats, pace: int, among: Any = slice(None)) -> Floats:
        stratum, sizes = by_stratum(codes, len(wholes), among)
        shares = sizes / np.repeat(wholes, kinds).clip(1)
        own = nominate(rows[among], stratum, order[among], sizes, shares, most_rows // pace + 1)
        nominees.append(Nominees(rows=own.rows, turn=(own.turn + 1) * pace, share=own.share))
        return sizes.reshape(-1, kinds)

    def by_side(of_cell: Codes, codes: Codes, once: Flags | None) -> Floats:
        """A row that lies in several cells of one label still counts once."""
        if once is None:
            return np.array([sums(of_cell, own, classes) for own in by_cell.T]).T
        among = np.arange(len(rows))[lying.place][once]
        return by_stratum(codes[once], classes + 2, among)[1].reshape(-1, kinds)

    lying = answers.cells(rows)
    cell, (true, predicted) = _cells(lying.true, lying.predicted, classes)
    class_rows = np.append(support, [all_rows] * 2)
    by_cell = counted(cell, class_rows[true], 1, lying.place)
    by_class = by_side(true, lying.true, lying.of_true)
    by_answer = by_side(predicted, lying.predicted, lying.of_predicted)
    slices, by_slice = [], [np.zeros((0, kinds))]
    for column, codes in sample.slices.items():
        by_slice.append(counted(codes[rows], np.full(int(codes.max()) + 1, all_rows), SLICE_PACE))
        slices += [(column, value) for value in range(len(by_slice[-1]))]
    by_found = [
        counted(np.zeros(len(among), np.int8), np.ones(1), 1, among)[0]
        for among in (np.flatnonzero(inside[rows]) for inside in found.values())
    ]

    tables = (
        by_cell,
        by_class,
        by_answer,
        np.concatenate(by_slice),
        np.reshape(by_found, (-1, kinds)),
    )
    limits = [most_counts] * len(tables)
    if classes <= DRAWN_CLASSES:
        limits[:3] = [max(most_counts, len(by_cell), classes + 2)] * 3
    cells, of_classes, of_answers, of_slices, of_found = map(_largest, tables, limits)
    found_slices = list(found)
    mistakes = Mistakes(
        kinds=answers.kinds,
        total=_whole(sums(kind, count, kinds)),
        by_cell={(int(true[i]), int(predicted[i])): counts for i, counts in cells.items()},
        by_class=of_classes,
        by_answer=of_answers,
        by_slice={slices[i]: counts for i, counts in of_slices.items()},
        by_found={found_slices[i]: counts for i, counts in of_found.items()},
        is_complete=all(
            own.any(axis=1).sum() <= most for own, most in zip(tables, limits, strict=True)
        ),
        has_probabilities=answers.has_probabilities,
    )
    return mistakes, nominees


def _cells(true: Codes, predicted: Codes, classes: int) -> tuple[Codes, Sequence[Codes]]:
    """Number the cells: all of them if they are few, and else those that have rows."""
    shape = (classes + 2, classes + 2)
    if (size := (classes + 2) ** 2) > len(true):
        return distinct([true, predicted], shape)
    return narrow(true, size) * shape[1] + predicted, np.unravel_index(np.arange(size), shape)


def _largest(table: Floats, most: int) -> dict[int, Counts]:
    rows = table.sum(axis=1)
    return {
        i: _whole(table[i]) for i in np.argsort(-rows, kind="stable")[:most].tolist() if rows[i]
    }


def _whole(counts: Floats) -> Counts:
    return tuple(map(round, counts.tolist()))
