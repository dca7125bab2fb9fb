"""Measures how well one class's score ranks its rows above the others, at every threshold."""

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import Codes, Flags, Floats, ratio, sums
from classwise.metrics.intervals.jackknife import Influence
from classwise.metrics.intervals.units import Units
from classwise.remember import lazy

SLOPE_REACH = 1.96  # The curve's slope is taken over this many standard errors on each side.


class Ranking(Struct, frozen=True, kw_only=True, dict=True):
    """The rows sorted once by their score. A cut flags those that score at least as much.

    Attributes:
        cut: These are the distinct scores, highest first.
        place: This is twice each row's cut, plus 1 if the row is positive.
        hits: This is the positive weight that each cut flags, as `alarms` is the negative.
    """

    units: Units
    cut: Floats
    place: Codes
    hits: Floats
    alarms: Floats

    @classmethod
    def of(cls, positive: Flags, score: Floats, units: Units) -> "Ranking":
        """Rank rows that all have weight."""
        order = np.argsort(score)[::-1]
        ordered = score[order]
        is_new = np.append(True, ordered[1:] != ordered[:-1])
        place = np.empty(len(order), np.intp)
        place[order] = 2 * is_new.cumsum() - 2
        place += positive
        cut = ordered[is_new]
        alarms, hits = flagged(place, None if units.totals.all_ones else units.weight, len(cut))
        return cls(units=units, cut=cut, place=place, hits=hits, alarms=alarms)

    @lazy
    def recall(self) -> Floats:
        """The share of the positives that each cut flags."""
        return ratio(self.hits, self.hits[-1])

    @lazy
    def false_positive_rate(self) -> Floats:
        """The share of the negatives that each cut flags."""
        return ratio(self.alarms, self.alarms[-1])

    @lazy
    def precision(self) -> Floats:
        """The share of what each cut flags that is positive."""
        return self.hits / (self.hits + self.alarms)

    def roc_auc(self) -> Influence:
        """Give the chance that a positive row outscores a negative one, where a tie is a half."""
        gain, cost = (np.diff(rate, prepend=0) for rate in (self.recall, self.false_positive_rate))
        above, below = self.recall - gain / 2, 1 - self.false_positive_rate + cost / 2
        value, positives, negatives = (cost * above).sum(), self.hits[-1], self.alarms[-1]
        slopes = (above - value) / negatives, (below - value) / positives
        return self._influence(value, *slopes, step=1 / (2 * min(positives, negatives)))

    def average_precision(self) -> Influence:
        """Give the mean of the precisions at the positive rows' own scores."""
        gain, precision = np.diff(self.recall, prepend=0), self.precision
        value, positives = (gain * precision).sum(), self.hits[-1]
        # A row also moves the precision at every positive row that it outscores.
        reach = gain / (self.hits + self.alarms)
        every, lowered = (np.cumsum(own[::-1])[::-1] for own in (reach, reach * precision))
        as_positive = (precision - value) / positives + every - lowered
        return self._influence(value, -lowered, as_positive, step=1 / positives)

    def cut_at_fpr(self, most: float) -> int:
        """Find the lowest cut with no more than this false-positive rate; −1 flags nothing."""
        return int(np.searchsorted(self.false_positive_rate, most + 1e-12, "right")) - 1

    def cut_at_recall(self, least: float) -> int:
        """Find the highest cut that reaches this recall."""
        return int(np.searchsorted(self.recall, least - 1e-12))

    def recall_at_fpr(self, most: float) -> Influence:
        """Give the highest recall at no more than this false-positive rate."""
        cut, positives, negatives = self.cut_at_fpr(most), self.hits[-1], self.alarms[-1]
        value, reached = (self.recall[cut], self.false_positive_rate[cut]) if cut >= 0 else (0, 0)
        slope = _slope(self.false_positive_rate, self.recall, most, negatives)
        is_flagged = np.arange(len(self.cut)) <= cut
        slopes = -slope * (is_flagged - reached) / negatives, (is_flagged - value) / positives
        return self._influence(value, *slopes, step=1 / positives)

    def precision_at_recall(self, least: float) -> Influence:
        """Give the precision at the highest threshold that reaches this recall."""
        cut, positives = self.cut_at_recall(least), self.hits[-1]
        hits, alarms, recall = self.hits[cut], self.alarms[cut], self.recall[cut]
        is_flagged = np.arange(len(self.cut)) <= cut
        # A positive row that is missed pushes the threshold down, which lets more alarms in.
        more_alarms = _slope(self.recall, self.alarms, least, positives) * (recall - is_flagged)
        as_positive = (recall * alarms - hits * more_alarms / positives) / (hits + alarms) ** 2
        as_negative = -hits * is_flagged / (hits + alarms) ** 2
        return self._influence(self.precision[cut], as_negative, as_positive, step=1 / positives)

    @lazy
    def _leverage(self) -> Floats:
        return self.units.leverage(self.place.astype(np.int8) & 1)

    def _influence(
        self, value: float, as_negative: Floats, as_positive: Floats, step: float
    ) -> Influence:
        """Make it of the metric's slope in the weight of a negative and a positive at each cut."""
        slope = np.column_stack([as_negative, as_positive]).ravel().take(self.place)
        slope *= self._leverage
        drop, copies = self.units.by_unit(slope), self.units.copies
        return Influence(
            value=np.array([value], float), step=np.array([step]), drop=drop, copies=copies
        )


def flagged(place: Codes, amounts: Floats | None, cuts: int) -> tuple[Floats, Floats]:
    """Add up the negative and the positive rows' amounts that each cut flags."""
    by_cut = sums(place, amounts, 2 * cuts)
    return by_cut[0::2].cumsum(), by_cut[1::2].cumsum()


def _slope(rate: Floats, other: Floats, at: float, rows: float) -> float:
    """Give how fast one side of the curve rises with a rate, across that rate's noise."""
    reach = SLOPE_REACH * np.sqrt(at * (1 - at) / rows)
    ends = np.clip([at - reach, at + reach], 0, 1)
    low, high = np.interp(ends, np.append(0, rate), np.append(0, other))
    return float((high - low) / (ends[1] - ends[0])) if reach else 0
