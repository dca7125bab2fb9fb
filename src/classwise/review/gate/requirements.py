"""Holds runs to the rules of `--require` on one test set."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from classwise.inputs.predictions import Predictions
from classwise.options import Options
from classwise.review.evaluate import evaluate
from classwise.review.gate.regression import PLACES
from classwise.review.gate.rules import Rule
from classwise.review.gate.scopes import SlicedRows, Values
from classwise.review.measures import lacking, named_classes
from classwise.review.metric_names import EVERY_CLASS
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Check
from classwise.review.results.runs import Model
from classwise.text import cell, counted, folded, label, model, quoted


def refuse_lacking_scores(predictions: Predictions, rules: Sequence[Rule]) -> None:
    """Refuse a rule on scores that the files lack, before anything is estimated."""
    baseline = predictions.baseline
    scored = {name for own in predictions.samples for name, run in own.runs.items() if run.scores}
    gated = set(predictions.runs) - {baseline} or {baseline}
    for rule in (rule for rule in rules if rule.metric.needs_scores):
        if not scored & gated:
            raise lacking(rule.metric)
        if rule.is_change and baseline not in scored:
            raise lacking(rule.metric, f", and {quoted(baseline)} has none")


def check_rules(
    evaluation: Evaluation, rules: Sequence[Rule], predictions: Predictions, options: Options
) -> list[Check]:
    """Hold each candidate, or a lone run, to every rule. The checks of one rule come together."""
    gated = [evaluation.models[name] for name in evaluation.comparisons] or [evaluation.baseline]
    for rule in rules:
        if not any(rule.metric.name in run.metrics | run.per_class for run in gated):
            raise lacking(rule.metric)
    shared = SlicedRows(predictions, evaluation)
    by_run = [list(_check_run(run, rules, shared, options)) for run in gated]
    return [check for same_rule in zip(*by_run, strict=True) for check in same_rule]


def on_all_its_rows(
    run: str, lineup: Predictions, shared: Evaluation, floors: Sequence[Rule], options: Options
) -> SlicedRows | None:
    """Score a run alone for its floors, if it has more rows than it shares with the others."""
    if (alone := lineup.alone(run)) is None:
        return None
    named = [shared.metric, *(rule.metric for rule in floors)]
    return SlicedRows(alone, evaluate(alone, options, named, with_rows=False))


def _check_run(
    run: Model, rules: Sequence[Rule], shared: SlicedRows, options: Options
) -> Iterator[Check]:
    """A change is judged on the shared rows, and a floor on all that the run has a truth for."""
    floors = [rule for rule in rules if not rule.is_change]
    own = None
    if floors and shared.evaluation.comparisons:
        own = on_all_its_rows(run.name, shared.predictions, shared.evaluation, floors, options)
    for rule in rules:
        if rule.is_change or not own:
            yield _check(rule, run, shared, shared)
            continue
        check = _check(rule, own.evaluation.baseline, own, shared)
        if check.passed and options.missing == "wrong":  # The rows that it lacks are mistakes too.
            check = _check(rule, run, shared, shared)
        yield check


def _check(rule: Rule, run: Model, rows: SlicedRows, shared: SlicedRows) -> Check:
    if rule.scope:
        values = rows.values(rule, rule.scope, run.name)
        lost = [(math.nan, where) for where in shared.lost_slices(rule.scope, rows)]
    else:
        values, lost = Values(numbers=_overall(rule, run, rows, shared.evaluation)), []

    sign = 1 if rule.is_lower_bound else -1
    worst_first = sorted(
        ((round(value, PLACES), subject) for value, subject in values.numbers + lost),
        key=lambda number: np.nan_to_num(sign * number[0], nan=-np.inf),
    )
    failing = [number for number in worst_first if not rule.holds(number[0])]
    basis = "" if rows is shared else f", on all its {counted(run.test_set.rows, 'row')}"
    values_named = folded(failing or worst_first[:1], lambda number: _describe(rule, *number))
    message = f"With {model(run.name)}{basis}, {rule.subject} is {values_named}."
    if values.skipped:
        message += f" For lack of a class, the rule skips {folded(values.skipped, cell)}."
    return Check(
        rule=rule.text,
        model=run.name,
        passed=not failing,
        value=worst_first[0][0],
        bound=rule.bound,
        message=message,
        skipped=list(values.skipped),
    )


def _overall(
    rule: Rule, run: Model, rows: SlicedRows, shared: Evaluation
) -> list[tuple[float, str]]:
    """Give the number that a rule without a scope is about, or one for each of its classes."""
    results = rows.evaluation.comparisons[run.name] if rule.is_change else run
    estimate = results.per_class.get(rule.metric.name) or results.metrics.get(rule.metric.name)
    values = np.atleast_1d(getattr(estimate, rule.end, math.nan)).tolist()
    if rule.metric.label is None:
        return [(values[0], "")]
    classes, by_class = rows.evaluation.classes, {}
    if rule.metric.label == EVERY_CLASS:  # A class that only the baseline has is undefined.
        by_class = dict.fromkeys(shared.classes[shared.test_set.present].tolist(), math.nan)
        by_class |= {classes[i]: values[i] for i in np.flatnonzero(run.test_set.present)}
    else:
        by_class = {classes[i]: values[i] for i in named_classes(rule.metric, rows.predictions)}
    return [(value, f" for {label(name, shared.kind.noun)}") for name, value in by_class.items()]


def _describe(rule: Rule, value: float, subject: str) -> str:
    """Word one number of a rule, and if it fails, by how much."""
    if math.isnan(value):
        return f"undefined{subject}"
    words, gap = f"{_distinct_from(value, rule.bound)}{subject}", abs(value - rule.bound)
    if rule.holds(value) or not gap:
        return words
    return f"{words} ({gap:.2g} {'short' if rule.is_lower_bound else 'over'})"


def _distinct_from(value: float, bound: float) -> str:
    """Write a value with as many digits as it takes not to look like the bound."""
    texts = (f"{value:.{digits}g}" for digits in range(4, 16))
    return next((text for text in texts if float(text) != bound and "e+" not in text), f"{value:g}")
