"""Words the verdict on several test sets: which gain, which pay, and what that comes to."""

import math
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from classwise.metrics.catalogue import DEFAULT
from classwise.review.results.judgements import Verdict
from classwise.review.results.overall import Overall, OverallComparison
from classwise.review.results.review import Review, Suite
from classwise.review.wording.phrases import likely_score, likely_size, signed_ends, standing
from classwise.text import better, cell, counted, folded, model, worse


def about(suite: Suite, run: str) -> Suite:
    """Return the suite with this run's verdict. The sets' own reviews and the gate stay."""
    overall, is_same = suite.evaluation.about(run), run == suite.evaluation.focus.name
    verdict = suite.verdict if is_same else word_suite_verdict(overall, suite.reviews)
    return replace(suite, evaluation=overall, verdict=verdict)


def word_suite_verdict(overall: Overall, reviews: Mapping[str, Review]) -> Verdict:
    """Word the headline, and the paragraphs under it."""
    comparison = overall.comparisons.get(overall.focus.name)
    if comparison is None:
        return _single_run(overall, reviews)
    paragraphs = (
        [*_overall_change(overall, comparison, reviews), *_by_set(overall, comparison)],
        list(_others(overall, comparison)),
    )
    details = tuple(" ".join(sentences) for sentences in paragraphs if sentences)
    return Verdict(headline=_headline(overall, comparison), details=details)


def changes_on(overall: Overall, comparison: OverallComparison, sets: list[str]) -> str:
    """List test sets, each with its change."""
    signed = overall.metric.unit.signed
    return folded(sets, lambda name: f"{cell(name)} ({signed(comparison.by_set[name].value)})")


def _single_run(overall: Overall, reviews: Mapping[str, Review]) -> Verdict:
    metric, run, write = overall.metric, overall.focus, overall.metric.unit.write
    name, score, sets = model(run.name), run.headline, counted(len(reviews), "test set")
    if run.lacks_headline:
        headline = f"For {name}, {metric.in_a_sentence} is undefined over the {sets}"
        return Verdict(headline=headline, details=tuple(_undefined_on(overall, run.name, reviews)))
    scores = {own: review.evaluation.models[run.name].headline for own, review in reviews.items()}
    worst, *others = sorted(scores, key=lambda own: metric.merit(scores[own]))
    headline = f"{name} scores {write(score.value)} in {metric.in_a_sentence} over {sets}"
    detail = f"That is the mean of the sets, each counted the same: {likely_score(metric, score)}."
    if others and metric.merit(scores[worst]) < metric.merit(scores[best := others[-1]]):
        detail += (
            f" It goes from {write(scores[worst].value)} on {cell(worst)} to "
            f"{write(scores[best].value)} on {cell(best)}."
        )
    return Verdict(headline=headline, details=(detail,))


def _headline(overall: Overall, comparison: OverallComparison) -> str:
    metric, gains, losses = overall.metric, comparison.gains, comparison.losses
    new, old = model(comparison.candidate), model(overall.baseline.name)
    sets = counted(len(comparison.by_set), "test set")
    named = "" if metric.name == DEFAULT.name else f" in {metric.in_a_sentence}"
    size = metric.unit.amount(comparison.headline.value)
    wins = f"{new} beats {old}{named} on {better(f'{len(gains)} of {len(comparison.by_set)}')}"
    if losses:
        fall = worse(f"{metric.unit.amount(comparison.by_set[losses[0]].value)} worse")
        where = f"on {cell(losses[0])}"
        where += f", and worse on {counted(len(losses) - 1, 'other')}" if losses[1:] else ""
        if gains:
            return f"{wins} test sets, but is {fall} {where}"
        if comparison.outcome == "better":
            return f"{new} beats {old}{named} over {sets}, but is {fall} {where}"
        return f"{new} is {fall} than {old}{named} {where}"
    if comparison.outcome == "identical":
        return f"{new} gives the same labels as {old} on {sets}"
    if comparison.outcome == "worse":
        return f"{new} is {worse(size)} worse than {old}{named} over {sets}"
    if any(math.isnan(change.value) for change in comparison.by_set.values()):
        return f"{new} and {old} cannot be compared{named} on every test set"
    if comparison.outcome == "better":
        gain = f"{better(size)}{named}"
        return f"{new} beats {old} by {gain} over {sets}, and no set is clearly worse"
    if gains:
        return f"{wins} test sets, and no set is clearly worse"
    return f"This test cannot tell whether {new} beats {old}{named} over {sets}"


def _overall_change(
    overall: Overall, comparison: OverallComparison, reviews: Mapping[str, Review]
) -> Iterator[str]:
    metric, change, unit = overall.metric, comparison.headline, overall.metric.unit
    for run in (comparison.candidate, overall.baseline.name):
        yield from _undefined_on(overall, run, reviews)
    if math.isnan(change.value):
        return
    if comparison.outcome == "identical":
        yield "If the model did change, check that its predictions were saved again."
        return
    scope = "Over the other sets" if overall.baseline.lacks_headline else "Overall"
    start = f"{scope}, with each set counted the same, {model(comparison.candidate)} is"
    if comparison.outcome == "inconclusive":
        place, ends = standing(metric, change.value), signed_ends(metric, change)
        yield f"{start} {place} in {metric.in_a_sentence}, which could be noise ({ends})."
    else:
        size = f"{unit.amount(change.value)} {comparison.outcome}"
        yield f"{start} {size} in {metric.in_a_sentence}: {likely_size(metric, change)}."


def _undefined_on(overall: Overall, run: str, reviews: Mapping[str, Review]) -> Iterator[str]:
    if sets := [name for name, own in reviews.items() if own.evaluation.models[run].lacks_headline]:
        metric = overall.metric.in_a_sentence
        yield f"For {model(run)}, {metric} is undefined on {folded(sets, cell)}."


def _by_set(overall: Overall, comparison: OverallComparison) -> Iterator[str]:
    kinds = {"gains": comparison.gains, "loses": comparison.losses}
    parts = [f"{verb} on {changes_on(overall, comparison, s)}" for verb, s in kinds.items() if s]
    if parts:
        yield f"{model(comparison.candidate)} clearly {', and '.join(parts)}."
    elif comparison.outcome in ("better", "worse"):
        yield "No one set shows that by itself."


def _others(overall: Overall, focus: OverallComparison) -> Iterator[str]:
    """Name the candidates that tie with the best, and the best winner that costs no set."""
    others = [own for own in overall.comparisons.values() if own is not focus]
    best, unit = overall.best.name, overall.metric.unit
    tied = [run for run in overall.comparisons if overall.models[run].tied_with_best]
    if best in tied and tied[1:]:
        yield f"Overall, these sets cannot tell {model(best)} from {folded(tied[1:], model)}."
    elif best in tied and best != focus.candidate:
        yield f"{model(best)} scores best overall."
    gentler = [own for own in others if own.outcome == "better" and not own.losses]
    if focus.losses and gentler:
        name, gain = model(gentler[0].candidate), unit.amount(gentler[0].headline.value)
        yield f"{name} gains {gain} overall, and is not clearly worse on any set."
    paying = [own for own in others if own.losses]
    for own in paying[:2]:
        yield f"{model(own.candidate)} clearly loses on {changes_on(overall, own, own.losses)}."
    if rest := [own.candidate for own in paying[2:]]:
        yield f"Some set is clearly worse with {folded(rest, model)} too."
