"""Fills the pool of example rows, in turns, until its budget is spent."""

import json
import math
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.inputs.predictions import Predictions, Sample
from classwise.metrics.counts import Codes, Flags
from classwise.review.results.examples import Answer, ExampleRow, ExampleRows, MatrixCell
from classwise.review.rows.answers import NO_KIND, RunAnswers, run_answers
from classwise.review.rows.mistakes import Nominees, count_mistakes, nominate
from classwise.review.rows.shown import ShownColumns
from classwise.review.rows.turns import priority

# The budgets are in bytes of a page that holds each row as a JSON list.
TEXT_BUDGET, IMAGE_BUDGET = 600_000, 3_600_000
BARE_BUDGET = 16_000  # Where no column is shown, each run adds this much.
ROW_BYTES, ANSWER_BYTES, SLICE_BYTES = 16, 14, 4
MOST_ROWS, MOST_IMAGES = 3000, 600
MOST_COUNTS = 2000  # The runs share them. Each kind of count has this many.
LEAST_RUNS_TO_DISPUTE = 3
DISPUTED_PACE = 1 / 3  # The labels to check are one stratum, and a list of their own.


class _Part(Struct, frozen=True, kw_only=True):
    """One sample's part in the pool: its runs, and the rows that its found slices hold."""

    sample: Sample
    runs: dict[str, RunAnswers]
    found: dict[int, Flags]


