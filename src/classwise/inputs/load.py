"""The five stages, in order."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from classwise.errors import InputError
from classwise.inputs.baseline import choose_baseline
from classwise.inputs.columns.roles import MOST_CLASSES
from classwise.inputs.costs import arrange_costs
from classwise.inputs.labels.checks import check_filler, check_headers, check_predictions
from classwise.inputs.labels.from_scores import Decider
from classwise.inputs.labels.names_file import read_label_names
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.predictions import Note, Predictions
from classwise.inputs.reading import Reading, read_cost_matrix, read_sources
from classwise.inputs.rows.align import align
from classwise.inputs.rows.samples import make_samples, order_labels
from classwise.inputs.sheet import Sheet
from classwise.inputs.sources import Source, check_run_count
from classwise.inputs.tables.column import clean
from classwise.options import Options, suggestion
from classwise.text import code, label, listed, quoted

log = logging.getLogger("classwise")


def load_sources(sources: Sequence[Source], options: Options) -> Predictions:
    label_names = read_label_names(options)
    return load_reading(read_sources(sources, options, label_names), options, label_names)


def load_engine(frame: Any, options: Options) -> Predictions:
    from classwise.inputs.engines import read_engine  # narwhals is slow to import

    label_names = read_label_names(options)
    return load_reading(read_engine(frame, options, label_names), options, label_names)


def load_reading(reading: Reading, options: Options, label_names: dict[str, str]) -> Predictions:
    log.info("Matching rows")
    notes = list(reading.notes)
    runs = list(dict.fromkeys(name for record in reading.inputs for name in record.runs))
    _check_runs(runs, options)
    baseline = choose_baseline(runs, options)
    ordered = sorted(reading.runs, key=lambda s: all(a.run != baseline for a in s.answers))

    vocabulary, truth, sheets = _encode(ordered, reading.truth, options, label_names, notes)
    sheets = align(sheets, truth, vocabulary, notes)
    for sheet in sheets:
        for answer in sheet.answers:
            check_predictions(sheet, answer, vocabulary)
    classes, strays, places = order_labels(sheets, vocabulary)
    samples, slice_values = make_samples(sheets, places, baseline, options, notes)

    def find_class(text: str) -> int | None:
        found = vocabulary.find(vocabulary.declared_name(clean(text)))
        return int(places[found]) if found is not None and places[found] < len(classes) else None

    predictions = Predictions(
        np.array(classes, object),
        strays,
        samples,
        runs,
        baseline,
        slice_values,
        find_class,
        inputs=tuple(reading.inputs),
        notes=tuple(dict.fromkeys(notes)),
    )
    if options.costs is None:
        return predictions
    matrix, files = read_cost_matrix(options)
    return replace(
        predictions, costs=arrange_costs(matrix, predictions), inputs=(*reading.inputs, *files)
    )


def _check_runs(runs: list[str], options: Options) -> None:
    check_run_count(len(runs))
    for name in options.thresholds():
        if name and name not in runs:
            raise InputError(
                f"--threshold names {quoted(name)}, which is not a run", suggestion(name, runs)
            )


def _encode(
    runs: list[Sheet],
    truth: Sheet | None,
    options: Options,
    label_names: dict[str, str],
    notes: list[Note],
) -> tuple[Vocabulary, Sheet | None, list[Sheet]]:
    every = [truth, *runs] if truth else runs
    check_headers(every)
    teachers = [
        (sheet.origin, sheet.truth) for sheet in ([truth] if truth else runs) if sheet.truth
    ]
    vocabulary = Vocabulary.of(teachers, options, label_names)
    if vocabulary.known > MOST_CLASSES:
        raise InputError(
            f"there are {vocabulary.known:,} true classes, and the limit is {MOST_CLASSES:,}"
        )
    if not vocabulary.known:
        raise InputError(
            f"{every[0].origin} has no rows to score: every true label is empty or ignored"
        )
    every = [replace(s, truth=s.truth and vocabulary.encode_truth(s.truth)) for s in every]

    decider = Decider(vocabulary, every[0].true_codes, notes)
    decider.check_positive()
    every = [
        replace(sheet, answers=tuple(decider.decide(a, sheet.origin) for a in sheet.answers))
        for sheet in every
    ]
    check_filler(every, vocabulary)
    if respelt := list(vocabulary.respellings.items()):
        pairs = listed(respelt, lambda pair: f"{code(pair[0])} as {label(pair[1])}")
        message = f"Read {pairs}. {code('--match exact')} takes every label as it stands."
        notes.append(Note("labels-matched", "Labels were matched across spellings.", message))
    return (vocabulary, every[0], every[1:]) if truth else (vocabulary, None, every)
