"""How often the gate fails on noise or catches a fall, and how often the best run stays tied.

Every trial is a whole evaluation.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from designs import FALL, SIX, TWO, Design
from simulation import SEED, Rows, long_tail, print_heading, print_row, truth_of

from classwise.inputs.predictions import Predictions, Run, Sample
from classwise.metrics.counts import Floats, Totals
from classwise.options import Options
from classwise.review.evaluate import evaluate
from classwise.review.gate.checks import run_checks
from classwise.review.metric_names import parse_headline
from classwise.review.results.evaluation import Evaluation

EQUAL_TRIALS, FALL_TRIALS, TIE_TRIALS = 400, 100, 100
RECALL = 0.85
DEFAULT = "balanced_accuracy"
OPTIONS = Options(fail_on_regression=True)
RANDOM = np.random.default_rng(SEED)

Draw = Callable[[], Sample]  # Runs are named by position, and "0" is the baseline.
Recall = Sequence[float] | Floats | float  # of each class, or of all


def labelled(sizes: Sequence[int], *runs: list[Recall], spread: float = 0) -> Draw:
    """Give each run a recall for each of its repeats. `spread` is a training's luck by class."""
    truth, classes = truth_of(sizes), len(sizes)

    def draw() -> Sample:
        rows = Rows(RANDOM, 1, len(truth))

        def train(recall: Recall) -> np.ndarray:
            luck = RANDOM.standard_normal(classes)[truth]
            [right] = rows.hits(np.broadcast_to(recall, classes)[truth], luck, spread)
            return np.where(right, truth, (truth + 1) % classes)

        made = [Run({str(i): train(recall) for i, recall in enumerate(run)}) for run in runs]
        return Sample(truth, Totals.of(len(truth)), {str(i): run for i, run in enumerate(made)})

    return draw


def review(sample: Sample, metric: str) -> tuple[Evaluation, bool]:
    """Evaluate one trial, and tell whether the gate fails."""
    predictions = Predictions(
        classes=np.arange(sample.truth.max() + 1).astype(str).astype(object),
        strays=["?"],
        samples=[sample],
        runs=list(sample.runs),
        baseline="0",
        find_class=int,
    )
    evaluation = evaluate(predictions, OPTIONS, [parse_headline(metric)])
    return evaluation, not all(c.passed for c in run_checks(evaluation, [], predictions, OPTIONS))


def failures(draw: Draw, trials: int, metric: str = DEFAULT) -> Floats:
    """The shares of the trials in which the gate fails, and in which a verdict is `worse`."""
    reviews = (review(draw(), metric) for _ in range(trials))
    return np.mean(
        [
            (fails, any(c.outcome == "worse" for c in e.comparisons.values()))
            for e, fails in reviews
        ],
        axis=0,
    )


def noise_and_falls() -> None:
    title = f"The gate fails: equal models in {EQUAL_TRIALS} trials, a fall in {FALL_TRIALS}"
    print_heading(title, "Test set", "Equal models", "A 5-point fall")
    for name, (sizes, candidates) in {
        "2 classes: 992 and 8 rows": ([992, 8], 1),
        "2 classes: 1,400 and 40 rows": ([1400, 40], 1),
        "2 classes: 2,500 rows each": ([2500, 2500], 1),
        "10 classes: 200 down to 20 rows": (long_tail(10, 200), 1),
        "the same, 4 candidates": (long_tail(10, 200), 4),
        "100 classes: 300 down to 3 rows": (long_tail(100, 300), 1),
    }.items():
        equal, fall = (
            labelled(sizes, *[[RECALL]] * candidates, [last]) for last in (RECALL, RECALL - 0.05)
        )
        print_row([name, failures(equal, EQUAL_TRIALS)[0], failures(fall, FALL_TRIALS)[0]])

    print_heading(title, "Headline", "Test set", "Equal models", "15% less skill")
    for metric, name, design in (
        (DEFAULT, "2 classes, 2 groups", Design(TWO, 1.28, groups=2)),
        (DEFAULT, "2 classes, 4 groups", Design(TWO, 1.28, groups=4)),
        (DEFAULT, "2 classes, 50 groups", Design(TWO, 1.28, groups=50)),
        (DEFAULT, "6 classes, weights", Design(SIX, 2, weighted=True)),
        ("macro_f1", "6 classes", Design(SIX, 2)),
        ("roc_auc", "2 classes", Design(TWO, 1.28)),
        ("log_loss", "2 classes", Design(TWO, 1.28)),
    ):
        rates = (
            failures(partial(design.draw, RANDOM, 1, skill), trials, metric)[0]
            for skill, trials in ((1, EQUAL_TRIALS), (FALL, FALL_TRIALS))
        )
        print_row([f"`{metric}`", name, *rates])


