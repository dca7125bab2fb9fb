"""Fills the pool of example rows, in turns, until its budget is spent."""

import json
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.inputs.predictions import Predictions, Sample
from classwise.metrics.counts import Codes, Flags, all_equal
from classwise.remember import lazy
from classwise.review.results.examples import Answer, ExampleRow, ExampleRows, MatrixCell
from classwise.review.rows.answers import RunAnswers, run_answers
from classwise.review.rows.mistakes import Nominees, count_mistakes, nominate
from classwise.review.rows.shortlist import Shortlist, shortlist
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


class _Part(Struct, frozen=True, kw_only=True, dict=True):
    """One sample's part in the pool: its runs, and the rows that its found slices hold."""

    sample: Sample
    place: Callable[[Codes], Codes]
    runs: dict[str, RunAnswers]
    found: dict[int, Flags]

    @lazy
    def can_dispute(self) -> bool:
        """Whether enough runs differ. The copy of a run is no second opinion on a label."""
        different: list[list[Codes]] = []
        for run in self.sample.runs.values():
            labels = list(run.repeats.values())
            if not any(all_equal(labels, other) for other in different):
                different.append(labels)
            if len(different) == LEAST_RUNS_TO_DISPUTE:
                return True
        return False


def example_rows(
    predictions: Predictions,
    merged: Sequence[Sample],
    show: Sequence[str],
    found: Sequence[tuple[str, Flags]] = (),
) -> ExampleRows | None:
    """Pick the examples, unless the inputs give only counts.

    `merged` has each sample with its equal rows merged. Each found slice has a run and its rows.
    """
    if any(sample.origins is None for sample in predictions.samples):
        return None
    shortlists = [
        Shortlist(sample) if found else shortlist(sample, own)
        for sample, own in zip(predictions.samples, merged, strict=True)
    ]
    predictions = replace(predictions, samples=[own.sample for own in shortlists])
    every_run, shown = run_answers(predictions), ShownColumns.of(predictions, show)
    budget = TEXT_BUDGET if show else min(BARE_BUDGET * max(len(every_run), 3), TEXT_BUDGET // 3)
    share = min(1, 3 / predictions.test_sets)  # Many test sets share the room of three.
    budget = round(budget * share)
    most_rows = min(budget // (ROW_BYTES + ANSWER_BYTES * len(every_run)), MOST_ROWS)
    parts = [
        _Part(
            sample=sample,
            place=own.place,
            runs={name: every_run[name] for name in every_run if name in sample.runs},
            found={i: rows for i, (run, rows) in enumerate(found) if run in sample.runs},
        )
        for sample, own in zip(predictions.samples, shortlists, strict=True)
    ]

    mistakes, nominees, disputed = {}, [], None
    for number, part in enumerate(parts):
        support = part.sample.support(len(predictions.classes)).round()
        for name, answers in part.runs.items():
            most_counts = MOST_COUNTS // len(every_run)
            mistakes[name], own = count_mistakes(
                answers, part.place, support, part.found, most_rows, most_counts
            )
            nominees += [(number, some) for some in own]
        if part.can_dispute:
            count, some = _nominate_disputed(part, most_rows)
            disputed = count + (disputed or 0)
            nominees.append((number, some))

    part_of, rows = _in_turns(nominees, most_rows)
    makers = [_examples(part, rows[part_of == n], shown) for n, part in enumerate(parts)]
    examples = (next(makers[number]) for number in part_of.tolist())
    pool = list(_within_budget(examples, budget, share, has_sets=predictions.kind.is_multi_label))
    in_file_order = np.lexsort((rows[: len(pool)], part_of[: len(pool)]))
    return ExampleRows(
        rows=tuple(pool[place] for place in in_file_order.tolist()),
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
    return np.asarray(is_disputed & part.can_dispute)


def _nominate_disputed(part: _Part, most: int) -> tuple[int, Nominees]:
    rows = np.flatnonzero(_is_disputed(part))
    sure = [run.confidence(rows) for run in part.runs.values() if run.has_probabilities]
    order = priority(part.place(rows), np.min(sure, axis=0) if sure else None)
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
    places, first_run = part.place(rows), next(iter(part.runs.values()))
    names, cells = sample.origins.names(places), shown.cells(sample.origins, places)
    answers = zip(*(_answers(run, rows) for run in part.runs.values()), strict=True)
    truth, is_disputed = sample.truth[rows].tolist(), _is_disputed(part, rows).tolist()
    slices = {column: codes[rows].tolist() for column, codes in sample.slices.items()}
    found = {place: inside[rows].tolist() for place, inside in part.found.items()}
    for index, own_answers in enumerate(answers):
        yield ExampleRow(
            name=names[index],
            labels=first_run.labels(truth[index]),
            answers=dict(zip(part.runs, own_answers, strict=True)),
            slices={column: codes[index] for column, codes in slices.items()},
            found=tuple([place for place, inside in found.items() if inside[index]]),
            cells=next(cells),
            is_disputed=is_disputed[index],
        )


def _answers(run: RunAnswers, rows: Codes) -> list[Answer]:
    lying = run.cells(rows)
    cells: list[tuple[MatrixCell, ...]] = [()] * len(rows)
    sides = (np.arange(len(rows))[lying.place], lying.true, lying.predicted)
    for place, true, predicted in zip(*(own.tolist() for own in sides), strict=True):
        cells[place] += ((true, predicted),)
    kinds = dict(enumerate(run.kinds))
    columns = (own.tolist() for own in (run.predicted(rows), run.confidence(rows), run.kind(rows)))
    return [
        Answer(
            labels=run.labels(predicted),
            confidence=confidence if math.isfinite(confidence) else None,
            kind=kinds.get(kind),
            cells=own_cells,
        )
        for predicted, confidence, kind, own_cells in zip(*columns, cells, strict=True)
    ]


def _within_budget(
    examples: Iterator[ExampleRow], budget: int, share: float, *, has_sets: bool
) -> Iterator[ExampleRow]:
    text = images = image_bytes = 0
    for row in examples:
        text += ROW_BYTES + ANSWER_BYTES * len(row.answers) + _escaped_size(row.name)
        text += SLICE_BYTES * (len(row.slices) + len(row.found))
        if has_sets:
            text += SLICE_BYTES * _further_codes(row)
        for cell in row.cells:
            text += _escaped_size(cell.text)
            if cell.image:
                images, image_bytes = images + 1, image_bytes + len(cell.image)
        if text > budget or images > MOST_IMAGES * share or image_bytes > IMAGE_BUDGET * share:
            return
        yield row


def _further_codes(row: ExampleRow) -> int:
    """Count the labels and cells of a multi-label row, beyond the first of each."""
    answers = row.answers.values()
    return len(row.labels[1:]) + sum(len(a.labels[1:]) + 2 * len(a.cells[1:]) for a in answers)


def _escaped_size(text: str) -> int:
    """Measure a text as JSON in a page, where each character that HTML acts on takes six."""
    if text.isascii() and text.isalnum():
        return len(text) + 2
    return len(json.dumps(text)) + 5 * sum(map(text.count, "<>&'"))
