"""Gives the whole review as plain data, as docs/json.md describes."""

from itertools import chain

from msgspec.structs import asdict

from classwise.metrics.catalogue import ALWAYS_SHOWN
from classwise.render.data.evaluation import evaluation_data, model_data
from classwise.render.data.values import (
    Data,
    Members,
    amounts,
    estimate_data,
    estimates_data,
    number,
)
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Finding, Gate
from classwise.review.results.overall import Overall, OverallComparison, OverallModel
from classwise.review.results.past import Point
from classwise.review.results.review import Review, Suite
from classwise.review.results.sweep import TradeOff
from classwise.text import plain

SCHEMA = 1


def review_data(review: Review | Suite) -> Data:
    """Return everything in a review as plain data, with its large objects as `Members`."""
    data = {"schema": SCHEMA, **_numbers(review.evaluation)}
    data["models"] = _every_model(data["models"], review)
    if review.further:
        data["also_against"] = (
            (own.name, _numbers(own.evaluation)["comparisons"]) for own in review.further
        )
    if review.sweep and review.sweep.trade_off:
        data["trade_off"] = _trade_off(review.sweep.trade_off)
    if isinstance(review, Suite):
        focus = review.evaluation.comparisons.get(review.evaluation.focus.name)
        data["verdict"] = focus and focus.outcome
    if review.history:
        data["history"] = list(map(_point, review.history.points))

    cover, verdict = review.cover, review.verdict
    data |= {"title": cover.title, "notes": cover.notes, "meta": cover.meta}
    data["summary"] = [plain(sentence) for sentence in (verdict.headline, *verdict.details)]
    if isinstance(review, Suite):
        sets = review.reviews.items()
        data["test_sets"] = ((name, iter(review_data(own).items())) for name, own in sets)
    else:
        data["sections"] = {name: plain(lead) for name, lead in review.leads.items()}
    return data | {
        "findings": list(map(_finding, review.findings)),
        "gate": review.gate and _gate(review.gate),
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
    comparisons = evaluation.comparisons.items()
    return {
        "rows": evaluation.baseline.rows,
        "baseline": evaluation.baseline.name,
        "metric": evaluation.metric.full_name,
        "confidence": evaluation.levels.rate,
        "models": ((name, _overall_model(run)) for name, run in evaluation.models.items()),
        "comparisons": ((name, _overall_comparison(own, evaluation)) for name, own in comparisons),
    }


def _overall_model(run: OverallModel) -> Data:
    return {
        "rows": run.rows,
        "headline": estimate_data(run.headline),
        "tied_with_best": run.tied_with_best,
    }


def _overall_comparison(comparison: OverallComparison, overall: Overall) -> Data:
    return {
        "level": overall.levels.verdict,
        "verdict": comparison.outcome,
        "headline": estimate_data(comparison.headline),
        "better_on": comparison.gains,
        "worse_on": comparison.losses,
    }


def _every_model(ranked: Members, review: Review | Suite) -> Members:
    """Give the ranked runs and then the further baselines, each with its settings."""
    further = (
        (baseline.name, _model(baseline.evaluation, baseline.name) | {"tied_with_best": None})
        for baseline in review.further
    )
    for name, data in chain(ranked, further):
        if review.sweep:
            data["info"] = dict(review.sweep.info.get(name, {}))
        yield name, data


def _model(evaluation: Evaluation | Overall, name: str) -> Data:
    if isinstance(evaluation, Evaluation):
        return model_data(evaluation.models[name], evaluation)
    return _overall_model(evaluation.models[name])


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


def _finding(found: Finding) -> Data:
    return {
        "code": found.code,
        "severity": found.severity,
        "model": found.model,
        "new": found.is_new,
        "message": plain(f"{found.title} {found.full_message}"),
        "test_set": found.test_set,
    }


def _gate(gate: Gate) -> Data:
    checks = [
        asdict(check) | {"value": number(check.value), "message": plain(check.message)}
        for check in gate.checks
    ]
    unchecked = [
        {"rule": rule, "baseline": name} for name, rules in gate.skipped.items() for rule in rules
    ]
    return {"passed": gate.passed, "checks": checks, "skipped": unchecked}
