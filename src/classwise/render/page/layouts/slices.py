"""Lays out slices: those that were found, a column's values, and each class's rates in them."""

import math
from collections.abc import Iterable

from msgspec import Struct

from classwise import text
from classwise.metrics.catalogue import METRICS
from classwise.render.estimates import with_arrow
from classwise.render.excerpts.one_set import Excerpt
from classwise.render.page.layouts.axes import Axis, axis_around_zero
from classwise.review.results.evaluation import Slicing
from classwise.review.results.runs import Model
from classwise.review.results.slices import ClassRates, FoundSlice
from classwise.review.wording.found_slices import describe

RATES = ("recall", "precision", "false_positive_rate")
PRINTED_CLASSES = 2
MOST_LINES = 4000  # This limit on slices × runs keeps a page to a few megabytes.


class WrittenRate(Struct, frozen=True, kw_only=True, array_like=True):
    """A written rate is one class's rate in one slice. tables.js gets it as a list, in this order.

    Attributes:
        old: This is the baseline's value.
        tone: It judges the change, and is its class in the style sheet.
    """

    value: str
    counts: str
    interval: str
    old: str
    change: str
    tone: str


def found_for(view: Excerpt, is_change: bool) -> dict[int, FoundSlice]:
    """Return the found slices of the run in focus by their places: its changes, or its own."""
    every, run = view.evaluation.found_slices, view.evaluation.focus.name
    own = {place: found for place, found in enumerate(every) if found.model == run}
    changes = {place: found for place, found in own.items() if found.against}
    told = [set(found.conditions) for found in changes.values()]
    weak = {place: found for place, found in own.items() if set(found.conditions) not in told}
    return changes if is_change else weak


def found_axis(found: Iterable[FoundSlice]) -> Axis:
    """Return the axis that holds these slices' rates, and those of the other rows."""
    return axis_around_zero(rate for own in found for rate in (own.inside, own.elsewhere))


def title(found: FoundSlice) -> str:
    """Word a found slice's conditions."""
    return describe(found.conditions)


def axis(view: Excerpt, slicing: Slicing, run: Model, shown: list[int]) -> Axis:
    """Return the axis that holds a run's and the baseline's intervals in these slices."""
    runs = (run, view.evaluation.baseline)
    estimates = [slicing.headline[own.name].at(index) for own in runs for index in shown]
    estimates += [own.headline for own in runs]
    return Axis.around(end for own in estimates for end in (own.low, own.high))


def other_slices(view: Excerpt, slicing: Slicing, shown: list[int]) -> list[int]:
    """Return the slices beyond the worst that a page can open, the largest first."""
    evaluation = view.evaluation
    room = MOST_LINES // (len(evaluation.models) * len(evaluation.slices))
    others = set(range(len(slicing.values))) - set(shown)
    return sorted(others, key=lambda index: (-slicing.rows[index], index))[:room]


def classes_in_order(view: Excerpt, slicing: Slicing) -> list[int]:
    """Return the classes that have rates: the headline's, those that fell, then the rarest."""
    evaluation = view.evaluation
    comparison = evaluation.comparisons.get(evaluation.focus.name)

    def rank(index: int) -> tuple[bool, bool, float]:
        has_fallen = comparison is not None and comparison.regressed[index]
        is_named = evaluation.classes[index] == evaluation.metric.label
        has_two = len(evaluation.classes) == 2  # Then the rarer one is the one that matters.
        return not is_named, has_two or not has_fallen, evaluation.test_set.support[index]

    return sorted(slicing.rates.classes, key=rank)


def class_rates(
    view: Excerpt, slicing: Slicing, index: int, shown: list[int]
) -> list[list[WrittenRate]]:
    """Write a class's rates in these slices, and then in all rows."""
    places = [(slicing.rates, place) for place in shown] + [(slicing.overall_rates, 0)]
    return [[_rate(view, rates, name, index, place) for name in RATES] for rates, place in places]


def every_class(
    view: Excerpt, slicing: Slicing, classes: list[int], shown: list[int]
) -> list[list[list[WrittenRate]]]:
    """Write the same for each of these classes."""
    return [class_rates(view, slicing, index, shown) for index in classes]


def _rate(view: Excerpt, rates: ClassRates, name: str, index: int, place: int) -> WrittenRate:
    evaluation, row = view.evaluation, rates.classes.index(index)
    own, old = (rates.by_run[run.name][name] for run in (evaluation.focus, evaluation.baseline))
    value = own.estimate.mapped(lambda table: table[row]).at(place)
    ends = f"{text.hundredths(value.low)} to {text.hundredths(value.high)}"
    change, tone = "", ""
    if own.change:
        moved = own.change.mapped(lambda table: table[row]).at(place)
        change, tone = with_arrow(moved), METRICS[name].judge(moved)
    return WrittenRate(
        value=text.percent(value.value),
        counts=f"{text.amount(own.count[row, place])} of {text.amount(own.out_of[row, place])}",
        interval=ends if math.isfinite(value.low) else "",
        old=text.percent(old.estimate.value[row, place]),
        change=change,
        tone=tone,
    )
