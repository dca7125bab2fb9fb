"""Gives the whole review as plain data and as JSON, as docs/json.md describes."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from classwise.metrics.catalogue import ALWAYS_SHOWN
from classwise.render.json_evaluation import evaluation_data
from classwise.render.json_values import (
    Data,
    amounts,
    estimate_data,
    estimates_data,
    number,
)
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Gate
from classwise.review.results.past import FurtherBaseline, Point
from classwise.review.results.review import Review
from classwise.text import plain

SCHEMA = 1


def to_json(data: Data) -> str:
    """Write strict JSON with a line for each top key, since full indenting is far slower."""
    lines = (
        f"  {json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in data.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def review_data(review: Review) -> Data:
    """Return everything in a review as dictionaries, lists, texts and numbers."""
    return {
        "schema": SCHEMA,
        **_with_further(evaluation_data(review.evaluation), review.further),
        **({"history": list(map(_point, review.history.points))} if review.history else {}),
        "title": review.cover.title,
        "notes": review.cover.notes,
        "meta": review.cover.meta,
        "summary": [plain(text) for text in (review.verdict.headline, *review.verdict.details)],
        "sections": {name: plain(lead) for name, lead in review.leads.items()},
        "findings": [
            {
                "code": f.code,
                "severity": f.severity,
                "model": f.model,
                "new": f.is_new,
                "message": plain(f"{f.title} {f.full_message}"),
            }
            for f in review.findings
        ],
        "gate": review.gate and _gate(review.gate, review.skipped),
        "reading": {"summary": plain(review.reading.summary), "flags": review.reading.flags},
        "inputs": [asdict(record) | {"runs": list(record.runs)} for record in review.inputs],
    }


def calculator_data(evaluation: Evaluation, aliases: dict[str, str]) -> Data:
    """Return the result of `classwise score` as plain data.

    `aliases` gives other names, such as sensitivity, to some classes' recall.
    """
    run, classes = evaluation.best, evaluation.classes.tolist()
    recalls = dict(zip(classes, estimates_data(run.recall), strict=True))
    supports = amounts(run.test_set.support)
    return {
        "schema": SCHEMA,
        "rows": run.test_set.rows,
        **{name: estimate_data(run.metrics[name]) for name in ALWAYS_SHOWN},
        "majority_baseline": run.test_set.majority_baseline,
        "chance": run.test_set.chance,
        **{alias: recalls[name] for alias, name in aliases.items()},
        "classes": {
            name: {"support": support, "recall": recalls[name]}
            for name, support in zip(classes, supports, strict=True)
        },
    }


def _with_further(data: Data, further: Sequence[FurtherBaseline]) -> Data:
    """Add each further baseline's comparisons, and its own numbers, which are not ranked."""
    for baseline in further:
        own = evaluation_data(baseline.evaluation)
        data["models"][baseline.name] = own["models"][baseline.name] | {"tied_with_best": None}
        data.setdefault("also_against", {})[baseline.name] = own["comparisons"]
    return data


def _point(point: Point) -> Data:
    return {
        "commit": point.commit,
        "date": point.date.isoformat(),
        "headline": point.headline and estimate_data(point.headline),
        "rows": point.rows,
        "new_test_set": point.new_test_set,
        "problem": point.problem,
    }


def _gate(gate: Gate, skipped: dict[str, list[str]]) -> Data:
    checks = [
        asdict(check) | {"value": number(check.value), "message": plain(check.message)}
        for check in gate.checks
    ]
    unchecked = [{"rule": rule, "baseline": name} for name in skipped for rule in skipped[name]]
    return {"passed": gate.passed, "checks": checks, "skipped": unchecked}
