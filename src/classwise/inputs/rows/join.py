"""Finding each row of one sheet in the others: by id where both have ids, else by position."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from classwise.errors import InputError
from classwise.inputs.columns.names import is_unnamed
from classwise.inputs.predictions import Note
from classwise.inputs.sheet import Sheet
from classwise.inputs.tables.indexes import check_same_order
from classwise.inputs.tables.keys import Keys
from classwise.metrics.counts import Codes, Flags
from classwise.options import Options
from classwise.text import amount, code, counted, listed, quoted, shorten

LEFT_OUT = "Some rows were left out."


def examples(sheet: Sheet, rows: Flags) -> str:
    return "first: " + ", ".join(shorten(sheet.name_row(r), 60) for r in np.flatnonzero(rows)[:3])


def with_sound_ids(sheet: Sheet, options: Options, notes: list[Note]) -> Sheet:
    if sheet.ids is None:
        return sheet
    keys = sheet.ids.keys
    if keys.empty.any():
        raise InputError(
            f"{sheet.origin}: row {keys.empty.argmax() + 1:,} has "
            f"no id in {quoted(sheet.ids.name)}",
            "fill it in, or give --no-id to pair rows by position",
        )
    if keys.unique:
        return sheet
    repeated = keys.repeated()
    if not options.drop_duplicates:
        raise InputError(
            f"{sheet.origin} has {counted(repeated.sum(), 'row')} whose id an earlier row has "
            f"({examples(sheet, repeated)})",
            "--drop-duplicates keeps the first of each; --id-column twice makes a longer key; "
            "--no-id ignores ids; --repeats takes a folder's files as repeats of one run",
        )
    message = (
        f"{counted(repeated.sum(), 'row')} of {code(sheet.origin)} repeated an id; "
        "the first was kept."
    )
    notes.append(Note("rows-left-out", LEFT_OUT, message))
    return sheet.take(np.flatnonzero(~repeated))


def join(
    reference: Sheet, others: Sequence[Sheet], options: Options, notes: list[Note]
) -> tuple[Sheet, list[tuple[Sheet, Flags | None]]]:
    """The reference's rows that count; and each other sheet in their order, with those it has."""
    by_id = [sheet for sheet in others if sheet.ids and reference.ids]
    _check_positions(
        reference, [sheet for sheet in others if not (sheet.ids and reference.ids)], notes
    )
    located = iter(reference.ids.keys.locate([_keys(s) for s in by_id]) if reference.ids else [])
    places = [next(located) if sheet.ids and reference.ids else None for sheet in others]

    kept = np.ones(reference.size, bool)
    for sheet, rows in zip(others, places, strict=True):
        if rows is not None:
            _check_restarted_index(reference, sheet)
            kept &= _rows_that_count(reference, sheet, rows, options, notes)
    if not kept.any():
        raise InputError("no id is in every run")
    if not kept.all():
        shared = np.flatnonzero(kept)
        reference = reference.take(shared)
        places = [shared if rows is None else rows[shared] for rows in places]
    return reference, [
        (sheet, None) if rows is None else (replace(sheet, ids=None).take(rows), rows >= 0)
        for sheet, rows in zip(others, places, strict=True)
    ]


def _keys(sheet: Sheet) -> Keys:
    assert sheet.ids is not None
    return sheet.ids.keys


