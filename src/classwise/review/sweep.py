"""Sorts the runs' settings into those that vary and the rest, and weighs the trade-off."""

import math
from collections.abc import Iterator

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.predictions import Note
from classwise.inputs.run_info import RunInfo
from classwise.options import Options
from classwise.review.findings.collect import add_notes
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.overall import Overall
from classwise.review.results.review import Review, Suite
from classwise.review.results.sweep import Sweep, TradeOff, TradePoint
from classwise.review.wording.sweep import lead_with_cheapest, word_trade_off
from classwise.text import folded, model, quoted, suggestion


def add_sweep(review: Review | Suite, info: RunInfo, options: Options) -> Review | Suite:
    """Describe the runs' settings, and weigh the trade-off if one was asked for."""
    runs, cost = review.evaluation.models, options.trade_off
    trade_off = None if cost is None else _trade_off(info, review.evaluation, cost)
    names = [] if cost is None else [cost]
    names += [name for own in info.values() for name in own]
    first, *others = info.values()
    shared = {name: x for name, x in first.items() if all(own.get(name) == x for own in others)}
    is_complete = runs.keys() <= info.keys()
    if not (others or is_complete):
        shared = {}  # Beside runs of which nothing is known, one run's settings are all of use.
    sweep = Sweep(
        info=info,
        varying=tuple(name for name in dict.fromkeys(names) if name not in shared),
        constant=shared if is_complete else {},
        trade_off=trade_off,
    )
    # Where no baseline was asked about, the reader's question is which run to pick.
    if trade_off and not (options.baseline or options.against or options.has_gate):
        review = replace(review, verdict=lead_with_cheapest(review.verdict, trade_off))
    every_run = [*runs, *(own.name for own in review.further)]
    return add_notes(replace(review, sweep=sweep), _note_lacking(info, every_run))


def numbers_of(info: RunInfo, name: str, asker: str) -> dict[str, float]:
    """Give one number of each run that has it, and refuse a name that no run has a number for."""
    values = {run: own[name] for run, own in info.items() if name in own}
    if numbers := {run: x for run, x in values.items() if not isinstance(x, str)}:
        return numbers
    if values:
        raise InputError(f"{asker} needs numbers, and {quoted(name)} holds text")
    known = dict.fromkeys(name for own in info.values() for name in own)
    raise InputError(
        f"{asker} names {quoted(name)}, which no run has",
        suggestion(name, known) if known else None,
    )


def _note_lacking(info: RunInfo, runs: list[str]) -> Iterator[Note]:
    if lacking := [run for run in runs if run not in info]:
        message = f"Nothing is known of {folded(lacking, model)}, as no line has that name."
        yield Note("run-info-missing", "Some runs have no settings.", message)


def _trade_off(info: RunInfo, evaluation: Evaluation | Overall, name: str) -> TradeOff:
    costs = numbers_of(info, name, "--trade-off")
    metric, models = evaluation.metric, evaluation.models
    merits = {
        run: metric.merit(own.headline)
        for run, own in models.items()
        if run in costs and not math.isnan(own.headline.value)
    }

    def is_beaten(run: str) -> bool:
        others = {(costs[other], merits[other]) for other in merits} - {(costs[run], merits[run])}
        return any(cost <= costs[run] and score >= merits[run] for cost, score in others)

    points = tuple(
        TradePoint(
            run=run,
            cost=costs[run],
            headline=models[run].headline,
            tied_with_best=models[run].tied_with_best,
            on_frontier=not is_beaten(run),
        )
        for run in sorted(merits, key=costs.__getitem__)
    )
    cheapest = next((point.run for point in points if point.tied_with_best), None)
    sentence = word_trade_off(evaluation, name, costs, cheapest)
    return TradeOff(name=name, points=points, cheapest=cheapest, sentence=sentence)
