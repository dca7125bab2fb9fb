"""Prepares the example rows: a few to print, and the whole pool for the page's list.

A selection of rows has a key such as "cell-2-1", "class-2", "called-1", "slice-0-3" or "found-0",
which is also what the page's address holds.
"""

from typing import Any

from classwise import text
from classwise.render.excerpts.names import NOTHING
from classwise.render.excerpts.one_set import Excerpt
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.examples import ExampleRow, ExampleRows, MatrixCell, Mistakes
from classwise.review.results.runs import Model
from classwise.review.wording.found_slices import describe

PRINTED_CELLS, PRINTED_ROWS, PRINTED_LABELS, LISTED_LABELS = 3, 3, 3, 50


def key(evaluation: Evaluation, kind: str, *places: str | int) -> str:
    """Name a selection of rows. A slice's first place is the name of its column."""
    if kind == "slice":
        columns = [slicing.column for slicing in evaluation.slices]
        places = (columns.index(str(places[0])), *places[1:])
    return "-".join([kind, *map(str, places)])


def confidence(examples: ExampleRows, row: ExampleRow, run: str) -> str:
    """Write how sure a run is of its answer, if its scores are probabilities."""
    own = row.answers[run].confidence if run in row.answers else None
    is_known = own is not None and examples.mistakes[run].has_probabilities
    return text.percent(own or 0, 0) if is_known else ""


def written(view: Excerpt, labels: tuple[int, ...]) -> str:
    """Write a row's truth or a run's answer, which is one class or any number of labels."""
    return ", ".join(view.names.codes[code] for code in labels) or NOTHING


def totals(mistakes: Mistakes) -> str:
    """Write how many rows of each kind a run has, as in "12 broken, 40 fixed, 7 both wrong"."""
    pairs = zip(mistakes.total, mistakes.kinds, strict=True)
    return ", ".join(f"{text.amount(count)} {kind}" for count, kind in pairs)


def are_pictures(examples: ExampleRows) -> bool:
    """Tell whether all that is shown of a row is one picture."""
    return len(examples.columns) == 1 and any(row.cells[0].image for row in examples.rows)


def selection_titles(evaluation: Evaluation) -> dict[str, str]:
    """Word the selections that are no classes, as they follow "Rows where"."""
    titles = {
        key(evaluation, "slice", slicing.column, index): f"{slicing.column} is {value}"
        for slicing in evaluation.slices
        for index, value in enumerate(slicing.values)
    }
    for place, found in enumerate(evaluation.found_slices):
        titles[key(evaluation, "found", place)] = text.plain(describe(found.conditions))
    return {selection: text.printable(title) for selection, title in titles.items()}


def worst_cells(
    examples: ExampleRows, run: Model
) -> list[tuple[MatrixCell, int, list[ExampleRow]]]:
    """Return the cells with the most rows of a run's first kind, their number, and a few rows."""
    mistakes = examples.mistakes[run.name]
    counts = sorted(mistakes.by_cell.items(), key=lambda item: -item[1][0])
    return [
        (cell, own[0], rows[:PRINTED_ROWS])
        for cell, own in counts[:PRINTED_CELLS]
        if (rows := examples.of(run.name, mistakes.kinds[0], cell))
    ]


def pool_data(evaluation: Evaluation, examples: ExampleRows) -> list[dict[str, Any]]:
    """Return what each row is, whatever the run, as rows.js reads it."""

    def row_data(row: ExampleRow) -> dict[str, Any]:
        data: dict[str, Any] = {"name": text.printable(row.name), "truth": row.labels}
        if row.slices or row.found:
            keys = [key(evaluation, "slice", *own) for own in row.slices.items()]
            data["keys"] = keys + [key(evaluation, "found", place) for place in row.found]
        if row.cells:
            data["cells"] = [
                [text.printable(own.text), own.image, own.problem] for own in row.cells
            ]
        return data

    return list(map(row_data, examples.rows))


def run_data(evaluation: Evaluation, examples: ExampleRows, run: str) -> dict[str, Any]:
    """Return a run's answers to the pool, its rows of each kind in order, and its exact counts.

    Such a row is its place in the pool, and then each cell that it lies in.
    """
    mistakes, place = examples.mistakes[run], {id(row): n for n, row in enumerate(examples.rows)}
    selections: dict[str, dict[Any, tuple[int, ...]]] = {
        "cell": mistakes.by_cell,
        "class": mistakes.by_class,
        "called": mistakes.by_answer,
        "slice": mistakes.by_slice,
        "found": mistakes.by_found,
    }
    counts = {
        key(evaluation, kind, *(where if isinstance(where, tuple) else [where])): own
        for kind, found in selections.items()
        for where, own in found.items()
    }
    return {
        "answers": [
            row.answers[run].labels if run in row.answers else None for row in examples.rows
        ],
        "confidence": [confidence(examples, row, run) for row in examples.rows],
        "kinds": [
            [(place[id(row)], *row.answers[run].cells) for row in examples.of(run, kind)]
            for kind in mistakes.kinds
        ],
        "counts": {"all": mistakes.total} | counts,
        "is_complete": mistakes.is_complete,
    }
