"""Words what a candidate's change does to single classes: which one pays, how much, and why."""

import numpy as np

from classwise.review.results.evaluation import Evaluation
from classwise.review.results.runs import Comparison
from classwise.text import amount, better, counted, difference, model, worse


def class_loss(evaluation: Evaluation, comparison: Comparison) -> str:
    """Word what the class that clearly fell most has lost, and what the others that did have."""
    if (index := comparison.most_regressed_class) is None:
        return ""
    if evaluation.kind.is_multi_label:
        return _label_loss(evaluation, comparison, index)
    name, rows = evaluation.class_name(index), evaluation.rows_lost(comparison)
    others = int(comparison.regressed.sum()) - 1
    other_classes = counted(others, "other class", "other classes")
    if rows is None:
        fall = worse(f"{difference(comparison.recall.value[index])} points")
        loss, rest = f"loses {fall} of recall on {name}", f"some on {other_classes}"
    else:
        here, elsewhere = rows[index], rows[comparison.regressed].sum() - rows[index]
        noun = "row" if here == 1 else "rows"
        loss = f"gets {worse(f'{amount(here)} more')} {name} {noun} wrong"
        rest = f"{worse(f'{amount(elsewhere)} more')} in {other_classes}"
    return f"{loss}, and {rest}" if others else loss


def class_gain(evaluation: Evaluation, comparison: Comparison) -> str:
    """Word the class that clearly gained most, as what follows a loss."""
    change = comparison.class_change
    gained = (change.low > 0) & ~comparison.regressed
    if not gained.any():
        return ""
    index = int(np.where(gained, change.value, -np.inf).argmax())
    name, rows = evaluation.class_name(index), evaluation.rows_lost(comparison)
    if rows is None or evaluation.kind.is_multi_label:
        return f", though it gains on {name}"
    return f", though {better(f'{amount(-rows[index])} fewer')} of {name}"


def where_rows_went(evaluation: Evaluation, comparison: Comparison) -> str:
    """Name the class that takes most of the new mistakes on the class that fell most."""
    index, shift = comparison.most_regressed_class, comparison.shift
    if index is None or evaluation.kind.is_multi_label or evaluation.test_set.class_count < 3:
        return ""
    rises = np.where((shift.true == index) & (shift.share > 0), shift.share, 0)
    if not rises.any() or rises.max() <= rises.sum() / 2:
        return ""
    answer = int(shift.predicted[rises.argmax()])
    is_class = answer < len(evaluation.classes)
    fate = f"call it {evaluation.class_name(answer)}" if is_class else "give no class"
    return f"The added mistakes on {evaluation.class_name(index)} mostly {fate}."


def other_threshold(evaluation: Evaluation, comparison: Comparison) -> str:
    """Say where a class pays only for the threshold, since another would avoid the trade."""
    old, new = evaluation.baseline, evaluation.models[comparison.candidate]
    has_fallen = comparison.outcome == "worse" or comparison.regressed.any()
    if not (has_fallen and new.thresholds) or new.repeats:
        return ""
    if evaluation.metric.needs_scores and comparison.outcome == "worse":
        return ""  # No threshold mends a worse ranking.
    positive = new.thresholds.positive
    missed = old.test_set.support[positive] - old.confusion.right.count[positive]
    alarms = old.confusion.false_alarms[positive]
    as_good = [
        stop
        for stop in new.thresholds.stops
        if stop.missed <= missed and stop.false_alarms <= alarms
        if stop.missed + stop.false_alarms < missed + alarms
    ]
    # Counts of rows compare only on the same rows, and without weights.
    if not as_good or not comparison.paired or evaluation.test_set.weighted:
        return ""
    stop = min(as_good, key=lambda own: own.missed / (missed + 1) + own.false_alarms / (alarms + 1))
    return (
        f"With another threshold, neither class would pay on these rows: above {stop.threshold:g}, "
        f"{model(new.name)} has {counted(stop.missed, 'miss', 'misses')} and "
        f"{counted(stop.false_alarms, 'false alarm')} for {evaluation.class_name(positive)}, "
        f"where {model(old.name)} now has {amount(missed)} and {amount(alarms)}."
    )


def _label_loss(evaluation: Evaluation, comparison: Comparison, index: int) -> str:
    """A label may pay in misses or in false alarms, and the larger rise is named."""
    name, rows = evaluation.class_name(index), evaluation.rows_lost(comparison)
    if rows is None:
        changes = comparison.per_class
        metric = next(own for own in evaluation.kind.class_metrics if changes[own].high[index] < 0)
        fall = worse(f"{difference(changes[metric].value[index])} points")
        loss = f"loses {fall} of {evaluation.metrics[metric].in_a_sentence} on {name}"
    else:
        alarms = round(comparison.per_class["false_alarms"].value[index])
        verb, more = ("misses", rows[index]) if rows[index] >= alarms else ("wrongly adds", alarms)
        loss = f"{verb} {name} on {worse(f'{amount(more)} more')} {'row' if more == 1 else 'rows'}"
    others = int(comparison.regressed.sum()) - 1
    return f"{loss}, and falls on {counted(others, 'other label')}" if others else loss
