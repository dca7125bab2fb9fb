"""How often `--fail-on-regression` fails on noise, and how often it catches a real drop."""

from dataclasses import replace

import numpy as np
from simulation import (
    SEED,
    Rows,
    long_tail,
    partition_of,
    print_heading,
    print_row,
    run_of,
    truth_of,
)

from classwise.inputs.predictions import Predictions, Run, Sample
from classwise.metrics.counts import Codes, Flags, Floats, Totals
from classwise.metrics.estimate import Estimate
from classwise.metrics.partition import balanced
from classwise.metrics.rates import RunPair
from classwise.options import Options
from classwise.review.evaluate import evaluate
from classwise.review.gate import run_gate
from classwise.review.results import SMALL_CLASS, Evaluation

TRIALS = 8000
RECALL = 0.85
OPTIONS = Options(fail_on_regression=True)
TEST_SETS = {
    "2 classes: 992 and 8 rows": [992, 8],
    "2 classes: 100 and 8 rows": [100, 8],
    "2 classes: 900 and 100 rows": [900, 100],
    "2 classes: 2,500 rows each": [2500, 2500],
    "10 classes: 100 rows each": [100] * 10,
    "10 classes: 200 down to 20 rows": long_tail(10, 200),
    "100 classes: 30 rows each": [30] * 100,
    "100 classes: 300 down to 3 rows": long_tail(100, 300),
}


def evaluate_one(truth: Codes, hits: list[Flags]) -> Evaluation:
    """The whole evaluation of one trial. Runs are named by position, and "0" is the baseline."""
    classes = np.arange(truth.max() + 1).astype(str).astype(object)
    runs = {
        str(index): Run({"": np.where(right, truth, (truth + 1) % len(classes))})
        for index, right in enumerate(hits)
    }
    sample = Sample(truth, Totals.of(len(truth)), runs)
    return evaluate(
        Predictions(classes=classes, strays=[], samples=[sample], runs=list(runs), baseline="0"),
        OPTIONS,
    )


def changes(truth: Codes, hits: list[Flags], alpha: float) -> dict[str, Estimate[Floats]]:
    """Each candidate's change in balanced accuracy, in every trial."""
    partition = partition_of(truth, TRIALS)
    baseline, *candidates = (run_of(partition, right) for right in hits)
    return {
        str(index): RunPair(baseline, candidate).difference(balanced, alpha)
        for index, candidate in enumerate(candidates, 1)
    }


def failure_rate(truth: Codes, hits: list[Flags], second_look: bool = True) -> float:
    """The share of the trials in which the gate fails.

    Evaluating every trial whole would take hours. So the first is, and the gate sees that
    evaluation with each trial's intervals in place of its own.
    """
    first = evaluate_one(truth, [right[0] for right in hits])
    alpha = 1 - first.levels.verdict
    overall, over_large = changes(truth, hits, alpha), {}
    if second_look and first.comparisons["1"].large_classes:
        large = first.test_set.large[truth]
        over_large = changes(
            truth[large], [right[:, large] for right in hits], 1 - first.levels.large_classes
        )

    for name, whole in first.comparisons.items():
        assert np.isclose(whole.balanced_accuracy.high, overall[name].high[0])
        assert not over_large or np.isclose(whole.large_classes.high, over_large[name].high[0])

    def fails(trial: int) -> bool:
        comparisons = {
            name: replace(
                first.comparisons[name],
                outcome=change.at(trial).direction,
                balanced_accuracy=change.at(trial),
                large_classes=over_large[name].at(trial) if over_large else None,
            )
            for name, change in overall.items()
        }
        return not run_gate(replace(first, comparisons=comparisons), [], int, OPTIONS).passed

    return float(np.mean([fails(trial) for trial in range(TRIALS)]))


def main() -> None:
    random = np.random.default_rng(SEED)
    drops = (1, 2, 5)
    print_heading(
        f"The gate fails, in {TRIALS} trials",
        "Test set",
        "Equal, 1 candidate",
        "Equal, 7 candidates",
        *(f"{drop}-point drop" for drop in drops),
    )
    for name, sizes in TEST_SETS.items():
        truth = truth_of(sizes)
        rows = Rows(random, TRIALS, len(truth))
        equal = [rows.hits(RECALL) for _ in range(8)]
        worse = ([equal[0], rows.hits(RECALL - drop / 100)] for drop in drops)
        print_row([name, *(failure_rate(truth, hits) for hits in (equal[:2], equal, *worse))])

    print_heading(
        "A 10-point drop in a class of 992 rows is caught",
        "Rows in the other class",
        "By the gate",
        "By the verdict alone",
    )
    for small in (8, SMALL_CLASS - 1, SMALL_CLASS, 100, 300):
        truth = truth_of([992, small])
        rows = Rows(random, TRIALS, len(truth))
        hits = [rows.hits(RECALL), rows.hits(RECALL - 0.1 * (truth == 0))]
        print_row([small, failure_rate(truth, hits), failure_rate(truth, hits, second_look=False)])


if __name__ == "__main__":
    main()
