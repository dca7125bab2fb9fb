"""Lays out confusion heatmaps. The page draws each as a table, which plotly reads."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from unicodedata import east_asian_width

import numpy as np

from classwise import text
from classwise.metrics.confusion import Shift
from classwise.metrics.counts import Floats, sums
from classwise.render.excerpt import Excerpt, confused_pairs
from classwise.review.results.runs import Model

RIGHT_STEPS = (0.25, 0.5, 0.75)
WRONG_STEPS = (0.01, 0.05, 0.15, 0.3, 0.5)
SHIFT_STEPS = (0.01, 0.05, 0.15)
OTHER, REST = "(other)", "(rest)"
LABEL_LENGTH = 22
# These are the widths in rem of a printed page, a phone, a letter, and a cell at its extremes.
PAGE, PHONE, LETTER, NARROW_CELL, WIDE_CELL = 57, 22, 0.34, 1.9, 5.5


@dataclass(frozen=True, kw_only=True)
class Cell:
    """A cell is one square of a heatmap, with its numbers already written.

    Attributes:
        shade: This is its class in the style sheet, or "" if it is empty.
    """

    shade: str
    share: str
    amount: str
    is_diagonal: bool


@dataclass(frozen=True, kw_only=True)
class Heatmap:
    """A heatmap is a grid of cells, with the true classes down. Its lengths are in rem.

    Attributes:
        unit: It says what the cells' amounts count.
        across: This is how many such heatmaps fit side by side.
    """

    rows: list[str]
    columns: list[str]
    cells: list[list[Cell]]
    unit: str
    across: float

    @property
    def label_width(self) -> float:
        """Return the width of the column that holds the rows' labels."""
        return _label_width(self.rows)

    @property
    def cell_width(self) -> float:
        """Return the width of a cell on a printed page."""
        return min(WIDE_CELL, (PAGE / self.across - 1.5 - self.label_width) / len(self.columns))

    @property
    def unslanted_cell_width(self) -> float:
        """Return the width of a cell that lets the column labels lie level.

        A long label may reach into the room of a short neighbour.
        """
        widths = [_width(column) for column in self.columns]
        return LETTER * max(widths[-1] - 2, *((a + b) / 2 + 1 for a, b in pairwise([0, *widths])))

    @property
    def slanted_height(self) -> float:
        """Return the height of the column labels if they must slant to fit, and else 0."""
        on_a_phone = max((PHONE - self.label_width) / len(self.columns), 1.5 * NARROW_CELL)
        if self.unslanted_cell_width <= min(self.cell_width, on_a_phone):
            return 0
        return 0.9 * LETTER * max(map(_width, self.columns)) + 1

    @property
    def is_dense(self) -> bool:
        """Tell whether a cell has room for only one number."""
        longest = max(len(cell.amount) for row in self.cells for cell in row)
        return len(self.columns) > 14 or 0.36 * longest > self.cell_width

    @property
    def widths(self) -> tuple[float, float]:
        """Return the least and the greatest width of the whole table."""
        cells = (
            max(NARROW_CELL, 0 if self.slanted_height else self.unslanted_cell_width),
            WIDE_CELL,
        )
        least, most = (self.label_width + cell * len(self.columns) for cell in cells)
        return least, most


def confusion_map(view: Excerpt, run: Model, maps: int) -> Heatmap:
    """Make the heatmap of a run's confusion, as one of so many `maps` that are shown together."""
    confusion = run.confusion
    shift = Shift(
        true=confusion.true,
        predicted=confusion.predicted,
        share=confusion.shares,
        weight=confusion.totals.weight,
    )

    def cell(share: float, amount: float, is_diagonal: bool) -> Cell:
        kind, steps = ("right", RIGHT_STEPS) if is_diagonal else ("wrong", WRONG_STEPS)
        shade = f"{kind}-{bisect_right(steps, share)}" if amount else ""
        return Cell(
            shade=shade,
            share=text.percent(share, 0),
            amount=text.amount(amount),
            is_diagonal=is_diagonal,
        )

    heatmap = _heatmap(view, run, shift, cell, view.heatmap_classes, maps)
    # Beside a list of pairs it has three fifths of the page.
    return replace(heatmap, across=1.6) if view.classes_left_out else heatmap


