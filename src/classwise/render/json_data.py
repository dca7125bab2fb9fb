"""Gives the whole review as plain data and as JSON, as docs/json.md describes."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from classwise.metrics.catalogue import ALWAYS_SHOWN
from classwise.metrics.counts import Floats
from classwise.metrics.estimate import Estimate
from classwise.review.results import (
    Comparison,
    Evaluation,
    Gate,
    Model,
    OperatingPoint,
    Review,
    Slicing,
)
from classwise.review.verdict import least_certain_class
from classwise.text import plain

SCHEMA = 1
Data = dict[str, Any]


def to_json(data: Data) -> str:
    """Write strict JSON with a line for each top key, since full indenting is far slower."""
    lines = (
        f"  {json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in data.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def review_data(review: Review) -> Data:
    """Return everything in a review as dictionaries, lists, texts and numbers."""
    evaluation, test_set = review.evaluation, review.evaluation.test_set
    classes = evaluation.classes.tolist()
    return {
        "schema": SCHEMA,
        "rows": test_set.rows,
        "groups": test_set.groups,
        "classes": classes,
        "support": dict(zip(classes, _amounts(test_set.support), strict=True)),
        "majority_baseline": test_set.majority_baseline,
        "chance": test_set.chance,
        "baseline": evaluation.baseline.name,
        "metric": evaluation.metric.full_name,
        "confidence": evaluation.levels.rate,
        "title": review.title,
        "notes": review.notes,
        "summary": [plain(text) for text in (review.verdict.headline, *review.verdict.details)],
        "models": {name: _model(run, classes) for name, run in evaluation.models.items()},
        "comparisons": {
            name: _comparison(comparison, evaluation)
            for name, comparison in evaluation.comparisons.items()
        },
        "slices": {slicing.column: _slicing(slicing, evaluation) for slicing in evaluation.slices},
        **_assumptions(evaluation),
        "sections": {name: plain(lead) for name, lead in review.leads.items()},
        "findings": [
            {
                "code": f.code,
                "severity": f.severity,
                "model": f.model,
                "message": plain(f"{f.title} {f.message}"),
            }
            for f in review.findings
        ],
        "gate": review.gate and _gate(review.gate),
        "reading": {"summary": plain(review.reading.summary), "flags": review.reading.flags},
        "inputs": [asdict(record) | {"runs": list(record.runs)} for record in review.inputs],
    }


def calculator_data(evaluation: Evaluation, aliases: dict[str, str]) -> Data:
    """Return the result of `classwise score` as plain data.

    `aliases` gives other names, such as sensitivity, to some classes' recall.
    """
    run, classes = evaluation.best, evaluation.classes.tolist()
    recalls = dict(zip(classes, _estimates(run.recall), strict=True))
    supports = _amounts(run.test_set.support)
    return {
        "schema": SCHEMA,
        "rows": run.test_set.rows,
        **{name: _estimate(run.metrics[name]) for name in ALWAYS_SHOWN},
        "majority_baseline": run.test_set.majority_baseline,
        "chance": run.test_set.chance,
        **{alias: recalls[name] for alias, name in aliases.items()},
        "classes": {
            name: {"support": support, "recall": recalls[name]}
            for name, support in zip(classes, supports, strict=True)
        },
    }


def _model(run: Model, classes: list[str]) -> Data:
    data: Data = {"rows": run.test_set.rows, "headline": _estimate(run.headline)}
    data |= {"tied_with_best": run.tied_with_best} | _metrics(run.metrics)

    confusion = run.confusion
    columns: dict[str, Sequence[Any]] = {"support": _amounts(run.test_set.support)}
    columns |= {name: _estimates(estimate) for name, estimate in run.per_class.items()}
    columns |= {
        "false_alarms": _amounts(confusion.false_alarms),
        "flagged": _amounts(confusion.flagged.count),
    }
    columns |= {"caught": _amounts(confusion.right.count)}
    columns |= {"false_alarms_per_catch": _numbers(confusion.false_alarms_per_catch)}
    data["classes"] = _by_name(classes, columns)
    filled = confusion.totals.weight > 0
    data["confusion"] = _cells(
        classes,
        confusion.true[filled],
        confusion.predicted[filled],
        confusion.totals.weight[filled],
    )
    if run.repeats:
        data["repeats"] = run.repeats
    if run.at_prevalence:
        accuracy, precision = run.at_prevalence
        by_class = {
            name: {"value": x} for name, x in zip(classes, _numbers(precision), strict=True)
        }
        data["at_prevalence"] = {"accuracy": {"value": accuracy}, "precision": by_class}
    return data | _thresholds(run, classes)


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
            name: curve and {column: _numbers(values) for column, values in vars(curve).items()}
            for name, curve in curves.items()
        },
    }


def _point(point: OperatingPoint) -> Data:
    alarms, missed = _amounts(np.array([point.false_alarms, point.missed]))
    rates = {name: _number(getattr(point, name)) for name in ("threshold", "recall", "precision")}
    return rates | {"false_alarms": alarms, "missed": missed}


def _metrics(estimates: Mapping[str, Estimate[float]]) -> Data:
    data: Data = {}
    for name, estimate in estimates.items():
        parent = data.setdefault("top_k", {}) if name.startswith("top_") else data
        parent[name.removeprefix("top_")] = _estimate(estimate)
    return data


def _comparison(comparison: Comparison, evaluation: Evaluation) -> Data:
    classes, shift = evaluation.classes.tolist(), comparison.shift
    rows = {"fixed": comparison.fixed, "broken": comparison.broken}
    columns = {
        **{name: _estimates(change) for name, change in comparison.per_class.items()},
        "contribution": _numbers(comparison.contribution),
        **{name: [None] * len(classes) if n is None else _amounts(n) for name, n in rows.items()},
    }
    return {
        "paired": comparison.paired,
        "level": evaluation.levels.verdict,
        "verdict": comparison.outcome,
        "headline": _estimate(comparison.headline),
        **_metrics(comparison.metrics),
        **{
            name: _estimate(comparison.metrics[name]) | {"p": _number(p)}
            for name, p in comparison.p.items()
        },
        **{
            name: None if n is None else _amounts(n.sum(keepdims=True))[0]
            for name, n in rows.items()
        },
        "regressed_classes": evaluation.classes[comparison.regressed].tolist(),
        "least_certain_class": classes[least_certain_class(comparison)[0]],
        "large_classes": comparison.large_classes and _estimate(comparison.large_classes),
        "class_level": evaluation.levels.classes,
        "classes": _by_name(classes, columns),
        "confusion": _cells(classes, shift.true, shift.predicted, shift.weight),
        "broken_examples": [row.id for row in comparison.broken_rows],
    }


def _slicing(slicing: Slicing, evaluation: Evaluation) -> Data:
    def by_run(columns: dict[str, dict[str, list[Data]]]) -> list[Data]:
        by_value = {run: _by_name(slicing.values, own) for run, own in columns.items()}
        return [{run: own[value] for run, own in by_value.items()} for value in slicing.values]

    models = {
        run: {
            name: _estimates(getattr(slicing, name)[run])
            for name in ("headline", "balanced_accuracy", "accuracy")
        }
        for run in slicing.accuracy
    }
    changes = {
        run: {
            "headline": _estimates(change),
            "balanced_accuracy": _estimates(slicing.balanced_change[run]),
        }
        for run, change in slicing.change.items()
    }
    columns = {
        "rows": _amounts(slicing.rows),
        "classes": _amounts(slicing.classes),
        "lacks_classes": (slicing.classes < evaluation.test_set.class_count).tolist(),
        "models": by_run(models),
        "comparisons": by_run(changes),
    }
    return _by_name(slicing.values, columns)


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


def _gate(gate: Gate) -> Data:
    checks = [
        asdict(check) | {"value": _number(check.value), "message": plain(check.message)}
        for check in gate.checks
    ]
    return {"passed": gate.passed, "checks": checks}


def _by_name(names: list[str], columns: Mapping[str, Sequence[Any]]) -> Data:
    rows = zip(*columns.values(), strict=True)
    return {
        name: dict(zip(columns, row, strict=True)) for name, row in zip(names, rows, strict=True)
    }


def _cells(classes: list[str], true: Any, predicted: Any, amounts: Floats) -> list[list[Any]]:
    names = np.array([*classes, None], object)
    return list(map(list, zip(names[true], names[predicted], _amounts(amounts), strict=True)))


def _estimate(estimate: Estimate[float]) -> Data:
    data: Data = {end: _number(float(getattr(estimate, end))) for end in ("value", "low", "high")}
    return data | {"rough": True} if estimate.rough else data


def _estimates(estimate: Estimate[Floats]) -> list[Data]:
    ends = map(_numbers, (estimate.value, estimate.low, estimate.high))
    rough = {"rough": True} if estimate.rough else {}
    return [
        {"value": value, "low": low, "high": high, **rough}
        for value, low, high in zip(*ends, strict=True)
    ]


def _number(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _numbers(values: Floats) -> list[float | None]:
    return list(map(_number, values.tolist()))


def _amounts(values: Floats) -> list[float]:
    """Return counts as integers, unless repeats or weights made them fractional."""
    rounded = values.round()
    is_whole = (abs(values - rounded) <= 1e-9 * abs(values)) & (abs(values) < 2**53)
    return [
        int(r) if whole else v
        for v, r, whole in zip(values.tolist(), rounded.tolist(), is_whole.tolist(), strict=True)
    ]
