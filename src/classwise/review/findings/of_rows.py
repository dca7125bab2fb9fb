"""Finds what the test rows can and cannot show, whichever run is judged."""

from collections.abc import Callable, Iterator

from classwise.metrics.counts import lowest_first
from classwise.review.registry import Registry
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Finding
from classwise.review.wording.phrases import with_rows
from classwise.text import code, counted, difference, folded, model

FINDERS = Registry[Callable[[Evaluation], Iterator[Finding]]]()


@FINDERS.add
def single_class(evaluation: Evaluation) -> Iterator[Finding]:
    """Warn if the test set has only one true class."""
    if evaluation.test_set.class_count == 1 and not evaluation.kind.is_multi_label:
        yield Finding(
            "single-class",
            "There is only one true class.",
            f"Every row is {evaluation.class_name(evaluation.test_set.largest)}, so balanced "
            "accuracy is just its recall, and the adjusted score is undefined.",
        )


@FINDERS.add
def slice_search(evaluation: Evaluation) -> Iterator[Finding]:
    """Note what the search for slices tried, and whether it found nothing."""
    if (search := evaluation.search) is None:
        return
    is_compared = any(own.paired for own in evaluation.comparisons.values())
    if not search.found:
        title = "The search found no slice that stands out."
    elif is_compared and not any(own.against for own in search.found):
        title = "The search found no slice in which a change stands out."
    else:
        title = "A found slice's gap may be smaller on new rows, as it was picked for being large."

    message = "No unused column divides the rows into slices that are large enough."
    if search.columns:
        message = (
            f"It tried {counted(search.conditions, 'condition')} on "
            f"{folded(search.columns, code)}, alone and the likeliest in pairs."
        )
    if search.left_out:
        message += (
            f" It left out {folded(search.left_out, code)}, which may derive from the truth or "
            f"the runs' answers; {code('--slice')} puts a column in."
        )
    if evaluation.test_set.weighted:
        message += " It counts every row the same, whatever its weight."
    yield Finding("slice-search", title, message, severity="note")


@FINDERS.add
def small_class(evaluation: Evaluation) -> Iterator[Finding]:
    """Note the classes that have too few rows to be judged well."""
    test_set = evaluation.test_set
    if not (small := lowest_first(test_set.support, test_set.present & ~test_set.large)):
        return
    smallest, *others = (with_rows(evaluation, test_set, index) for index in small)
    worth = 1 / test_set.support[small[0]]
    row = "An average row" if test_set.weighted else "One row"
    message = f"{row} of {smallest} is worth {difference(worth)} points of its recall"
    if not evaluation.kind.is_multi_label:
        message += f", and {difference(worth / test_set.class_count)} of balanced accuracy"
    if others:
        message += f". Also small: {folded(others, most=2)}"
    title = f"A {evaluation.kind.noun} is too small to judge well."
    yield Finding("small-class", title, f"{message}.", severity="note")


@FINDERS.add
def absent_label(evaluation: Evaluation) -> Iterator[Finding]:
    """Note the labels that no row has, which scikit-learn would count as an F1 of 0."""
    absent = (~evaluation.test_set.present).nonzero()[0].tolist()
    if absent and evaluation.kind.is_multi_label:
        yield Finding(
            "absent-label",
            "A label has no rows.",
            f"The means over labels are without {folded(absent, evaluation.class_name)}. "
            "False alarms there still count against micro F1 and exact match.",
            severity="note",
        )


@FINDERS.add
def rough_interval(evaluation: Evaluation) -> Iterator[Finding]:
    """Note where the headline's own interval is known to be too narrow."""
    if rough := [run.name for run in evaluation.models.values() if run.headline.rough]:
        yield Finding(
            "rough-interval",
            f"The interval of {evaluation.metric.in_a_sentence} is only rough here.",
            f"For {folded(rough, model)} it misses the true value more often than its level "
            f"says, as the {evaluation.kind.plural} are small or the certain errors few.",
            severity="note",
        )
