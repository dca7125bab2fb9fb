"""Finds the numbers that a rule with `where` or `for each` is about."""

import math
from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.predictions import EMPTY_SLICE, Predictions
from classwise.metrics.counts import Flags, Floats
from classwise.metrics.metric import Given
from classwise.remember import lazy
from classwise.review.counted_sample import CountedSample, SamplePair, count_samples, sample_pairs
from classwise.review.gate.rules import Rule, Scope
from classwise.review.measures import Measure, named_classes
from classwise.review.results.evaluation import Evaluation
from classwise.text import cell, code, quoted, suggestion

OF_THE_REST = ("false_positive_rate", "false_alarms")  # They need no rows of their own class.


class Values(Struct, frozen=True, kw_only=True):
    """The numbers that a rule judges.

    Attributes:
        numbers: Each has the words that follow it in a sentence, such as " for fraud".
        skipped: These are the slices that `for each` leaves out, as they lack a class.
    """

    numbers: list[tuple[float, str]]
    skipped: tuple[str, ...] = ()


class SlicedRows(Struct, frozen=True, dict=True):
    """Rows whose slices are counted when a rule first asks, each as a test set of its own."""

    predictions: Predictions
    evaluation: Evaluation

    @lazy
    def _samples(self) -> dict[str, SamplePair]:
        return sample_pairs(self.predictions, count_samples(self.predictions))

    def values(self, rule: Rule, scope: Scope, run: str) -> Values:
        """Estimate the rule's number in each slice of its scope."""
        column, names = _column(scope, self.predictions), self.predictions.slice_values
        places = list(range(len(names[column])))
        if scope.value is not None:
            places = [place_of(scope.value, names[column], rule, "which no scored row has")]
        levels = self.evaluation.levels
        alpha = 1 - levels.rate
        if rule.is_change:  # The slices share the allowed error.
            level = levels.classes if rule.metric.per_class else levels.verdict
            alpha = (1 - level) / len(places)

        old_parts, parts = (sample.parts(column) for sample in self._samples[run])
        numbers, skipped = [], []
        for place in places:
            old, new, name = old_parts[place], parts[place], names[column][place]
            # A slice that only the baseline has is judged, and its numbers are undefined.
            present = np.zeros(len(self.predictions.classes), bool)
            for part in filter(None, (old, new)):
                present |= part.test_set.present
            judged = list(self._judged(rule, self._estimate(rule, run, old, new, alpha), present))
            if judged:
                numbers += [(value, subject + _where(column, name)) for value, subject in judged]
            elif scope.value is None:
                skipped.append(name)
            else:
                numbers.append((math.nan, _where(column, name)))
        if not numbers:
            raise InputError(
                f"the rule {quoted(rule.text)} could check nothing: "
                f"each value of {quoted(column)} lacks a class that it needs"
            )
        return Values(numbers=numbers, skipped=tuple(skipped))

    def lost_slices(self, scope: Scope, judged: "SlicedRows") -> list[str]:
        """Word the slices that `for each` would miss, as only the baseline has their rows."""
        column = _column(scope, self.predictions)
        if scope.value is not None or not self.evaluation.comparisons:
            return []
        had = (self._baseline_alone or self.predictions).slice_values.get(column, [])
        has = set(judged.predictions.slice_values[column])
        return [_where(column, name) for name in had if name not in has]

    @lazy
    def _baseline_alone(self) -> Predictions | None:
        return self.predictions.alone(self.predictions.baseline)

    def _estimate(
        self,
        rule: Rule,
        run: str,
        old: CountedSample | None,
        new: CountedSample | None,
        alpha: float,
    ) -> Floats:
        """Give the rule's number in one slice, or one for each class."""
        given = Given(
            costs=self.predictions.costs,
            prevalence=self.evaluation.prevalence,
            beta=self.evaluation.beta,
            argument=rule.metric.argument,
            classes=named_classes(rule.metric, self.predictions),
        )
        sides = [(old, self.predictions.baseline), (new, run)] if rule.is_change else [(new, run)]
        runs = [part.run(name) for part, name in sides if part]
        method = self.predictions.kind.own(rule.metric).method(given)
        has_one_positive = not rule.metric.of_positive or len({r.scores.positive for r in runs}) < 2
        if not method or len(runs) < len(sides) or not has_one_positive:
            return np.full(len(self.predictions.classes), np.nan)
        if not all(method.is_available(own.rows) for own in runs):
            return np.full(len(self.predictions.classes), np.nan)
        measure, rows = Measure(replace(rule.metric, label=None), method), [r.rows for r in runs]
        estimate = (
            measure.change(rows[0], rows[1], alpha)
            if rule.is_change
            else measure.estimate(rows[0], alpha)
        )
        return np.asarray(getattr(estimate, rule.end))

    def _judged(self, rule: Rule, values: Floats, present: Flags) -> Iterator[tuple[float, str]]:
        """Leave out the numbers that a slice has not the classes for."""
        metric, prevalence = rule.metric, self.evaluation.prevalence
        has_labels = self.predictions.kind.is_multi_label  # Then a row may have none, and counts.
        if has_labels:
            has_classes = present.any() or not math.isnan(values[0])
        elif metric.name == "production_cost" and prevalence is not None:
            has_classes = not prevalence[~present].any()
        else:
            # A number that is undefined for want of a second class is no fault of the run's.
            has_classes = bool(present.sum() >= (2 if math.isnan(values[0]) else 1))
        if not metric.per_class and has_classes:
            yield float(values[0]), ""
        for index in named_classes(metric, self.predictions):
            has_rest = has_labels or present.sum() > present[index]
            has_rows = has_rest if metric.name in OF_THE_REST else present[index]
            if has_rows:
                yield float(values[index]), f" for {self.evaluation.class_name(index)}"


def _where(column: str, value: str) -> str:
    return f" where {code(column)} is {cell(value)}"


def _column(scope: Scope, predictions: Predictions) -> str:
    """Find a scope's slices, which are named without the cuts of `for each age:40,65`."""
    is_known = scope.column in predictions.slice_values
    return scope.column if is_known else scope.column.rpartition(":")[0]


def has_slice(scope: Scope, predictions: Predictions) -> bool:
    """Tell whether any row is within a scope."""
    names = predictions.slice_values.get(_column(scope, predictions), [])
    return bool(names if scope.value is None else _matching_places(scope.value, names))


def _matching_places(value: str, names: list[str]) -> list[int]:
    """Find a name as spelt, or else whatever its case and its quotes."""
    loose = (value.strip("'\"") or EMPTY_SLICE).casefold()
    return [i for i, name in enumerate(names) if name == value] or [
        i for i, name in enumerate(names) if name.casefold() == loose
    ]


def place_of(value: str, names: list[str], rule: Rule, fault: str) -> int:
    """Find the one name that a rule's value means, or refuse the rule with these words."""
    found = _matching_places(value, names)
    if len(found) != 1:
        raise InputError(
            f"the rule {quoted(rule.text)} names {quoted(value)}, {fault}",
            suggestion(value, names),
        )
    return found[0]
