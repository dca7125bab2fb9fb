"""Holds the phrases that the verdicts, the findings and the gate share."""

from classwise.metrics.estimate import Estimate
from classwise.metrics.metric import Metric
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.testset import TestSet
from classwise.text import cell, counted, folded, model, percent


def after(opening: str, sentence: str) -> str:
    """Put some words before a sentence, which then loses its capital."""
    return f"{opening} {sentence[:1].lower()}{sentence[1:]}"


def naming_set(name: str, sentence: str) -> str:
    """Say which test set a sentence is about."""
    return f"On {cell(name)}: {sentence}"


def naming_baseline(baseline: str, sentence: str) -> str:
    """Say which further baseline a sentence is about, unless it says so itself."""
    name = model(baseline)
    return sentence if name in sentence else after(f"Against {name}:", sentence)


def likely_score(metric: Metric, score: Estimate[float]) -> str:
    """Word a run's own interval: "likely 86.0 to 88.5%"."""
    surely = "roughly" if score.rough else "likely"
    return f"{surely} {metric.unit.bare(score.low)} to {metric.unit.write(score.high)}"


def likely_size(metric: Metric, change: Estimate[float]) -> str:
    """Word the interval of a clear change, whichever way it goes: "likely 1.2 to 3.4"."""
    least, most = sorted([abs(change.low), abs(change.high)])
    return f"likely {metric.unit.size(least)} to {metric.unit.size(most)}"


def signed_ends(metric: Metric, change: Estimate[float]) -> str:
    """Word the interval of a change that could go either way: "−1.2 to +3.4"."""
    return f"{metric.unit.signed(change.low)} to {metric.unit.signed(change.high)}"


def standing(metric: Metric, change: float) -> str:
    """Word a change that could be noise: "0.4 points ahead", "0.4 points behind" or "level"."""
    if not round(change, 12):
        return "level"
    return f"{metric.unit.amount(change)} {'ahead' if metric.sign * change > 0 else 'behind'}"


def from_to(name: str, before: float, after: float) -> str:
    """Word how a class's rate moves."""
    return f"{name} from {percent(before)} to {percent(after)}"


def with_rows(evaluation: Evaluation, test_set: TestSet, index: int) -> str:
    """Name a class with its size: "crack (14 rows)"."""
    return f"{evaluation.class_name(index)} ({counted(test_set.support[index], 'row')})"


def always_answering(evaluation: Evaluation, test_set: TestSet) -> str:
    """Word the one answer that gets most rows right."""
    return f"always answering {folded(test_set.commonest, evaluation.class_name) or 'no label'}"
