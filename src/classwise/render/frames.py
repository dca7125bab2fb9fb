"""Gives a review's numbers as pandas frames."""

from typing import Any

import pandas as pd

from classwise.metrics.estimate import Estimate
from classwise.review.results.evaluation import Evaluation


def leaderboard_frame(evaluation: Evaluation) -> pd.DataFrame:
    """Return a frame of the overall metrics, with a row for each model, best first."""
    rows = {}
    for name, run in evaluation.models.items():
        row = _ends(evaluation.metric.full_name, run.headline)
        comparison = evaluation.comparisons.get(name)
        row["verdict"] = comparison.outcome if comparison else "baseline"
        if comparison:
            row |= _ends("delta", comparison.headline)
        row |= {"tied_with_best": run.tied_with_best, "rough": run.headline.rough}
        for metric, estimate in run.metrics.items():
            row |= _ends(metric, estimate)
        rows[name] = row | {
            "majority_baseline": run.test_set.majority_baseline,
            "rows": run.test_set.rows,
        }
    order = dict.fromkeys(
        column for row in sorted(rows.values(), key=len, reverse=True) for column in row
    )
    return pd.DataFrame(list(rows.values()), pd.Index(rows, name="model"), list(order))


def per_class_frame(evaluation: Evaluation) -> pd.DataFrame:
    """Return a frame of the metrics by class, with a row for each model and class."""
    frames = {}
    for name, run in evaluation.models.items():
        columns = {"support": run.test_set.support.round().astype("int64")}
        for metric, estimate in run.per_class.items():
            columns |= _ends(metric, estimate)
        if comparison := evaluation.comparisons.get(name):
            columns |= _ends("delta_recall", comparison.recall)
        frames[name] = pd.DataFrame(columns, pd.Index(evaluation.classes.tolist(), name="class"))
    return pd.concat(frames, names=["model"])


def _ends(name: str, estimate: Estimate[Any]) -> dict[str, Any]:
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