def example_rows(
    predictions: Predictions, show: Sequence[str], found: Sequence[tuple[str, Flags]] = ()
) -> ExampleRows | None:
    """Pick the examples, unless the rows were counted. Each found slice has a run and its rows."""
    if any(sample.origins is None for sample in predictions.samples):
        return None
    every_run, shown = run_answers(predictions), ShownColumns.of(predictions, show)
    budget = TEXT_BUDGET if show else min(BARE_BUDGET * max(len(every_run), 3), TEXT_BUDGET // 3)
    share = min(1, 3 / predictions.test_sets)  # Many test sets share the room of three.
    budget = round(budget * share)
    most_rows = min(budget // (ROW_BYTES + ANSWER_BYTES * len(every_run)), MOST_ROWS)
    parts = [
        _Part(
            sample=sample,
            runs={name: every_run[name] for name in every_run if name in sample.runs},
            found={i: rows for i, (run, rows) in enumerate(found) if run in sample.runs},
        )
        for sample in predictions.samples
    ]

    mistakes, nominees, disputed = {}, [], None
    for number, part in enumerate(parts):
        support = part.sample.support(len(predictions.classes))
        for name, answers in part.runs.items():
            most_counts = MOST_COUNTS // len(every_run)
            mistakes[name], own = count_mistakes(
                answers, support, part.found, most_rows, most_counts
            )
            nominees += [(number, some) for some in own]
        if len(part.runs) >= LEAST_RUNS_TO_DISPUTE:
            count, some = _nominate_disputed(part, most_rows)
            disputed = count + (disputed or 0)
            nominees.append((number, some))

    part_of, rows = _in_turns(nominees, most_rows)
    makers = [_examples(part, rows[part_of == n], shown) for n, part in enumerate(parts)]
    pool = list(_within_budget((next(makers[number]) for number in part_of), budget, share))
    in_file_order = np.lexsort((rows[: len(pool)], part_of[: len(pool)]))
    return ExampleRows(
        rows=tuple(pool[place] for place in in_file_order),
        columns=shown.titles,
        mistakes=mistakes,
        disputed=disputed,
    )


def _is_disputed(part: _Part, rows: Codes | slice = slice(None)) -> Flags:
    """Find the rows to which every repeat of every run gives one class, and the truth another."""
    first, *others = (c[rows] for run in part.sample.runs.values() for c in run.repeats.values())
    is_valid = next(iter(part.runs.values())).are_valid(first)
    is_disputed = (first != part.sample.truth[rows]) & is_valid
    for codes in others:
        is_disputed &= codes == first
    return np.asarray(is_disputed & (len(part.runs) >= LEAST_RUNS_TO_DISPUTE))


def _nominate_disputed(part: _Part, most: int) -> tuple[int, Nominees]:
    rows = np.flatnonzero(_is_disputed(part))
    sure = [run.confidence(rows) for run in part.runs.values() if run.has_probabilities]
    order = priority(rows, np.min(sure, axis=0) if sure else None)
    size = np.array([float(len(rows))])
    own = nominate(rows, np.zeros(len(rows), np.int8), order, size, np.ones(1), most)
    count = round(float(part.sample.totals.count[rows].sum()))
    return count, replace(own, turn=np.where(own.turn, own.turn * DISPUTED_PACE + 1.5, 1))


def _in_turns(nominees: Sequence[tuple[int, Nominees]], most: int) -> tuple[Codes, Codes]:
    """Give the part and the row of the first nominees, each once."""
    part = np.concatenate([np.full(len(own.rows), number) for number, own in nominees])
    rows, turn, share = (
        np.concatenate([getattr(own, name) for _, own in nominees])
        for name in ("rows", "turn", "share")
    )
    order = np.lexsort((-share, turn))
    _, first = np.unique((rows * (part.max(initial=0) + 1) + part)[order], return_index=True)
    chosen = order[np.sort(first)[:most]]
    return part[chosen], rows[chosen]


def _examples(part: _Part, rows: Codes, shown: ShownColumns) -> Iterator[ExampleRow]:
    """Make these rows' examples one by one, as an image is opened only if there is room for it."""
    sample = part.sample
    assert sample.origins is not None, "counted rows have no examples"
    answers = {name: _answers(run, rows) for name, run in part.runs.items()}
    names, cells = sample.origins.names(rows), shown.cells(sample.origins, rows)
    for row, name, is_disputed in zip(rows, names, _is_disputed(part, rows).tolist(), strict=True):
        yield ExampleRow(
            name=name,
            labels=next(iter(part.runs.values())).labels(int(sample.truth[row])),
            answers={run: next(own) for run, own in answers.items()},
            slices={column: int(codes[row]) for column, codes in sample.slices.items()},
            found=tuple(place for place, inside in part.found.items() if inside[row]),
            cells=next(cells),
            is_disputed=is_disputed,
        )


def _answers(run: RunAnswers, rows: Codes) -> Iterator[Answer]:
    lying, cells = run.cells(rows), [list[MatrixCell]() for _ in rows]
    sides = (np.arange(len(rows))[lying.place], lying.true, lying.predicted)
    for place, true, predicted in zip(*(own.tolist() for own in sides), strict=True):
        cells[place].append((true, predicted))
    columns = (own.tolist() for own in (run.predicted(rows), run.confidence(rows), run.kind(rows)))
    for predicted, confidence, kind, own_cells in zip(*columns, cells, strict=True):
        yield Answer(
            labels=run.labels(predicted),
            confidence=confidence if math.isfinite(confidence) else None,
            kind=None if kind == NO_KIND else run.kinds[kind],
            cells=tuple(own_cells),
        )


def _within_budget(
    examples: Iterator[ExampleRow], budget: int, share: float
) -> Iterator[ExampleRow]:
    text = images = image_bytes = 0
    for row in examples:
        text += ROW_BYTES + ANSWER_BYTES * len(row.answers)
        text += SLICE_BYTES * (len(row.slices) + len(row.found) + _further_codes(row))
        text += sum(map(_escaped_size, (row.name, *(cell.text for cell in row.cells))))
        thumbnails = [cell.image for cell in row.cells if cell.image]
        images, image_bytes = images + len(thumbnails), image_bytes + sum(map(len, thumbnails))
        if text > budget or images > MOST_IMAGES * share or image_bytes > IMAGE_BUDGET * share:
            return
        yield row


def _further_codes(row: ExampleRow) -> int:
    """Count the labels and cells of a multi-label row, beyond the first of each."""
    answers = row.answers.values()
    return len(row.labels[1:]) + sum(len(a.labels[1:]) + 2 * len(a.cells[1:]) for a in answers)


def _escaped_size(text: str) -> int:
    """Measure a text as JSON in a page, where each character that HTML acts on takes six."""
    return len(json.dumps(text)) + 5 * sum(map(text.count, "<>&'"))
