"""Words the standing against each further baseline, and the trend over past commits."""

import math
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from classwise.inputs.predictions import Note, Predictions
from classwise.metrics.catalogue import Metric
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.overall import Overall, OverallComparison
from classwise.review.results.past import Point
from classwise.review.results.review import Review, Suite
from classwise.review.results.runs import Comparison
from classwise.text import better, code, counted, folded, model, worse

MOST_STEPS = 6  # A trend of more values than this is for the chart to show.


def word_standing(
    evaluation: Evaluation | Overall, comparison: Comparison | OverallComparison
) -> str:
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
    size = unit.amount(change.value)
    if comparison.outcome == "inconclusive":
        side = "ahead" if metric.sign * change.value > 0 else "behind"
        standing = f"{size} {side}" if round(change.value, 12) else "level"
        ends = f"{unit.signed(change.low)} to {unit.signed(change.high)}"
        return f"{start} is {standing}, which could be noise ({ends})."
    least, most = map(unit.size, sorted(map(abs, (change.low, change.high))))
    size = better(size) if comparison.outcome == "better" else worse(size)
    return f"{start} is {size} {comparison.outcome} (likely {least} to {most})."


def asides(review: Review | Suite) -> list[str]:
    """List what follows the verdict: the further baselines, the trend and the trade-off."""
    run, trade_off = review.evaluation.focus.name, review.sweep and review.sweep.trade_off
    sentences = [further.standings[run] for further in review.further if run in further.standings]
    sentences += [review.history.trend] if review.history else []
    return sentences + ([trade_off.sentence] if trade_off else [])


def naming_baseline(baseline: str, sentence: str) -> str:
    """Say which further baseline a sentence is about, unless it says so itself."""
    name = model(baseline)
    return sentence if name in sentence else f"Against {name}: {sentence[:1].lower()}{sentence[1:]}"


def notes_of_all(predictions: Predictions) -> list[Note]:
    """List the notes on reading, with those that hold only against a further baseline."""
    further = [
        replace(note, message=naming_baseline(lineup.baseline, note.message))
        for lineup in predictions.further
        for note in lineup.notes
        if note not in predictions.notes
    ]
    return [*predictions.notes, *further]


def word_trend(points: Sequence[Point], metric: Metric, *, reaches_this_test_set: bool) -> str:
    """List the headline's values since the test set last changed, since only those compare."""
    start = max((place for place, point in enumerate(points) if point.new_test_set), default=0)
    values = [metric.unit.write(own.headline.value) for own in points[start:] if own.headline]
    if not values:
        return "No past version could be read." if points else "The run has no past commits."
    if len(values) > MOST_STEPS:
        values[1 : 1 - MOST_STEPS] = ["…"]
    commits = counted(len(points) - start, "commit")
    span = f"the last {commits}".replace("last 1 ", "last ")
    if start:
        span = f"the {commits} since the test set changed".replace("the 1 ", "the one ")
    moved = "went" if len(values) > 1 else "was"
    other_rows = "" if reaches_this_test_set else " This review has another test set."
    return f"Over {span}, {metric.in_a_sentence} {moved} {' → '.join(values)}.{other_rows}"


def note_gaps(points: Sequence[Point]) -> Iterator[Note]:
    """Name the commits that have no score. The reasons may quote rows, so a comment lacks them."""
    if gaps := [point for point in points if point.problem]:
        commits = folded([point.short_commit for point in gaps], code)
        message = f"The run cannot be scored at {commits}."
        yield Note("history-gap", "The history has gaps.", message)
