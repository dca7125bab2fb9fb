"""Words the verdict: is the model better, how sure is that, and which class loses."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from classwise.review.results import Comparison, Evaluation, Model, Verdict
from classwise.text import (
    amount,
    better,
    counted,
    difference,
    hundredths,
    label,
    listed,
    model,
    percent,
    signed,
    worse,
)

MEANING = "balanced accuracy, which counts every class the same"
LARGE_FALL = 0.1  # Such a fall in a class's recall is worth a mention, even if it may be noise.
DOMINANT = 2 / 3  # A class with this part of the uncertainty is named as its cause.


def word_verdict(evaluation: Evaluation) -> Verdict:
    """Word the headline and its details, for the best candidate or for a lone run."""
    if not evaluation.comparisons:
        return _single_run(evaluation, evaluation.focus)
    comparison = evaluation.comparisons[evaluation.focus.name]
    word = {
        "better": _better,
        "worse": _worse,
        "inconclusive": _inconclusive,
        "identical": _identical,
    }
    headline, detail = word[comparison.outcome](evaluation, comparison)
    others = " ".join(
        [*_other_candidates(evaluation, comparison), *_repeats(evaluation, comparison)]
    )
    return Verdict(headline=headline, details=tuple(filter(None, [detail, others])))


def _single_run(evaluation: Evaluation, run: Model) -> Verdict:
    score, test_set, recall = run.balanced_accuracy, run.test_set, run.recall.value
    headline = f"{model(run.name)} scores {percent(score.value)} in balanced accuracy"
    # Going by the high end passes over a class that one unlucky row sank.
    weakest = int(np.nanargmin(run.recall.high))
    if test_set.class_count > 1 and recall[weakest] < min(score.value - 0.05, 0.9):
        missed = worse(percent(1 - recall[weakest], 0))
        headline += f", but misses {missed} of {label(evaluation.classes[weakest])}"
    detail = (
        "Balanced accuracy counts every class the same: "
        f"likely {hundredths(score.low)} to {percent(score.high)}, "
        f"where guessing gets {percent(test_set.chance)}. "
        f"Plain accuracy is {percent(run.accuracy.value)}, "
        f"and always answering {label(evaluation.classes[test_set.largest])} gets "
        f"{percent(test_set.majority_baseline)}."
    )
    return Verdict(headline=headline, details=(detail, *_few_repeats([run])))


def _better(evaluation: Evaluation, comparison: Comparison) -> tuple[str, str]:
    change = comparison.balanced_accuracy
    headline = (
        f"{model(comparison.candidate)} beats {model(evaluation.baseline.name)} by "
        f"{better(_points(change.value))}"
    )
    regressed = _most_regressed_class(comparison)
    weakest = int(np.nan_to_num(comparison.recall.value).argmin())
    if regressed is not None:
        headline += f", but {_class_loss(evaluation, comparison, regressed)}"
    elif comparison.recall.value[weakest] <= -LARGE_FALL:
        headline += f", but may be worse on {label(evaluation.classes[weakest])}"
    else:
        headline += ", and no class is clearly worse"
    detail = (
        f"The gain is in {MEANING}. It is more than noise: likely {difference(change.low)} to "
        f"{difference(change.high)} points. {_plain_accuracy(comparison)}"
    )
    return headline, detail


def _worse(evaluation: Evaluation, comparison: Comparison) -> tuple[str, str]:
    change, several = comparison.balanced_accuracy, len(evaluation.comparisons) > 1
    candidate, baseline = model(comparison.candidate), model(evaluation.baseline.name)
    loss, regressed = worse(_points(change.value)), _most_regressed_class(comparison)
    headline = f"{candidate} is {loss} worse than {baseline}"
    if several:
        headline = f"No candidate beats {baseline}: the best, {candidate}, is {loss} worse"
    elif regressed is not None:
        headline += f", and {_class_loss(evaluation, comparison, regressed)}"
    detail = (
        f"The loss is in {MEANING}. It is more than noise: likely {difference(change.high)} to "
        f"{difference(change.low)} points. {_plain_accuracy(comparison)}"
    )
    return headline, detail


def _inconclusive(evaluation: Evaluation, comparison: Comparison) -> tuple[str, str]:
    change, regressed = comparison.balanced_accuracy, _most_regressed_class(comparison)
    candidate, baseline = model(comparison.candidate), model(evaluation.baseline.name)
    headline = f"This test cannot tell whether {candidate} beats {baseline}"
    if regressed is not None:
        headline += f", but it {_class_loss(evaluation, comparison, regressed)}"
    standing = f"{_points(change.value)} {'ahead' if change.value > 0 else 'behind'}"
    detail = (
        f"{candidate} is {standing if round(change.value, 12) else 'level'} in {MEANING}, "
        "but the true "
        f"difference could be anywhere from {signed(change.low)} to {signed(change.high)}. "
        f"{_why_wide(evaluation, comparison)} {_plain_accuracy(comparison)}"
    )
    return headline, detail


def _identical(evaluation: Evaluation, comparison: Comparison) -> tuple[str, str]:
    baseline = evaluation.baseline
    headline = f"{model(comparison.candidate)} makes the same predictions as {model(baseline.name)}"
    detail = (
        f"Both score {percent(baseline.balanced_accuracy.value)} in {MEANING}. If the model did "
        "change, check that its predictions were saved again."
    )
    return headline, detail


def _points(change: float) -> str:
    return f"{difference(change)} points"


def _most_regressed_class(comparison: Comparison) -> int | None:
    """Return the class whose recall clearly fell the most, or None if none clearly fell."""
    falls = np.where(comparison.regressed, comparison.recall.value, np.inf)
    return int(falls.argmin()) if comparison.regressed.any() else None


def _net_rows_lost(evaluation: Evaluation, comparison: Comparison, index: int) -> float | None:
    """Return how many more of a class's rows the candidate gets wrong.

    Return None where rows would mislead, because they are weighted or not the same rows.
    """
    if evaluation.test_set.weighted or not evaluation.one_test_set:
        return None
    return round(-float(comparison.recall.value[index] * evaluation.test_set.support[index]))


def _class_loss(evaluation: Evaluation, comparison: Comparison, regressed: int) -> str:
    """Word what the candidate loses on a class, in rows if possible and else in points."""
    name = label(evaluation.classes[regressed])
    rows = _net_rows_lost(evaluation, comparison, regressed)
    if rows is None:
        return f"loses {worse(_points(comparison.recall.value[regressed]))} of recall on {name}"
    return f"gets {worse(f'{amount(rows)} more')} {name} rows wrong"


def _plain_accuracy(comparison: Comparison) -> str:
    change = comparison.accuracy.value
    if not round(change, 12):
        return "Plain accuracy is the same."
    return f"Plain accuracy {'rises' if change > 0 else 'falls'} {_points(change)}."


def least_certain_class(comparison: Comparison) -> tuple[int, float]:
    """Return the class with the widest interval, and its part of all the classes' variance."""
    variance = np.nan_to_num(comparison.recall.high - comparison.recall.low).round(12) ** 2
    return int(variance.argmax()), float(variance.max() / max(variance.sum(), 1e-300))