def _check_positions(reference: Sheet, others: list[Sheet], notes: list[Note]) -> None:
    if not others:
        return
    for sheet in others:
        if sheet.size != reference.size:
            off_by_one = abs(sheet.size - reference.size) == 1
            doubt = off_by_one and (sheet.header_doubt or reference.header_doubt)
            raise InputError(
                f"{sheet.origin} has {counted(sheet.size, 'row')} and {reference.origin} has "
                f"{reference.size:,}, with no ids to match them by",
                "if a first line is a header, give --header" if doubt else "save an id in both",
            )
    check_same_order({sheet.origin: sheet.index for sheet in [reference, *others]})
    with_ids = [sheet for sheet in others if sheet.ids and not sheet.ids.is_index]
    for sheet in with_ids[1:]:
        if not _keys(sheet).same_as(_keys(with_ids[0])):
            raise InputError(
                f"{with_ids[0].origin} and {sheet.origin} list different ids or orders, and "
                f"{reference.origin} has no ids to say which is its own",
                "add ids to it, or give --no-id if the positions are right",
            )
    origins = listed([sheet.origin for sheet in [reference, *others]], code)
    message = (
        f"With no ids to join on, the rows of {origins} were taken to be in one order. "
        f"If a column is an id, give {code('--id-column')}."
    )
    notes.append(Note("matched-by-position", "Rows were paired by position.", message))


def _check_restarted_index(reference: Sheet, sheet: Sheet) -> None:
    """One side numbers its rows afresh, while the other kept its numbers through a shuffle."""
    sides = [side.ids for side in (reference, sheet) if side.ids]
    if reference.answers or not any(ids.is_index for ids in sides):
        return  # where both hold the truth, a wrong join shows as truth that differs
    starts = (0, 1) if any(is_unnamed(ids.name) and ids.is_index for ids in sides) else (0,)
    fresh = [any(ids.keys.counts_from(start) for start in starts) for ids in sides]
    if fresh[0] != fresh[1]:
        counting, other = (reference, sheet) if fresh[0] else (sheet, reference)
        raise InputError(
            f"the index in {counting.origin} just counts its rows, but the one in {other.origin} "
            "does not, so the two may not name the same rows",
            "--no-id pairs the rows by position; --id-column joins on the index all the same",
        )


def _rows_that_count(
    reference: Sheet, sheet: Sheet, rows: Codes, options: Options, notes: list[Note]
) -> Flags:
    """Apply --missing. A row that is left out anyway, for its truth, is never missed."""
    present = rows >= 0
    missing = ~present & (reference.true_codes >= 0)
    extra = np.zeros(sheet.size, bool)
    if present.sum() < sheet.size:
        extra = np.ones(sheet.size, bool) if sheet.truth is None else sheet.truth.codes >= 0
        extra[rows[present]] = False
    if not present.any():
        raise InputError(
            f"{sheet.origin} (ids such as {quoted(sheet.name_row(0))}) and {reference.origin} "
            f"(such as {quoted(reference.name_row(0))}) have no id in common",
            "--id-column chooses another column; --no-id pairs by position; --unpaired scores "
            "different test sets",
        )
    if options.missing == "error" and (missing.any() or extra.any()):
        raise _mismatch(reference, missing, sheet, extra)

    ours, theirs = code(reference.origin), code(sheet.origin)
    if extra.any():
        message = f"{ours} lacks {counted(extra.sum(), 'id')} of {theirs}."
        notes.append(Note("rows-left-out", LEFT_OUT, message, grave=True))
    if missing.any():
        lack = f"{theirs} lacks {amount(missing.sum())} of the {reference.size:,} ids in {ours}"
        if options.missing == "drop":
            notes.append(
                Note("rows-left-out", LEFT_OUT, f"{lack}, so no run is scored on them.", grave=True)
            )
            return present
        title = "Missing predictions count as mistakes."
        notes.append(Note("missing-predictions", title, f"{lack}.", grave=True))
    return np.ones(reference.size, bool)


def _mismatch(reference: Sheet, missing: Flags, sheet: Sheet, extra: Flags) -> InputError:
    lacks = (
        f"no prediction for {missing.sum():,} of the {reference.size:,} ids in {reference.origin} "
        f"({examples(reference, missing)})"
    )
    adds = f"{counted(extra.sum(), 'id')} that {reference.origin} lacks ({examples(sheet, extra)})"
    faults = [text for text, rows in ((lacks, missing), (adds, extra)) if rows.any()]
    return InputError(
        f"{sheet.origin} has {', and '.join(faults)}",
        "--missing drop scores only the shared rows; --missing wrong counts a missing prediction "
        "as a mistake",
    )
