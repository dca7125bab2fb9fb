"""Words the trend over past commits."""

from collections.abc import Iterator, Sequence

from classwise.inputs.predictions import Note
from classwise.metrics.metric import Metric
from classwise.review.results.past import Point
from classwise.text import code, folded

MOST_STEPS = 6  # A trend of more values than this is for the chart to show.


def word_trend(points: Sequence[Point], metric: Metric, *, reaches_this_test_set: bool) -> str:
    """List the headline's values since the test set last changed, since only those compare."""
    start = max((place for place, point in enumerate(points) if point.new_test_set), default=0)
    values = [metric.unit.write(own.headline.value) for own in points[start:] if own.headline]
    if not values:
        return "No past version could be read." if points else "The run has no past commits."
    if len(values) > MOST_STEPS:
        values[1 : 1 - MOST_STEPS] = ["…"]
    commits = len(points) - start
    if start:
        span = f"the {commits:,} commits" if commits > 1 else "the one commit"
        span += " since the test set changed"
    else:
        span = f"the last {commits:,} commits" if commits > 1 else "the last commit"
    moved = "went" if len(values) > 1 else "was"
    other_rows = "" if reaches_this_test_set else " This review has another test set."
    return f"Over {span}, {metric.in_a_sentence} {moved} {' → '.join(values)}.{other_rows}"


def note_gaps(points: Sequence[Point]) -> Iterator[Note]:
    """Name the commits that have no score. The reasons may quote rows, so a comment lacks them."""
    if gaps := [point for point in points if point.problem]:
        commits = folded([point.short_commit for point in gaps], code)
        message = f"The run cannot be scored at {commits}."
        yield Note("history-gap", "The history has gaps.", message)
