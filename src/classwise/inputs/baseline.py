"""Which run the others are compared with."""

from collections.abc import Sequence

from classwise.errors import InputError
from classwise.options import Options, suggestion
from classwise.text import listed, quoted

USUAL_NAMES = ("main", "master", "baseline", "prod", "production")


def choose_baseline(runs: Sequence[str], options: Options) -> str:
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
