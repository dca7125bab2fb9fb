"""Describes the leaderboard once. The page, the Markdown and the terminal only arrange it."""

from collections.abc import Sequence

from msgspec import Struct

from classwise import text
from classwise.inputs.run_info import Setting
from classwise.metrics.estimate import Estimate
from classwise.render.estimates import interval
from classwise.render.excerpts.one_set import Excerpt
from classwise.render.excerpts.suite import View
from classwise.review.results.overall import OverallModel
from classwise.review.results.runs import Model


class Standing(Struct, frozen=True, kw_only=True):
    """A standing is one run's line of the leaderboard.

    Attributes:
        repeats: This is its number of repeats, or 0 if it was trained once.
        change: This is the headline's, and is None for the baseline.
        outcome: It judges that change, or is "baseline".
        beside: These are the rates beside the headline, written out, by their metrics' names.
    """

    run: Model | OverallModel
    is_tied: bool
    repeats: int
    score: str
    interval: str
    change: Estimate[float] | None
    outcome: str
    beside: dict[str, str]
    settings: dict[str, Setting | None]


class Leaderboard(Struct, frozen=True, kw_only=True):
    """A leaderboard has a standing for each run, best first.

    Attributes:
        beside: These are the short headings of the rates beside the headline, by their names.
        settings: These are the settings that are shown, of those in which the runs differ.
        more_settings: This is the number of the others.
    """

    beside: dict[str, str]
    settings: Sequence[str]
    more_settings: int
    standings: list[Standing]


def leaderboard(
    view: View, runs: Sequence[Model | OverallModel], most_settings: int | None = None
) -> Leaderboard:
    """Describe the leaderboard of these runs."""
    evaluation, sweep = view.evaluation, view.review.sweep
    varying, info = (sweep.varying, sweep.info) if sweep else ((), {})
    settings = varying[:most_settings]
    beside = _beside(view) if isinstance(view, Excerpt) else {}

    def standing(run: Model | OverallModel) -> Standing:
        comparison = evaluation.comparisons.get(run.name)
        metrics = run.metrics if isinstance(run, Model) else {}
        return Standing(
            run=run,
            is_tied=view.is_tied(run),
            repeats=len(run.repeats) if isinstance(run, Model) else run.repeats,
            score=evaluation.metric.unit.write(run.headline.value),
            interval=interval(run.headline, evaluation.metric),
            change=comparison.headline if comparison else None,
            outcome=comparison.outcome if comparison else "baseline",
            beside={name: text.percent(metrics[name].value) for name in beside},
            settings={name: info.get(run.name, {}).get(name) for name in settings},
        )

    return Leaderboard(
        beside=beside,
        settings=settings,
        more_settings=len(varying) - len(settings),
        standings=list(map(standing, runs)),
    )


def _beside(view: Excerpt) -> dict[str, str]:
    headings = dict(view.evaluation.kind.beside)
    if view.has_invalid:
        headings["invalid_share"] = "Invalid"
    headings.pop(view.evaluation.metric.name, None)
    return headings
