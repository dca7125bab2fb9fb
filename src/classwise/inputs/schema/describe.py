"""Saying what was read: in a sentence, as flags, in notes and in each file's record."""

import os
import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from classwise.inputs import names
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.names import Role
from classwise.inputs.predictions import Input, Note, Predictions, Reading
from classwise.inputs.schema.schema import Schema
from classwise.inputs.sources.tables import SourceTable
from classwise.options import Options, flag
from classwise.text import code, counted, folded, label, model

SHOWN = [role for role in Role if role not in (Role.SLICE, Role.SQUARED_WEIGHT)]


class Part(Struct, frozen=True):
    """A source, or one model's part of it, with its schema and runs. A truth file has no runs."""

    read: SourceTable
    schema: Schema
    runs: list[str]


def described(
    predictions: Predictions, parts: Sequence[Part], vocabulary: Vocabulary
) -> Predictions:
    """Add the account of how the predictions were read."""
    notes = [note for part in parts for note in (*part.read.source.notes, *_pooled(part))]
    notes += [*_guessed_id(parts[0].schema), *_respelt(vocabulary), *predictions.notes]
    flags = ["--matrix"] if vocabulary.options.matrix else _flags(parts)
    summary = _summary(parts, {note.code for note in notes}, vocabulary.options)
    are_positions = any(map(_has_positions, parts))
    if are_positions and vocabulary.options.metric is None:
        summary += " The classes are only the choices' places, so plain accuracy is the headline."
    reading = Reading(summary, shlex.join([*flags, *_label_flags(vocabulary.options)]))
    return replace(
        predictions,
        inputs=tuple(_inputs(parts)),
        reading=reading,
        are_positions=are_positions,
        notes=tuple(dict.fromkeys(notes)),
    )


def _has_positions(part: Part) -> bool:
    log, truth = part.schema.table.log, part.schema.columns(Role.TRUTH)
    titles = {part.schema.table.names[index] for index in truth}
    return bool(log and log.are_positions and titles <= {log.roles[Role.TRUTH]})


def _inputs(parts: Sequence[Part]) -> Iterator[Input]:
    for _, same_source in groupby(parts, key=lambda part: id(part.read.files)):
        first, *others = same_source
        runs = tuple(dict.fromkeys(run for part in (first, *others) for run in part.runs))
        used = {
            role.value: first.schema.columns(role) for role in Role if first.schema.columns(role)
        }
        columns = {role: list(map(first.schema.table.title, own)) for role, own in used.items()}
        yield from (replace(file, runs=runs, columns=columns) for file in first.read.files)


def _schemas(parts: Sequence[Part], role: Role) -> list[Schema]:
    """List the schemas that a role's flag applies to."""
    runs = [part.schema for part in parts if part.runs]
    truth_file = [part.schema for part in parts if not part.runs]
    if role is Role.TRUTH:
        return truth_file or runs
    return runs if role in (Role.PREDICTION, Role.SCORE) else truth_file + runs


def _summary(parts: Sequence[Part], codes: set[str], options: Options) -> str:
    titles = {role: _titles(parts, role) for role in SHOWN}
    pieces = [f"{role} {own}" for role, own in titles.items() if own and role is not Role.ID]
    pieces += _labels_read_as(options)
    ways = []
    if sum(bool(part.schema.columns(Role.ID)) for part in parts) > 1:
        ways.append(f"joined on {titles[Role.ID]}")
    if "matched-by-position" in codes:
        ways.append("paired by position")
    if "unpaired" in codes:
        ways.append("not paired")
    if ways:
        pieces.append(f"rows {' or '.join(ways)}")
    unused = len({part.schema.table.title(index) for part in parts for index in part.schema.unused})
    pieces.append(f"{counted(unused, 'column')} not used" if unused else "every column used")
    return f"Read as: {'; '.join(pieces)}."


def _titles(parts: Sequence[Part], role: Role) -> str:
    found: list[str] = []
    for schema in _schemas(parts, role):
        found += _pattern(schema, role) or map(schema.table.title, schema.columns(role))
    return folded(list(dict.fromkeys(found)), code)


def _labels_read_as(options: Options) -> Iterator[str]:
    if options.label_separator:
        yield f"any number of labels a row, split at “{code(options.label_separator)}”"
    elif options.multi_label:
        yield "any number of labels a row"
    if options.extract in ("first", "last"):
        yield f"answers extracted as the {options.extract} class that they name"
    elif options.extract not in (None, "none"):
        yield f"answers extracted by the pattern {code(options.extract)}"


def _label_flags(options: Options) -> Iterator[str]:
    if options.multi_label:
        yield "--multi-label"
    for name in filter(options.is_given, ("label_separator", "extract")):
        yield from (flag(name), getattr(options, name))


def _flags(parts: Sequence[Part]) -> Iterator[str]:
    """A flag applies to every file, so a role gets one only where the files agree on its name."""
    for role in SHOWN:
        found = {
            tuple(_pattern(s, role) or s.arguments(s.columns(role))) for s in _schemas(parts, role)
        }
        if role not in (Role.TRUTH, Role.PREDICTION, Role.ID):
            found.discard(())  # Such a column need be in only one of the files.
        takes_one = role in (Role.MODEL, Role.TRUTH)
        agreed = found.pop() if len(found) == 1 else ()
        if len(agreed) == 1 or not takes_one:
            for name in agreed:
                yield from (role.flag, name)
    if len(parts) > 1 and not any(part.schema.columns(Role.ID) for part in parts):
        yield "--no-id"


def _pattern(schema: Schema, role: Role) -> list[str]:
    """Give a family of scores as one pattern, if that matches just its columns."""
    columns, titles = schema.columns(role), schema.table.names
    if role is not Role.SCORE or len(columns) < 2:
        return []
    prefix = os.path.commonprefix([titles[index] for index in columns])  # noqa: RUF071
    is_exact = prefix and tuple(names.matching(titles, f"{prefix}*")) == columns
    return [f"{prefix}*"] if is_exact else []


def _pooled(part: Part) -> Iterator[Note]:
    if len(part.read.files) > 1 and part.runs and not part.schema.model:
        message = (
            f"{model(part.runs[0])} is the rows of {counted(len(part.read.files), 'file')} under "
            f"{code(part.read.source.origin)}, end to end. If each predicts all the rows, "
            f"give {code('--repeats')}."
        )
        yield Note("pooled", "Rows were pooled.", message, part.runs[0])


def _guessed_id(schema: Schema) -> Iterator[Note]:
    columns = schema.columns(Role.ID)
    if schema.has_guessed_id:
        message = (
            f"The files hold the same values of {schema.table.titles(columns, code)}, which tell "
            f"the rows apart. {code('--no-id')} pairs the rows by position."
        )
        yield Note("id-guessed", "Rows were joined on shared columns.", message)


def _respelt(vocabulary: Vocabulary) -> Iterator[Note]:
    if respelt := list(vocabulary.respellings.items()):
        pairs = folded(respelt, lambda pair: f"{code(pair[0])} as {label(pair[1])}")
        message = f"Read {pairs}. {code('--match exact')} takes every label as it stands."
        yield Note("labels-matched", "Labels were matched across spellings.", message)
