"""The Python calls against scikit-learn's, within one process."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn import metrics

import classwise
from classwise.metrics.scores import Curve, two_class_metrics
from timing import median_seconds, print_table
from workloads import STATES

ROWS = 1_000_000
CONTAINERS = {
    "integers": (lambda codes: codes, 3),
    "text, NumPy": (lambda codes: np.array(STATES)[codes], 10),
    "text, pandas": (lambda codes: pd.Series(np.array(STATES)[codes]), 10),
    "text, lists": (lambda codes: np.array(STATES)[codes].tolist(), 10),
}


def row(work: str, ours: partial, theirs: partial, target: float, rounds: int = 3) -> list[object]:
    assert np.allclose(ours(), theirs())
    seconds = [median_seconds(call, rounds) for call in (ours, theirs)]
    return [
        work,
        *(f"{1000 * s:,.2f} ms" for s in seconds),
        f"{seconds[1] / seconds[0]:.1f}",
        target,
    ]


def our_scores(truth: np.ndarray, score: np.ndarray) -> list[float]:
    positive, weight = truth == 1, np.broadcast_to(1.0, len(truth))
    return list(
        two_class_metrics(Curve.of(positive, score, weight), positive, score, weight).values()
    )


def their_scores(truth: np.ndarray, score: np.ndarray) -> list[float]:
    names = ("roc_auc_score", "average_precision_score", "log_loss", "brier_score_loss")
    return [getattr(metrics, name)(truth, score) for name in names]


def calls() -> Iterator[list[object]]:
    random = np.random.default_rng(0)
    truth = random.choice(6, ROWS, p=[0.7, 0.15, 0.08, 0.04, 0.02, 0.01])
    predicted = np.where(random.random(ROWS) < 0.8, truth, random.integers(0, 6, ROWS))
    for rows, rounds in ((ROWS, 3), (100, 200)):
        for name, (container, target) in CONTAINERS.items():
            labels = container(truth[:rows]), container(predicted[:rows])
            ours = partial(classwise.balanced_accuracy, *labels)
            theirs = partial(metrics.balanced_accuracy_score, *labels)
            work = f"`balanced_accuracy`, {rows:,} {name}"
            yield row(work, ours, theirs, target if rows == ROWS else 1, rounds)

    positive = (truth > 1).astype(int)
    score = 1 / (1 + np.exp(2 - 2 * positive + random.normal(size=ROWS)))
    sides = (partial(side, positive, score) for side in (our_scores, their_scores))
    yield row(f"four score metrics, {ROWS:,} rows", *sides, 2)


if __name__ == "__main__":
    print_table(["Call", "classwise", "scikit-learn", "Times as fast", "Target"], calls())
