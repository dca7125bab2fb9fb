"""Finds what is wrong with one run by itself."""

from collections.abc import Callable, Iterator

import numpy as np

from classwise.metrics.catalogue import DEFAULT
from classwise.metrics.counts import Flags, Floats, lowest_first, ratio
from classwise.review.registry import Registry
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Finding
from classwise.review.results.runs import InvalidAnswers, Model
from classwise.review.wording.found_slices import word_weakness
from classwise.review.wording.phrases import always_answering, from_to, with_rows
from classwise.text import amount, code, counted, folded, model, percent

FINDERS = Registry[Callable[[Evaluation, Model], Iterator[Finding]]]()


@FINDERS.add
def chance(evaluation: Evaluation, run: Model) -> Iterator[Finding]:
    """Warn of a run that is not clearly above guessing, which scores 1/k on any k classes."""
    score, level = run.balanced_accuracy, run.test_set.chance
    scores = f"{model(run.name)} scores {percent(score.value)}"
    if evaluation.metric.name != DEFAULT.name:
        scores += " in balanced accuracy"
    if level < 1 and score.high < level:
        yield Finding(
            "below-chance",
            "A model is worse than guessing.",
            f"{scores}, under the {percent(level)} that guessing gets. Are its labels permuted?",
        )
    elif level < 1 and score.low <= level:
        yield Finding(
            "near-chance",
            "A model may be no better than guessing.",
            f"{scores} ({percent(score.low)} to {percent(score.high)}), "
            f"and guessing gets {percent(level)}.",
        )


@FINDERS.add
def never_predicted(evaluation: Evaluation, run: Model) -> Iterator[Finding]:
    """Warn of a run that never predicts some class, which a high accuracy can hide."""

    def is_ignored(own: Model) -> Flags:
        return own.test_set.present & np.equal(own.confusion.flagged.count, 0)

    if ignored := _new_first(evaluation, run, is_ignored, order=-run.test_set.support):
        classes = folded(ignored, lambda index: with_rows(evaluation, run.test_set, index))
        yield Finding(
            "never-predicted",
            f"A {evaluation.kind.noun} is never predicted.",
            f"{model(run.name)} never predicts {classes}.",
            subjects=frozenset(ignored),
            rows=("class", ignored[0]),
        )


@FINDERS.add
def unknown_prediction(evaluation: Evaluation, run: Model) -> Iterator[Finding]:
    """Warn of a run that has predictions which are empty or no class."""
    if not (share := run.metrics["invalid_share"].value):
        return
    answer, title = "no true class", "Some predictions are no class, and count as mistakes."
    if evaluation.kind.is_multi_label:
        answer = "a label that the truth lacks"
        title = "Some predicted labels are unknown, so their rows are not exactly right."
    rows = f"{counted(share * run.test_set.rows, 'row')} ({percent(share)})"
    yield Finding(
        "unknown-prediction",
        title,
        f"{model(run.name)} gives {answer} in {rows}{_which_answers(run.invalid_answers)}",
        rows=("called", len(evaluation.classes)),
    )


@FINDERS.add
def costlier_than_constant(evaluation: Evaluation, run: Model) -> Iterator[Finding]:
    """Warn of a run that costs more than the cheapest constant answer."""
    cost = evaluation.cost
    if cost is None or cost.name not in evaluation.cheapest_constants:
        return
    (answer, least), own = evaluation.cheapest_constants[cost.name], run.metrics[cost.name].value
    where = "" if evaluation.prevalence is None else " in production's class mix"
    if round(own - least, 12) > 0:
        yield Finding(
            "above-constant-cost",
            f"A constant answer costs less{where}.",
            f"{model(run.name)} costs {cost.unit.write(own)} a row; "
            f"always answering {evaluation.class_name(answer)} costs {cost.unit.write(least)}.",
        )


