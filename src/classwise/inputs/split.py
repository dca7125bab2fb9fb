"""Stage 3: a table into sheets, with an answer for each run that it holds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from classwise.errors import InputError
from classwise.inputs.columns import names, roles
from classwise.inputs.columns.amounts import claim_count, read_amounts
from classwise.inputs.columns.answers import AnswerFinder
from classwise.inputs.columns.claims import Columns
from classwise.inputs.columns.ids import claim_id, shared_id
from classwise.inputs.columns.model_column import find_model_column
from classwise.inputs.columns.roles import MODEL, PREDICTION, SCORE, TRUTH
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.predictions import Note
from classwise.inputs.sheet import Sheet
from classwise.inputs.sources import check_run_count
from classwise.inputs.tables.column import Labels
from classwise.inputs.tables.keys import KeyPool
from classwise.inputs.tables.table import Table
from classwise.metrics.counts import Codes
from classwise.options import Options
from classwise.text import listed, quoted


@dataclass(frozen=True)
class Split:
    """An answer's run is still named as the table names it: "" for its only one."""

    sheets: list[Sheet]
    columns: dict[str, list[str]]  # by role
    notes: list[Note] = field(default_factory=list)


class Splitter:
    """Splits the tables of one review. A truth file's labels are read before the runs, and its ids
    after them, because it may name its ids as they do."""

    def __init__(
        self,
        options: Options,
        label_names: Mapping[str, str],
        truth: Table | None = None,
        tables: int = 1,
    ) -> None:
        self.options, self.label_names = options, label_names
        self._pool = KeyPool()
        self._is_alone = tables == 1 and truth is None
        self._truth = None
        if truth:
            self._truth = self.start(truth)
            self._truth.claim(TRUTH, *self._truth_file_columns(self._truth))
        self._true_vocabulary = self._truth and self._vocabulary(self._truth)

    def start(self, table: Table) -> Columns:
        if table.names:
            roles.load_likely_columns(table, self.options)
        if not table.names or not table.size:
            raise InputError(f"{table.origin} has no rows")
        columns = Columns(table, self._pool)
        roles.claim_named(columns, self.options)
        return columns

    def split_truth(self, id_names: Sequence[str]) -> Split:
        assert self._truth is not None
        ids = claim_id(self._truth, self.options, id_names)
        tags = roles.claim_tags(self._truth, self.options)
        return Split([replace(_sheet(self._truth), ids=ids, tags=tags)], self._truth.titles())

    def split_run(self, table: Table) -> Split:
        notes: list[Note] = []
        true_rows = self._truth.table.size if self._truth else None
        model = find_model_column(self.start(table), true_rows, self.options, notes)
        models = table[model].labels if model is not None else None
        if models is None or len(models.values) == 1:
            sheet, titles = self._run_sheet(table, model, notes)
            return Split([sheet], titles, notes)

        sheets = []
        for name, rows in _rows_by_model(models, table.origin):
            part = table.take(rows, f"{table.origin} (model {quoted(name)})")
            sheet, titles = self._run_sheet(part, model, notes)
            answers = (replace(a, run="/".join(filter(None, [name, a.run]))) for a in sheet.answers)
            sheets.append(replace(sheet, answers=tuple(answers)))
        return Split(sheets, titles, notes)

    def answer_finder(self, columns: Columns, notes: list[Note]) -> AnswerFinder:
        """Without a truth file, this first claims the run's own truth."""
        if not self._truth:
            columns.claim(TRUTH, self._named_truth(columns))
        vocabulary = self._true_vocabulary or self._vocabulary(columns)
        return AnswerFinder(columns, vocabulary, self.options, notes)

    def _run_sheet(
        self, table: Table, model: int | None, notes: list[Note]
    ) -> tuple[Sheet, dict[str, list[str]]]:
        columns, options = self.start(table), self.options
        if MODEL not in columns.roles:
            columns.claim(MODEL, model)
        truth_name = self._truth.table.names[self._truth.roles[TRUTH][0]] if self._truth else None
        finder = self.answer_finder(columns, notes)
        answers = finder.by_name()
        partners = shared_id(columns, self._truth) if self._truth and not options.id_column else []
        # A guess costs reading the first column, and a lone run has nothing to be joined with.
        ids = claim_id(
            columns, options, partners, may_guess=not self._is_alone or model is not None
        )
        tags = roles.claim_tags(columns, options)
        answers = answers or finder.by_elimination(truth_name)
        if not answers:
            raise no_prediction_column(table)
        if truth_name is not None and not any(answer.may_be_truth for answer in answers):
            _claim_own_truth(columns, truth_name)
        if columns.one(TRUTH) in [
            *columns.roles.get(PREDICTION, []),
            *columns.roles.get(SCORE, []),
        ]:
            raise InputError(f"in {table.origin}, one column is named as both truth and prediction")
        has_ids = ids and not (ids.is_index or ids.is_guess)
        if not has_ids and claim_count(columns, options, notes):
            ids = None
        return replace(
            _sheet(columns), answers=tuple(answers), ids=ids, tags=tags
        ), columns.titles()

    def _vocabulary(self, columns: Columns) -> Callable[[], Vocabulary]:
        """Made only if a rule asks for it: 100,000 classes take a while."""
        if (labels := roles.true_labels(columns)) is None:
            raise _no_column(
                columns.table, "true labels", "--truth-column, or give them as --truth FILE"
            )
        truths = [(columns.table.origin, labels)]
        return cache(lambda: Vocabulary.of(truths, self.options, self.label_names))

    def _named_truth(self, columns: Columns) -> int | None:
        named = columns.named("truth_column", self.options.truth_column, required=True)
        return roles.find_truth(columns) if named is None else named

    def _truth_file_columns(self, columns: Columns) -> list[int]:
        if (column := self._named_truth(columns)) is not None:
            return [column]
        table = columns.table
        trial = self.start(table)  # with every other role given out, what is left?
        claim_id(trial, self.options)
        roles.claim_tags(trial, self.options)
        if len(trial.free) == 1 or (trial.free and not any(table.names[c] for c in trial.free)):
            return trial.free
        raise _no_column(table, "true labels", "--truth-column")


def no_prediction_column(table: Table) -> InputError:
    return _no_column(table, "predictions", "--prediction-column, once for each model")


def _rows_by_model(models: Labels, origin: str) -> list[tuple[str, Codes]]:
    """In the order in which the models first appear."""
    check_run_count(len(models.values))
    if "" in models.values:
        raise InputError(f"{origin} has rows with no model's name in its model column")
    order = np.argsort(models.codes, kind="stable")
    parts = np.split(order, np.bincount(models.codes).cumsum()[:-1])
    return sorted(zip(models.values, parts, strict=True), key=lambda pair: pair[1][0])


def _claim_own_truth(columns: Columns, truth_name: str) -> None:
    """Beside `--truth` it is only compared with that file's, so a doubt about it stops nothing."""
    alike = columns.where(lambda name: name and names.simplify(name) == names.simplify(truth_name))
    found = next(filter(None, [alike, *columns.tiers(names.TRUTH)]), [])
    if len(found) == 1 and (alike or names.simplify(columns.table.names[found[0]]) != "correct"):
        columns.claim(TRUTH, *found)


def _sheet(columns: Columns) -> Sheet:
    table = columns.table
    return Sheet(
        table.origin,
        table.size,
        truth=roles.true_labels(columns),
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
