"""Thins a large sample to the rows that could become examples, which stand for all the others."""

import math

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.inputs.predictions import Sample
from classwise.metrics.counts import Codes, Totals, blocks, combined, ratio, sums
from classwise.review.rows.turns import SCATTER_RANGE, scatter

KEPT_ROWS = 20_000  # The kinds of row share about this many.
LEAST_OF_A_KIND = 20


class Shortlist(Struct, frozen=True):
    """Some of a sample's rows, with counts that add up to the sample's own.

    Attributes:
        places: This is each row's place in the whole sample, unless all the rows are kept.
    """

    sample: Sample
    places: Codes | None = None

    def place(self, rows: Codes) -> Codes:
        """Find these rows in the whole sample."""
        return rows if self.places is None else self.places[rows]


def shortlist(sample: Sample, merged: Sample) -> Shortlist:
    """Keep the first few of each kind of row, in the order in which examples are picked.

    Rows are of one kind if they have the same truth, answers and slices. `merged` has one
    entry for each. Scores set another order for each run, so a sample with scores stays whole.
    For three runs of 5,000,000 rows, this makes the examples several times as quick.
    """
    sizes = [int(column.max()) + 1 for column in _columns(merged)]
    rows, kinds = len(sample.truth), math.prod(sizes)
    has_scores = any(run.scores for run in sample.runs.values())
    if has_scores or not sample.totals.single or rows < 3 * max(KEPT_ROWS, LEAST_OF_A_KIND * kinds):
        return Shortlist(sample)

    size = merged.totals.total(combined(_columns(merged), sizes), kinds).count
    wanted = max(KEPT_ROWS / np.count_nonzero(size), LEAST_OF_A_KIND)
    least_scatter = (SCATTER_RANGE * (1 - wanted / size.clip(wanted))).astype(np.uint32)
    places, kept_kinds = [], []
    for block in blocks(rows):
        kind = combined([column[block] for column in _columns(sample)], sizes)
        own = np.arange(block.start, block.start + len(kind), dtype=np.uint32)
        kept = np.flatnonzero(scatter(own) >= least_scatter.take(kind))
        places.append(kept + block.start)
        kept_kinds.append(kind[kept])

    kept, kind = np.concatenate(places), np.concatenate(kept_kinds)
    stands_for = ratio(size, sums(kind, None, kinds))
    if np.isinf(stands_for).any():  # A kind whose rows keep step with the order has none left.
        return Shortlist(sample)
    thinned = replace(
        sample.take(kept),
        totals=Totals.of(len(kept), stands_for[kind]),
        slices={column: codes[kept] for column, codes in sample.slices.items()},
        origins=sample.origins,
    )
    return Shortlist(thinned, kept)


def _columns(sample: Sample) -> list[Codes]:
    answers = (codes for run in sample.runs.values() for codes in run.repeats.values())
    return [sample.truth, *sample.slices.values(), *answers]
