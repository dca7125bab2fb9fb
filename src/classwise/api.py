"""Joins the steps of a review, as `compare()`."""

from typing import Any

from classwise.errors import InputError
from classwise.inputs.load import load_engine, load_sources
from classwise.inputs.past import Past
from classwise.inputs.predictions import Note
from classwise.inputs.readers.content import read_text
from classwise.inputs.readers.engine_frames import engine_name
from classwise.inputs.run_info import RunInfo
from classwise.inputs.sets import ONLY, TestSets
from classwise.inputs.side_files.configuration import Configuration
from classwise.inputs.sources.arguments import find_sources, input_files
from classwise.inputs.sources.arrays import Arrays, separate_arrays
from classwise.inputs.sources.source import Source
from classwise.options import Options, as_keywords
from classwise.outputs import check_output
from classwise.report import Report
from classwise.review.build import build_review
from classwise.review.results.review import Cover
from classwise.review.rows.answers import EveryRow
from classwise.review.terms import read_terms


def compare(runs: Any, **options: Any) -> Report:
    """Review one or more models' predictions, and compare each candidate with the baseline.

    `runs` is a path, a list of paths, one frame with a column for each model, or a mapping from
    names to paths, frames, arrays or lists. The keywords are the options of `classwise report`,
    with `_` for `-`. Bad input raises `InputError`; a failed gate sets `Report.passed` instead.

    >>> truth = ["ok"] * 90 + ["fault"] * 10
    >>> report = compare({"main": ["ok"] * 100, "new": truth}, truth=truth)
    >>> report.leaderboard["balanced_accuracy"].to_dict()
    {'new': 1.0, 'main': 0.5}
    >>> report.verdict
    'new beats main by 50.0 points, and no class is clearly worse'
    """
    try:
        return review(runs, options)
    except InputError as error:
        error.hint = error.hint and error.hint + as_keywords(error.hint)
        raise


def review(
    runs: Any, options: dict[str, Any], configuration: Configuration | None = None
) -> Report:
    """Do the work of `compare()`. The command also says which file its options came from."""
    options, arrays = separate_arrays(options)
    settings = Options.of(options)
    terms = read_terms(settings)
    runs, logged, notes = _from_mlflow(runs, settings)
    sources = [] if engine_name(runs) else find_sources(runs, settings)
    inputs = input_files(sources, settings)
    formats = {path: check_output(path, inputs) for path in settings.output}
    cover = _cover(settings)

    sets, past = _load(runs, sources, settings, arrays, terms.scopes, configuration)
    names = next(iter(sets.values())).every_run
    info = _run_info(settings, names, logged | past.info)
    result = build_review(sets, past, info, notes, terms, settings, cover)
    report = Report(result, settings, inputs, {name: EveryRow.of(sets[name]) for name in sets})
    # The PDF comes last: it alone needs a library that the machine may lack.
    for path in sorted(formats, key=lambda path: formats[path] == "pdf"):
        report.save(path)
    return report


def _from_mlflow(runs: Any, options: Options) -> tuple[Any, RunInfo, list[Note]]:
    if options.mlflow is None:
        return runs, {}, []
    from classwise.inputs.sources.mlflow import fetch_experiment

    experiment = fetch_experiment(options.mlflow, runs, is_gated=options.has_gate)
    return experiment.runs, experiment.info, list(experiment.notes)


def _load(
    runs: Any,
    sources: list[Source],
    options: Options,
    arrays: Arrays,
    scopes: list[str],
    configuration: Configuration | None,
) -> tuple[TestSets, Past]:
    if options.against:
        from classwise.inputs.against.load import load_against  # Most reviews never ask Git.

        return load_against(runs, sources, options, arrays, scopes, configuration)
    if not sources:
        return {ONLY: load_engine(runs, options, arrays, scopes)}, Past()
    if options.has_test_sets:
        from classwise.inputs.suite.load import load_sets

        return load_sets(sources, options, arrays, scopes), Past()
    return {ONLY: load_sources(sources, options, arrays, scopes)}, Past()


def _run_info(options: Options, runs: list[str], known: RunInfo) -> RunInfo:
    """Give these runs' settings: those that are `known` already, and over them the table's."""
    given: RunInfo = {}
    if options.run_info is not None:
        from classwise.inputs.side_files.run_info import read_run_info

        given = read_run_info(options, runs)
    return {run: own for run in runs if (own := known.get(run, {}) | given.get(run, {}))}


def _cover(options: Options) -> Cover:
    notes = options.notes
    return Cover(
        title=options.title,
        notes=read_text(notes, options.encoding) if notes else None,
        notes_are_markdown=bool(notes and notes.suffix.lower() in (".md", ".markdown")),
        meta=options.facts(),
        sign_off=options.sign_off,
    )
