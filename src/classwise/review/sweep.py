"""Sorts the runs' settings into those that vary and the rest, and weighs the trade-off."""

import math
from collections.abc import Iterator

from classwise.errors import InputError
from classwise.inputs.predictions import Note
from classwise.inputs.run_info import RunInfo
from classwise.options import suggestion
from classwise.review.evaluate import merit
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.overall import Overall
from classwise.review.results.sweep import Sweep, TradeOff, TradePoint
from classwise.review.wording.sweep import word_trade_off
from classwise.text import folded, model, quoted


def review_sweep(info: RunInfo, evaluation: Evaluation | Overall, cost: str | None) -> Sweep | None:
    """Describe the runs' settings, if any are known. `cost` names the number of the trade-off."""
    trade_off = None if cost is None else _trade_off(info, evaluation, cost)
    if not info:
        return None
    names = dict.fromkeys([*filter(None, [cost]), *(name for own in info.values() for name in own)])
    first, *others = info.values()
    shared = {name: x for name, x in first.items() if all(own.get(name) == x for own in others)}
    is_complete = evaluation.models.keys() <= info.keys()
    # Beside runs of which nothing is known, one run's settings are all worth showing.
    varying = tuple(name for name in names if name not in shared or not (others or is_complete))
    return Sweep(
        info=info, varying=varying, constant=shared if is_complete else {}, trade_off=trade_off
    )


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


def note_lacking(info: RunInfo, runs: list[str]) -> Iterator[Note]:
    """Name the runs that have no settings, where others do."""
    if info and (lacking := [run for run in runs if run not in info]):
        message = f"Nothing is known of {folded(lacking, model)}, as no line has that name."
        yield Note("run-info-missing", "Some runs have no settings.", message)


def _trade_off(info: RunInfo, evaluation: Evaluation | Overall, name: str) -> TradeOff:
    costs, metric, models = (
        numbers_of(info, name, "--trade-off"),
        evaluation.metric,
        evaluation.models,
    )
    merits = {
        run: merit(metric, own.headline)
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