def _why_wide(evaluation: Evaluation, comparison: Comparison) -> str:
    """Say why the verdict is inconclusive, and what would narrow its interval."""
    if comparison.spread_dominates:
        return "Most of that doubt is the spread between repeats, so train more of them."
    widest, part = least_certain_class(comparison)
    test_set = evaluation.test_set
    name, rows = label(evaluation.classes[widest]), counted(test_set.support[widest], "row")
    more = "groups" if test_set.groups else "rows"
    if part >= DOMINANT:
        return f"Most of that doubt comes from {name}, which has {rows}: collect more {more} of it."
    return f"More test {more} would narrow that, above all of {name} ({rows})."


def _other_candidates(evaluation: Evaluation, focus: Comparison) -> Iterator[str]:
    """Yield sentences on the other candidates, first on one that spares the regressed class."""
    others = [c for c in evaluation.comparisons.values() if c is not focus]
    regressed = _most_regressed_class(focus)
    if focus.outcome == "better" and regressed is not None:
        winners = [other for other in others if other.outcome == "better"]
        alternative = max(winners, key=lambda other: other.recall.value[regressed], default=None)
        if alternative and alternative.recall.value[regressed] > focus.recall.value[regressed] / 2:
            others.remove(alternative)
            rows = _net_rows_lost(evaluation, alternative, regressed)
            loss = (
                "costs that class less" if rows is None else f"gets only {amount(rows)} more wrong"
            )
            if alternative.recall.value[regressed] >= 0:
                loss = "costs that class nothing"
            gain = difference(alternative.balanced_accuracy.value)
            yield f"If that costs too much, {model(alternative.candidate)} gains {gain} and {loss}."

    baseline = model(evaluation.baseline.name)
    words = {
        "better": f"better than {baseline}",
        "inconclusive": f"too close to {baseline} to call",
        "worse": f"worse than {baseline}",
        "identical": f"identical to {baseline}",
    }
    tally = Counter(other.outcome for other in others)
    if 0 < len(others) <= 2:
        yield (
            listed([f"{model(other.candidate)} is {words[other.outcome]}" for other in others])
            + "."
        )
    elif others:
        short = {"inconclusive": "too close to call"}
        parts = [
            f"{n} {'is' if n == 1 else 'are'} {short.get(kind, kind)}" for kind, n in tally.items()
        ]
        yield f"Of the other candidates, {listed(parts)}."


def _repeats(evaluation: Evaluation, comparison: Comparison) -> Iterator[str]:
    pair = [evaluation.models[comparison.candidate], evaluation.baseline]
    if any(run.repeats for run in pair):
        for run in pair:
            if not run.repeats:
                yield f"{model(run.name)} was trained once, so its spread between seeds is unknown."
    yield from _few_repeats(pair)


def _few_repeats(runs: list[Model]) -> Iterator[str]:
    if twice := [run.name for run in runs if len(run.repeats) == 2]:
        verb = "has" if len(twice) == 1 else "have"
        yield (
            f"{listed(twice, model)} {verb} only two repeats: "
            "a third would narrow the interval a great deal."
        )
