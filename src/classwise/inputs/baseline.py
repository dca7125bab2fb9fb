"""Chooses the baselines, and the runs that are compared with each of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from classwise.errors import InputError
from classwise.inputs.describe import Part
from classwise.inputs.names import Role
from classwise.inputs.rows.rows import Rows
from classwise.inputs.sources.source import check_run_count
from classwise.options import Options, suggestion
from classwise.text import listed, quoted

USUAL_NAMES = ("main", "master", "baseline", "prod", "production")


@dataclass(frozen=True, kw_only=True)
class Lineup:
    """A lineup is one baseline and all the candidates.

    Attributes:
        names: These are its runs, in the order in which they were given.
        runs: These are their rows, the baseline's first.
    """

    baseline: str
    names: list[str]
    runs: list[Rows]


def lineups(
    runs: Sequence[Rows], truth: Rows | None, parts: Sequence[Part], options: Options
) -> Iterator[Lineup]:
    """Set each baseline apart, so that rows which one lacks still count against the others."""
    names = list(dict.fromkeys(name for part in parts for name in part.runs))
    check_runs(names, options)
    named = (_named_run(name, names, parts, options) for name in options.baseline)
    baselines = list(dict.fromkeys(named)) or [choose_baseline(names, options)]
    if len(baselines) == len(names) > 1:
        raise InputError("every run is a baseline, so there is no candidate")
    for baseline in baselines:
        others = set(baselines) - {baseline}
        kept = [
            replace(rows, answers=answers)
            for rows in runs
            if (answers := tuple(own for own in rows.answers if own.run not in others))
        ]
        _check_nothing_lost(runs, [*kept, *filter(None, [truth])], baseline)
        yield Lineup(
            baseline=baseline,
            names=[name for name in names if name not in others],
            runs=sorted(kept, key=lambda rows: baseline not in rows.runs),
        )


def check_runs(runs: Sequence[str], options: Options) -> None:
    """Refuse too many runs, and a threshold for one that is not there."""
    check_run_count(len(runs))
    for name in options.thresholds().keys() - {"", *runs}:
        raise InputError(
            f"--threshold names {quoted(name)}, which is not a run", suggestion(name, runs)
        )


def choose_baseline(runs: Sequence[str], options: Options) -> str:
    """Take the run that is named as the baseline, or has a usual name, or else the first."""
    if options.baseline:
        return _named_run(options.baseline[-1], runs, [], options)
    usual = [run for name in USUAL_NAMES for run in runs if run.casefold() == name]
    # A glob may have chosen the first run, and a gate that faces the wrong way passes a regression.
    if options.has_gate and len(runs) > 1 and len(usual) != 1:
        raise InputError(
            f"a gate must know which run is the baseline: {listed(usual or runs, quoted)}",
            "name it with --baseline",
        )
    return (usual or runs)[0]


def _named_run(name: str, runs: Sequence[str], parts: Sequence[Part], options: Options) -> str:
    """Find a baseline's run. A file from Git may give it another name, as `pred_svm` does."""
    own = [part for part in parts if part.read.source.name == name and name not in runs]
    held = list(dict.fromkeys(run for part in own for run in part.runs))
    if len(held) > 1:
        raise InputError(
            f"{own[0].read.source.origin} holds several runs ({listed(held, quoted)}), "
            "and a baseline is one",
            "--prediction-column chooses a column",
        )
    if not held and name not in runs:
        raise InputError(f"--baseline {quoted(name)} is not a run", suggestion(name, runs))
    return held[0] if held else name


def _check_nothing_lost(runs: Sequence[Rows], kept: Sequence[Rows], baseline: str) -> None:
    """Refuse to compare without the weights, groups or slices that only another baseline has."""

    def facts(rows: Rows) -> set[str]:
        has = {"weights": Role.WEIGHT in rows.numbers, "groups": rows.groups is not None}
        return {*filter(has.get, has), *(f"slice {quoted(name)}" for name in rows.slices)}

    for rows in runs:
        if lost := facts(rows).difference(*map(facts, kept)):
            raise InputError(
                f"only {rows.origin} gives the {min(lost)}, "
                f"which the comparison with {quoted(baseline)} needs too",
                "save that column with the candidate, or in the --truth file",
            )
