"""Gives a review's numbers as pandas frames."""

from typing import Any

import pandas as pd

from classwise.metrics.estimate import Estimate
from classwise.review.results.review import Review, Suite
from classwise.review.results.runs import Model


def leaderboard_frame(review: Review | Suite) -> pd.DataFrame:
    """Return a frame of the overall metrics and the settings, a row for each model, best first."""
    evaluation, info, rows = review.evaluation, review.sweep.info if review.sweep else {}, {}
    for name, run in evaluation.models.items():
        row = _ends(evaluation.metric.full_name, run.headline)
        comparison = evaluation.comparisons.get(name)
        row["verdict"] = comparison.outcome if comparison else "baseline"
        if comparison:
            row |= _ends("delta", comparison.headline)
        row |= {"tied_with_best": run.tied_with_best, "rough": run.headline.rough}
        row |= _own_columns(run) if isinstance(run, Model) else {"rows": run.rows}
        rows[name] = row | {f"info.{key}": value for key, value in info.get(name, {}).items()}
    order = dict.fromkeys(
        column for row in sorted(rows.values(), key=len, reverse=True) for column in row
    )
    return pd.DataFrame(list(rows.values()), pd.Index(rows, name="model"), list(order))


def per_test_set_frame(suite: Suite) -> pd.DataFrame:
    """Return the sets' leaderboards, one under the other."""
    frames = {name: leaderboard_frame(review) for name, review in suite.reviews.items()}
    return pd.concat(frames, names=["test_set"])


def per_class_frame(review: Review | Suite) -> pd.DataFrame:
    """Return a frame of the metrics by class, with a row for each test set, model and class."""
    if isinstance(review, Suite):
        each = {name: per_class_frame(own) for name, own in review.reviews.items()}
        return pd.concat(each, names=["test_set"])
    evaluation = review.evaluation
    frames = {}
    for name, run in evaluation.models.items():
        columns = {"support": run.test_set.support.round().astype("int64")}
        for metric, estimate in run.per_class.items():
            columns |= _ends(metric, estimate)
        if comparison := evaluation.comparisons.get(name):
            for metric in evaluation.kind.class_metrics:
                columns |= _ends(f"delta_{metric}", comparison.per_class[metric])
        frames[name] = pd.DataFrame(columns, pd.Index(evaluation.classes.tolist(), name="class"))
    return pd.concat(frames, names=["model"])


def _own_columns(run: Model) -> dict[str, Any]:
    row = {key: x for name, own in run.metrics.items() for key, x in _ends(name, own).items()}
    return row | {"majority_baseline": run.test_set.majority_baseline, "rows": run.test_set.rows}


def _ends(name: str, estimate: Estimate[Any]) -> dict[str, Any]:
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
