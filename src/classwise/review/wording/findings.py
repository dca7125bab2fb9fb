"""Words what to know before shipping. Each check is one function in `CHECKS`."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from msgspec.structs import replace

from classwise.inputs.predictions import Note, Predictions
from classwise.metrics.catalogue import USUAL
from classwise.metrics.counts import Flags, Floats, lowest_first, ratio
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Finding
from classwise.review.results.overall import Overall
from classwise.review.results.review import Review, Suite
from classwise.review.results.runs import InvalidAnswers, Model
from classwise.review.wording.found_slices import slice_search, slices_fell, slices_weak
from classwise.review.wording.phrases import naming_baseline
from classwise.review.wording.verdict import always_answering
from classwise.text import (
    amount,
    cell,
    code,
    counted,
    difference,
    folded,
    label,
    model,
    percent,
)


def class_regressed(evaluation: Evaluation) -> Iterator[Finding]:
    """Warn of each candidate with which a class fell by more than noise, and of each only once."""
    kind = evaluation.kind
    for name, comparison in evaluation.comparisons.items():
        unnamed = comparison.regressed
        for metric in map(kind.metrics.__getitem__, kind.class_metrics):
            change = comparison.per_class[metric.name]
            runs = (evaluation.baseline, evaluation.models[name])
            before, after = (run.per_class[metric.name].value for run in runs)
            if fallen := lowest_first(change.value, unnamed & metric.fell(change)):
                falls = folded([_from_to(evaluation, i, before, after) for i in fallen])
                yield Finding(
                    code="class-regressed",
                    severity="warning",
                    title=f"A {kind.noun}'s {metric.in_a_sentence} fell by more than noise.",
                    message=f"{model(name)} takes {falls}.",
                    model=name,
                    rows=("class", fallen[0]),
                )
            unnamed = unnamed & ~metric.fell(change)


def slice_regressed(evaluation: Evaluation) -> Iterator[Finding]:
    """Warn of each candidate with which a slice's headline got worse by more than noise."""
    metric = evaluation.metric
    for slicing in evaluation.slices:
        for name, change in slicing.change.items():
            if fallen := lowest_first(metric.sign * change.value, metric.fell(change)):
                falls = [
                    f"{metric.unit.amount(change.value[i])} on {cell(slicing.values[i])}"
                    for i in fallen
                ]
                message = f"By {code(slicing.column)}, {model(name)} is worse by {folded(falls)}."
                yield Finding(
                    code="slice-regressed",
                    severity="warning",
                    title="A slice got worse by more than noise.",
                    message=message,
                    model=name,
                    rows=("slice", slicing.column, fallen[0]),
                )


def chance(evaluation: Evaluation) -> Iterator[Finding]:
    """Warn of a run that is not clearly above guessing, which scores 1/k on any k classes."""
    for run in evaluation.models.values():
        score, level = run.balanced_accuracy, run.test_set.chance
        scores = f"{model(run.name)} scores {percent(score.value)}"
        scores += " in balanced accuracy" * evaluation.kind.is_multi_label
        if level < 1 and score.high < level:
            message = (
                f"{scores}, under the {percent(level)} that guessing gets. Are its labels permuted?"
            )
            yield Finding(
                code="below-chance",
                severity="warning",
                title="A model is worse than guessing.",
                message=message,
                model=run.name,
            )
        elif level < 1 and score.low <= level:
            message = (
                f"{scores} ({percent(score.low)} to {percent(score.high)}), "
                f"and guessing gets {percent(level)}."
            )
            yield Finding(
                code="near-chance",
                severity="warning",
                title="A model may be no better than guessing.",
                message=message,
                model=run.name,
            )


def never_predicted(evaluation: Evaluation) -> Iterator[Finding]:
    """Warn of a run that never predicts some class, which a high accuracy can hide."""
    for run in evaluation.models.values():
        support = run.test_set.support
        if ignored := _new_first(evaluation, run, -support, _never_predicted):
            classes = folded(ignored, _with_rows(evaluation, support))
            message = f"{model(run.name)} never predicts {classes}."
            yield Finding(
                code="never-predicted",
                severity="warning",
                title=f"A {evaluation.kind.noun} is never predicted.",
                message=message,
                model=run.name,
                subjects=frozenset(ignored),
                rows=("class", ignored[0]),
            )


