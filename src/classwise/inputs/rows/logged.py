"""Checking runs against their logs: one task, and the score that the tool itself gave."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.predictions import Note
from classwise.inputs.rows.rows import Answer, Rows
from classwise.inputs.schema.schema import Schema
from classwise.inputs.sources.source import Source
from classwise.inputs.table import spelling
from classwise.inputs.table.table import Table, TableRows
from classwise.metrics.counts import Codes, Floats
from classwise.options import Options
from classwise.text import code, counted, model, percent, quoted

TITLE = "A run is not scored as its log is."


def with_offered_classes(tables: Sequence[Table], options: Options) -> Options:
    """Declare the choices as the classes, since one that is never right is still a valid answer."""
    offered = [table.log.offered if table.log else frozenset() for table in tables]
    has_other_truth = options.truth is not None or options.truth_column not in (None, "target")
    if options.label or has_other_truth or not all(offered):
        return options
    left_out = {"", *map(spelling.key, options.ignore_label)}
    classes = [own for own in frozenset().union(*offered) if spelling.key(own) not in left_out]
    return replace(options, label=tuple(sorted(classes, key=spelling.sort_order)))


def for_each_filter(schema: Schema, source: Source) -> list[Schema]:
    """Let a task with a single filter serve the run of each filter that other tasks have."""
    if schema.model or not source.filters:
        return [schema]
    return [replace(schema, table=replace(schema.table), model=name) for name in source.filters]


def check_one_task(runs: Sequence[Rows]) -> None:
    """Stop for two tasks that only number their rows alike. Two prompts may share a test set."""
    logs = {rows.table.log.task: rows for rows in runs if rows.table.log and rows.truth is not None}
    for (task, ours), (other_task, theirs) in pairwise(logs.items()):
        if not (ours.ids and theirs.ids):
            continue
        [places] = ours.ids.locate([theirs.ids])
        places = np.arange(ours.size) if places is None else places
        if (ours.true_codes != theirs.true_codes[places])[places >= 0].any():
            raise InputError(
                f"{ours.origin} and {theirs.origin} are logs of different tasks, {quoted(task)} "
                f"and {quoted(other_task)}, whose rows are not one test set",
                "give the logs of one task",
            )


def log_notes(schema: Schema, truth: Codes | None, answers: Sequence[Answer]) -> Iterator[Note]:
    """Set each answer against the tool's own marks."""
    table, log = schema.table, schema.table.log
    if not log:
        return
    for answer in answers:
        if not log.is_whole:
            message = f"{log.tool} did not finish {model(answer.run)}, so its log may lack rows."
            yield Note("log-unfinished", "A log is unfinished.", message, answer.run, grave=True)
        if answer.repeat and log.reducer != "mean":
            message = (
                f"{log.tool} merged the epochs of {model(answer.run)} by {code(log.reducer)}. "
                "Here each is a repeat, and their scores are averaged."
            )
            yield Note("logged-score", TITLE, message, answer.run)
        if truth is not None:
            yield from _against_marks(truth, answer, TableRows(table))


def rescored_notes(rows: Rows) -> Iterator[Note]:
    """Do the same for rows that got their true labels from a truth file."""
    for answer in (answer for answer in rows.answers if answer.schema.table.log):
        own = next(own for own in rows.tables[::-1] if own.table is answer.schema.table)
        yield from _against_marks(rows.true_codes, answer, own)


def _against_marks(truth: Codes, answer: Answer, rows: TableRows) -> Iterator[Note]:
    table, log = rows.table, rows.table.log
    every = table[table.names.index(log.marks)].numbers if log and log.marks else None
    if not log or every is None or np.isnan(every).all():
        return
    marks = every if rows.places is None else np.append(every, np.nan)[rows.places]
    if reasons := list(_differences(truth, answer.codes, marks)):
        who = model(answer.run) + (f" ({code(answer.repeat)})" if answer.repeat else "")
        accuracy, logged = (answer.codes == truth)[truth >= 0].mean(), float(np.nanmean(every))
        message = (
            f"{who} has an accuracy of {percent(accuracy)}, and by its {code(log.marks)} "
            f"{log.tool} gives it {percent(logged)}. They differ in {'; and in '.join(reasons)}."
        )
        yield Note("logged-score", TITLE, message, answer.run)


def _differences(truth: Codes, predicted: Codes, marks: Floats) -> Iterator[str]:
    is_right, is_scored = predicted == truth, truth >= 0
    is_unmarked = is_scored & np.isnan(marks)
    reasons = {
        "marked wrong there, but whose answer here is the true class": is_right & (marks == 0),
        "marked right there, but whose answer here is not the true class": (
            is_scored & ~is_right & (marks == 1)
        ),
        "with partial credit there": (marks > 0) & (marks < 1),
        "not scored there, as after a failed request, but counted here": is_unmarked,
        "with an empty or ignored target": ~is_scored,
    }
    for reason, rows in reasons.items():
        if count := int(rows.sum()):
            yield f"{counted(count, 'row')} {reason}"
