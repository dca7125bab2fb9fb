"""Words the verdict: is the model better, how sure is that, and which class loses."""

import math

import numpy as np

from classwise.metrics.catalogue import DEFAULT, USUAL
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Verdict
from classwise.review.results.review import Review, Suite
from classwise.review.results.runs import Comparison, Model
from classwise.review.wording.phrases import (
    always_answering,
    likely_score,
    likely_size,
    signed_ends,
    standing,
)
from classwise.review.wording.standings import few_repeats, word_standings
from classwise.review.wording.trade import class_gain, class_loss, other_threshold, where_rows_went
from classwise.text import amount, better, counted, difference, folded, model, percent, worse

LARGE_FALL = 0.1  # Such a fall in a class's recall is worth a mention, even if it may be noise.
DOMINANT = 2 / 3  # A class with this part of the uncertainty is named as its cause.


def word_verdict(evaluation: Evaluation) -> Verdict:
    """Word the headline, and the paragraphs under it."""
    if evaluation.focus is evaluation.baseline:
        return _single_run(evaluation, evaluation.focus)
    comparison = evaluation.comparisons[evaluation.focus.name]
    word = {
        "better": _better,
        "worse": _worse,
        "inconclusive": _inconclusive,
        "identical": _identical,
    }[comparison.outcome]
    if math.isnan(comparison.headline.value):
        word = _undefined
    headline, detail = word(evaluation, comparison)
    causes = where_rows_went(evaluation, comparison), other_threshold(evaluation, comparison)
    paragraphs = _joined(detail, *causes), word_standings(evaluation, comparison)
    return Verdict(headline=headline, details=tuple(filter(None, paragraphs)))


def asides(review: Review | Suite) -> list[str]:
    """List what follows the verdict: the further baselines, the trend and the trade-off."""
    run = review.evaluation.focus.name
    sentences = [further.standings[run] for further in review.further if run in further.standings]
    if review.history:
        sentences.append(review.history.trend)
    if review.sweep and review.sweep.trade_off:
        sentences.append(review.sweep.trade_off.sentence)
    return sentences


def least_certain_class(comparison: Comparison) -> tuple[int, float]:
    """Return the class with the widest interval, and its part of all the classes' variance."""
    change = comparison.class_change
    variance = np.nan_to_num(change.high - change.low).round(12) ** 2
    return int(variance.argmax()), float(variance.max() / max(variance.sum(), 1e-300))


def _single_run(evaluation: Evaluation, run: Model) -> Verdict:
    metric, score, test_set = evaluation.metric, run.headline, run.test_set
    headline = (
        f"{model(run.name)} scores {metric.unit.write(score.value)} in {metric.in_a_sentence}"
    )
    interval = likely_score(metric, score)
    if math.isnan(score.value):
        headline = f"For {model(run.name)}, {metric.in_a_sentence} is undefined"
        interval = "undefined"
    weakest = int(np.nanargmin(run.recall.high))  # One unlucky row must not sink a class.
    recall, name = run.recall.value[weakest], evaluation.class_name(weakest)
    if test_set.class_count > 1 and recall < min(np.nanmean(run.recall.value) - 0.05, 0.9):
        few = "" if test_set.large[weakest] else f" ({counted(test_set.support[weakest], 'row')})"
        headline += f", but misses {worse(percent(1 - recall, 0))} of {name}{few}"
    # With one true class, such as a right choice that always comes first, guessing means nothing.
    guessing = f", where guessing gets {percent(test_set.chance)}" if test_set.chance < 1 else ""
    if metric.name == DEFAULT.name:
        noun = evaluation.kind.noun
        detail = f"Balanced accuracy counts every {noun} the same: {interval}{guessing}."
    else:
        detail = (
            f"{metric.heading}, {metric.meaning}, is {interval}. Balanced accuracy is "
            f"{percent(run.balanced_accuracy.value)}{guessing}."
        )
    constant = (
        f"{always_answering(evaluation, test_set)} gets {percent(test_set.majority_baseline)}"
    )
    if metric.name == "accuracy":
        detail += f" For comparison, {constant}."
    else:
        accuracy = f"{evaluation.metrics['accuracy'].title} is {percent(run.accuracy.value)}"
        detail += f" {accuracy}, and {constant}."
    return Verdict(headline=headline, details=(detail, *few_repeats([run])))


def _better(evaluation: Evaluation, comparison: Comparison) -> tuple[str, str]:
    gain = better(evaluation.metric.unit.amount(comparison.headline.value))
    candidate, baseline = model(comparison.candidate), model(evaluation.baseline.name)
    headline = f"{candidate} beats {baseline} by {gain}{_in(evaluation)}"
    change = np.nan_to_num(comparison.class_change.value)
    weakest = int(change.argmin())
    if loss := class_loss(evaluation, comparison):
        headline += f", but {loss}"
    elif change[weakest] <= -LARGE_FALL:
        headline += f", but may be worse on {evaluation.class_name(weakest)}"
    else:
        headline += f", and no {evaluation.kind.noun} is clearly worse"
    return headline, _clear_change(evaluation, comparison, "gain")