def unknown_prediction(evaluation: Evaluation) -> Iterator[Finding]:
    """Warn of a run that has predictions which are empty or no class."""
    for run in evaluation.models.values():
        if share := run.metrics["invalid_share"].value:
            answer, title = "no true class", "Some predictions are no class, and count as mistakes."
            if evaluation.kind.is_multi_label:
                answer = "a label that the truth lacks"
                title = "Some predicted labels are unknown, so their rows are not exactly right."
            message = (
                f"{model(run.name)} gives {answer} in "
                f"{counted(share * run.test_set.rows, 'row')} "
                f"({percent(share)}){_which_answers(run.invalid_answers)}"
            )
            yield Finding(
                code="unknown-prediction",
                severity="warning",
                title=title,
                message=message,
                model=run.name,
                rows=("called", len(evaluation.classes)),
            )


def false_alarms(evaluation: Evaluation) -> Iterator[Finding]:
    """Warn of a class whose alarms are mostly false, which balanced accuracy does not see."""
    for run in evaluation.models.values():
        wrong, flagged = run.confusion.false_alarms, run.confusion.flagged.count
        if noisy := _new_first(evaluation, run, -ratio(wrong, flagged), _mostly_false):
            first, *others = (
                f"{amount(wrong[i])} of {amount(flagged[i])} for {label(evaluation.classes[i])}"
                for i in noisy
            )
            more = f", as are {folded(others, most=2)}" if others else ""
            message = f"Of the alarms from {model(run.name)}, {first} are false{more}."
            title = f"Most alarms for a {evaluation.kind.noun} are false."
            yield Finding(
                code="false-alarms",
                severity="warning",
                title=title,
                message=message,
                model=run.name,
                subjects=frozenset(noisy),
                rows=("called", noisy[0]),
            )


def below_majority(evaluation: Evaluation) -> Iterator[Finding]:
    """Warn of a run that gets no more rows right than always answering the largest class."""
    accuracy = "an exact match" if evaluation.kind.is_multi_label else "a plain accuracy"
    for run in evaluation.models.values():
        if run.is_below_majority:
            message = (
                f"{model(run.name)} has {accuracy} of {percent(run.accuracy.value)}; "
                f"{always_answering(evaluation, run.test_set)} gets "
                f"{percent(run.test_set.majority_baseline)}."
            )
            title = "A constant answer gets at least as many rows right."
            yield Finding(
                code="below-majority",
                severity="warning",
                title=title,
                message=message,
                model=run.name,
            )


def metrics_disagree(evaluation: Evaluation) -> Iterator[Finding]:
    """Warn where a usual metric, or the cost, clearly moves against the headline."""
    headline, baseline = evaluation.metric, evaluation.baseline
    metrics = list(filter(None, [*map(evaluation.metrics.get, USUAL), evaluation.cost]))
    for name, comparison in evaluation.comparisons.items():
        gain = round(headline.sign * comparison.headline.value, 12)
        is_opposite = {"worse": gain >= 0, "better": gain <= 0}
        for direction in filter(is_opposite.get, is_opposite):
            moves = [
                f"{metric.in_a_sentence} ({metric.unit.write(baseline.metrics[metric.name].value)} "
                f"to {metric.unit.write(evaluation.models[name].metrics[metric.name].value)})"
                for metric in metrics
                if metric.name in comparison.metrics
                and metric.judge(comparison.metrics[metric.name]) == direction
            ]
            if moves:
                yield Finding(
                    code="metrics-disagree",
                    severity="warning",
                    title=f"Other metrics say otherwise than {headline.in_a_sentence}.",
                    message=(
                        f"{model(name)} is clearly {direction} than {model(baseline.name)} in "
                        f"{folded(moves, most=4)}."
                    ),
                    model=name,
                )


