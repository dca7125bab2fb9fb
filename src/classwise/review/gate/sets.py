"""Shares out a gate's rules among several test sets, and makes each check name its set."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.predictions import Predictions
from classwise.inputs.sets import TestSets
from classwise.options import Options
from classwise.review.gate.rules import Rule, Scope
from classwise.review.gate.scopes import OF_THE_REST, has_slice, place_of
from classwise.review.metric_names import EVERY_CLASS
from classwise.review.results.judgements import Check
from classwise.review.wording.phrases import naming_set
from classwise.text import cell, folded, quoted

COLUMN = "test_set"


def is_about_sets(scope: Scope, options: Options) -> bool:
    """Tell whether a scope chooses test sets, and not rows within them."""
    return options.has_test_sets and scope.column in (COLUMN, options.test_set_column)


def rules_by_set(rules: Sequence[Rule], sets: TestSets, options: Options) -> dict[str, list[Rule]]:
    """Give each set the rules that must hold on it. A rule that no set would check is an error."""
    by_set: dict[str, list[Rule]] = {name: [] for name in sets}
    for rule in rules:
        if rule.scope and is_about_sets(rule.scope, options):
            chosen = _named_sets(rule, rule.scope, sets)
            rule = replace(rule, scope=None)  # It holds on all the rows of those sets.
        else:
            chosen = _applying_sets(rule, sets)
        for name in chosen:
            by_set[name].append(rule)
    return by_set


def _named_sets(rule: Rule, scope: Scope, sets: TestSets) -> list[str]:
    if scope.value is None:
        return _applying_sets(replace(rule, scope=None), sets)
    names = list(sets)
    return [names[place_of(scope.value, names, rule, "which is no test set")]]


def _applying_sets(rule: Rule, sets: TestSets) -> list[str]:
    if names := [name for name, own in sets.items() if _applies(rule, own)]:
        return names
    raise InputError(
        f"the rule {quoted(rule.text)} could check nothing: "
        "no test set has both the class and the rows that it names"
    )


def checks_of_sets(
    by_set: Mapping[str, Sequence[Check]], rules: Sequence[Rule], options: Options
) -> list[Check]:
    """Make each check name its set, and each rule's first the sets that the rule left out."""
    checks = [
        replace(check, test_set=name, message=naming_set(name, check.message))
        for name, own in by_set.items()
        for check in own
    ]
    for rule in rules:
        places = [place for place, check in enumerate(checks) if check.rule == rule.text]
        checked = {checks[place].test_set for place in places}
        skipped = [name for name in by_set if name not in checked]
        scope = rule.scope
        names_one = scope and scope.value is not None and is_about_sets(scope, options)
        if places and skipped and not names_one:
            first = checks[places[0]]
            message = f"{first.message} The rule does not apply to {folded(skipped, cell)}."
            checks[places[0]] = replace(first, message=message, skipped=first.skipped + skipped)
    return checks


def _applies(rule: Rule, predictions: Predictions) -> bool:
    """Rows that only a baseline has count too, or dropping them would end the rule."""
    lineups, label = [predictions, *predictions.further], rule.metric.label
    alone = (own.alone(run) for own in lineups for run in own.runs)
    readings = [*lineups, *filter(None, alone)] if label or rule.scope else lineups
    needs_rows = label not in (None, EVERY_CLASS) and rule.metric.name not in OF_THE_REST
    if needs_rows and not any(has_class(own, str(label)) for own in readings):
        return False
    return rule.scope is None or any(has_slice(rule.scope, own) for own in readings)


def has_class(predictions: Predictions, label: str) -> bool:
    """Tell whether a class has rows, or had them in the baseline."""
    if any(label in change.classes for change in predictions.changes.values()):
        return True
    index = predictions.find_class(label)
    return index is not None and any(
        own.has_class(index)(own.truth).any() for own in predictions.samples
    )
