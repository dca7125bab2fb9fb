"""Holds a test set to the rules on false alarms for classes that only other sets have rows of."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.past import Past
from classwise.inputs.predictions import Predictions, Run
from classwise.inputs.sets import TestSets
from classwise.inputs.table import spelling
from classwise.metrics.counts import look_up, narrow
from classwise.metrics.metric import Metric
from classwise.options import Options
from classwise.review.evaluate import evaluate
from classwise.review.gate.checks import check_test_set
from classwise.review.gate.rules import Rule
from classwise.review.gate.scopes import OF_THE_REST
from classwise.review.gate.sets import has_class
from classwise.review.metric_names import EVERY_CLASS, parse_headline
from classwise.review.results.judgements import Check
from classwise.text import quoted


def split_rules(
    rules: Sequence[Rule], own: Predictions, sets: TestSets, options: Options
) -> tuple[list[Rule], list[Rule]]:
    """Give the rules on a set's own classes, and those on the classes of other sets."""
    native, foreign = [], []
    for rule in rules:
        names = _foreign_classes(rule.metric, own, sets, options)
        foreign += [replace(rule, metric=replace(rule.metric, label=name)) for name in names]
        if rule.metric.label == EVERY_CLASS or not names:
            native.append(rule)
    return native, foreign


def check_foreign(
    rules: Sequence[Rule], predictions: Predictions, past: Past, options: Options
) -> list[Check]:
    """Score the set again with those classes, so that a rule changes none of its own numbers."""
    if not rules:
        return []
    names = list(dict.fromkeys(str(rule.metric.label) for rule in rules))
    widened = _with_classes(predictions, names, options)
    if widened.kind.is_multi_label:  # No run gives a label that it still lacks.
        rules = [rule for rule in rules if widened.find_class(str(rule.metric.label)) is not None]
    options = replace(options, fail_on_regression=False, prevalence=())
    named = [parse_headline(None), *(rule.metric for rule in rules)]
    scored = [evaluate(own, options, named, with_rows=False) for own in (widened, *widened.further)]
    return check_test_set(scored, rules, widened, past, options)


def _foreign_classes(
    metric: Metric, own: Predictions, sets: TestSets, options: Options
) -> list[str]:
    """List the classes that a metric of false alarms is about, and this set has no rows of."""
    if metric.name not in OF_THE_REST:
        return []
    if metric.label == EVERY_CLASS:
        answers = {_key(text, options) for text in (*own.classes, *own.strays)}
        every = dict.fromkeys(name for other in sets.values() for name in other.classes)
        return [n for n in every if _key(n, options) in answers and not has_class(own, n)]
    if own.find_class(str(metric.label)) is None:
        for other in sets.values():
            if (index := other.find_class(str(metric.label))) is not None:
                return [other.classes[index]]
    return []


def _with_classes(own: Predictions, names: Sequence[str], options: Options) -> Predictions:
    """Add classes that have no rows, and give them the stray answers that spell them."""
    added = [name for name in names if own.find_class(name) is None]
    places = {_key(name, options): place for place, name in enumerate(added, len(own.classes))}
    strays = [_key(text, options) for text in own.strays]
    # Free text and sets of labels are read with the classes in mind, so they cannot be recoded.
    is_extracted = options.extract not in (None, "none")
    if added and (is_extracted or (own.kind.is_multi_label and places.keys() & strays)):
        raise InputError(
            f"false alarms for {quoted(added[0])} cannot be counted, as no row is of that class",
            "give --label for every class, or limit the rule, as in 'RULE where test_set=NAME'",
        )
    if own.kind.is_multi_label:
        further = tuple(_with_classes(lineup, names, options) for lineup in own.further)
        return replace(own, further=further, changes={})
    first_stray = len(own.classes) + len(added)
    moved = [places.get(key, place) for place, key in enumerate(strays, first_stray)]
    codes = narrow(np.array([*range(len(own.classes)), *moved]), first_stray + len(strays))

    def recoded(runs: Mapping[str, Run]) -> dict[str, Run]:
        return {
            name: Run({repeat: look_up(codes, old) for repeat, old in run.repeats.items()})
            for name, run in runs.items()
        }

    return replace(
        own,
        classes=np.array([*own.classes, *added], object),
        samples=[replace(sample, runs=recoded(sample.runs)) for sample in own.samples],
        find_class=lambda text: places.get(_key(text, options), own.find_class(text)),
        alone=lambda run: (more := own.alone(run)) and _with_classes(more, names, options),
        further=tuple(_with_classes(lineup, names, options) for lineup in own.further),
        costs=None,
        changes={},
    )


def _key(text: str, options: Options) -> str:
    return text if options.match == "exact" else spelling.key(text)
