"""Tables that describe the same rows become one, which pairs their runs."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from classwise.errors import InputError
from classwise.inputs.labels.vocabulary import EMPTY, IGNORED, Vocabulary
from classwise.inputs.names import Role
from classwise.inputs.predictions import Note
from classwise.inputs.rows.join import join
from classwise.inputs.rows.rows import Fact, Rows
from classwise.inputs.table import spelling
from classwise.inputs.table.column import Labels
from classwise.inputs.table.keys import Keys
from classwise.metrics.counts import Flags, look_up
from classwise.options import Options
from classwise.text import code, counted, folded, label, listed, plain, quoted


def align(runs: Sequence[Rows], truth: Rows | None, vocabulary: Vocabulary) -> list[Rows]:
    """Match the rows. Without a truth file the reference is the first run, the baseline."""
    options = vocabulary.options
    if options.drop_duplicates:
        if not any(rows and rows.ids for rows in [truth, *runs]):
            raise InputError("--drop-duplicates needs ids, and there are none", "name --id-column")
        truth, runs = truth and _without_repeats(truth), [_without_repeats(rows) for rows in runs]
    if not options.unpaired:
        return _pair(runs, truth, vocabulary, options)

    apart: dict[str, list[Rows]] = defaultdict(list)
    for rows in runs:
        for answer in rows.answers:
            apart[answer.run].append(replace(rows, answers=(answer,)))
    if truth and options.missing == "error":  # Each run may cover its own part of the truth.
        options = replace(options, missing="drop")
    return [pair for own in apart.values() for pair in _pair(own, truth, vocabulary, options)]


def _without_repeats(rows: Rows) -> Rows:
    if rows.ids is None or rows.ids.unique:
        return rows
    repeated = rows.ids.repeated()
    lines = f"{counted(repeated.sum(), 'row')} of {code(rows.origin)}"
    note = Note.rows_left_out(f"{lines} repeated an id; the first was kept.")
    return rows.take(np.flatnonzero(~repeated)).noting(note)


def _pair(
    runs: Sequence[Rows], truth: Rows | None, vocabulary: Vocabulary, options: Options
) -> list[Rows]:
    if truth:
        return [_scored_rows(_merge(truth, runs, vocabulary, options), vocabulary)]
    unjoined = [rows for rows in runs if not rows.ids]
    if with_ids := [rows for rows in runs if rows.ids]:
        joined = _merge(with_ids[0], with_ids[1:], vocabulary, options)
        unjoined.insert(0 if runs[0].ids else 1, joined)

    alike: list[list[Rows]] = []
    for rows in (_scored_rows(rows, vocabulary) for rows in unjoined):
        if home := next((same for same in alike if _in_one_order(same[0], rows)), None):
            home.append(rows)
        else:
            alike.append([rows])
    return [_merge(same[0], same[1:], vocabulary, options) for same in alike]


def _in_one_order(one: Rows, other: Rows) -> bool:
    """Two counted tables may list the same truth, but their rows are not the same rows."""
    is_counted = Role.COUNT in one.numbers or Role.COUNT in other.numbers
    return not is_counted and np.array_equal(one.true_codes, other.true_codes)


def _merge(
    reference: Rows, others: Sequence[Rows], vocabulary: Vocabulary, options: Options
) -> Rows:
    merged, placed = join(reference, others, options)
    for (rows, present), unplaced in zip(placed, others, strict=True):
        may_relabel = bool(not reference.answers and reference.ids and unplaced.ids)
        relabelled = _check_truth(merged, rows, present, may_relabel, vocabulary)
        _check_facts(merged, rows, present)
        merged = replace(
            merged,
            tables=merged.tables + rows.tables,
            schemas=merged.schemas + rows.schemas,
            answers=merged.answers + rows.answers,
            ids=merged.ids or rows.ids,
            groups=merged.groups or rows.groups,
            numbers=rows.numbers | merged.numbers,
            slices=rows.slices | merged.slices,
        ).noting(*rows.notes, *relabelled)
    return merged


def _check_truth(
    reference: Rows, rows: Rows, present: Flags | None, may_relabel: bool, vocabulary: Vocabulary
) -> list[Note]:
    if rows.truth is None:
        return []
    differs = _among(reference.true_codes != rows.truth, present)
    if not differs.any():
        return []
    number = counted(differs.sum(), "row")
    if may_relabel:
        message = (
            f"{number} of {code(rows.origin)} got another true label from {code(reference.origin)}."
        )
        return [Note("relabelled", "Some true labels have changed.", message)]
    codes = (side.true_codes[differs.argmax()] for side in (reference, rows))
    ours, theirs = (quoted(vocabulary.spell(int(code))) for code in codes)
    if not reference.answers:
        hint = "the rows may be in another order: save an id in both, or remove the run's own truth"
    elif rows.table.log:
        hint = "if the choices or the samples were shuffled, --unpaired scores each log on its own"
    else:
        hint = (
            "--truth FILE says whose labels win, and may be one of the runs; --no-id ignores ids "
            "that do not name the same rows"
        )
    raise InputError(
        f"{reference.origin} and {rows.origin} disagree on the true label of {number} "
        f"({reference.examples(differs)}; {ours} against {theirs})",
        hint,
    )


def _check_facts(reference: Rows, rows: Rows, present: Flags | None) -> None:
    """Weights, groups and slices belong to the rows, so the files that have them must agree."""
    for name, fact in rows.facts.items():
        if name not in reference.facts:
            if present is not None and not present.all():
                raise InputError(
                    f"only {rows.origin} gives the {name}, and it lacks some rows",
                    "give --missing drop",
                )
            continue
        ours, theirs = _comparable(reference.facts[name]), _comparable(fact)
        # A weight that one tool saved with fewer digits is still the same weight.
        same = np.isclose(ours, theirs, 1e-5, 0) if name == Role.WEIGHT else ours == theirs
        if (differs := _among(~same, present)).any():
            raise InputError(
                f"{reference.origin} and {rows.origin} disagree on the {name} of "
                f"{counted(differs.sum(), 'row')} ({reference.examples(differs)})",
                "--group-column none takes the rows as independent"
                if name == Role.GROUP
                else "it belongs to the test row, so it must be the same in every file",
            )


def _comparable(fact: Fact) -> NDArray[Any]:
    """Give each row a number that is the same in every file which agrees on the row."""
    if isinstance(fact, Labels):
        keys = np.array([hash(spelling.slice_key(text)) for text in fact.values])
        return look_up(keys, fact.codes)
    return fact.fingerprints if isinstance(fact, Keys) else fact


def _among(rows: Flags, present: Flags | None) -> Flags:
    return rows if present is None else rows & present


def _scored_rows(rows: Rows, vocabulary: Vocabulary) -> Rows:
    """Leave out the rows whose truth is empty, ignored or not declared, or that count for none."""
    truth, counts = rows.true_codes, rows.numbers.get(Role.COUNT)
    ignored = folded(vocabulary.options.ignore_label, label)
    reasons = {"with no true label": truth == EMPTY, f"labelled {ignored}": truth == IGNORED}
    if vocabulary.declared:
        undeclared = (truth >= 0) & ~np.isin(truth, vocabulary.declared)
        reasons[f"of classes that {code('--label')} does not name"] = undeclared

    left_out = np.zeros(rows.size, bool) if counts is None else counts == 0
    for reason, which in reasons.items():
        if number := which.sum() if counts is None else counts[which].sum():
            message = f"The numbers are without {counted(number, 'row')} {reason}."
            rows = rows.noting(Note.rows_left_out(message))
        left_out |= which
    if left_out.all():
        why = listed([plain(reason) for reason, which in reasons.items() if which.any()])
        raise InputError(
            f"{rows.origin} has no rows to score: it has only rows {why or 'with a count of 0'}"
        )
    return rows.take(np.flatnonzero(~left_out)) if left_out.any() else rows
