"""Reduces scores to what a report draws: curves, calibration and thresholds."""

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import Codes, Flags, Floats, ratio, sums
from classwise.metrics.scores.ranking import Ranking

CURVE_POINTS = 60  # They are spaced along each of three measures, so a curve has up to 180.
CLASS_CURVE_POINTS = 21  # A curve for each of many classes has to be smaller.
RELIABILITY_BINS = 10


class Curve(Struct, frozen=True, kw_only=True):
    """The rates when the rows that score at least each cut are flagged, highest cut first."""

    cut: Floats
    recall: Floats
    false_positive_rate: Floats
    precision: Floats

    @classmethod
    def of(cls, ranking: Ranking, kept: Codes) -> "Curve":
        """Keep some of a ranking's cuts."""
        return cls(
            cut=ranking.cut[kept],
            recall=ranking.recall[kept],
            false_positive_rate=ranking.false_positive_rate[kept],
            precision=ranking.precision[kept],
        )

    @classmethod
    def sketch(cls, ranking: Ranking) -> "Curve":
        """Keep a few cuts: evenly spaced in recall, and in false alarms more where they are few."""
        steps = np.linspace(0, 1, CLASS_CURVE_POINTS)
        spaced = (
            ranking.recall.searchsorted(steps),
            ranking.false_positive_rate.searchsorted(steps[::2] ** 2),
        )
        return cls.of(ranking, np.unique(np.concatenate(spaced)))


def cuts_to_draw(ranking: Ranking, needed: list[int]) -> Codes:
    """Choose the few cuts that are enough to draw the curves."""
    steps, cut = np.linspace(0, 1, CURVE_POINTS), ranking.cut
    descent = np.nan_to_num(ratio(cut[0] - cut, cut[0] - cut[-1]))
    progress = (ranking.recall, ranking.false_positive_rate, descent)
    spaced = [np.searchsorted(measure, steps) for measure in progress]
    return np.unique(np.append(spaced, needed).clip(0, len(cut) - 1))


def round_threshold(ranking: Ranking, cut: int) -> float:
    """Give a round `--threshold` that flags just what a cut does. Cut −1 flags nothing."""
    if cut < 0:
        highest = float(ranking.cut[0])
        return max(float(np.ceil(1000 * highest)) / 1000, highest)
    high = float(ranking.cut[cut])
    low = float(ranking.cut[cut + 1]) if cut + 1 < len(ranking.cut) else high - max(abs(high), 1)
    rounded = (round((low + high) / 2, digits) for digits in range(17))
    return next((x for x in rounded if low < x < high), low)


class LabelCut(Struct, frozen=True, kw_only=True):
    """The threshold at which one label's F1 is highest, and its rates there."""

    threshold: float
    f1: float
    recall: float
    precision: float

    @classmethod
    def best(cls, ranking: Ranking) -> "LabelCut":
        """Find it; among equals, the highest."""
        f1 = 2 * ranking.hits / (ranking.hits + ranking.alarms + ranking.hits[-1])
        cut = int(f1.round(12).argmax())
        return cls(
            threshold=round_threshold(ranking, cut),
            f1=float(f1[cut]),
            recall=float(ranking.recall[cut]),
            precision=float(ranking.precision[cut]),
        )


class LabelScores(Struct, frozen=True, kw_only=True):
    """What one label's scores are worth, whatever their threshold."""

    roc_auc: float
    average_precision: float
    best: LabelCut


class Reliability(Struct, frozen=True, kw_only=True):
    """For each tenth of probability that holds rows: the mean claim, and what happened."""

    predicted: Floats
    observed: Floats
    rows: Floats

    @classmethod
    def of(cls, positive: Flags, score: Floats, weight: Floats, count: Floats) -> "Reliability":
        """Sort the rows into tenths by their score."""
        bins = np.minimum((score * RELIABILITY_BINS).astype(np.intp), RELIABILITY_BINS - 1)
        total, claimed, happened, rows = (
            sums(bins, values, RELIABILITY_BINS)
            for values in (weight, weight * score, weight * positive, count)
        )
        used = total > 0
        return cls(
            predicted=claimed[used] / total[used],
            observed=happened[used] / total[used],
            rows=rows[used],
        )
