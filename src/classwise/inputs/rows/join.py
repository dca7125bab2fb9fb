"""Finding each row of one table in the others: by id where both have ids, else by position."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.predictions import Note
from classwise.inputs.rows.rows import Rows
from classwise.inputs.table.indexes import check_indexes
from classwise.metrics.counts import Codes, Flags
from classwise.options import Options
from classwise.text import amount, code, counted, folded


def join(
    reference: Rows, others: Sequence[Rows], options: Options
) -> tuple[Rows, list[tuple[Rows, Flags | None]]]:
    """Give the reference's rows that count; and each other's in their order, with those it has."""
    by_position = [rows for rows in others if not (rows.ids and reference.ids)]
    notes = [_check_positions(reference, by_position)] if by_position else []
    located = iter(reference.ids.locate([r.ids for r in others if r.ids]) if reference.ids else [])
    places = [next(located) if rows.ids and reference.ids else None for rows in others]

    kept = np.ones(reference.size, bool)
    for rows, found in zip(others, places, strict=True):
        if found is not None and (rows.size != reference.size or found.min() < 0):
            notes += _check_missing(reference, rows, found, options)
            kept &= (found >= 0) | (options.missing != "drop")
    if not kept.any():
        raise InputError("no id is in every run")
    if not kept.all():
        shared = np.flatnonzero(kept)
        reference = reference.take(shared)
        places = [shared if found is None else found[shared] for found in places]
    return reference.noting(*notes), [
        (rows, None) if found is None else (replace(rows, ids=None).take(found), found >= 0)
        for rows, found in zip(others, places, strict=True)
    ]


def _check_positions(reference: Rows, others: list[Rows]) -> Note:
    for rows in others:
        if rows.size != reference.size:
            longer = max(rows, reference, key=lambda side: side.size)
            is_header = abs(rows.size - reference.size) == 1 and longer.table.may_have_header
            raise InputError(
                f"{rows.origin} has {counted(rows.size, 'row')} and {reference.origin} has "
                f"{reference.size:,}, with no ids to match them by",
                "if a first line is a header, give --header" if is_header else "save an id in both",
            )
    check_indexes({rows.origin: rows.table.index for rows in [reference, *others]})
    with_ids = [(r.origin, r.ids) for r in others if r.ids and not r.answers[0].schema.has_index]
    for origin, ids in with_ids[1:]:
        if not ids.same_as(with_ids[0][1]):
            raise InputError(
                f"{with_ids[0][0]} and {origin} list different ids or orders, and "
                f"{reference.origin} has no ids to say which is its own",
                "add ids to it, or give --no-id if the positions are right",
            )
    origins = folded([rows.origin for rows in [reference, *others]], code)
    message = (
        f"With no ids to join on, the rows of {origins} were taken to be in one order. "
        f"If a column is an id, give {code('--id-column')}."
    )
    return Note("matched-by-position", "Rows were paired by position.", message)


def _check_missing(reference: Rows, rows: Rows, found: Codes, options: Options) -> Iterator[Note]:
    """Apply --missing. A row that is left out anyway, for its truth, is never missed."""
    present = found >= 0
    missing = ~present & (reference.true_codes >= 0)
    extra = np.zeros(rows.size, bool)
    if present.sum() < rows.size:
        extra = np.ones(rows.size, bool) if rows.truth is None else rows.truth >= 0
        extra[found[present]] = False
    if not present.any():
        raise InputError(
            f"{rows.origin} ({rows.examples(extra)}) and {reference.origin} "
            f"({reference.examples(~present)}) have no id in common",
            "--id-column chooses another column; --no-id pairs by position; --unpaired scores "
            "different test sets",
        )
    if options.missing == "error" and (missing.any() or extra.any()):
        faults = []
        if missing.any():
            faults.append(
                f"no prediction for {missing.sum():,} of the {reference.size:,} ids in "
                f"{reference.origin} ({reference.examples(missing)})"
            )
        if extra.any():
            ids = counted(extra.sum(), "id")
            faults.append(f"{ids} that {reference.origin} lacks ({rows.examples(extra)})")
        raise InputError(
            f"{rows.origin} has {', and '.join(faults)}",
            "--missing wrong counts a missing prediction as a mistake; --missing drop scores only "
            "the shared rows",
        )

    ours, theirs = code(reference.origin), code(rows.origin)
    if extra.any():
        yield Note.rows_left_out(
            f"{ours} lacks {counted(extra.sum(), 'id')} of {theirs}.", grave=True
        )
    lack = f"{theirs} lacks {amount(missing.sum())} of the {reference.size:,} ids in {ours}"
    if missing.any() and options.missing == "drop":
        yield Note.rows_left_out(f"{lack}, so no run is scored on them.", grave=True)
    elif missing.any():
        yield Note(
            "missing-predictions", "Missing predictions count as mistakes.", f"{lack}.", grave=True
        )
