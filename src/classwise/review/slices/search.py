"""Searches the unused columns for slices where a candidate fell, or where a run is weak."""

import logging
from collections.abc import Sequence
from functools import partial, reduce
from itertools import chain

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.inputs.origins import InputColumn
from classwise.inputs.predictions import Predictions, Run, Sample
from classwise.metrics.counts import Codes, Flags, Floats, narrow, sums
from classwise.metrics.slice_search import LEAST_EXCESS, Losses, find_slices
from classwise.options import Options
from classwise.review.results.slices import FoundSlice, SliceSearch
from classwise.review.rows.answers import RunAnswers, run_answers
from classwise.review.slices.conditions import Conditions, column_conditions, value_conditions
from classwise.review.slices.derived import DerivedColumns
from classwise.threads import on_every_core

log = logging.getLogger("classwise")


class _Question(Struct, frozen=True, kw_only=True):
    """One search: for where a run is weak, or for where it fell `against` the baseline."""

    model: str
    against: str | None
    answers: RunAnswers


def search_slices(
    predictions: Predictions, options: Options
) -> tuple[SliceSearch, list[tuple[str, Flags]]]:
    """Give what was found, and for each found slice its run and its rows."""
    log.info("Searching for slices")
    runs = run_answers(predictions)
    questions = [
        _Question(model=name, against=predictions.baseline, answers=own)
        for name, own in runs.items()
        if own.baseline
    ]
    questions += [_Question(model=name, against=None, answers=own) for name, own in runs.items()]
    alpha = (1 - options.confidence) / len(questions)

    found: list[tuple[FoundSlice, Flags]] = []
    tried, left_out = [], []
    for sample in predictions.samples:
        own = [question for question in questions if question.answers.sample is sample]
        answers = [runs[name] for name in runs if name in sample.runs]
        conditions, derived = _conditions(sample, answers, predictions, options.show)
        found += chain(*on_every_core(partial(_answer, conditions=conditions, alpha=alpha), own))
        tried += [meaning for some in conditions for meaning in some.meanings]
        left_out += derived
    found.sort(key=lambda one: one[0].against is None)
    search = SliceSearch(
        found=tuple(own for own, _ in found),
        conditions=len(set(tried)),
        columns=tuple(dict.fromkeys(condition.column for condition in tried)),
        left_out=tuple(dict.fromkeys(left_out)),
    )
    return search, [(own.model, inside) for own, inside in found]


def _conditions(
    sample: Sample, runs: list[RunAnswers], predictions: Predictions, show: Sequence[str]
) -> tuple[list[Conditions], list[str]]:
    """Give the conditions on the slice columns and the unused ones, and the columns left out."""
    assert sample.origins is not None, "counted rows are refused while they are read"
    unused = sample.origins.unused()
    derived = DerivedColumns(runs)
    left_out = [column.title for column in unused if derived.holds(column)]
    shown = {column.title for name in show for column in sample.origins.named(name)}

    def of_column(column: InputColumn) -> list[Conditions]:
        cells = replace(column.read())  # A copy does not keep its numbers after the search.
        return column_conditions(cells, column.title, is_shown=column.title in shown)

    named = [
        value_conditions(codes, predictions.slice_values[name], name, is_public=True)
        for name, codes in sample.slices.items()
    ]
    others = on_every_core(of_column, [own for own in unused if own.title not in left_out])
    return [own for some in (named, *others) for own in some if own.meanings], left_out


def _answer(
    question: _Question, conditions: list[Conditions], alpha: float
) -> list[tuple[FoundSlice, Flags]]:
    answers, sample = question.answers, question.answers.sample
    baseline = answers.baseline if question.against else None
    strata = sample.sets.strata(sample.truth) if sample.sets else sample.truth
    every_row = Losses.of(strata, *_loss_levels(sample, answers.run, baseline))
    losses = every_row.without(sample.totals.weight == 0) if sample.totals.weighted else every_row
    features, sign = [own.feature for own in conditions], -1 if baseline else 1

    slices: list[tuple[FoundSlice, Flags]] = []
    for choices, inside in find_slices(features, losses, sample.group, alpha):
        state, loss = every_row.state, sign * every_row.loss
        rows, all_rows = sums(state[inside], None, len(loss)), sums(state, None, len(loss))
        excess = sign * every_row.terms()[0][:-1, 1]
        is_mistake = every_row.loss == 1
        found = FoundSlice(
            model=question.model,
            against=question.against,
            conditions=tuple(conditions[feature].meanings[own] for feature, own in choices),
            rows=round(rows.sum()),
            inside=float(np.average(loss, weights=rows)),
            elsewhere=float(np.average(loss, weights=all_rows - rows)),
            expected=float(np.average(loss - excess, weights=rows)),
            mistakes=round(rows @ is_mistake),
            all_mistakes=round(all_rows @ is_mistake),
        )
        # A later slice may stand out only among the rows that earlier ones left.
        if not slices or sign * (found.inside - found.expected) >= LEAST_EXCESS:
            slices.append((found, inside))
    return slices


def _loss_levels(sample: Sample, run: Run, baseline: Run | None) -> tuple[Codes, Floats]:
    """A row's loss is the share of the run's repeats that are wrong, less the baseline's."""
    new, old = len(run.repeats), len(baseline.repeats) if baseline else 1
    steps = new * old

    def times_wrong(own: Run) -> Codes:
        wrong = (narrow(codes != sample.truth, 2 * steps) for codes in own.repeats.values())
        return reduce(np.add, wrong)

    level = times_wrong(run) * old + steps - (times_wrong(baseline) * new if baseline else 0)
    return level, np.arange(-steps, steps + 1) / steps
