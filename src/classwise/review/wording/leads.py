"""Words the lead, which is the sentence that opens each section of a report.

A section that gets none has no data, and is left out.
"""

from collections.abc import Callable

import numpy as np

from classwise.metrics.catalogue import METRICS
from classwise.metrics.counts import Flags, ratio
from classwise.metrics.estimate import Estimate
from classwise.metrics.intervals.quantiles import normal_quantile
from classwise.metrics.metric import ROWS
from classwise.review.registry import Registry
from classwise.review.results.evaluation import Evaluation, Slicing
from classwise.review.results.runs import Model
from classwise.review.results.testset import SMALL_CLASS
from classwise.review.wording.found_slices import describe
from classwise.text import (
    amount,
    cell,
    code,
    counted,
    decimal,
    label,
    model,
    percent,
    signed,
)

SECTIONS = Registry[Callable[[Evaluation], str | None]]()  # Each is named as its section is.
FEW_ROWS = 10  # With fewer rows of the headline's class, a slice is not called weak.


@SECTIONS.add
def changes(evaluation: Evaluation) -> str | None:
    """Name the class that moves the usual headline most."""
    if all(comparison.same_labels for comparison in evaluation.comparisons.values()):
        return None
    if (comparison := evaluation.comparisons.get(evaluation.focus.name)) is None:
        return f"{model(evaluation.focus.name)} is the baseline; only a candidate has changes."
    name, kind = model(comparison.candidate), evaluation.kind
    most_changed = int(abs(comparison.contribution).round(12).argmax())
    if not round(comparison.contribution[most_changed], 12):
        return (
            f"Every {kind.noun} has the same {kind.class_metric.in_a_sentence} with {name} as with "
            f"{model(evaluation.baseline.name)}."
        )
    return (
        f"For {name}, {evaluation.class_name(most_changed)} moves "
        f"{kind.metrics[kind.headline].in_a_sentence} most: "
        f"{signed(comparison.contribution[most_changed])} points, "
        f"in a net change of {signed(comparison.metrics[kind.headline].value)}."
    )


@SECTIONS.add
def swaps(evaluation: Evaluation) -> str | None:
    """Name the label that a multi-label run most often adds in place of another."""
    if not evaluation.kind.is_multi_label:
        return None
    run, cells = evaluation.focus, evaluation.focus.confusion
    is_swap = np.maximum(cells.true, cells.predicted) < len(evaluation.classes)
    rows = np.where(is_swap, cells.totals.count, 0)
    if not rows.any():
        return f"{model(run.name)} never adds one label in place of another."
    most = int(rows.argmax())
    return (
        f"On {counted(rows[most], 'row')}, {model(run.name)} misses "
        f"{evaluation.class_name(cells.true[most])} "
        f"and adds {evaluation.class_name(cells.predicted[most])} instead."
    )


@SECTIONS.add
def alarms(evaluation: Evaluation) -> str | None:
    """Name the class that has the largest share of false alarms."""
    run = evaluation.focus
    wrong, right = run.confusion.false_alarms, run.confusion.right.count
    if not any(other.confusion.false_alarms.any() for other in evaluation.models.values()):
        return None
    if not wrong.any():
        return f"{model(run.name)} raises no false alarm."
    noisiest = int(np.nanargmax(ratio(wrong, wrong + right).round(12)))
    return (
        f"Of the {counted(wrong[noisiest] + right[noisiest], 'row')} "
        f"that {model(run.name)} flags as "
        f"{evaluation.class_name(noisiest)}, {amount(wrong[noisiest])} "
        f"{'is' if amount(wrong[noisiest]) == '1' else 'are'} not, "
        f"the highest share of any {evaluation.kind.noun}."
    )