@FINDERS.add
def false_alarms(evaluation: Evaluation, run: Model) -> Iterator[Finding]:
    """Warn of a class whose alarms are mostly false, which balanced accuracy does not see."""
    wrong, flagged = run.confusion.false_alarms, run.confusion.flagged.count
    share = ratio(wrong, flagged)

    def describe(index: int) -> str:
        return (
            f"{evaluation.class_name(index)} ({amount(wrong[index])} of {amount(flagged[index])})"
        )

    if noisy := _new_first(evaluation, run, lambda own: own.confusion.mostly_false, order=-share):
        yield Finding(
            "false-alarms",
            f"Most alarms for a {evaluation.kind.noun} are false.",
            f"{model(run.name)} wrongly flags {folded(noisy, describe)}.",
            subjects=frozenset(noisy),
            rows=("called", noisy[0]),
        )


@FINDERS.add
def false_alarms_in_production(evaluation: Evaluation, run: Model) -> Iterator[Finding]:
    """Warn of a class whose alarms are mostly right here, but would be false in production."""

    def precisions(own: Model) -> tuple[Floats, Floats]:
        here = own.per_class["precision"].value
        return here, own.at_prevalence[1] if own.at_prevalence else here

    def turns_false(own: Model) -> Flags:
        here, there = precisions(own)
        return (here >= 0.5) & (there < 0.5)

    if run.at_prevalence is None:
        return
    before, after = precisions(run)
    if noisy := _new_first(evaluation, run, turns_false, order=after):
        falls = [from_to(evaluation.class_name(i), before[i], after[i]) for i in noisy]
        yield Finding(
            "false-alarms-in-production",
            "In production's class mix, most alarms for a class would be false.",
            f"For {model(run.name)}, precision falls for {folded(falls)}.",
            subjects=frozenset(noisy),
        )


@FINDERS.add
def below_majority(evaluation: Evaluation, run: Model) -> Iterator[Finding]:
    """Warn of a run that gets no more rows right than always answering the largest class."""
    own, majority = run.accuracy.value, run.test_set.majority_baseline
    if run.is_below_majority:
        yield Finding(
            "below-majority",
            "A constant answer gets at least as many rows right.",
            f"{model(run.name)} gets {percent(own)}; "
            f"{always_answering(evaluation, run.test_set)} gets {percent(majority)}.",
        )


@FINDERS.add
def found_slice_weak(evaluation: Evaluation, run: Model) -> Iterator[Finding]:
    """Warn of the found slices in which a run is weak, but not again of those in which it fell."""
    every = evaluation.found_slices
    own = {place: found for place, found in enumerate(every) if found.model == run.name}
    fallen = [found.columns for found in own.values() if found.against]
    if places := [place for place, found in own.items() if found.columns not in fallen]:
        weak, columns = [every[place] for place in places], [found.columns for found in every]
        yield Finding(
            "found-slice-weak",
            "The search found a slice with many more mistakes.",
            word_weakness(evaluation, weak, is_public=True),
            unabridged=word_weakness(evaluation, weak, is_public=False),
            # Slices by the same columns are one subject, whichever run they were found for.
            subjects=frozenset(columns.index(found.columns) for found in weak),
            rows=("found", places[0]),
        )


@FINDERS.add
def scores_skipped(_: Evaluation, run: Model) -> Iterator[Finding]:
    """Note a run whose scores get no metrics, and say why."""
    if run.scores_problem:
        yield Finding(
            "scores-skipped",
            "Some scores were not used.",
            f"The scores of {model(run.name)} get no metrics: {run.scores_problem}.",
            severity="note",
        )


def _new_first(
    evaluation: Evaluation, run: Model, has_fault: Callable[[Model], Flags], *, order: Floats
) -> list[int]:
    """List a run's classes that have a fault, first those where the baseline does not."""
    faulty, old = has_fault(run), has_fault(evaluation.baseline)
    return lowest_first(order, faulty & ~old) + lowest_first(order, faulty & old)


def _which_answers(answers: InvalidAnswers) -> str:
    """Word the end of the sentence that counts a run's invalid answers."""
    if not answers.quoted:
        return ". The answers are not quoted, because they may be private."
    parts = []
    for text, rows in answers.quoted.items():
        answer = f"“{code(text)}”" if text else "an empty cell"
        parts.append(f"{answer} ({amount(rows)})")
    if answers.other_rows:
        parts.append(f"other answers ({amount(answers.other_rows)})")
    return f": {folded(parts)}."
