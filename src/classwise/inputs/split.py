"""Stage 3: a table into sheets, with an answer for each run that it holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np

from classwise.errors import InputError
from classwise.inputs import names, roles
from classwise.inputs.amounts import claim_count, read_amounts
from classwise.inputs.answers import AnswerFinder
from classwise.inputs.columns import Columns
from classwise.inputs.model_column import find_model_column
from classwise.inputs.predictions import Note
from classwise.inputs.roles import MODEL, PREDICTION, SCORE, TRUTH
from classwise.inputs.sheet import Answer, Sheet
from classwise.inputs.sources import check_run_count
from classwise.inputs.table import Table
from classwise.inputs.vocabulary import Vocabulary
from classwise.options import Options
from classwise.text import listed, quoted


@dataclass(frozen=True)
class Split:
    """An answer's run is still named as the table names it: "" for its only one."""

    sheets: list[Sheet]
    columns: dict[str, list[str]]  # by role
    notes: list[Note] = field(default_factory=list)


class TruthFile:
    """Its labels are read before the runs, and its ids after them, whose ids it may share."""

    def __init__(self, table: Table, options: Options, label_names: Mapping[str, str]) -> None:
        self.table, self.options, self.label_names = table, options, label_names
        self.columns = _start(table, options)
        self.columns.claim(TRUTH, *self._find_truth())
        self.name = table.names[self.columns.roles[TRUTH][0]]
        self.labels = roles.true_labels(self.columns)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        assert self.labels is not None
        return Vocabulary.of([(self.table.origin, self.labels)], self.options, self.label_names)

    def split(self, id_names: Sequence[str]) -> Split:
        ids = roles.claim_id(self.columns, self.options, id_names)
        tags = roles.claim_tags(self.columns, self.options)
        sheet = replace(_sheet(self.columns), truth=self.labels, ids=ids, tags=tags)
        return Split([sheet], self.columns.titles())

    def _find_truth(self) -> list[int]:
        table, options = self.table, self.options
        named = self.columns.named("truth_column", options.truth_column, required=True)
        if (column := roles.find_truth(self.columns) if named is None else named) is not None:
            return [column]
        trial = _start(table, options)  # with every other role given out, what is left?
        roles.claim_id(trial, options)
        roles.claim_tags(trial, options)
        if len(trial.free) == 1 or (trial.free and not any(table.names[c] for c in trial.free)):
            return trial.free
        raise _no_column(table, "true labels", "--truth-column")


def split_table(
    table: Table, truth: TruthFile | None, options: Options, label_names: Mapping[str, str]
) -> Split:
    columns = _start(table, options)
    notes: list[Note] = []
    model = find_model_column(columns, truth.table.size if truth else None, options, notes)
    models = table[model].labels if model is not None else None
    if models is None or len(models.values) == 1:
        sheet, titles = _run_sheet(table, model, truth, options, label_names, notes)
        return Split([sheet], titles, notes)

    check_run_count(len(models.values))
    if "" in models.values:
        raise InputError(f"{table.origin} has rows with no model's name in its model column")
    order = np.argsort(models.codes, kind="stable")
    parts = np.split(order, np.bincount(models.codes).cumsum()[:-1])
    sheets = []
    for name, rows in sorted(zip(models.values, parts, strict=True), key=lambda pair: pair[1][0]):
        part = table.take(rows, f"{table.origin} (model {quoted(name)})")
        sheet, titles = _run_sheet(part, model, truth, options, label_names, notes)
        answers = (replace(a, run="/".join(filter(None, [name, a.run]))) for a in sheet.answers)
        sheets.append(replace(sheet, answers=tuple(answers)))
    return Split(sheets, titles, notes)


def find_answers(
    columns: Columns,
    truth: TruthFile | None,
    options: Options,
    label_names: Mapping[str, str],
    notes: list[Note],
) -> AnswerFinder:
    """Claim the run's own truth, where it must have one, and prepare to find its answers."""
    if truth:
        return AnswerFinder(columns, lambda: truth.vocabulary, options, notes)
    table = columns.table
    named = columns.named("truth_column", options.truth_column, required=True)
    columns.claim(TRUTH, roles.find_truth(columns) if named is None else named)
    if (labels := roles.true_labels(columns)) is None:
        raise _no_column(table, "true labels", "--truth-column, or give them as --truth FILE")
    own = [(table.origin, labels)]
    return AnswerFinder(
        columns, cache(lambda: Vocabulary.of(own, options, label_names)), options, notes
    )


def no_prediction_column(table: Table) -> InputError:
    return _no_column(table, "predictions", "--prediction-column, once for each model")


def _run_sheet(
    table: Table,
    model: int | None,
    truth: TruthFile | None,
    options: Options,
    label_names: Mapping[str, str],
    notes: list[Note],
) -> tuple[Sheet, dict[str, list[str]]]:
    columns = _start(table, options)
    if MODEL not in columns.roles:
        columns.claim(MODEL, model)
    finder = find_answers(columns, truth, options, label_names, notes)
    answers = finder.by_name()
    ids = roles.claim_id(columns, options)
    tags = roles.claim_tags(columns, options)
    answers = answers or finder.by_elimination(truth.name if truth else None)
    if not answers:
        raise no_prediction_column(table)
    if truth:
        _claim_own_truth(columns, answers, truth)
    if columns.one(TRUTH) in [*columns.roles.get(PREDICTION, []), *columns.roles.get(SCORE, [])]:
        raise InputError(f"in {table.origin}, one column is named as both truth and prediction")
    if not (ids and not ids.is_index) and claim_count(columns, options, notes):
        ids = None
    sheet = replace(
        _sheet(columns),
        truth=roles.true_labels(columns),
        answers=tuple(answers),
        ids=ids,
        tags=tags,
    )
    return sheet, columns.titles()


def _claim_own_truth(columns: Columns, answers: list[Answer], truth: TruthFile) -> None:
    """Beside `--truth` it is only compared with that file's, so a doubt about it stops nothing."""
    if any(answer.may_be_truth for answer in answers):
        return
    alike = columns.where(lambda name: name and names.simplify(name) == names.simplify(truth.name))
    found = next(filter(None, [alike, *columns.tiers(names.TRUTH)]), [])
    if len(found) == 1 and (alike or names.simplify(columns.table.names[found[0]]) != "correct"):
        columns.claim(TRUTH, *found)


def _start(table: Table, options: Options) -> Columns:
    if table.names:
        roles.load_likely_columns(table, options)
    if not table.names or not table.size:
        raise InputError(f"{table.origin} has no rows")
    columns = Columns(table)
    roles.claim_named(columns, options)
    return columns


def _sheet(columns: Columns) -> Sheet:
    table = columns.table
    return Sheet(
        table.origin,
        table.size,
        truth=None,
        numbers=read_amounts(columns),
        header_doubt=table.header_doubt,
        index=table.index,
    )


def _no_column(table: Table, what: str, option: str) -> InputError:
    if any(table.names):
        seen, header = f"its columns are {table.describe_columns()}", ""
    else:
        table.load(table.columns[:12])
        first = [table[column].data[0].as_py() for column in table.columns[:12]]
        seen = f"it starts with {listed(first, quoted, 12)}, which is no known header"
        header = ". Give the column's name or its number"
    return InputError(
        f"{table.origin} has no column of {what}: {seen}", f"name it with {option}{header}"
    )
