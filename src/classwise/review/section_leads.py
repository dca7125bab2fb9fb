"""Words the lead, which is the sentence that opens each section of a report.

A section that gets none has no data, and is left out.
"""

from collections.abc import Callable

import numpy as np

from classwise.metrics.counts import ratio
from classwise.review.findings import winner_by
from classwise.review.results import Evaluation
from classwise.text import (
    amount,
    cell,
    code,
    counted,
    decimal,
    difference,
    label,
    model,
    percent,
    signed,
)


def changes(evaluation: Evaluation) -> str | None:
    """Name the class that moves balanced accuracy most."""
    if all(comparison.outcome == "identical" for comparison in evaluation.comparisons.values()):
        return None
    comparison = evaluation.comparisons[evaluation.focus.name]
    name = model(comparison.candidate)
    most_changed = int(abs(comparison.contribution).round(12).argmax())
    if not round(comparison.contribution[most_changed], 12):
        return (
            f"Every class has the same recall with {name} as with "
            f"{model(evaluation.baseline.name)}."
        )
    return (
        f"For {name}, {label(evaluation.classes[most_changed])} moves balanced accuracy most: "
        f"{signed(comparison.contribution[most_changed])} points, "
        f"in a net change of {signed(comparison.balanced_accuracy.value)}."
    )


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
        f"{label(evaluation.classes[noisiest])}, {amount(wrong[noisiest])} "
        f"{'is' if wrong[noisiest] == 1 else 'are'} not: its noisiest class."
    )


def costs(evaluation: Evaluation) -> str | None:
    """Name the cheapest run, and set it against the cheapest constant answer."""
    if (cheapest := winner_by("cost", evaluation.models.values())) is None:
        return None
    who = "costs" if len(evaluation.models) == 1 else "is cheapest, at"
    sentence = f"{model(cheapest.name)} {who} {decimal(cheapest.metrics['cost'].value)} a row"
    if evaluation.cheapest_constant is None:
        return f"{sentence}."
    answer, cost = evaluation.cheapest_constant
    return (
        f"{sentence}; always answering {label(evaluation.classes[answer])} costs {decimal(cost)}."
    )


def prevalence(evaluation: Evaluation) -> str | None:
    """Say what accuracy and precision would be in production's class mix."""
    run = evaluation.focus
    if run.at_prevalence is None or evaluation.prevalence is None:
        return None
    accuracy, there = run.at_prevalence
    here = run.per_class["precision"].value
    moved = int(np.nan_to_num(abs(there - here)).argmax())
    return (
        f"There {model(run.name)} would get {percent(accuracy)} of rows right, "
        "and its precision for "
        f"{label(evaluation.classes[moved])} would go from {percent(here[moved])} "
        f"to {percent(there[moved])}."
    )


def scores(evaluation: Evaluation) -> str | None:
    """Name the run that ranks the rows best, and what another threshold would gain it."""
    if (best := winner_by("average_precision", evaluation.models.values())) is None:
        return None
    rivals = sum("average_precision" in run.metrics for run in evaluation.models.values()) > 1
    sentence = (
        f"{model(best.name)} {'ranks the rows best, with' if rivals else 'has'} "
        "an average precision "
        f"of {decimal(best.metrics['average_precision'].value)}"
    )
    if best.thresholds:
        gain = best.thresholds.best_balanced_accuracy - best.balanced_accuracy.value
        if gain > 0.0005:
            sentence += (
                f"; a threshold of {best.thresholds.best:g} would gain "
                f"it up to {difference(gain)} points"
            )
    return f"{sentence}."


def slices(evaluation: Evaluation) -> str | None:
    """Name the slice in which the verdict's run is weakest."""
    if not evaluation.slices:
        return None
    name = evaluation.focus.name
    slicing = min(evaluation.slices, key=lambda s: np.nanmin(s.balanced_accuracy[name].value))
    values = slicing.balanced_accuracy[name].value
    weakest = int(np.nanargmin(values))
    return (
        f"{model(name)} is weakest where {code(slicing.column)} is "
        f"{cell(slicing.values[weakest])}: "
        f"{percent(values[weakest])}, against "
        f"{percent(evaluation.focus.balanced_accuracy.value)} overall."
    )


SECTIONS: tuple[Callable[[Evaluation], str | None], ...] = (
    changes,
    alarms,
    slices,
    costs,
    prevalence,
    scores,
)


def word_leads(evaluation: Evaluation) -> dict[str, str]:
    """Return the lead of each section that has data, by the section's name."""
    return {section.__name__: lead for section in SECTIONS if (lead := section(evaluation))}
