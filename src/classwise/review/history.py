"""Scores the run's past versions, for `--history`."""

from collections.abc import Iterable

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.past import Version
from classwise.inputs.sets import ONLY
from classwise.metrics.metric import Metric
from classwise.options import Options
from classwise.review.evaluate import evaluate
from classwise.review.findings.collect import add_notes
from classwise.review.overall import evaluate_overall
from classwise.review.results.past import History, Point
from classwise.review.results.review import Review, Suite
from classwise.review.wording.history import note_gaps, word_trend


def add_history(
    review: Review | Suite, versions: Iterable[Version], headline: Metric, options: Options
) -> Review | Suite:
    """Score each version in turn. One that cannot be read or scored is a gap."""
    points: list[Point] = []
    reaches = is_new = False
    for version in versions:
        is_new |= version.new_test_set  # A break must outlast a version that cannot be scored.
        point = _point(version, options, headline)
        if point.headline:
            point = replace(point, new_test_set=is_new)
            reaches, is_new = version.on_this_test_set, False
        points.append(point)
    trend = word_trend(points, headline, reaches_this_test_set=reaches)
    history = History(points=tuple(points), reaches_this_test_set=reaches, trend=trend)
    return add_notes(replace(review, history=history), note_gaps(points))


def _point(version: Version, options: Options, headline: Metric) -> Point:
    gap = Point(commit=version.commit, date=version.date, problem=version.problem)
    if (sets := version.sets) is None:
        return gap
    try:
        each = {name: evaluate(sets[name], options, [headline], with_rows=False) for name in sets}
        run = (each.get(ONLY) or evaluate_overall(sets, each)).baseline
    except InputError as error:
        return replace(gap, problem=error.message)
    if run.lacks_headline:
        return replace(gap, problem=f"{headline.in_a_sentence} is undefined")
    return replace(gap, headline=run.headline, rows=sum(e.test_set.rows for e in each.values()))
