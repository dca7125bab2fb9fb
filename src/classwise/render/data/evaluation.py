"""Gives the numbers of one test set as plain data."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import asdict

from classwise.metrics.counts import Codes, Floats
from classwise.metrics.estimate import Estimate
from classwise.metrics.scores.curves import Curve, LabelScores
from classwise.render.data.values import (
    Data,
    amounts,
    by_name,
    estimate_data,
    estimates_data,
    matrix_cells,
    number,
    numbers,
)
from classwise.review.results.evaluation import Evaluation, Slicing
from classwise.review.results.runs import Comparison, Model
from classwise.review.results.slices import Condition
from classwise.review.results.thresholds import OperatingPoint
from classwise.review.wording.verdict import least_certain_class

BROKEN_IDS, BROKEN_IDS_A_CLASS, DISPUTED_IDS = 5, 3, 20


def evaluation_data(evaluation: Evaluation) -> Data:
    """Return the test set, each run, each comparison and each slice."""
    test_set, classes = evaluation.test_set, evaluation.classes.tolist()
    return {
        "rows": test_set.rows,
        "groups": test_set.groups,
        "classes": classes,
        "multi_label": evaluation.kind.is_multi_label,
        "support": dict(zip(classes, amounts(test_set.support), strict=True)),
        "majority_baseline": test_set.majority_baseline,
        "commonest": [classes[index] for index in test_set.commonest],
        "chance": test_set.chance,
        "baseline": evaluation.baseline.name,
        "metric": evaluation.metric.full_name,
        "confidence": evaluation.levels.rate,
        "models": ((name, model_data(run, evaluation)) for name, run in evaluation.models.items()),
        "comparisons": (
            (name, _comparison(own, evaluation)) for name, own in evaluation.comparisons.items()
        ),
        "slices": ((own.column, _slicing(own, evaluation)) for own in evaluation.slices),
        **_rows(evaluation),
        **_assumptions(evaluation),
    }


def model_data(run: Model, evaluation: Evaluation) -> Data:
    """Return one run's numbers."""
    classes = evaluation.classes.tolist()
    data: Data = {"rows": run.test_set.rows, "headline": estimate_data(run.headline)}
    data |= {"tied_with_best": run.tied_with_best} | _metrics(run.metrics)

    confusion = run.confusion
    columns: dict[str, Sequence[Any]] = {"support": amounts(run.test_set.support)}
    columns |= _by_class(run.per_class)
    columns |= {
        "false_alarms": amounts(confusion.false_alarms),
        "flagged": amounts(confusion.flagged.count),
    }
    columns |= {"caught": amounts(confusion.right.count)}
    columns |= {"false_alarms_per_catch": numbers(confusion.false_alarms_per_catch)}
    data["classes"] = by_name(classes, columns)
    filled = confusion.totals.weight > 0
    data |= _matrix(
        evaluation,
        confusion.true[filled],
        confusion.predicted[filled],
        confusion.totals.weight[filled],
    )
    for index, scores in run.label_scores.items():
        data["classes"][classes[index]] |= _label_scores(scores, run.class_curves[index][0])
    if evaluation.kind.is_multi_label:
        data["threshold"] = run.threshold
    if run.repeats:
        data["repeats"] = run.repeats
    if run.at_prevalence:
        accuracy, precision = run.at_prevalence
        by_class = {name: {"value": x} for name, x in zip(classes, numbers(precision), strict=True)}
        data["at_prevalence"] = {"accuracy": {"value": accuracy}, "precision": by_class}
    return data | _thresholds(run, classes)


def _by_class(estimates: Mapping[str, Estimate[Floats]]) -> dict[str, list[Data]]:
    """Under its label, `label_balanced_accuracy` needs no prefix."""
    return {name.removeprefix("label_"): estimates_data(own) for name, own in estimates.items()}


def _matrix(evaluation: Evaluation, true: Codes, predicted: Codes, weights: Floats) -> Data:
    """Of labels, None is nothing missed or added, and "" is an invalid label."""
    classes = evaluation.classes.tolist()
    if evaluation.kind.is_multi_label:
        return {"swaps": matrix_cells([*classes, ""], true, predicted, weights)}
    return {"confusion": matrix_cells(classes, true, predicted, weights)}


def _label_scores(scores: LabelScores, curve: Curve) -> Data:
    return {
        "roc_auc": {"value": scores.roc_auc},
        "average_precision": {"value": scores.average_precision},
        "best_threshold": asdict(scores.best),
        "curve": {column: numbers(values) for column, values in asdict(curve).items()},
    }


def _thresholds(run: Model, classes: list[str]) -> Data:
    if (found := run.thresholds) is None:
        return {}
    curves = {"curve": found.curve, "reliability": found.reliability}
    return {
        "positive": classes[found.positive],
        "threshold": found.applied,
        "best_threshold": {
            "threshold": found.best_balanced.threshold,
            "balanced_accuracy": found.best_balanced.score,
        },
        "operating_points": {name: _point(point) for name, point in found.points.items()},
        **{
            name: curve and {column: numbers(values) for column, values in asdict(curve).items()}
            for name, curve in curves.items()
        },
    }


def _point(point: OperatingPoint) -> Data:
    alarms, missed = amounts(np.array([point.false_alarms, point.missed]))
    rates = {name: number(getattr(point, name)) for name in ("threshold", "recall", "precision")}
    return rates | {"false_alarms": alarms, "missed": missed}


def _metrics(estimates: Mapping[str, Estimate[float]]) -> Data:
    data: Data = {}
    for name, estimate in estimates.items():
        parent = data.setdefault("top_k", {}) if name.startswith("top_") else data
        parent[name.removeprefix("top_")] = estimate_data(estimate)
    return data