def _worse(evaluation: Evaluation, comparison: Comparison) -> tuple[str, str]:
    candidate, baseline = model(comparison.candidate), model(evaluation.baseline.name)
    fall = worse(evaluation.metric.unit.amount(comparison.headline.value))
    headline = f"{candidate} is {fall} worse than {baseline}{_in(evaluation)}"
    if len(evaluation.comparisons) > 1 and evaluation.focus is evaluation.best_candidate:
        headline = (
            f"No candidate beats {baseline}{_in(evaluation)}: the best, {candidate}, "
            f"is {fall} worse"
        )
    elif loss := class_loss(evaluation, comparison):
        headline += f", and {loss}"
    return headline, _clear_change(evaluation, comparison, "loss")


def _inconclusive(evaluation: Evaluation, comparison: Comparison) -> tuple[str, str]:
    metric, change, candidate = evaluation.metric, comparison.headline, model(comparison.candidate)
    baseline = model(evaluation.baseline.name)
    headline = f"This test cannot tell whether {candidate} beats {baseline}{_in(evaluation)}"
    if loss := class_loss(evaluation, comparison):
        headline += f", but {candidate} {loss}{class_gain(evaluation, comparison)}"
    detail = (
        f"{candidate} is {standing(metric, change.value)} in {metric.in_a_sentence}, "
        f"{metric.meaning}, but the true difference could be anywhere from "
        f"{signed_ends(metric, change)}"
        f"{', where lower is better' if metric.lower_is_better else ''}."
    )
    return headline, _joined(
        detail,
        _why_wide(evaluation, comparison),
        _rows(evaluation, comparison),
        _clearly_worse(comparison),
    )


def _identical(evaluation: Evaluation, comparison: Comparison) -> tuple[str, str]:
    metric, baseline = evaluation.metric, evaluation.baseline
    candidate, score = model(comparison.candidate), metric.unit.write(baseline.headline.value)
    both = f"Both score {score} in {metric.in_a_sentence}, {metric.meaning}."
    if any(round(np.nan_to_num(change.value), 12) for change in comparison.metrics.values()):
        headline = f"{candidate} gives the same labels as {model(baseline.name)}, but other scores"
        return headline, _joined(both, _clearly_worse(comparison))
    headline = f"{candidate} makes the same predictions as {model(baseline.name)}"
    return headline, f"{both} If the model did change, check that its predictions were saved again."


def _undefined(evaluation: Evaluation, comparison: Comparison) -> tuple[str, str]:
    pair = [evaluation.models[comparison.candidate], evaluation.baseline]
    lacking = folded(
        [run for run in pair if run.lacks_headline],
        lambda run: f"a repeat of {model(run.name)}" if run.repeats else model(run.name),
    )
    headline = f"{folded([run.name for run in pair], model)} cannot be compared{_in(evaluation)}"
    detail = (
        f"It is undefined for {lacking}, as happens where a {evaluation.kind.noun} has no rows "
        "or no predictions."
    )
    return headline, _joined(detail, _rows(evaluation, comparison), _clearly_worse(comparison))


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _in(evaluation: Evaluation) -> str:
    """Name the headline, unless it is the usual one."""
    metric = evaluation.metric
    return "" if metric.name == evaluation.kind.headline else f" in {metric.in_a_sentence}"


def _clear_change(evaluation: Evaluation, comparison: Comparison, kind: str) -> str:
    metric = evaluation.metric
    size = f"{likely_size(metric, comparison.headline)} {metric.unit.noun}".strip()
    return (
        f"The {kind} is more than noise: {size} in {metric.in_a_sentence}, {metric.meaning}. "
        f"{_rows(evaluation, comparison)}"
    )


def _rows(evaluation: Evaluation, comparison: Comparison) -> str:
    """Word the change in the accuracy that is not the headline, and the rows behind it."""
    name = DEFAULT.name if evaluation.metric.name == "accuracy" else "accuracy"
    change = comparison.metrics[name].value
    moves = f"{'rises' if change > 0 else 'falls'} {difference(change)} points"
    sentence = f"{evaluation.metrics[name].title} {moves if round(change, 12) else 'is the same'}"
    if comparison.rows_fixed is None or comparison.rows_broken is None or comparison.same_labels:
        return f"{sentence}."
    fixed, broken = counted(comparison.rows_fixed, "row"), amount(comparison.rows_broken)
    return f"{sentence}, with {fixed} fixed and {broken} broken."


def _clearly_worse(comparison: Comparison) -> str:
    """Name the usual metrics that fell, where the headline does not show it."""
    metrics = comparison.kind.metrics
    fallen = [
        f"{metrics[name].in_a_sentence} ({metrics[name].unit.signed(change.value)})"
        for name, change in comparison.metrics.items()
        if name in USUAL and metrics[name].judge(change) == "worse"
    ]
    return f"It is clearly worse in {folded(fallen)}." if fallen else ""


def _why_wide(evaluation: Evaluation, comparison: Comparison) -> str:
    test_set = evaluation.test_set
    more = "groups" if test_set.groups else "rows"
    if comparison.spread_dominates:
        return "Most of that doubt is the spread between repeats, so train more of them."
    # Only the usual headline has each class's part of the doubt.
    if evaluation.metric.name != evaluation.kind.headline:
        return f"More test {more} would narrow that."
    widest, part = least_certain_class(comparison)
    name, rows = evaluation.class_name(widest), counted(test_set.support[widest], "row")
    if part >= DOMINANT:
        return f"Most of that doubt comes from {name}, which has {rows}: collect more {more} of it."
    return f"More test {more} would narrow that, above all of {name} ({rows})."
