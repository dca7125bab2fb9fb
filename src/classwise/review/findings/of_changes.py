"""Finds what got worse from the baseline to one candidate."""

from collections.abc import Callable, Iterator

from classwise.metrics.catalogue import USUAL
from classwise.metrics.counts import lowest_first
from classwise.review.registry import Registry
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Finding
from classwise.review.results.runs import Comparison
from classwise.review.wording.found_slices import word_change
from classwise.review.wording.phrases import from_to
from classwise.text import cell, code, folded, model

FINDERS = Registry[Callable[[Evaluation, Comparison], Iterator[Finding]]]()


@FINDERS.add
def class_regressed(evaluation: Evaluation, comparison: Comparison) -> Iterator[Finding]:
    """Warn of the classes that fell by more than noise, and of each only once."""
    kind, unnamed = evaluation.kind, comparison.regressed
    old, new = evaluation.baseline, evaluation.models[comparison.candidate]
    for name in kind.class_metrics:
        metric, change = kind.metrics[name], comparison.per_class[name]
        if fallen := lowest_first(change.value, unnamed & metric.fell(change)):
            before, after = old.per_class[name].value, new.per_class[name].value
            falls = [from_to(evaluation.class_name(i), before[i], after[i]) for i in fallen]
            yield Finding(
                "class-regressed",
                f"A {kind.noun}'s {metric.in_a_sentence} fell by more than noise.",
                f"{model(new.name)} takes {folded(falls)}.",
                rows=("class", fallen[0]),
            )
        unnamed = unnamed & ~metric.fell(change)


@FINDERS.add
def slice_regressed(evaluation: Evaluation, comparison: Comparison) -> Iterator[Finding]:
    """Warn of the named slices whose headline got worse by more than noise."""
    metric, name = evaluation.metric, comparison.candidate
    for slicing in evaluation.slices:
        change = slicing.change[name]
        if fallen := lowest_first(metric.sign * change.value, metric.fell(change)):
            falls = [
                f"{metric.unit.amount(change.value[i])} on {cell(slicing.values[i])}"
                for i in fallen
            ]
            yield Finding(
                "slice-regressed",
                "A slice got worse by more than noise.",
                f"By {code(slicing.column)}, {model(name)} is worse by {folded(falls)}.",
                rows=("slice", slicing.column, fallen[0]),
            )


@FINDERS.add
def found_slice_fell(evaluation: Evaluation, comparison: Comparison) -> Iterator[Finding]:
    """Warn of each found slice in which the change is worse than elsewhere."""
    for place, found in enumerate(evaluation.found_slices):
        if found.against and found.model == comparison.candidate:
            fell = found.inside < 0
            yield Finding(
                "found-slice-fell",
                f"The search found a slice that {'got worse' if fell else 'gained less'}.",
                word_change(evaluation, found, is_public=True),
                unabridged=word_change(evaluation, found, is_public=False),
                severity="warning" if fell else "note",
                rows=("found", place),
            )


@FINDERS.add
def metrics_disagree(evaluation: Evaluation, comparison: Comparison) -> Iterator[Finding]:
    """Warn where a usual metric, or the cost, clearly moves against the headline."""
    old, new = evaluation.baseline, evaluation.models[comparison.candidate]
    metrics = [evaluation.metrics[name] for name in USUAL if name in comparison.metrics]
    if evaluation.cost and evaluation.cost.name in comparison.metrics:
        metrics.append(evaluation.cost)
    gain = round(evaluation.metric.sign * comparison.headline.value, 12)
    for direction, is_opposite in (("worse", gain >= 0), ("better", gain <= 0)):
        moves = []
        for metric in metrics:
            if is_opposite and metric.judge(comparison.metrics[metric.name]) == direction:
                before = metric.unit.write(old.metrics[metric.name].value)
                after = metric.unit.write(new.metrics[metric.name].value)
                moves.append(f"{metric.in_a_sentence} ({before} to {after})")
        if moves:
            yield Finding(
                "metrics-disagree",
                "Other metrics disagree.",
                f"{model(new.name)} is clearly {direction} than {model(old.name)} in "
                f"{folded(moves, most=4)}.",
            )
