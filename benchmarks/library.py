"""The Python calls within one process, beside scikit-learn's and SciPy's."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
import polars
import pyarrow as pa
from scipy.stats import bootstrap
from sklearn import metrics

import classwise
from classwise.inputs.predictions import Run, Sample, Scores
from classwise.metrics.catalogue import METRICS
from classwise.metrics.counts import Totals
from classwise.metrics.intervals.units import Units
from classwise.metrics.metric import Given
from classwise.metrics.scores.table import ScoreTable
from classwise.review.counted_sample import CountedSample
from timing import median_seconds, print_table
from workloads import STATES, tables

ROWS, REVIEW_ROWS = 1_000_000, (100_000, 1_000_000)
INTERVAL_ROWS, RESAMPLES = 100_000, 1000
CONTAINERS = {
    "integers": lambda codes: codes,
    "text, NumPy": lambda codes: np.array(STATES)[codes],
    "text, pandas": lambda codes: pd.Series(np.array(STATES)[codes]),
    "text, lists": lambda codes: np.array(STATES)[codes].tolist(),
}
FRAMES = {
    "pandas frames": pa.Table.to_pandas,
    "Polars frames": polars.from_arrow,
    "Arrow tables": lambda table: table,
}


def reviews() -> Iterator[list[object]]:
    """Three runs with ids, or without them as plain lists."""
    sizes = [{f"run{n}": own for n, own in enumerate(tables(rows))} for rows in REVIEW_ROWS]

    def timed(runs: dict[str, object], **options: object) -> str:
        return f"{median_seconds(lambda: classwise.compare(runs, **options), 3):.3f} s"

    for name, convert in FRAMES.items():
        yield [name, *(timed({run: convert(own[run]) for run in own}) for own in sizes)]
    lists = ({run: own[run]["y_pred"].to_pylist() for run in own} for own in sizes)
    truths = (own["run0"]["y_true"].to_pylist() for own in sizes)
    yield ["lists", *(timed(own, truth=truth) for own, truth in zip(lists, truths, strict=True))]


def row(work: str, ours: partial, theirs: partial, rounds: int = 3) -> list[object]:
    assert np.allclose(ours(), theirs())
    seconds = [median_seconds(call, rounds) for call in (ours, theirs)]
    return [work, *(f"{1000 * s:,.2f} ms" for s in seconds), f"{seconds[1] / seconds[0]:.1f}"]


def our_scores(truth: np.ndarray, score: np.ndarray) -> list[float]:
    units = Units(Totals.of(len(truth)), None)
    table = ScoreTable(units=units, scores=score[:, None], true_column=truth - 1)
    measures = (table.roc_auc, table.average_precision, table.log_loss, table.brier)
    return [measure().value[0] for measure in measures]


def their_scores(truth: np.ndarray, score: np.ndarray) -> list[float]:
    names = ("roc_auc_score", "average_precision_score", "log_loss", "brier_score_loss")
    return [getattr(metrics, name)(truth, score) for name in names]


def calls() -> Iterator[list[object]]:
    random = np.random.default_rng(0)
    truth = random.choice(6, ROWS, p=[0.7, 0.15, 0.08, 0.04, 0.02, 0.01])
    predicted = np.where(random.random(ROWS) < 0.8, truth, random.integers(0, 6, ROWS))
    for rows, rounds in ((ROWS, 3), (100, 200)):
        for name, container in CONTAINERS.items():
            labels = container(truth[:rows]), container(predicted[:rows])
            ours = partial(classwise.balanced_accuracy, *labels)
            theirs = partial(metrics.balanced_accuracy_score, *labels)
            work = f"`balanced_accuracy`, {rows:,} {name}"
            yield row(work, ours, theirs, rounds)

    positive = (truth > 1).astype(int)
    score = 1 / (1 + np.exp(2 - 2 * positive + random.normal(size=ROWS)))
    sides = (partial(side, positive, score) for side in (our_scores, their_scores))
    yield row(f"four score metrics, {ROWS:,} rows", *sides)


def our_intervals(name: str, truth: np.ndarray, *answers: np.ndarray) -> np.ndarray:
    """The ends of both runs' intervals, and of the change's, from the raw rows."""
    old, new = (
        Run({"": (own > 0.5).view(np.int8)}, (Scores(own[:, None], ("1",)),))
        if own.dtype == float
        else Run({"": own})
        for own in answers
    )
    sample = Sample(truth, Totals.of(len(truth)), {"old": old, "new": new})
    counted = CountedSample(sample, [str(index) for index in range(truth.max() + 1)], {})
    runs, method = [counted.run(run).rows for run in sample.runs], METRICS[name].method(Given())
    found = [*(method.estimate(run, 0.05) for run in runs), method.change(*runs, 0.05)]
    return np.array([(own.low[0], own.high[0]) for own in found]).T


def their_intervals(score: Callable[..., float], *columns: np.ndarray) -> np.ndarray:
    """The percentile method is SciPy's fastest, and one resample serves all three intervals."""

    def statistic(truth: np.ndarray, *answers: np.ndarray) -> list[float]:
        old, new = (score(truth, own) for own in answers)
        return [old, new, new - old]

    options = {"n_resamples": RESAMPLES, "batch": 10, "method": "percentile", "rng": 0}
    return np.array(bootstrap(columns, statistic, paired=True, **options).confidence_interval)


def intervals() -> Iterator[list[object]]:
    random, rows = np.random.default_rng(0), INTERVAL_ROWS
    truth = random.choice(6, rows, p=[0.7, 0.15, 0.08, 0.04, 0.02, 0.01])
    labels = [np.where(random.random(rows) < p, truth, random.choice(6, rows)) for p in (0.8, 0.82)]
    positive = (truth > 1).astype(int)
    scores = [1 / (1 + np.exp(2 - gap * positive + random.normal(size=rows))) for gap in (2, 2.1)]
    for name, score, columns in (
        ("macro_f1", partial(metrics.f1_score, average="macro"), (truth, *labels)),
        ("roc_auc", metrics.roc_auc_score, (positive, *scores)),
    ):
        start = time.process_time()
        ends = their_intervals(score, *columns)
        theirs = time.process_time() - start
        assert np.allclose(our_intervals(name, *columns), ends, atol=0.001)
        ours = median_seconds(partial(our_intervals, name, *columns), clock=time.process_time)
        yield [
            f"`{name}`",
            f"{1000 * ours:.1f} ms",
            f"{theirs:.1f} s",
            f"{theirs / ours:,.0f}",
        ]


if __name__ == "__main__":
    print_table(["`compare()` on", *(f"{rows:,} rows" for rows in REVIEW_ROWS)], reviews())
    print_table(["Call", "classwise", "scikit-learn", "Times as fast"], calls())
    print_table(["Metric", "classwise", "The bootstrap", "Times as fast"], intervals())