def _comparison(comparison: Comparison, evaluation: Evaluation) -> Data:
    classes, shift = evaluation.classes.tolist(), comparison.shift
    rows = {"fixed": comparison.fixed, "broken": comparison.broken}
    columns = {
        **_by_class(comparison.per_class),
        "contribution": numbers(comparison.contribution),
        **{name: [None] * len(classes) if n is None else amounts(n) for name, n in rows.items()},
    }
    return {
        "paired": comparison.paired,
        "level": evaluation.levels.verdict,
        "verdict": comparison.outcome,
        "headline": estimate_data(comparison.headline),
        **_metrics(comparison.metrics),
        **{
            name: estimate_data(comparison.metrics[name]) | {"p": number(p)}
            for name, p in comparison.p.items()
        },
        **{
            name: None if n is None else amounts(np.array([n]))[0]
            for name, n in (("fixed", comparison.rows_fixed), ("broken", comparison.rows_broken))
        },
        "regressed_classes": evaluation.classes[comparison.regressed].tolist(),
        "least_certain_class": classes[least_certain_class(comparison)[0]],
        "large_classes": comparison.large_classes and estimate_data(comparison.large_classes),
        "class_level": evaluation.levels.classes,
        "classes": by_name(classes, columns),
        **_matrix(evaluation, shift.true, shift.predicted, shift.weight),
        "broken_examples": _broken_examples(comparison, evaluation),
    }


def _broken_examples(comparison: Comparison, evaluation: Evaluation) -> list[str]:
    """Name a few broken rows, from the classes that lose most."""
    by_class: dict[int, list[str]] = defaultdict(list)
    change = comparison.class_change.value
    for row in (
        evaluation.examples.of(comparison.candidate, "broken") if evaluation.examples else ()
    ):
        true, predicted = row.answers[comparison.candidate].cells[0]
        by_class[true if true < len(change) else predicted].append(row.name)
    each = BROKEN_IDS_A_CLASS if len(by_class) > 1 else BROKEN_IDS
    worst_first = sorted(by_class, key=lambda true: change[true] if true < len(change) else 0)
    return [name for true in worst_first for name in by_class[true][:each]][:BROKEN_IDS]


def _slicing(slicing: Slicing, evaluation: Evaluation) -> Data:
    def by_run(columns: dict[str, dict[str, list[Data]]]) -> list[Data]:
        by_value = {run: by_name(slicing.values, own) for run, own in columns.items()}
        return [{run: own[value] for run, own in by_value.items()} for value in slicing.values]

    models = {
        run: {
            name: estimates_data(getattr(slicing, name)[run])
            for name in ("headline", "balanced_accuracy", "accuracy")
        }
        | {"classes": _class_rates(slicing, run, evaluation, is_change=False)}
        for run in slicing.accuracy
    }
    changes = {
        run: {
            "headline": estimates_data(change),
            "balanced_accuracy": estimates_data(slicing.balanced_change[run]),
            "classes": _class_rates(slicing, run, evaluation, is_change=True),
        }
        for run, change in slicing.change.items()
    }
    columns = {
        "rows": amounts(slicing.rows),
        "classes": amounts(slicing.classes),
        "lacks_classes": (slicing.classes < evaluation.test_set.class_count).tolist(),
        "models": by_run(models),
        "comparisons": by_run(changes),
    }
    return by_name(slicing.values, columns)


def _class_rates(
    slicing: Slicing, run: str, evaluation: Evaluation, *, is_change: bool
) -> list[Data]:
    """Give a run's rates by class, or their changes, for each slice."""
    columns = {}
    for metric, table in slicing.rates.by_run[run].items():
        if is_change and table.change:
            columns[metric] = estimates_data(table.change.mapped(np.ravel))
        else:
            counts = (amounts(own.ravel()) for own in (table.count, table.out_of))
            estimates = estimates_data(table.estimate.mapped(np.ravel))
            columns[metric] = [
                estimate | {"count": count, "out_of": out_of}
                for estimate, count, out_of in zip(estimates, *counts, strict=True)
            ]
    classes, slices = evaluation.classes[slicing.rates.classes].tolist(), len(slicing.values)
    return [
        by_name(classes, {metric: own[place::slices] for metric, own in columns.items()})
        for place in range(slices)
    ]


def _rows(evaluation: Evaluation) -> Data:
    """Give what was learnt from single rows. The shown cells are for the page alone."""
    data: Data = {}
    if (examples := evaluation.examples) and examples.disputed is not None:
        first = [row.name for row in examples.labels_to_check[:DISPUTED_IDS]]
        data["labels_to_check"] = {"rows": examples.disputed, "examples": first}
    if search := evaluation.search:
        data["found_slices"] = [
            asdict(found) | {"conditions": list(map(_condition, found.conditions))}
            for found in search.found
        ]
        data["slice_search"] = {
            "conditions": search.conditions,
            "columns": list(search.columns),
            "left_out": list(search.left_out),
        }
    return data


def _condition(condition: Condition) -> Data:
    return {key: getattr(condition, key) for key in ("column", "operator", "value")}


def _assumptions(evaluation: Evaluation) -> Data:
    data: Data = {} if evaluation.beta is None else {"beta": evaluation.beta}
    if evaluation.prevalence is not None:
        data["prevalence"] = dict(
            zip(evaluation.classes, evaluation.prevalence.tolist(), strict=True)
        )
    for name, (answer, cost) in evaluation.cheapest_constants.items():
        key = "cheapest_constant" if name == "cost" else "cheapest_constant_in_production"
        data[key] = {"class": evaluation.classes[answer], "cost": cost}
    return data
