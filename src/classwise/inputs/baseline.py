"""The runs that options name: above all the one that the others are compared with."""

from collections.abc import Sequence

from classwise.errors import InputError
from classwise.inputs.sources.source import check_run_count
from classwise.options import Options, suggestion
from classwise.text import listed, quoted

USUAL_NAMES = ("main", "master", "baseline", "prod", "production")


def check_runs(runs: Sequence[str], options: Options) -> None:
    """Refuse too many runs, and a threshold for one that is not there."""
    check_run_count(len(runs))
    for name in options.thresholds().keys() - {"", *runs}:
        raise InputError(
            f"--threshold names {quoted(name)}, which is not a run", suggestion(name, runs)
        )


def choose_baseline(runs: Sequence[str], options: Options) -> str:
    """Take the run that is named as the baseline, or has a usual name, or else the first."""
    if options.baseline is not None:
        if options.baseline not in runs:
            raise InputError(
                f"--baseline {quoted(options.baseline)} is not a run",
                suggestion(options.baseline, runs),
            )
        return options.baseline
    usual = [run for name in USUAL_NAMES for run in runs if run.casefold() == name]
    # A glob may have chosen the first run, and a gate that faces the wrong way passes a regression.
    if options.has_gate and len(runs) > 1 and len(usual) != 1:
        raise InputError(
            f"a gate must know which run is the baseline: {listed(usual or runs, quoted)}",
            "name it with --baseline",
        )
    return (usual or runs)[0]