def costlier_than_constant(evaluation: Evaluation) -> Iterator[Finding]:
    """Warn of a run that costs more than the cheapest constant answer."""
    cost = evaluation.cost
    if cost is None or cost.name not in evaluation.cheapest_constants:
        return
    answer, least = evaluation.cheapest_constants[cost.name]
    where = "" if evaluation.prevalence is None else " in production's class mix"
    for run in evaluation.models.values():
        if round(run.metrics[cost.name].value - least, 12) > 0:
            message = (
                f"{model(run.name)} costs {cost.unit.write(run.metrics[cost.name].value)} a row; "
                f"always answering {label(evaluation.classes[answer])} "
                f"costs {cost.unit.write(least)}."
            )
            yield Finding(
                code="above-constant-cost",
                severity="warning",
                title=f"A constant answer costs less{where}.",
                message=message,
                model=run.name,
            )


def false_alarms_in_production(evaluation: Evaluation) -> Iterator[Finding]:
    """Warn of a class whose alarms are mostly right here, but would be false in production."""
    for run in evaluation.models.values():
        if run.at_prevalence is None:
            return
        here, there = run.per_class["precision"].value, run.at_prevalence[1]
        if noisy := _new_first(evaluation, run, there, _mostly_false_only_in_production):
            falls = [_from_to(evaluation, i, here, there) for i in noisy]
            message = f"For {model(run.name)}, precision falls for {folded(falls)}."
            title = "In production's class mix, most alarms for a class would be false."
            yield Finding(
                code="false-alarms-in-production",
                severity="warning",
                title=title,
                message=message,
                model=run.name,
                subjects=frozenset(noisy),
            )


def single_class(evaluation: Evaluation) -> Iterator[Finding]:
    """Warn if the test set has only one true class."""
    if evaluation.test_set.class_count == 1 and not evaluation.kind.is_multi_label:
        message = (
            f"Every row is {label(evaluation.classes[evaluation.test_set.largest])}, so balanced "
            "accuracy is just its recall, and the adjusted score is undefined."
        )
        yield Finding(
            code="single-class",
            severity="warning",
            title="There is only one true class.",
            message=message,
        )


def small_class(evaluation: Evaluation) -> Iterator[Finding]:
    """Note the classes that have too few rows to be judged well."""
    test_set = evaluation.test_set
    support = test_set.support
    if small := lowest_first(support, test_set.present & ~test_set.large):
        worth = 1 / support[small[0]]
        message = (
            f"One row of {label(evaluation.classes[small[0]])} is "
            f"worth {difference(worth)} points of "
            "its recall"
        )
        if not evaluation.kind.is_multi_label:
            message += f", and {difference(worth / test_set.class_count)} of balanced accuracy"
        names = folded(small, _with_rows(evaluation, support))
        title = f"{names} {'is' if len(small) == 1 else 'are'} too small to judge well."
        yield Finding(code="small-class", severity="note", title=title, message=f"{message}.")


def absent_label(evaluation: Evaluation) -> Iterator[Finding]:
    """Note the labels that no row has, which scikit-learn would count as an F1 of 0."""
    absent = evaluation.classes[~evaluation.test_set.present].tolist()
    if absent and evaluation.kind.is_multi_label:
        yield Finding(
            code="absent-label",
            severity="note",
            title="A label has no rows.",
            message=(
                f"The means over labels are without {folded(absent, label)}. False alarms there "
                "still count against micro F1 and exact match."
            ),
        )


def scores_skipped(evaluation: Evaluation) -> Iterator[Finding]:
    """Note each run whose scores get no metrics, and say why."""
    for run in evaluation.models.values():
        if run.scores_problem:
            message = f"The scores of {model(run.name)} get no metrics: {run.scores_problem}."
            yield Finding(
                code="scores-skipped",
                severity="note",
                title="Some scores were not used.",
                message=message,
                model=run.name,
            )


def rough_interval(evaluation: Evaluation) -> Iterator[Finding]:
    """Note where the headline's own interval is known to be too narrow."""
    if rough := [run.name for run in evaluation.models.values() if run.headline.rough]:
        yield Finding(
            code="rough-interval",
            severity="note",
            title=f"The interval of {evaluation.metric.in_a_sentence} is only rough here.",
            message=(
                f"For {folded(rough, model)} it misses the true value more often than its level "
                f"says, as the {evaluation.kind.plural} are small or the certain errors few."
            ),
        )


