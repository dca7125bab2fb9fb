"""Runs the gate against every baseline, and lists what it skips for one that does not exist yet."""

from collections.abc import Sequence
from dataclasses import replace

from classwise.inputs.past import Past
from classwise.inputs.predictions import Predictions
from classwise.options import Options
from classwise.review.evaluate import evaluate
from classwise.review.gate import regression
from classwise.review.gate.checks import check_gate, check_scores, run_gate
from classwise.review.gate.rules import Rule
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Check, Gate
from classwise.review.results.past import FurtherBaseline
from classwise.review.wording.past import naming_baseline
from classwise.text import code, counted, folded, model


def checkable_rules(
    predictions: Predictions, past: Past, rules: Sequence[Rule], options: Options
) -> list[Rule]:
    """Give the rules to check, and refuse before anything is estimated those that cannot be."""
    if past.has_baseline:
        check_gate(predictions.runs, rules, options)
    else:
        rules = [rule for rule in rules if not rule.is_change]
    for lineup in (predictions, *predictions.further):
        check_scores(lineup, rules)
    return list(rules)


def skipped_rules(past: Past, rules: Sequence[Rule], options: Options) -> dict[str, list[str]]:
    """List for each absent baseline the rules that needed it."""
    needing = [regression.FLAG] * bool(options.fail_on_regression)
    needing += [rule.text for rule in rules if rule.is_change]
    return dict.fromkeys(past.absent, needing) if needing else {}


def gate_with_baselines(
    evaluation: Evaluation,
    further: Sequence[FurtherBaseline],
    rules: Sequence[Rule],
    predictions: Predictions,
    options: Options,
) -> Gate | None:
    """Hold the candidates to the floors once, and to the other rules against each baseline."""
    gate = run_gate(evaluation, rules, predictions, options)
    if gate is None or not further:
        return gate
    changes = [rule for rule in rules if rule.is_change]
    checks = [
        _against(baseline.name, check)
        for baseline, lineup in zip(further, predictions.further, strict=True)
        for check in _checks(baseline.evaluation, changes, lineup, options)
    ]
    names = list(dict.fromkeys(check.baseline for check in checks))
    also = [f"That holds against {folded(names, model)} too."] if names else []
    tolerated = [c.message for c in checks if c.rule == regression.FLAG and c.bound is not None]
    return _gate([*gate.checks, *checks], " ".join([gate.summary, *also, *tolerated[:1]]), gate)


def gate_without_baseline(
    evaluation: Evaluation, floors: Sequence[Rule], predictions: Predictions, options: Options
) -> Gate | None:
    """Hold every run to the floors, even the one that the report compares the others with."""
    if not options.has_gate:
        return None
    if not floors:
        return Gate(checks=(), summary="Nothing could be checked.")
    options = replace(options, fail_on_regression=False)
    gate = run_gate(evaluation, floors, replace(predictions, changes={}), options)
    if gate is None or not evaluation.comparisons:
        return gate
    checks = _checks(replace(evaluation, comparisons={}), floors, predictions, options)
    if alone := predictions.alone(predictions.baseline):
        named = [evaluation.metric, *(rule.metric for rule in floors)]
        checks += _checks(evaluate(alone, options, named, with_rows=False), floors, alone, options)
    summary = f"Every run passes {folded([rule.text for rule in floors], code, 2)}."
    return _gate([*checks, *gate.checks], summary, gate)


def naming_skipped(gate: Gate, skipped: dict[str, list[str]]) -> Gate:
    """End the gate's summary with every rule that it could not check."""
    if not skipped:
        return gate
    rules = next(iter(skipped.values()))
    sentence = (
        f"There is no baseline yet in {folded(list(skipped), model)}, so "
        f"{folded(rules, code, len(rules))} {'were' if rules[1:] else 'was'} skipped there."
    )
    return replace(gate, summary=f"{gate.summary} {sentence}")


def _checks(
    evaluation: Evaluation, rules: Sequence[Rule], predictions: Predictions, options: Options
) -> tuple[Check, ...]:
    gate = run_gate(evaluation, rules, predictions, options)
    return gate.checks if gate else ()


def _against(baseline: str, check: Check) -> Check:
    return replace(check, baseline=baseline, message=naming_baseline(baseline, check.message))


def _gate(checks: Sequence[Check], if_passed: str, like: Gate) -> Gate:
    failed = sum(not check.passed for check in checks)
    summary = f"{failed} of {counted(len(checks), 'check')} failed." if failed else if_passed
    return replace(like, checks=tuple(checks), summary=summary)
