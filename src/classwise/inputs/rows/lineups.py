"""Chooses the baselines, and the runs that are compared with each of them."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.names import Role
from classwise.inputs.rows.rows import Rows
from classwise.inputs.schema.describe import Part
from classwise.inputs.sources.source import check_run_count
from classwise.options import USUAL_BASELINES, Options
from classwise.text import listed, quoted, suggestion


class Lineup(Struct, frozen=True, kw_only=True):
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
    _check_runs(names, options)
    if options.against:
        _check_lone_runs(parts, options.baseline)
    baselines = choose_baselines(names, options)
    for baseline in baselines:
        others = set(baselines) - {baseline}
        kept = [
            replace(rows, answers=answers)
            for rows in runs
            if (answers := tuple(own for own in rows.answers if own.run not in others))
        ]
        _check_nothing_lost(runs, [*kept, truth] if truth else kept, baseline)
        yield Lineup(
            baseline=baseline,
            names=[name for name in names if name not in others],
            runs=sorted(kept, key=lambda rows: baseline not in rows.runs),
        )


def choose_baselines(runs: Sequence[str], options: Options) -> list[str]:
    """Take the runs that are named as baselines, or else the usual one."""
    for name in options.baseline:
        if name not in runs:
            raise InputError(f"--baseline {quoted(name)} is not a run", suggestion(name, runs))
    baselines = list(dict.fromkeys(options.baseline)) or [_usual_baseline(runs, options)]
    if len(baselines) == len(runs) > 1:
        raise InputError("every run is a baseline, so there is no candidate")
    return baselines


def _check_runs(runs: Sequence[str], options: Options) -> None:
    """Refuse too many runs, and a threshold for one that is not there."""
    check_run_count(len(runs))
    for name in options.thresholds().keys() - {"", *runs}:
        raise InputError(
            f"--threshold names {quoted(name)}, which is not a run", suggestion(name, runs)
        )


def _usual_baseline(runs: Sequence[str], options: Options) -> str:
    """Take the run that has a usual name, or else the first."""
    usual = [run for name in USUAL_BASELINES for run in runs if run.casefold() == name]
    # A glob may have chosen the first run, and a gate that faces the wrong way passes a regression.
    # With --against, no baseline is left only on a first pull request, where every run is gated.
    if options.has_gate and len(runs) > 1 and len(usual) != 1 and not options.against:
        raise InputError(
            f"a gate must know which run is the baseline: {listed(usual or runs, quoted)}",
            "name it with --baseline",
        )
    return (usual or runs)[0]


def _check_lone_runs(parts: Sequence[Part], baselines: Sequence[str]) -> None:
    """Refuse a baseline's file from Git that holds several models."""
    for part in parts:
        source = part.read.source
        if source.name in baselines and part.runs != [source.name]:
            raise InputError(
                f"{source.origin} holds several runs, and a baseline is one",
                "--prediction-column chooses one column; or save each run in a file of its own",
            )


def _check_nothing_lost(runs: Sequence[Rows], kept: Sequence[Rows], baseline: str) -> None:
    """Refuse to compare without the weights, groups or slices that only another baseline has."""
    for rows in runs:
        if lost := set(rows.facts).difference([Role.COUNT], *(own.facts for own in kept)):
            raise InputError(
                f"only {rows.origin} gives each row's {min(lost)}, "
                f"which the comparison with {quoted(baseline)} needs too",
                "save that column with the candidate, or in the --truth file",
            )
