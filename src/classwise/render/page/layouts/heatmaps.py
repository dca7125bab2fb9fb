"""Lays out a confusion matrix as a table, with room for every label and number."""

from bisect import bisect_right
from functools import cache, lru_cache
from itertools import pairwise
from unicodedata import east_asian_width

import numpy as np
from markupsafe import Markup, escape
from msgspec import Struct

from classwise import text
from classwise.metrics.counts import Codes, sums
from classwise.remember import lazy
from classwise.render.excerpts.names import NOTHING, OTHER, told_apart
from classwise.render.excerpts.one_set import Excerpt, confused_pairs
from classwise.review.results.runs import Model

RIGHT_STEPS = (0.25, 0.5, 0.75)
WRONG_STEPS = (0.01, 0.05, 0.15, 0.3, 0.5)
CHANGE_STEPS = (0.01, 0.05, 0.15)
REST = "(rest)"
LABEL_LENGTH = 28
PHONE_CLASSES = 8  # With more, a phone lists the worst pairs instead.
ROOMY_CLASSES = 10  # With more, a cell has one line.
# These are widths in rem, generous enough for a broad font.
PRINTED_PAGE, PHONE, GAP, LETTER, DIGIT, PADDING, WIDE_CELL = 57, 17.5, 1.5, 0.43, 0.44, 0.4, 5.5
SNUG = 0.86  # Numbers need less room on a phone, whose type is smaller, and in print's font.


class Heading(Struct, frozen=True, kw_only=True):
    """A heading names a row or a column.

    Attributes:
        code: This is its code in the matrix, or None for all the classes that are left out.
    """

    code: int | None
    whole: str
    short: str


class Cell(Struct, frozen=True, kw_only=True):
    """A cell is one square of a heatmap, with its numbers already written.

    Attributes:
        shade: This is its class in the style sheet, as `change_shade` is where changes are shown.
        change: This is in rows, or in points between different test sets.
    """

    shade: str
    share: str
    amount: str
    change_shade: str = ""
    change: str = ""


class Heatmaps(Struct, frozen=True, kw_only=True, dict=True):
    """The heatmaps of some runs, all of one shape, with true classes down. Lengths are in rem."""

    rows: list[Heading]
    columns: list[Heading]
    cells: dict[str, list[list[Cell]]]

    @lazy
    def label_width(self) -> float:
        """Return the width of the column that holds the rows' labels."""
        return PADDING + max(
            11 * LETTER, *(min(_width(row.short), 22 * LETTER) for row in self.rows)
        )

    @lazy
    def number_width(self) -> float:
        """Return the width of a cell that holds the longest number."""
        cells = [cell for grid in self.cells.values() for row in grid for cell in row]
        numbers = {number for cell in cells for number in (cell.share, cell.amount, cell.change)}
        # A percent sign is wider than a digit, and a comma narrower.
        longest = max(len(own) + 0.6 * own.count("%") - 0.5 * own.count(",") for own in numbers)
        return PADDING + DIGIT * longest

    @lazy
    def column_label_width(self) -> float:
        """Return the width of a cell over which the longest label lies level."""
        return PADDING + max(_width(column.short) for column in self.columns)

    @lazy
    def across(self) -> int:
        """Return how many heatmaps stand side by side, where there is room."""
        fit = int(PRINTED_PAGE / (GAP + self.width(SNUG * self.number_width)))
        return max(1, min(fit, 3 if len(self.cells) == 3 else 2))

    @lazy
    def is_level(self) -> bool:
        """Tell whether the columns' labels can lie level on a page, or must stand upright."""
        return self.width(self.column_label_width) <= PRINTED_PAGE / self.across - GAP

    @property
    def is_level_on_a_phone(self) -> bool:
        """Tell the same of a phone."""
        return self.is_level and self.width(self.column_label_width) <= PHONE

    @property
    def cell_width(self) -> float:
        """Return the least width of a cell on a page."""
        return max(self.number_width, self.column_label_width if self.is_level else 0)

    @property
    def phone_width(self) -> float:
        """Return the least width of all the cells on a phone."""
        cell = self.cell_width if self.is_level_on_a_phone else SNUG * self.number_width
        return cell * len(self.columns)

    @property
    def widths(self) -> str:
        """Return the variables from which the style sheet takes the widths."""
        widths = {
            "label": self.label_width,
            "least": self.width(self.cell_width),
            "most": self.width(max(WIDE_CELL, self.cell_width)),
            "upright": self.column_label_width,
            "phone": self.phone_width,
        }
        return ";".join(f"--{name}:{round(width, 2)}rem" for name, width in widths.items())

    def width(self, cell: float) -> float:
        """Return the width of a heatmap that has cells of this width."""
        return self.label_width + cell * len(self.columns)


