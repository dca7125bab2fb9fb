"""Reads the runs together with their baselines from Git, and their history."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.against.configured import PastOptions, check_same_answers, with_thresholds
from classwise.inputs.against.history import read_history
from classwise.inputs.against.revisions import (
    Revision,
    committed_file,
    find_revisions,
)
from classwise.inputs.against.truth import check_new_truth, with_changes_since
from classwise.inputs.past import Past
from classwise.inputs.run_info import Setting
from classwise.inputs.sets import TestSets
from classwise.inputs.side_files.configuration import Configuration
from classwise.inputs.side_files.run_info import read_run_info
from classwise.inputs.sources.arrays import Arrays
from classwise.inputs.sources.source import Source
from classwise.inputs.suite.load import LackingSetError, load_sets
from classwise.options import USUAL_BASELINES, Options
from classwise.text import quoted


def load_against(
    runs: Any,
    sources: list[Source],
    options: Options,
    arrays: Arrays,
    scopes: Sequence[str],
    configuration: Configuration | None,
) -> tuple[TestSets, Past]:
    """Read the runs, with each revision that has the run as one more baseline."""
    if not sources:
        raise InputError("--against cannot read an engine's rows", "give files or pandas frames")
    if arrays and options.history:
        raise InputError("arrays cannot be matched with past rows", "add them as columns")
    revisions = find_revisions(runs, sources, options)
    _check_usual_names(sources, revisions[0].name, options)
    found = [revision for revision in revisions if revision.sources]
    absent = tuple(revision.name for revision in revisions if not revision.sources)
    named = (*options.baseline, *(revision.name for revision in found))
    baselines = tuple(name for name in named if name not in absent)
    past = PastOptions(now=options, configuration=configuration)
    options = with_thresholds(options, _thresholds(sources, revisions, past))
    options = replace(options, baseline=baselines)
    notes = [note for revision in revisions for note in revision.notes]
    for revision in found:
        notes += check_new_truth(revision, past)
        check_same_answers(revision, options, past)
    sets = _load_together(sources, found, options, arrays, scopes)
    for revision in found:
        sets = with_changes_since(revision, sets, options, past)
    history, gaps = read_history(revisions[0], past, sets) if options.history else (None, [])
    return sets, Past(
        absent=absent,
        has_baseline=bool(baselines),
        notes=(*notes, *gaps),
        info={revision.name: _old_settings(revision, options) for revision in found},
        versions=history,
    )


def _thresholds(
    sources: Sequence[Source], revisions: Sequence[Revision], past: PastOptions
) -> dict[str, float]:
    """Give the runs today's thresholds, and each baseline that of its own revision."""
    old = {
        own.name: past.threshold(own.commit, own.name, own.run) for own in revisions if own.sources
    }
    names = {revision.name for revision in revisions}
    now = {name: x for name, x in past.now.thresholds().items() if name not in names}
    if "" in now and None in old.values():  # A threshold for all would reach that baseline too.
        now = dict.fromkeys((source.name for source in sources), now.pop("")) | now
    return now | {name: x for name, x in old.items() if x is not None}


def _load_together(
    sources: list[Source],
    revisions: Sequence[Revision],
    options: Options,
    arrays: Arrays,
    scopes: Sequence[str],
) -> TestSets:
    committed = [source for revision in revisions for source in revision.sources]
    try:
        return load_sets(sources + committed, options, arrays, scopes)
    except LackingSetError as error:
        if not revisions:
            raise
        raise InputError(
            error.message,
            "keep the test sets as the revision has them, and review a new one apart; or copy the "
            "baseline out (git archive REV PATH | tar -x -C FOLDER), give the copy today's sets, "
            "and pass it as a run with --baseline in place of --against",
        ) from error


def _old_settings(revision: Revision, options: Options) -> dict[str, Setting]:
    """Read the run's line in the `--run-info` of a revision. Without one, a rule on it fails."""
    with suppress(InputError):
        if file := committed_file(revision.commit, options.run_info):
            return read_run_info(replace(options, run_info=file), [revision.run])[revision.run]
    return {}


def _check_usual_names(sources: Sequence[Source], revision: str, options: Options) -> None:
    """Among several runs, one named `prod` could be a baseline or a candidate."""
    names = {source.name for source in sources}
    usual = sorted(name for name in names if name.casefold() in USUAL_BASELINES)
    if usual and len(names) > 1 and options.has_gate and not options.baseline:
        raise InputError(
            f"a gate must know whether {quoted(usual[0])} is a baseline too",
            f"if so, give --baseline {usual[0]}; if it is a candidate, --baseline {revision}",
        )
