"""Decides whether the candidates may be merged."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from classwise.errors import InputError
from classwise.metrics.counts import Floats
from classwise.metrics.estimate import Estimate
from classwise.options import Options, suggestion
from classwise.review.results import SMALL_CLASS, Check, Comparison, Evaluation, Gate, Model
from classwise.review.rules import EVERY_CLASS, OPERATORS, Rule
from classwise.text import code, counted, difference, label, listed, model, quoted

REGRESSION_RULE = "--fail-on-regression"
# The large classes alone must fall this far, so that their check adds few false failures.
LARGE_CLASS_FALL = 0.02
PLACES = 12  # Rounding lets a bound that is met exactly pass, whatever floating point says.


def run_gate(
    evaluation: Evaluation,
    rules: Sequence[Rule],
    find_class: Callable[[str], int | None],
    options: Options,
) -> Gate | None:
    """Hold each candidate, or a lone run, to the rules and to `--fail-on-regression`.

    Return None if no gate is asked for. A gate that could check nothing is an error.
    """
    if not options.has_gate:
        return None
    needs_baseline = [rule.text for rule in rules if rule.is_change]
    needs_baseline += [REGRESSION_RULE] * bool(options.fail_on_regression)
    if needs_baseline and not evaluation.comparisons:
        raise InputError(
            f"{quoted(needs_baseline[0])} needs a baseline and a candidate, "
            "and there is only one run",
            "give both; until there is a baseline, give --no-fail-on-regression and no delta rule",
        )
    gated = [evaluation.models[name] for name in evaluation.comparisons] or [evaluation.baseline]
    checks = [
        _regression(comparison, evaluation.baseline, options.tolerance)
        for comparison in evaluation.comparisons.values()
        if options.fail_on_regression
    ]
    for rule in rules:
        if not any(rule.metric.name in run.metrics | run.per_class for run in gated):
            raise InputError(f"the rule {quoted(rule.text)} needs {rule.metric.needs}")
        checks += [_check(rule, run, evaluation, find_class) for run in gated]
    return Gate(checks=tuple(checks), summary=_summary(checks, gated))


def _regression(comparison: Comparison, baseline: Model, tolerance: float) -> Check:
    """Check that a candidate is not clearly worse, overall or on the large classes alone."""
    name, other = model(comparison.candidate), model(baseline.name)
    whole, large = comparison.balanced_accuracy, comparison.large_classes

    def worse_by(change: Estimate[float]) -> str:
        likely = f"likely {difference(change.high)} to {difference(change.low)}"
        return f"{name} is {difference(change.value)} points worse than {other} ({likely})"

    if comparison.outcome == "worse":
        change, message = whole.value, f"{worse_by(whole)}."
    elif large and comparison.outcome == "inconclusive" and _is_clear_fall(large):
        # The tolerance is of the whole, so it is set against these classes' part of the whole.
        part = float(baseline.test_set.large.sum()) / baseline.test_set.class_count
        change = min(whole.value, large.value * part)
        message = (
            f"Without the classes of under {SMALL_CLASS} rows, which blur the verdict, "
            f"{worse_by(large)}."
        )
    else:
        message = f"{name} is not clearly worse than {other}."
        return Check(
            rule=REGRESSION_RULE,
            model=comparison.candidate,
            passed=True,
            value=whole.value,
            bound=None,
            message=message,
        )

    passed = round(change, PLACES) >= -tolerance
    if tolerance:
        message += (
            f" That is {'within' if passed else 'past'} the tolerance of "
            f"{difference(tolerance)} points overall."
        )
    return Check(
        rule=REGRESSION_RULE,
        model=comparison.candidate,
        passed=passed,
        value=change,
        bound=-tolerance or 0,
        message=message,
    )


def _is_clear_fall(change: Estimate[float]) -> bool:
    return change.direction == "worse" and round(change.value, PLACES) < -LARGE_CLASS_FALL


def _check(
    rule: Rule, run: Model, evaluation: Evaluation, find_class: Callable[[str], int | None]
) -> Check:
    """Check one rule on one run."""
    values, places = _values(rule, run, evaluation).round(PLACES), np.zeros(1, int)
    if rule.label == EVERY_CLASS:
        places = np.flatnonzero(run.test_set.present)
    elif rule.label is not None:
        if (index := find_class(rule.label)) is None:
            raise InputError(
                f"the rule {quoted(rule.text)} names {quoted(rule.label)}, which is no class",
                suggestion(rule.label, evaluation.classes),
            )
        places = np.array([index])

    holds = OPERATORS[rule.operator]
    sign = 1 if rule.operator.startswith(">") else -1
    worst_first = places[
        np.argsort(np.nan_to_num(sign * values[places], nan=-np.inf), kind="stable")
    ]
    failing = [place for place in worst_first.tolist() if not holds(values[place], rule.bound)]

    def describe(place: int) -> str:
        value = float(values[place])
        subject = "" if rule.label is None else f" for {label(evaluation.classes[place])}"
        if math.isnan(value):
            return f"undefined{subject}"
        gap = abs(value - rule.bound)
        margin = f" ({gap:.2g} {'short' if sign > 0 else 'over'})" if failing and gap else ""
        return f"{_distinct_from(value, rule.bound)}{subject}{margin}"

    values_seen = listed(failing or worst_first[:1].tolist(), describe)
    message = f"With {model(run.name)}, {rule.subject} is {values_seen}."
    return Check(
        rule=rule.text,
        model=run.name,
        passed=not failing,
        value=float(values[worst_first[0]]),
        bound=rule.bound,
        message=message,
    )


def _values(rule: Rule, run: Model, evaluation: Evaluation) -> Floats:
    """Return the number that a rule is about, or that number for each class."""
    name = rule.metric.name

    def own(run: Model) -> Floats:
        estimate = run.per_class.get(name) or run.metrics.get(name)
        return np.atleast_1d(getattr(estimate, rule.end, math.nan))

    if not rule.is_change:
        return own(run)
    if rule.metric.change_has_interval:
        return np.atleast_1d(getattr(getattr(evaluation.comparisons[run.name], name), rule.end))
    return own(run) - own(evaluation.baseline)


def _distinct_from(value: float, bound: float) -> str:
    """Write a value with as many digits as it takes not to look like the bound."""
    texts = (f"{value:.{digits}g}" for digits in range(4, 16))
    return next((text for text in texts if float(text) != bound and "e+" not in text), f"{value:g}")


def _summary(checks: list[Check], gated: list[Model]) -> str:
    failed = sum(not check.passed for check in checks)
    if failed:
        return f"{failed} of {counted(len(checks), 'check')} failed."
    rules = list(dict.fromkeys(check.rule for check in checks))
    who = model(gated[0].name) if len(gated) == 1 else "Every candidate"
    tolerated = [c.message for c in checks if c.rule == REGRESSION_RULE and c.bound is not None]
    return " ".join([f"{who} passes {listed(rules, code, 2)}.", *tolerated[:1]])