def lay_out(view: Excerpt, runs: list[Model]) -> Heatmaps:
    """Make these runs' heatmaps. The baseline must be among them."""
    evaluation, chosen = view.evaluation, view.heatmap_classes
    classes = evaluation.classes
    wholes = [classes[code] for code in chosen]
    shorts = told_apart(wholes, LABEL_LENGTH)
    if max(map(_width, shorts)) > 1.1 * LETTER * LABEL_LENGTH:  # Broad letters take twice the room.
        shorts = told_apart(wholes, 2 * LABEL_LENGTH // 3)
    rows = [
        Heading(code=code, whole=whole, short=short)
        for code, whole, short in zip(chosen, wholes, shorts, strict=True)
    ]
    columns = rows.copy()
    if len(chosen) < len(classes):
        columns.append(Heading(code=None, whole=REST, short=REST))
    if any(run.metrics["invalid_share"].value for run in runs):
        columns.append(Heading(code=len(classes), whole=OTHER, short=OTHER))

    if evaluation.kind.is_multi_label:
        nothing = Heading(code=len(classes) + 1, whole=NOTHING, short=NOTHING)
        rows, columns = [*rows, nothing], [*columns, nothing]

    def shares_and_amounts(run: Model) -> np.ndarray:
        confusion, shape = run.confusion, (len(rows) + 1, len(columns) + 1)
        down, across = (_places(own, len(classes) + 2) for own in (rows, columns))
        key = down[confusion.true] * shape[1] + across[confusion.predicted]
        amounts = (confusion.shares, confusion.totals.weight)
        grids = [sums(key, own, shape[0] * shape[1]).reshape(shape) for own in amounts]
        return np.stack(grids, axis=2)[:-1, :-1]

    before, cells = shares_and_amounts(evaluation.baseline), {}
    in_rows = evaluation.one_test_set
    for run in runs:
        now = shares_and_amounts(run)
        numbers = np.concatenate([now, now - before], axis=2).round(run.confusion.decimals)
        numbers[..., ::2] = numbers[..., ::2].round(9)  # These are shares, whatever the weights.
        cells[run.name] = [
            [
                _cell(row.code == column.code, in_rows, *own)
                for column, own in zip(columns, line, strict=True)
            ]
            for row, line in zip(rows, numbers.tolist(), strict=True)
        ]
    return Heatmaps(rows=rows, columns=columns, cells=cells)


def written_rows(
    maps: Heatmaps, run: str, below: str | None, *, diagonal: str, with_changes: bool
) -> list[Markup]:
    """Write each row's cells of a run's heatmap. They can hold another run's numbers `below`."""
    written = []
    for y, row in enumerate(maps.rows):
        cells = []
        for x, column in enumerate(maps.columns):
            old = None if below is None else maps.cells[below][y][x]
            place = diagonal if row.code == column.code else ""
            cells.append(_written(maps.cells[run][y][x], old, place, with_changes))
        written.append(Markup("".join(cells)))
    return written


@lru_cache(4096)
def _written(cell: Cell, old: Cell | None, place: str, with_change: bool) -> str:
    """Write a cell with all its numbers, of which the style sheet shows those asked for."""

    def numbers(own: Cell) -> str:
        share = f'<span class="share">{escape(own.share)}</span>'
        return f'{share}<span class="amount">{escape(own.amount)}</span>'

    was_filled = old is not None and bool(old.shade)
    kinds, content = [cell.shade, cell.change_shade if with_change else "", place], ""
    if was_filled and not cell.shade:
        kinds.append("emptied")
    if cell.shade or was_filled:
        content += numbers(cell)
    if with_change and cell.change:
        content += f'<span class="change">{escape(cell.change)}</span>'
    if old and (cell.shade or was_filled):
        content += f"<small>{numbers(old)}</small>"
    style = " ".join(filter(None, kinds))
    return f'<td class="{style}">{content}</td>' if style else f"<td>{content}</td>"


@cache
def ranges(steps: tuple[float, ...], unit: str) -> list[str]:
    """Write the range of each shade, for a legend."""
    ends = [text.hundredths(step, 0) for step in steps]
    return [f"<{ends[0]}", *(f"{low}–{high}" for low, high in pairwise(ends)), f"{ends[-1]}{unit}+"]


def _shade(share: float, is_right: bool) -> str:
    """Return the class in the style sheet of a cell that holds this share of its true class."""
    kind, steps = ("right", RIGHT_STEPS) if is_right else ("wrong", WRONG_STEPS)
    return f"{kind}-{bisect_right(steps, share)}"


def cell_of(run: Model, true: int, predicted: int) -> tuple[float, float]:
    """Return one cell's share of its true class, and its weight."""
    confusion = run.confusion
    cell = (confusion.true == true) & (confusion.predicted == predicted)
    return float(confusion.shares[cell].sum()), float(confusion.totals.weight[cell].sum())


def worst_confusion(view: Excerpt, run: Model) -> str:
    """Word the mistake that takes most from a run's balanced accuracy."""
    pairs, confusion, classes = confused_pairs(run), run.confusion, view.evaluation.classes
    if not len(pairs):
        return "No mistakes"
    true, predicted = confusion.true[pairs[0]], confusion.predicted[pairs[0]]
    share = text.percent(confusion.shares[pairs[0]], 0)
    answer = view.evaluation.class_name(predicted) if predicted < len(classes) else ""
    if true > len(classes):
        return f"Worst: {answer or 'an invalid label'} is added to {share} of all rows"
    if view.evaluation.kind.is_multi_label:
        fate = f"is missed for {answer}" if answer else "is missed"
    else:
        fate = f"is called {answer}" if answer else "gets no class"
    return f"Worst: {share} of {view.evaluation.class_name(true)} {fate}"


def _places(headings: list[Heading], codes: int) -> Codes:
    """Give each code's place among the headings. The others go to "(rest)", or past the end."""
    own = [heading.code for heading in headings]
    places = np.full(codes, own.index(None) if None in own else len(own))
    for place, code in enumerate(own):
        if code is not None:
            places[code] = place
    return places


@lru_cache(4096)  # Most cells are empty, and the baseline's come again for every run.
def _cell(
    is_right: bool, in_rows: bool, share: float, amount: float, gain: float, more: float
) -> Cell:
    change, change_shade = "", ""
    if gain:
        change = text.signed(more, lambda x: text.amount(abs(x))) if in_rows else text.signed(gain)
        kind = "gain" if (gain > 0) == is_right else "loss"
        change_shade = f"{kind}-{bisect_right(CHANGE_STEPS, abs(gain))}"
    return Cell(
        shade=_shade(share, is_right) if amount else "",
        share=text.percent(share, 0),
        amount=text.amount(amount),
        change_shade=change_shade,
        change=change,
    )


@lru_cache(1024)
def _width(label: str) -> float:
    """Estimate the width of a label as it is drawn."""

    def letters(letter: str) -> float:
        if east_asian_width(letter) in "WF":
            return 1.9
        if letter in "MW@%":
            return 1.75
        if letter.isupper() or letter in "mw…":
            return 1.4
        return 0.6 if letter in "ijlt. " else 1

    return LETTER * sum(map(letters, label))
