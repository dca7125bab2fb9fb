"""A run as it was read, and the form that another reading of it takes."""

import os
from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from classwise.errors import InputError
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.names import Role, Strength
from classwise.inputs.rows.rows import Answer, Rows
from classwise.inputs.schema.profile import ColumnProfile
from classwise.inputs.schema.schema import Schema
from classwise.inputs.table import spelling
from classwise.inputs.table.column import Column, Labels
from classwise.inputs.table.table import Table
from classwise.metrics.counts import Codes, Flags, Floats
from classwise.remember import lazy


class Rival(Struct, frozen=True):
    """Another reading. An evident one has more for it than its score, so any gain is enough."""

    condition: str  # It follows "if" in a sentence.
    remedy: str
    truth: Codes
    predicted: Codes
    counts: Floats
    is_evident: bool = False
    among: Flags | bool = True  # If it differs only in these rows, it is judged on them alone.


class RunReading(Struct, frozen=True, dict=True):
    """One run's answers as they were read, and the schema that gave their truth."""

    rows: Rows
    answer: Answer
    truth_schema: Schema
    vocabulary: Vocabulary

    @lazy
    def counts(self) -> Floats:
        """The number of rows that each line stands for."""
        return self.rows.numbers.get(Role.COUNT, np.broadcast_to(1.0, self.rows.size))

    @lazy
    def predicted(self) -> Labels:
        """The predictions as text."""
        used, codes = np.unique(self.answer.codes, return_inverse=True)
        return Labels(codes, [self.vocabulary.texts[c] if c >= 0 else "" for c in used.tolist()])

    @lazy
    def are_numbers(self) -> Flags:
        """The rows whose prediction is a whole number."""
        are_whole = [whole_number(text) is not None for text in self.predicted.values]
        return self.predicted.translated(are_whole) > 0

    def renamed(self, names: Mapping[str, str]) -> Codes:
        """Give the predicted classes, or −1, were some predictions another text."""
        codes = (self.vocabulary.find(names.get(text, text)) for text in self.predicted.values)
        return self.predicted.translated([-1 if code is None else code for code in codes])

    def column(self, schema: Schema, index: int) -> Column:
        """Read another column for the same rows."""
        return next(rows for rows in self.rows.tables if rows.table is schema.table).column(index)

    def other_columns(self, role: Role) -> list[ColumnProfile]:
        """List the columns that could take a role over: the weaker its name, the more."""
        schema = self.truth_schema if role is Role.TRUTH else self.answer.schema
        sureness = schema.strength(role if schema.columns(role) else Role.SCORE)
        if sureness > Strength.USUAL:
            return []
        indexes = schema.unused
        if sureness is Strength.USUAL:
            named = {index for loser in schema.lost for index in loser.columns}
            indexes = [index for index in indexes if index in named]
        columns = (ColumnProfile(schema.table, index, self.vocabulary) for index in indexes)
        return [column for column in columns if not column.is_index]

    def rival(
        self, condition: str, remedy: str, predicted: Codes, is_evident: bool = False
    ) -> Rival:
        """Make a rival that has the same truth."""
        return Rival(condition, remedy, self.rows.true_codes, predicted, self.counts, is_evident)


def check_not_the_truth(run: Table, truth: Table) -> None:
    """Stop where a pattern has given the truth file as a run too."""
    if os.path.realpath(run.origin) == os.path.realpath(truth.origin):
        raise InputError(
            f"{run.origin} is the truth, and holds no predictions of its own",
            "leave it out of the runs, or give their pattern in quotes: '*.csv'",
        )


def whole_number(text: str) -> int | None:
    """Read a label as a whole number, if it is one."""
    key = spelling.key(text)
    return int(key) if key.removeprefix("-").isdecimal() and len(key) < 19 else None