def shift_map(view: Excerpt, run: Model) -> Heatmap:
    """Make the heatmap of a candidate's change in confusion. More on the diagonal is better."""
    is_comparable = view.review.evaluation.one_test_set

    def cell(share: float, amount: float, is_diagonal: bool) -> Cell:
        kind = "gain" if (share > 0) == is_diagonal else "loss"
        shade = f"{kind}-{bisect_right(SHIFT_STEPS, abs(share))}" if share else ""
        # Between different test sets, a difference in rows says nothing.
        rows = f"{'+' * (amount > 0)}{text.amount(amount)}" if is_comparable else ""
        return Cell(shade=shade, share=text.signed(share), amount=rows, is_diagonal=is_diagonal)

    return _heatmap(
        view,
        run,
        view.review.evaluation.comparisons[run.name].shift,
        cell,
        view.changed_classes(run),
        maps=2,
    )


def worst_confusion(view: Excerpt, run: Model) -> str:
    """Word the mistake that takes most from a run's balanced accuracy."""
    pairs, confusion = confused_pairs(run), run.confusion
    if not len(pairs):
        return "No mistakes"
    names = [*view.review.evaluation.classes, OTHER]
    true, predicted = (
        text.label(names[side[pairs[0]]]) for side in (confusion.true, confusion.predicted)
    )
    fate = (
        "gets no class"
        if confusion.predicted[pairs[0]] == confusion.classes
        else f"is called {predicted}"
    )
    return f"Worst: {text.percent(confusion.shares[pairs[0]], 0)} of {true} {fate}"


def _heatmap(
    view: Excerpt,
    run: Model,
    shift: Shift,
    cell: Callable[[float, float, bool], Cell],
    chosen: list[int],
    maps: int,
) -> Heatmap:
    classes = view.review.evaluation.classes
    size = len(chosen)
    # This maps each class, and last "other", to its column. Those not chosen share one.
    place = np.full(len(classes) + 1, size)
    place[chosen], place[-1] = np.arange(size), size + 1
    columns = {index: classes[code] for index, code in enumerate(chosen)}
    if size < len(classes):
        columns[size] = REST
    if any(other.metrics["invalid_share"].value for other in (*view.runs, run)):
        columns[size + 1] = OTHER

    def grid(values: Floats) -> list[list[float]]:
        key = place[shift.true] * (size + 2) + place[shift.predicted]
        block = sums(key, values, (size + 2) ** 2).reshape(size + 2, -1)[:size, list(columns)]
        return [[round(value, 12) for value in row] for row in block.tolist()]

    cells = [
        [
            cell(share, amount, row == column)
            for column, share, amount in zip(columns, shares, amounts, strict=True)
        ]
        for row, (shares, amounts) in enumerate(
            zip(grid(shift.share), grid(shift.weight), strict=True)
        )
    ]
    unit = "in weight" if run.test_set.weighted else "rows"
    return Heatmap(
        rows=list(columns.values())[:size],
        columns=list(columns.values()),
        cells=cells,
        unit=unit,
        across=_across(list(columns.values()), maps),
    )


def _across(columns: Sequence[str], maps: int) -> int:
    """Return how many of these heatmaps to put side by side."""
    fit = int(PAGE / (1.5 + _label_width(columns) + 1.1 * NARROW_CELL * len(columns)))
    return max(1, min(fit, 2 if maps in (1, 2, 4) else 3))


def _label_width(labels: Sequence[str]) -> float:
    return 0.7 + 1.12 * LETTER * max(11, *map(_width, labels))


def _width(label: str) -> float:
    """Return the width of a label as it is drawn, in average Latin letters."""

    def width(letter: str) -> float:
        if east_asian_width(letter) in "WF":
            return 2
        return 1.4 if letter.isupper() or letter in "mw…" else 1

    return sum(map(width, text.shorten(label, LABEL_LENGTH)))
