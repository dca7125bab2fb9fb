"""Makes all the checks of one test set, against every baseline."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from classwise.inputs.past import Past
from classwise.inputs.predictions import Predictions, TestSetChange
from classwise.options import Options
from classwise.review.gate.regression import PLACES, check_regressions
from classwise.review.gate.requirements import check_rules, on_all_its_rows
from classwise.review.gate.rules import Rule
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Check
from classwise.review.wording.phrases import naming_baseline
from classwise.text import amount, counted, label, model, percent

TEST_SET_RULE = "--test-set-tolerance"
LEAST_CLASS = 10  # A smaller class may lose any share of its rows.


def check_test_set(
    evaluations: Sequence[Evaluation],
    rules: Sequence[Rule],
    predictions: Predictions,
    past: Past,
    options: Options,
) -> list[Check]:
    """Hold the candidates to the floors once, and to the other rules against each baseline."""
    first, *further = evaluations
    if not past.has_baseline:
        return _check_floors(first, rules, predictions, options)
    changes = [rule for rule in rules if rule.is_change]
    return run_checks(first, rules, predictions, options) + [
        against(lineup.baseline, check)
        for evaluation, lineup in zip(further, predictions.further, strict=True)
        for check in run_checks(evaluation, changes, lineup, options)
    ]


def run_checks(
    evaluation: Evaluation, rules: Sequence[Rule], predictions: Predictions, options: Options
) -> list[Check]:
    """Check the candidates against one baseline: their rows, their regressions and the rules."""
    checks: list[Check] = []
    for run in evaluation.comparisons:
        if change := predictions.changes.get(run):
            checks += _check_lost_rows(
                run, change, options.test_set_tolerance, evaluation.kind.noun
            )
    if options.fail_on_regression:
        checks += check_regressions(evaluation, options.tolerance, predictions.test_sets)
    return checks + check_rules(evaluation, rules, predictions, options)


def against(baseline: str, check: Check) -> Check:
    """Mark a check as one against a further baseline."""
    return replace(check, baseline=baseline, message=naming_baseline(baseline, check.message))


def _check_floors(
    evaluation: Evaluation, floors: Sequence[Rule], predictions: Predictions, options: Options
) -> list[Check]:
    """Hold every run to the floors, even the one that the report compares the others with."""
    others = check_rules(evaluation, floors, predictions, options)
    if not (floors and evaluation.comparisons):
        return others
    checks = check_rules(replace(evaluation, comparisons={}), floors, predictions, options)
    if own := on_all_its_rows(predictions.baseline, predictions, evaluation, floors, options):
        checks += check_rules(own.evaluation, floors, own.predictions, options)
    return checks + others


def _check_lost_rows(
    run: str, change: TestSetChange, tolerance: float, noun: str
) -> Iterator[Check]:
    """A candidate that drops or relabels its hard rows would pass any other rule."""
    shares = np.where(change.rows >= LEAST_CLASS, change.lost / np.maximum(change.rows, 1), 0)
    shares[len(change.classes) :] = 0  # These rows have no known class.
    worst, whole = int(shares.argmax()), change.all_lost / change.all_rows
    bound = max(tolerance, 0.5)
    if round(whole, PLACES) > tolerance:
        share, lost, bound = whole, change.all_lost, tolerance
        rows = counted(change.all_rows, "row")
    elif round(shares[worst], PLACES) > bound:
        share, lost = shares[worst], change.lost[worst]
        rows = f"{counted(change.rows[worst], 'row')} of {label(change.classes[worst], noun)}"
    else:
        return
    message = (
        "The test set has changed: "
        f"{model(run)} lacks or relabels {amount(lost)} of the baseline's "
        f"{rows} ({percent(share)}), and {percent(bound, 0)} is allowed."
    )
    yield Check(
        rule=TEST_SET_RULE,
        model=run,
        passed=False,
        value=float(share),
        bound=bound,
        message=message,
    )