@SECTIONS.add
def costs(evaluation: Evaluation) -> str | None:
    """Name the cheapest run, and set it against the cheapest constant answer."""
    if evaluation.cost is None:
        return None
    name = evaluation.cost.name
    priced = [run for run in evaluation.models.values() if np.isfinite(run.metrics[name].value)]
    if not priced:
        return None
    cheapest, *others = sorted(priced, key=lambda run: round(run.metrics[name].value, 12))
    cost = cheapest.metrics[name].value
    where = "On these rows" if evaluation.prevalence is None else "In production's class mix"
    sentence = f"{where} {model(cheapest.name)} costs {decimal(cost)} a row"
    if others:
        sentence += f", the least of the models{_near_rival(evaluation, name, cheapest, others[0])}"
    if name not in evaluation.cheapest_constants:
        return f"{sentence}."
    answer, constant = evaluation.cheapest_constants[name]
    but = ", but" if constant < cost else ";"
    return (
        f"{sentence}{but} always answering {evaluation.class_name(answer)} costs "
        f"{decimal(constant)}."
    )


@SECTIONS.add
def prevalence(evaluation: Evaluation) -> str | None:
    """Say what accuracy and precision would be in production's class mix."""
    run = evaluation.focus
    if run.at_prevalence is None or evaluation.prevalence is None:
        return None
    accuracy, there = run.at_prevalence
    here = run.per_class["precision"].value
    sentence = f"There {model(run.name)} would get {percent(accuracy)} of rows right"
    if np.isnan(there - here).all():
        return f"{sentence}."
    moved = int(np.nanargmax(abs(there - here)))
    return (
        f"{sentence}, and its precision for {evaluation.class_name(moved)} "
        f"would go from {percent(here[moved])} to {percent(there[moved])}."
    )


@SECTIONS.add
def scores(evaluation: Evaluation) -> str | None:
    """Say how good the scores of the verdict's run are, and what another threshold would do."""
    metric = evaluation.metric if evaluation.metric.needs_scores else METRICS["average_precision"]
    runs = (evaluation.focus, *evaluation.models.values())
    if not (run := next((run for run in runs if metric.name in run.metrics), None)):
        return None
    if evaluation.chosen not in (None, run.name):
        return f"{model(evaluation.focus.name)} has no scores that can be used."
    value = metric.unit.write(run.metrics[metric.name].value)
    sentence = f"In {metric.in_a_sentence}, {model(run.name)} scores {value}"
    comparison, old = evaluation.comparisons.get(run.name), evaluation.baseline
    if change := comparison and comparison.metrics.get(metric.name):
        direction = metric.judge(change)
        how = "within noise of" if direction == "inconclusive" else f"clearly {direction} than"
        before = metric.unit.write(old.metrics[metric.name].value)
        sentence += f", {how} {model(old.name)}'s {before}"
    if not run.thresholds:
        return f"{sentence}.{_label_threshold(evaluation, run)}"
    target, points = run.thresholds.target, run.thresholds.points
    now, best = points["current"], points["best"]
    is_constant = (best.recall, best.false_positive_rate) in ((0, 0), (1, 1))
    if is_constant or not target.sign * (best.score - now.score) > 0.0005:
        return f"{sentence}."
    return (
        f"{sentence}. "
        f"A threshold of {best.threshold:g} would improve its {target.in_a_sentence} by up to "
        f"{target.unit.amount(best.score - now.score)}, "
        f"taking false alarms from {amount(now.false_alarms)} to "
        f"{amount(best.false_alarms)} and misses from {amount(now.missed)} to "
        f"{amount(best.missed)}."
    )


def _label_threshold(evaluation: Evaluation, run: Model) -> str:
    """Name the label, of those with enough rows, that a threshold of its own would help most."""
    now = run.per_class["f1"].value
    gains = {
        i: own.best.f1 - now[i] for i, own in run.label_scores.items() if run.test_set.large[i]
    }
    index = max(gains, key=gains.__getitem__, default=None)
    if index is None or run.repeats or gains[index] < 0.0005:
        return ""
    best = run.label_scores[index].best
    return (
        f" A threshold of {best.threshold:g} for {evaluation.class_name(index)} would take its "
        f"F1 from {percent(now[index])} to as much as {percent(best.f1)}."
    )


