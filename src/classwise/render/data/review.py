"""Gives the whole review as plain data and as JSON, as docs/json.md describes."""

import json

from msgspec.structs import asdict

from classwise.metrics.catalogue import ALWAYS_SHOWN
from classwise.render.data.evaluation import evaluation_data
from classwise.render.data.values import (
    Data,
    amounts,
    estimate_data,
    estimates_data,
    number,
)
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Gate
from classwise.review.results.overall import Overall
from classwise.review.results.past import Point
from classwise.review.results.review import Review, Suite
from classwise.review.results.sweep import TradeOff
from classwise.text import plain

SCHEMA = 1


def to_json(data: Data) -> str:
    """Write strict JSON with a line for each top key, since full indenting is far slower."""
    lines = (
        f"  {json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in data.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def review_data(review: Review | Suite) -> Data:
    """Return everything in a review as dictionaries, lists, texts and numbers."""
    data = {"schema": SCHEMA, **_numbers(review.evaluation)}
    for baseline in review.further:  # A further baseline's own numbers are not ranked.
        own = _numbers(baseline.evaluation)
        data["models"][baseline.name] = own["models"][baseline.name] | {"tied_with_best": None}
        data.setdefault("also_against", {})[baseline.name] = own["comparisons"]
    if sweep := review.sweep:
        for name, run in data["models"].items():
            run["info"] = dict(sweep.info.get(name, {}))
        data |= {"trade_off": _trade_off(sweep.trade_off)} if sweep.trade_off else {}
    if isinstance(review, Suite):
        parts: Data = {
            "test_sets": {name: review_data(own) for name, own in review.reviews.items()}
        }
        focus = review.evaluation.comparisons.get(review.evaluation.focus.name)
        data["verdict"] = focus and focus.outcome
    else:
        parts = {"sections": {name: plain(lead) for name, lead in review.leads.items()}}
    return data | {
        **({"history": list(map(_point, review.history.points))} if review.history else {}),
        "title": review.cover.title,
        "notes": review.cover.notes,
        "meta": review.cover.meta,
        "summary": [plain(text) for text in (review.verdict.headline, *review.verdict.details)],
        **parts,
        "findings": [
            {
                "code": f.code,
                "severity": f.severity,
                "model": f.model,
                "new": f.is_new,
                "message": plain(f"{f.title} {f.full_message}"),
                "test_set": f.test_set,
            }
            for f in review.findings
        ],
        "gate": review.gate and _gate(review.gate, review.gate.skipped),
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


def _numbers(evaluation: Evaluation | Overall) -> Data:
    if isinstance(evaluation, Evaluation):
        return evaluation_data(evaluation)
    return {
        "rows": evaluation.baseline.rows,
        "baseline": evaluation.baseline.name,
        "metric": evaluation.metric.full_name,
        "confidence": evaluation.levels.rate,
        "models": {
            name: {
                "rows": run.rows,
                "headline": estimate_data(run.headline),
                "tied_with_best": run.tied_with_best,
            }
            for name, run in evaluation.models.items()
        },
        "comparisons": {
            name: {
                "level": evaluation.levels.verdict,
                "verdict": comparison.outcome,
                "headline": estimate_data(comparison.headline),
                "better_on": comparison.gains,
                "worse_on": comparison.losses,
            }
            for name, comparison in evaluation.comparisons.items()
        },
    }


def _trade_off(trade_off: TradeOff) -> Data:
    return {
        "name": trade_off.name,
        "cheapest_tie": trade_off.cheapest,
        "frontier": [point.run for point in trade_off.points if point.on_frontier],
        "summary": plain(trade_off.sentence),
    }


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
