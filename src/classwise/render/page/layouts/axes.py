"""Places values along an axis, for the bars and intervals that tables hold."""

import math
from collections.abc import Iterable

from msgspec import Struct

from classwise.metrics.catalogue import DEFAULT
from classwise.metrics.metric import RATE
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.overall import OverallModel
from classwise.review.results.review import Review


class Axis(Struct, frozen=True):
    """An axis maps a range of values onto the width of a chart."""

    start: float
    end: float

    @classmethod
    def around(cls, values: Iterable[float]) -> "Axis":
        """Return an axis that holds all the finite values, with a little room at each end."""
        finite = list(filter(math.isfinite, values)) or [0]
        room = 0.04 * (max(finite) - min(finite)) or 0.01
        return cls(float(min(finite) - room), float(max(finite) + room))

    def at(self, value: float) -> float:
        """Return how far along the axis a value lies, in percent."""
        share = float((value - self.start) / ((self.end - self.start) or 1))
        return round(100 * min(max(share, 0), 1), 1) if math.isfinite(share) else 0

    def round_values(self) -> list[float]:
        """Return up to six round numbers on the axis, for its ticks."""
        least_step = (self.end - self.start) / 5.1 or 1
        power = 10 ** math.floor(math.log10(least_step))
        step = next(power * times for times in (1, 2, 5, 10) if power * times > least_step)
        first, last = math.ceil(self.start / step - 1e-9), math.floor(self.end / step + 1e-9)
        return [number * step for number in range(first, last + 1)]

    def ticks(self, is_rate: bool) -> list[tuple[float, str]]:
        """Return each tick's place, in percent, and its label."""
        values = [0, 0.25, 0.5, 0.75, 1] if self == UNIT else self.round_values()
        labels = (f"{100 * own:g}%" if is_rate else f"{own:,g}" for own in values)
        return [(self.at(x), own.replace("-", "−")) for x, own in zip(values, labels, strict=True)]

    def span(self, one: float, other: float) -> str:
        """Return the CSS that places a bar between two values."""
        left, right = sorted((self.at(one), self.at(other)))
        return f"left:{left:g}%;width:{right - left:.3g}%"


UNIT = Axis(0, 1)


def axis_around_zero(values: Iterable[float]) -> Axis:
    """Return the shortest axis that holds 0 and all the finite values."""
    with_zero = [0, *filter(math.isfinite, values)]
    return Axis(min(with_zero), max(with_zero))


def axis_of_changes(sets: Iterable[Review], runs: list[OverallModel]) -> Axis:
    """Return the axis that holds 0, and these runs' changes on each of these test sets."""
    changes = [own.evaluation.comparisons[run.name].headline for own in sets for run in runs]
    return Axis.around([0, *(end for change in changes for end in (change.low, change.high))])


def leaderboard_axis(evaluation: Evaluation) -> tuple[Axis, list[tuple[float, str]]]:
    """Return the headline's axis, and the place and label of each of its ticks.

    Balanced accuracy's runs from chance to 100%, unless that would hide the whiskers.
    """
    metric, chance, runs = evaluation.metric, evaluation.test_set.chance, evaluation.models.values()
    ends = [
        end
        for run in runs
        for end in (run.headline.low, run.headline.high, *run.headline_by_repeat)
    ]
    low, high = (pick(filter(math.isfinite, ends), default=0) for pick in (min, max))
    width = max(high - low, 0.004 * min(abs(high) or 1, 1))
    is_balanced = metric.name == DEFAULT.name
    axis = Axis(max(low - 0.15 * width, metric.least), min(high + 0.15 * width, metric.most))
    if is_balanced and high - low < (low - chance) / 2:
        axis = Axis(low - 0.7 * width, min(high + 0.1 * width, 1))
    elif is_balanced:
        axis = Axis(max(min(low, chance) - 0.03, 0), 1)
    ticks = axis.round_values()
    if is_balanced:
        room = 36 if chance < axis.start else 24  # Chance's own label needs this room.
        ticks = [tick for tick in ticks if abs(axis.at(tick) - axis.at(chance)) > room]
    elif len(ticks) > 4:  # The labels of more would touch.
        ticks = ticks[::2]
    scale = 100 if metric.unit is RATE else 1
    return axis, [(axis.at(tick), f"{scale * tick:,g}".replace("-", "−")) for tick in ticks]
