"""Words what a headline leaves out: the other candidates and baselines, ties, and the repeats."""

import math
from collections import Counter
from collections.abc import Iterator

from classwise.review.results.evaluation import Evaluation
from classwise.review.results.overall import Overall, OverallComparison
from classwise.review.results.past import FurtherBaseline, Numbers
from classwise.review.results.runs import Comparison, Model
from classwise.review.wording.phrases import likely_size, signed_ends, standing
from classwise.text import amount, better, folded, model, worse


def word_standings(evaluation: Evaluation, focus: Comparison) -> str:
    """Word the paragraph that follows the verdict on one candidate."""
    others = [other for other in evaluation.comparisons.values() if other is not focus]
    sentences = list(_lead(evaluation, focus))
    paying = focus.most_regressed_class
    if paying is not None and (gentler := _gentler(evaluation, focus, paying)):
        sentences.append(_fallback(evaluation, gentler, paying))
        others.remove(gentler)
    sentences += _outcomes(evaluation, others)
    old, new = evaluation.baseline, evaluation.models[focus.candidate]
    if bool(old.repeats) != bool(new.repeats):
        once, repeated = (new, old) if old.repeats else (old, new)
        sentences.append(
            f"{model(once.name)} was trained once, "
            f"so its spread between seeds is taken to be {model(repeated.name)}'s."
        )
    return " ".join([*sentences, *few_repeats([new, old])])


def few_repeats(runs: list[Model]) -> Iterator[str]:
    """Suggest a third repeat where there are two."""
    if twice := [run.name for run in runs if len(run.repeats) == 2]:
        yield (
            f"{folded(twice, model)} {'has' if len(twice) == 1 else 'have'} only two repeats: "
            "a third would narrow the interval a great deal."
        )


def _lead(evaluation: Evaluation, focus: Comparison) -> Iterator[str]:
    """Say whether the verdict's run is really the best of the candidates."""
    best, write = evaluation.best, evaluation.metric.unit.write
    if len(evaluation.comparisons) < 2 or best is evaluation.baseline:
        return
    if math.isnan(best.headline.value + evaluation.focus.headline.value):
        return
    if evaluation.focus is not evaluation.best_candidate:
        if best.name != focus.candidate:
            is_tied = evaluation.focus.tied_with_best
            relation = "cannot be told from" if is_tied else "is clearly behind"
            yield f"{model(focus.candidate)} {relation} {model(best.name)}, which scores best."
        return
    if best.name != focus.candidate:
        yield (
            f"{model(best.name)} scores best, {write(best.headline.value)}, but its own gain over "
            f"{model(evaluation.baseline.name)} could be noise."
        )
        return
    others = [evaluation.models[name] for name in evaluation.comparisons if name != best.name]
    if tied := [run.name for run in others if run.tied_with_best]:
        yield f"This test cannot tell {model(best.name)} from {folded(tied, model)}."
    elif focus.outcome == "better":
        second = list(evaluation.models.values())[1]
        if second is not evaluation.baseline:
            yield f"{model(best.name)} also clearly beats {model(second.name)}, the runner-up."


def _gentler(evaluation: Evaluation, focus: Comparison, index: int) -> Comparison | None:
    """Find the best other winner that keeps half the gain, at under half the price to a class."""
    if focus.outcome != "better":
        return None
    for other in evaluation.comparisons.values():
        keeps_half = abs(other.headline.value) >= abs(focus.headline.value) / 2
        is_cheaper = other.class_change.value[index] > focus.class_change.value[index] / 2
        if evaluation.kind.is_multi_label:  # A label may fall in its recall, whatever its F1 does.
            is_cheaper = is_cheaper and not other.regressed[index]
        if other is not focus and other.outcome == "better" and keeps_half and is_cheaper:
            return other
    return None


def _fallback(evaluation: Evaluation, gentler: Comparison, index: int) -> str:
    rows, kind = evaluation.rows_lost(gentler), evaluation.kind
    price = (
        f"costs that {kind.noun} less"
        if rows is None or kind.is_multi_label
        else f"gets only {amount(rows[index])} more of that class wrong"
    )
    if all(gentler.per_class[name].value[index] >= 0 for name in kind.class_metrics):
        price = f"costs that {kind.noun} nothing"
    gain = evaluation.metric.unit.amount(gentler.headline.value)
    return f"If that costs too much, {model(gentler.candidate)} gains {gain} and {price}."


def _outcomes(evaluation: Evaluation, others: list[Comparison]) -> Iterator[str]:
    baseline = model(evaluation.baseline.name)
    words = {
        "better": f"better than {baseline}",
        "inconclusive": f"within noise of {baseline}",
        "worse": f"worse than {baseline}",
        "identical": f"identical to {baseline} in every label",
        "undefined": f"not comparable with {baseline} in {evaluation.metric.in_a_sentence}",
    }
    outcomes = {
        own.candidate: "undefined" if math.isnan(own.headline.value) else own.outcome
        for own in others
    }
    if len(others) > 2:
        tally = Counter(outcomes.values())
        parts = [f"{n} {'is' if n == 1 else 'are'} {words[kind]}" for kind, n in tally.items()]
        yield f"Of the other candidates, {folded(parts)}."
    elif others:
        yield folded([f"{model(name)} is {words[kind]}" for name, kind in outcomes.items()]) + "."


def against_further(evaluation: Numbers) -> FurtherBaseline[Numbers]:
    """Say how each candidate stands against one further baseline."""
    standings = {
        name: _standing(evaluation, comparison)
        for name, comparison in evaluation.comparisons.items()
    }
    return FurtherBaseline(evaluation=evaluation, standings=standings)


def _standing(evaluation: Evaluation | Overall, comparison: Comparison | OverallComparison) -> str:
    """Say in one sentence how a candidate compares with a further baseline."""
    metric, change, baseline = evaluation.metric, comparison.headline, evaluation.baseline
    unit, candidate = metric.unit, model(comparison.candidate)
    if math.isnan(change.value):
        return (
            f"{candidate} cannot be compared with {model(baseline.name)} in {metric.in_a_sentence}."
        )
    start = f"Against {model(baseline.name)} ({unit.write(baseline.headline.value)}), {candidate}"
    if comparison.outcome == "identical":
        return f"{start} gives the same labels."
    if comparison.outcome == "inconclusive":
        ends = signed_ends(metric, change)
        return f"{start} is {standing(metric, change.value)}, which could be noise ({ends})."
    mark = better if comparison.outcome == "better" else worse
    size = mark(unit.amount(change.value))
    return f"{start} is {size} {comparison.outcome} ({likely_size(metric, change)})."
