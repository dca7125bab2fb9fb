"""Checks a test set against every baseline, and lists what is skipped for an absent one."""

from collections.abc import Sequence

from msgspec.structs import replace

from classwise.inputs.past import Past
from classwise.inputs.predictions import Predictions
from classwise.options import Options
from classwise.review.evaluate import evaluate
from classwise.review.gate import regression
from classwise.review.gate.checks import run_checks
from classwise.review.gate.rules import Rule
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Check
from classwise.review.terms import Terms
from classwise.review.wording.past import naming_baseline


def needing_baseline(terms: Terms, options: Options) -> list[str]:
    """List the rules that compare a candidate with a baseline."""
    changes = [rule.text for rule in terms.rules if rule.is_change]
    changes += [rule.text for rule in terms.info_rules if rule.is_change]
    return [regression.FLAG] * bool(options.fail_on_regression) + changes


def check_test_set(
    evaluations: Sequence[Evaluation],
    rules: Sequence[Rule],
    predictions: Predictions,
    past: Past,
    options: Options,
) -> list[Check]:
    """Hold the candidates to the floors once, and to the other rules against each baseline."""
    if not options.has_gate:
        return []
    first, *further = evaluations
    if not past.has_baseline:
        return _check_floors(first, rules, predictions, options)
    changes = [rule for rule in rules if rule.is_change]
    return run_checks(first, rules, predictions, options) + [
        against(lineup.baseline, check)
        for evaluation, lineup in zip(further, predictions.further, strict=True)
        for check in run_checks(evaluation, changes, lineup, options)
    ]


def against(baseline: str, check: Check) -> Check:
    """Mark a check as one against a further baseline."""
    return replace(check, baseline=baseline, message=naming_baseline(baseline, check.message))


def _check_floors(
    evaluation: Evaluation, floors: Sequence[Rule], predictions: Predictions, options: Options
) -> list[Check]:
    """Hold every run to the floors, even the one that the report compares the others with."""
    options = replace(options, fail_on_regression=False)
    others = run_checks(evaluation, floors, replace(predictions, changes={}), options)
    if not (floors and evaluation.comparisons):
        return others
    checks = run_checks(replace(evaluation, comparisons={}), floors, predictions, options)
    if alone := predictions.alone(predictions.baseline):
        named = [evaluation.metric, *(rule.metric for rule in floors)]
        own = evaluate(alone, options, named, with_rows=False)
        checks += run_checks(own, floors, alone, options)
    return checks + others