# The gravest come first, since findings keep this order.
CHECKS: tuple[Callable[[Evaluation], Iterator[Finding]], ...] = (
    class_regressed,
    slice_regressed,
    slices_fell,
    metrics_disagree,
    single_class,
    chance,
    never_predicted,
    unknown_prediction,
    costlier_than_constant,
    false_alarms,
    false_alarms_in_production,
    below_majority,
    slices_weak,
    slice_search,
    small_class,
    absent_label,
    rough_interval,
    scores_skipped,
)


def collect_findings(evaluation: Evaluation, predictions: Predictions) -> tuple[Finding, ...]:
    """Run every check, add the notes that were made while reading, and mark what is new."""
    findings = [finding for check in CHECKS for finding in check(evaluation)]
    findings += map(Finding.of, _notes_of_all(predictions))
    old = {found.code: found for found in findings if found.model == evaluation.baseline.name}

    def is_new(found: Finding) -> bool:
        is_shared = found.code in old and found.subjects <= old[found.code].subjects
        return found.model in evaluation.comparisons and not is_shared

    return in_order([replace(own, is_new=is_new(own)) for own in findings], evaluation)


def add_notes(review: Review | Suite, notes: Iterable[Note]) -> Review | Suite:
    """Add notes that are about the whole review to its findings."""
    findings = [*review.findings, *map(Finding.of, notes)]
    return replace(review, findings=in_order(findings, review.evaluation))


def in_order(findings: Iterable[Finding], evaluation: Evaluation | Overall) -> tuple[Finding, ...]:
    """Put first what is new with a candidate, then the warnings, and the baseline's last."""

    def rank(found: Finding) -> tuple[bool, ...]:
        is_old = bool(evaluation.comparisons) and found.model is not None and not found.is_new
        is_baselines = is_old and found.model == evaluation.baseline.name
        return not found.is_new, found.severity != "warning", is_old, is_baselines

    return tuple(sorted(findings, key=rank))


def _notes_of_all(predictions: Predictions) -> list[Note]:
    """List the notes on reading, with those that hold only against a further baseline."""
    further = [
        replace(note, message=naming_baseline(lineup.baseline, note.message))
        for lineup in predictions.further
        for note in lineup.notes
        if note not in predictions.notes
    ]
    return [*predictions.notes, *further]


def _new_first(
    evaluation: Evaluation, run: Model, order: Floats, has_fault: Callable[[Model], Flags]
) -> list[int]:
    """List a run's classes that have a fault, first those where the baseline does not."""
    faulty, old = has_fault(run), has_fault(evaluation.baseline)
    return lowest_first(order, faulty & ~old) + lowest_first(order, faulty & old)


def _never_predicted(run: Model) -> Flags:
    return run.test_set.present & np.equal(run.confusion.flagged.count, 0)


def _mostly_false(run: Model) -> Flags:
    return run.confusion.mostly_false


def _mostly_false_only_in_production(run: Model) -> Flags:
    here = run.per_class["precision"].value
    there = run.at_prevalence[1] if run.at_prevalence else here
    return (there < 0.5) & (here >= 0.5)


def _which_answers(answers: InvalidAnswers) -> str:
    """Word the end of the sentence that counts a run's invalid answers."""
    if not answers.quoted:
        return ". The answers are not quoted, because they may be private."
    parts = [
        f"{f'“{code(text)}”' if text else 'an empty cell'} ({amount(rows)})"
        for text, rows in answers.quoted.items()
    ]
    if answers.other_rows:
        parts.append(f"other answers ({amount(answers.other_rows)})")
    return f": {folded(parts)}."


def _from_to(evaluation: Evaluation, index: int, before: Floats, after: Floats) -> str:
    name = label(evaluation.classes[index])
    return f"{name} from {percent(before[index])} to {percent(after[index])}"


def _with_rows(evaluation: Evaluation, support: Floats) -> Callable[[int], str]:
    return lambda index: f"{label(evaluation.classes[index])} ({counted(support[index], 'row')})"