def special_cases() -> None:
    tail, one, two = [150, 60, 30, 15, 10, 5], [RECALL], [RECALL] * 2
    should_fail = {
        f"A 10-point fall in {sizes[0]:,} rows beside {sizes[1]}": labelled(
            sizes, one, [(RECALL - 0.1, RECALL)]
        )
        for sizes in ((992, 8), (992, 30), (992, 100), (1400, 40))
    } | {
        "A class of 15 rows collapses, beside 99 of 30": labelled(
            [30] * 99 + [15], one, [[RECALL] * 99 + [0]]
        ),
        "Two repeats of 70% and 50% against 94%": labelled([500, 500], [0.94], [0.7, 0.5]),
        "One answer to every row; the baseline finds 40% of 8": labelled(
            [992, 8], [(0.99, 0.4)], [(1, 0)]
        ),
    }
    should_pass = {
        "Recalls of 99% and 40% become 88% and 87%, on 285 and 15 rows": labelled(
            [285, 15], [(0.99, 0.4)], [(0.88, 0.87)]
        ),
        "Small classes gain, large ones lose: 7 points up, on 150 to 5 rows": labelled(
            tail, [(0.95, 0.9, 0.8, 0.6, 0.5, 0.4)], [(0.85, 0.85, 0.8, 0.75, 0.7, 0.62)]
        ),
    } | {
        f"One recipe, spread {spread}, {len(old)} and {len(new)} repeats": labelled(
            [1500, 500], old, new, spread=spread
        )
        for spread in (0.005, 0.05)
        for old, new in ((one, one), (one * 3, one), (two, two))
    }
    for title, cases, trials in (
        ("It should fail", should_fail, FALL_TRIALS),
        ("It should pass", should_pass, EQUAL_TRIALS),
    ):
        print_heading(f"{title}, in {trials} trials", "Case", "The gate fails", "Verdict `worse`")
        for name, draw in cases.items():
            print_row([name, *failures(draw, trials)])


def ties() -> None:
    """Equal runs are all truly the best, which is the hardest case. The last run is worse."""
    columns = ("A best run stays tied", "Its standard error", "The worse run is told apart")
    print_heading(f"Ties, in {TIE_TRIALS} trials", "Headline", "Equal runs", *columns)
    for metric, equal in ((DEFAULT, 2), (DEFAULT, 19), ("macro_f1", 4), ("roc_auc", 9)):
        design, tied = Design((800, 200), 1.28), []
        for _ in range(TIE_TRIALS):
            sample = design.draw(RANDOM, *[1] * equal, FALL)
            models = review(sample, metric)[0].models
            tied.append([models[name].tied_with_best for name in sample.runs])
        best, worse = np.array(tied)[:, :-1].mean(axis=1), np.array(tied)[:, -1]
        error = best.std(ddof=1) / TIE_TRIALS**0.5
        print_row([f"`{metric}`", equal, best.mean(), error, 1 - worse.mean()])


if __name__ == "__main__":
    noise_and_falls()
    special_cases()
    ties()
