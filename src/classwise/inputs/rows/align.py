"""Sheets that describe the same rows become one, which pairs their runs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from classwise.errors import InputError
from classwise.inputs.columns.ids import settle_guessed_ids, settle_guesses_among
from classwise.inputs.labels.vocabulary import EMPTY, IGNORED, Vocabulary
from classwise.inputs.predictions import Note
from classwise.inputs.rows.join import LEFT_OUT, examples, join, with_sound_ids
from classwise.inputs.sheet import COUNT, GROUP, WEIGHT, Sheet
from classwise.metrics.counts import Flags
from classwise.options import Options
from classwise.text import code, counted, label, listed, plain, quoted


def align(
    runs: Sequence[Sheet], truth: Sheet | None, vocabulary: Vocabulary, notes: list[Note]
) -> list[Sheet]:
    """`runs` starts with the baseline, whose rows are the reference without a truth file."""
    options = vocabulary.options
    if truth:
        truth, runs = settle_guessed_ids(truth, runs)
    else:
        runs = settle_guesses_among(runs, notes)
    if options.drop_duplicates and not any(sheet and sheet.ids for sheet in [truth, *runs]):
        raise InputError("--drop-duplicates needs ids, and there are none", "name --id-column")
    truth = truth and with_sound_ids(truth, options, notes)
    runs = [with_sound_ids(sheet, options, notes) for sheet in runs]
    if not options.unpaired:
        return _pair(runs, truth, vocabulary, options, notes)

    apart: dict[str, list[Sheet]] = defaultdict(list)
    for sheet in runs:
        for answer in sheet.answers:
            apart[answer.run].append(replace(sheet, answers=(answer,)))
    if truth and options.missing == "error":  # each run may cover its own part of the truth
        options = replace(options, missing="drop")
    return [
        pair for own in apart.values() for pair in _pair(own, truth, vocabulary, options, notes)
    ]


def _pair(
    runs: Sequence[Sheet],
    truth: Sheet | None,
    vocabulary: Vocabulary,
    options: Options,
    notes: list[Note],
) -> list[Sheet]:
    if truth:
        return [_scored_rows(_merge(truth, runs, options, notes), vocabulary, notes)]
    sheets = [sheet for sheet in runs if not sheet.ids]
    if with_ids := [sheet for sheet in runs if sheet.ids]:
        joined = _merge(with_ids[0], with_ids[1:], options, notes)
        sheets.insert(0 if runs[0].ids else 1, joined)

    alike: list[list[Sheet]] = []
    for sheet in (_scored_rows(sheet, vocabulary, notes) for sheet in sheets):
        home = next((same for same in alike if _in_one_order(same[0], sheet)), None)
        if home is None:
            alike.append([sheet])
        else:
            home.append(sheet)
    return [_merge(same[0], same[1:], options, notes) for same in alike]


def _in_one_order(one: Sheet, other: Sheet) -> bool:
    """Two counted tables may list the same truth, but their rows are not the same rows."""
    if COUNT in one.numbers or COUNT in other.numbers:
        return False
    return np.array_equal(one.true_codes, other.true_codes)


def _merge(reference: Sheet, others: Sequence[Sheet], options: Options, notes: list[Note]) -> Sheet:
    is_truth_file, ids = not reference.answers, [sheet.ids for sheet in others]
    merged, placed = join(reference, others, options, notes)
    for (sheet, present), own_ids in zip(placed, ids, strict=True):
        by_id = bool(own_ids and reference.ids)
        _check_truth(merged, sheet, present, is_truth_file and by_id, notes)
        _check_facts(merged, sheet, present)
        merged = replace(
            merged,
            answers=merged.answers + sheet.answers,
            ids=merged.ids or sheet.ids,
            numbers=sheet.numbers | merged.numbers,
            tags=sheet.tags | merged.tags,
        )
    return merged


def _check_truth(
    reference: Sheet, sheet: Sheet, present: Flags | None, may_relabel: bool, notes: list[Note]
) -> None:
    if sheet.truth is None:
        return
    differs = _where_present(reference.true_codes != sheet.truth.codes, present)
    if not differs.any():
        return
    rows = counted(differs.sum(), "row")
    if may_relabel:
        message = (
            f"{rows} of {code(sheet.origin)} got another true label from {code(reference.origin)}."
        )
        notes.append(Note("relabelled", "Some true labels have changed.", message))
        return
    first = differs.argmax()
    texts = [
        sheet.truth.values[c] if c >= 0 else ""
        for c in (reference.true_codes[first], sheet.truth.codes[first])
    ]
    raise InputError(
        f"{reference.origin} and {sheet.origin} disagree on the true label of {rows} "
        f"({examples(reference, differs)}; {quoted(texts[0])} against {quoted(texts[1])})",
        "--truth FILE says whose labels win, and may be one of the runs; --no-id ignores ids that "
        "do not name the same rows"
        if reference.answers
        else "the rows may be in another order: save an id in both, or remove the run's own truth",
    )


def _check_facts(reference: Sheet, sheet: Sheet, present: Flags | None) -> None:
    """Weights, groups and slices belong to the rows: files that have them must agree."""
    ours, theirs = (
        side.numbers | {name: keys.fingerprints for name, keys in side.tags.items()}
        for side in (reference, sheet)
    )
    for name, values in theirs.items():
        if name not in ours:
            if present is not None and not present.all():
                raise InputError(
                    f"only {sheet.origin} gives the {name}, and it lacks some rows",
                    "give --missing drop",
                )
            continue
        # A weight that one tool saved with fewer digits is still the same weight.
        same = np.isclose(ours[name], values, 1e-5, 0) if name == WEIGHT else ours[name] == values
        if (differs := _where_present(~same, present)).any():
            raise InputError(
                f"{reference.origin} and {sheet.origin} disagree on the {name} of "
                f"{counted(differs.sum(), 'row')} ({examples(reference, differs)})",
                "--group-column none takes the rows as independent"
                if name == GROUP
                else "it belongs to the test row, so it must be the same in every file",
            )


def _where_present(rows: Flags, present: Flags | None) -> Flags:
    return rows if present is None else rows & present


def _scored_rows(sheet: Sheet, vocabulary: Vocabulary, notes: list[Note]) -> Sheet:
    """Without the rows whose truth is empty, ignored or not declared, or that count for none."""
    truth, counts = sheet.true_codes, sheet.numbers.get(COUNT)
    ignored = listed(vocabulary.options.ignore_label, label)
    reasons = {"with no true label": truth == EMPTY, f"labelled {ignored}": truth == IGNORED}
    if vocabulary.declared:
        undeclared = (truth >= 0) & ~np.isin(truth, vocabulary.declared)
        reasons[f"of classes that {code('--label')} does not name"] = undeclared

    left_out = np.zeros(sheet.size, bool) if counts is None else counts == 0
    for reason, rows in reasons.items():
        if number := rows.sum() if counts is None else counts[rows].sum():
            message = f"The numbers are without {counted(number, 'row')} {reason}."
            notes.append(Note("rows-left-out", LEFT_OUT, message))
        left_out |= rows
    if left_out.all():
        why = [plain(reason) for reason, rows in reasons.items() if rows.any()] or [
            "with a count of 0"
        ]
        raise InputError(f"{sheet.origin} has no rows to score: it has only rows {listed(why)}")
    return sheet.take(np.flatnonzero(~left_out)) if left_out.any() else sheet
