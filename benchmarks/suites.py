"""How often many test sets give a false winner or fail the gate, and how often they find a fall.

Every trial is a whole review.
"""

import sys
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri
from simulation import SEED, print_heading, print_row, truth_of

from classwise.inputs.past import Past
from classwise.inputs.predictions import Predictions, Run, Sample
from classwise.inputs.sets import ONLY
from classwise.metrics.counts import Totals
from classwise.options import Options
from classwise.review.build import build_review
from classwise.review.results.review import Cover, Suite
from classwise.review.terms import read_terms

TRIALS = int(sys.argv[1]) if sys.argv[1:] else 100
RECALL = 0.8
SHARED = 0.7  # This part of how hard a model finds a row is the same for every model.
LARGE, TINY = (1000, 1000), (60, 10, 5)
COVER = Cover(title=None, notes=None, notes_are_markdown=False, meta={}, sign_off=())
RANDOM = np.random.default_rng(SEED)


def draw(sizes: Sequence[int], falls: Sequence[float], seeds: int, twins: bool) -> dict:
    """A seed's luck is the same on every set. Twins have the same rows and the same answers."""
    truth, luck = truth_of(sizes), RANDOM.normal(0, 0.05 * (seeds > 1), (2, seeds))

    def sample(fall: float) -> Sample:
        shared = RANDOM.normal(0, SHARED**0.5, len(truth))

        def answers(recall: float, luck: float) -> np.ndarray:
            own = RANDOM.normal(luck, (1 - SHARED) ** 0.5, len(truth))
            return np.where(shared + own < ndtri(recall), truth, (truth + 1) % len(sizes))

        recalls = {"main": RECALL, "new": RECALL - fall}
        runs = {
            name: Run({str(seed): answers(recall, x) for seed, x in enumerate(lucks)})
            for (name, recall), lucks in zip(recalls.items(), luck, strict=True)
        }
        return Sample(truth, Totals.of(len(truth)), runs)

    samples = [sample(falls[0])] * len(falls) if twins else [sample(fall) for fall in falls]
    return {
        str(number) if len(falls) > 1 else ONLY: Predictions(
            classes=np.arange(len(sizes)).astype(str).astype(object),
            strays=["?"],
            samples=[own],
            runs=["main", "new"],
            baseline="main",
            test_sets=len(falls),
            twins=len(falls) if twins else 1,
        )
        for number, own in enumerate(samples)
    }


def rates(
    sizes: Sequence[int],
    falls: Sequence[float],
    metric: str = "balanced_accuracy",
    seeds: int = 1,
    twins: bool = False,
) -> np.ndarray:
    """The shares of the trials with a clear mean, with any clear set, and with a failed gate."""
    options, results = Options(fail_on_regression=True, metric=metric), []
    for _ in range(TRIALS):
        sets = draw(sizes, falls, seeds, twins)
        review = build_review(sets, Past(), {}, [], read_terms(options), options, COVER)
        own = review.evaluation.comparisons["new"]
        is_clear = own.outcome in ("better", "worse")
        has_clear_set = bool(own.gains or own.losses) if isinstance(review, Suite) else is_clear
        results.append([is_clear, has_clear_set, not review.gate.passed])
    return np.mean(results, axis=0)


if __name__ == "__main__":
    columns = ("Test sets", "The mean is clear", "Some set is clear", "The gate fails")
    print_heading(f"Equal models, in {TRIALS} trials", *columns)
    for sizes in (LARGE, TINY):
        for count in (1, 5, 50):
            print_row([f"{count} of {sum(sizes):,} rows", *rates(sizes, [0] * count)])
    print_row(["5 of 2,000 rows, `macro_f1`", *rates(LARGE, [0] * 5, "macro_f1")])
    print_row(["5 of 2,000 rows, 3 seeds", *rates(LARGE, [0] * 5, seeds=3)])
    print_row(["5 copies of 2,000 rows", *rates(LARGE, [0] * 5, twins=True)])
    print_heading(f"A real fall, in {TRIALS} trials", *columns)
    print_row(["5 of 2,000 rows, 4 points on one", *rates(LARGE, [0.04, 0, 0, 0, 0])])
    print_row(["5 of 2,000 rows, 1.5 points on each", *rates(LARGE, [0.015] * 5)])
    print_row(["5 of 75 rows, 10 points on each", *rates(TINY, [0.1] * 5)])
