"""Scores the candidates against further baselines, and the run's past versions."""

from collections.abc import Iterable

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.past import Version
from classwise.inputs.sets import ONLY
from classwise.metrics.catalogue import Metric
from classwise.options import Options
from classwise.review.evaluate import evaluate
from classwise.review.overall import evaluate_overall
from classwise.review.results.past import FurtherBaseline, History, Numbers, Point
from classwise.review.wording.past import word_standing, word_trend


def against_further(evaluation: Numbers) -> FurtherBaseline[Numbers]:
    """Say how each candidate stands against one further baseline."""
    standings = {
        name: word_standing(evaluation, comparison)
        for name, comparison in evaluation.comparisons.items()
    }
    return FurtherBaseline(evaluation=evaluation, standings=standings)


def review_history(versions: Iterable[Version], options: Options, headline: Metric) -> History:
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
    return History(points=tuple(points), reaches_this_test_set=reaches, trend=trend)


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