@SECTIONS.add
def slices(evaluation: Evaluation) -> str | None:
    """Name the slice in which the verdict's run is weakest, if it is clearly weak there."""
    run = evaluation.focus
    if found := next((own for own in evaluation.found_slices if own.model == run.name), None):
        size, mistakes = found.rows / run.test_set.rows, found.mistakes / max(found.all_mistakes, 1)
        return (
            f"The rows where {describe(found.conditions)} are {percent(size, 0)} of all, and "
            f"{percent(mistakes, 0)} of those that {model(run.name)} "
            f"{'breaks' if found.against else 'gets wrong'}."
        )
    if not evaluation.slices:
        return f"The search found no slice for {model(run.name)}." if evaluation.search else None
    return _weakest_slice(evaluation)


def _weakest_slice(evaluation: Evaluation) -> str:
    metric, run = evaluation.metric, evaluation.focus
    comparable = [_comparable(evaluation, slicing) for slicing in evaluation.slices]
    if not any(own.any() for own in comparable):
        return (
            f"For {model(run.name)}, no slice can be compared with the whole test set "
            f"in {metric.in_a_sentence}."
        )
    # The weakest of many slices is picked, so they share the allowed error.
    alpha, weak = 1 - evaluation.levels.rate, []
    widening = normal_quantile(alpha / sum(map(np.sum, comparable))) / normal_quantile(alpha)
    for slicing, is_comparable in zip(evaluation.slices, comparable, strict=True):
        own = slicing.headline[run.name]
        gap = own.value - run.headline.value
        low, high = (gap + widening * (end - own.value) for end in (own.low, own.high))
        is_weak = is_comparable & metric.fell(Estimate(gap, low, high))
        weak += [(metric.sign * own.value[i], slicing, i) for i in np.flatnonzero(is_weak)]
    overall = f"{metric.unit.write(run.headline.value)} overall"
    if not weak:
        return (
            f"For {model(run.name)}, "
            f"no slice that can be compared is clearly worse than the {overall}."
        )
    merit, slicing, index = min(weak, key=lambda found: found[0])
    rows = counted(slicing.rows[index], "row")
    if slicing.class_rows is not None:
        name = label(str(metric.label), evaluation.kind.noun)
        rows += f" ({amount(slicing.class_rows[index])} of {name})"
    return (
        f"{model(run.name)} is weaker where {code(slicing.column)} is "
        f"{cell(slicing.values[index])}: {metric.unit.write(metric.sign * merit)} on {rows}, "
        f"against {overall}."
    )


def _comparable(evaluation: Evaluation, slicing: Slicing) -> Flags:
    """A mean over fewer classes compares with nothing, nor does a count; a few rows show little."""
    run = evaluation.focus
    chosen: Flags = (slicing.classes == run.test_set.class_count) & (slicing.rows >= SMALL_CLASS)
    if slicing.class_rows is not None:
        chosen &= slicing.class_rows >= FEW_ROWS
    is_defined = np.isfinite(slicing.headline[run.name].value - run.headline.value)
    return chosen & is_defined & (evaluation.metric.unit != ROWS)


def _near_rival(evaluation: Evaluation, cost: str, cheapest: Model, second: Model) -> str:
    """Say where the lowest cost may be luck. Only a change from the baseline has an interval."""
    baseline = evaluation.baseline
    candidate, rival = (second, second) if cheapest is baseline else (cheapest, baseline)
    change = evaluation.comparisons[candidate.name].metrics[cost]
    if change.direction != "inconclusive" or np.isnan(change.value):
        return ""
    return f" (within noise of {model(rival.name)}'s {decimal(rival.metrics[cost].value)})"


def word_leads(evaluation: Evaluation) -> dict[str, str]:
    """Return the lead of each section that has data, by the section's name."""
    return {section.__name__: lead for section in SECTIONS if (lead := section(evaluation))}
