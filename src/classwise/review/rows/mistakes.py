"""Counts a run's mistakes by cell, class and slice, and nominates rows to show for each."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.metrics.counts import Codes, Flags, Floats, distinct, narrow, sums
from classwise.review.results.examples import Counts, Mistakes
from classwise.review.rows.answers import NO_KIND, RunAnswers
from classwise.review.rows.turns import best_of_each, priority, quotas

ALL = slice(None)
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


class _MistakenRows:
    """The rows that a run or the baseline gets wrong, and the nominees among them so far."""

    def __init__(self, answers: RunAnswers, place: Callable[[Codes], Codes], most: int) -> None:
        every_kind, totals = answers.kind(), answers.sample.totals
        self.rows = np.flatnonzero(every_kind != NO_KIND)
        self.kind, self.kinds = every_kind[self.rows], len(answers.kinds)
        self.count = None if totals.single else totals.count[self.rows]
        confidence = answers.confidence(self.rows) if answers.has_scores else None
        self._order, self._most = priority(place(self.rows), confidence), most
        self.nominees: list[Nominees] = []

    def table(self, codes: Codes, size: int, among: Codes | slice = ALL) -> Floats:
        """Count the rows of each code and kind. The codes are those of the rows `among` these."""
        count = None if self.count is None else self.count[among]
        sizes = sums(self._stratum(codes, size, among), count, size * self.kinds)
        return sizes.round().reshape(size, self.kinds)

    def nominating_table(
        self, codes: Codes, wholes: Floats, pace: int, among: Codes | slice = ALL
    ) -> Floats:
        """Count them so, and nominate rows of each. A code's share is of its entry in `wholes`."""
        table = self.table(codes, len(wholes), among)
        own = nominate(
            self.rows[among],
            self._stratum(codes, len(wholes), among),
            self._order[among],
            sizes=table.ravel(),
            shares=(table / wholes[:, None].clip(1)).ravel(),
            most=self._most // pace + 1,
        )
        self.nominees.append(replace(own, turn=(own.turn + 1) * pace))
        return table

    def _stratum(self, codes: Codes, size: int, among: Codes | slice) -> Codes:
        return narrow(codes, size * self.kinds) * self.kinds + self.kind[among]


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
    mistaken = _MistakenRows(answers, place, most_rows)
    rows, all_rows = mistaken.rows, round(sample.totals.count.sum())

    lying = answers.cells(rows)
    cell, (true, predicted) = _cells(lying.true, lying.predicted, classes)
    class_rows = np.append(support, [all_rows] * 2)
    by_cell = mistaken.nominating_table(cell, class_rows[true], 1, lying.place)

    def by_side(of_cell: Codes, codes: Codes, once: Flags | None) -> Floats:
        """A row that lies in several cells of one label still counts once."""
        if once is None:
            return np.array([sums(of_cell, own, classes) for own in by_cell.T]).T
        return mistaken.table(codes[once], classes + 2, np.arange(len(rows))[lying.place][once])

    slices, by_slice = [], [np.zeros((0, kinds))]
    for column, codes in sample.slices.items():
        wholes = np.full(int(codes.max()) + 1, all_rows)
        by_slice.append(mistaken.nominating_table(codes[rows], wholes, SLICE_PACE))
        slices += [(column, value) for value in range(len(wholes))]
    by_found = [np.zeros((0, kinds))]
    for inside in found.values():
        among = np.flatnonzero(inside[rows])
        by_found.append(mistaken.nominating_table(np.zeros_like(among), np.ones(1), 1, among))

    tables = (
        by_cell,
        by_side(true, lying.true, lying.of_true),
        by_side(predicted, lying.predicted, lying.of_predicted),
        np.concatenate(by_slice),
        np.concatenate(by_found),
    )
    limits = [most_counts] * len(tables)
    if classes <= DRAWN_CLASSES:
        limits[:3] = [max(most_counts, len(by_cell), classes + 2)] * 3
    cells, of_classes, of_answers, of_slices, of_found = map(_largest, tables, limits)
    found_slices = list(found)
    mistakes = Mistakes(
        kinds=answers.kinds,
        total=_whole(sums(mistaken.kind, mistaken.count, kinds)),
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
    return mistakes, mistaken.nominees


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
