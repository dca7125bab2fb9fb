"""Test rows on their way from a table to a sample, with what each run answered."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.inputs.names import Role
from classwise.inputs.predictions import Note, Scores
from classwise.inputs.schema.schema import Schema
from classwise.inputs.table.column import Labels
from classwise.inputs.table.keys import Keys
from classwise.inputs.table.table import Table, TableRows
from classwise.metrics.counts import Codes, Flags, Floats, look_up
from classwise.text import shorten

NO_ANSWER = -1  # This is the code of a prediction that a run lacks.
Fact = Floats | Keys | Labels


class Answer(Struct, frozen=True):
    """One repeat of one run: the class that it predicts for each row, and maybe its scores."""

    run: str
    repeat: str
    schema: Schema
    codes: Codes
    scores: Scores | None = None
    threshold: float | None = None

    def take(self, rows: Codes) -> "Answer":
        """Choose some rows. Row −1 is one that this run lacks."""
        absent, codes, scores = np.flatnonzero(rows < 0), look_up(self.codes, rows), self.scores
        codes[absent] = NO_ANSWER
        if scores is not None:
            scores = replace(scores, values=scores.values[rows])
            scores.values[absent] = np.nan
        return replace(self, codes=codes, scores=scores)


class Rows(Struct, frozen=True, kw_only=True):
    """The rows of one table, or of several that were matched. The first table gave the truth."""

    tables: tuple[TableRows, ...]
    schemas: tuple[Schema, ...] = ()
    truth: Codes | None
    answers: tuple[Answer, ...] = ()
    ids: Keys | None = None
    groups: Keys | None = None
    numbers: dict[Role, Floats] = {}  # These are weights and counts.
    slices: dict[str, Labels] = {}
    notes: tuple[Note, ...] = ()

    @property
    def table(self) -> Table:
        """The first table."""
        return self.tables[0].table

    @property
    def origin(self) -> str:
        """How messages refer to these rows."""
        return self.table.origin

    @property
    def size(self) -> int:
        """The number of rows."""
        places = self.tables[0].places
        return self.table.size if places is None else len(places)

    @property
    def runs(self) -> list[str]:
        """The names of the runs that predicted these rows."""
        return [answer.run for answer in self.answers]

    @property
    def true_codes(self) -> Codes:
        """The true labels, where they are sure to be there."""
        assert self.truth is not None, "runs get the truth file's labels before this is asked"
        return self.truth

    @property
    def facts(self) -> dict[str, Fact]:
        """The rows' weights, counts, groups and slices, by what a message calls them."""
        facts: dict[str, Fact] = {role.value: values for role, values in self.numbers.items()}
        if self.groups is not None:
            facts[Role.GROUP] = self.groups
        return facts | {f"slice '{name}'": own for name, own in self.slices.items()}

    def take(self, rows: Codes) -> "Rows":
        """Choose some rows."""
        return replace(
            self,
            tables=tuple(table.take(rows) for table in self.tables),
            truth=None if self.truth is None else look_up(self.truth, rows),
            answers=tuple(answer.take(rows) for answer in self.answers),
            ids=self.ids and self.ids.take(rows),
            groups=self.groups and self.groups.take(rows),
            numbers={role: values[rows] for role, values in self.numbers.items()},
            slices={name: replace(own, codes=own.codes[rows]) for name, own in self.slices.items()},
        )

    def noting(self, *notes: Note) -> "Rows":
        """Add what was decided about these rows."""
        return replace(self, notes=self.notes + notes)

    def examples(self, rows: Flags) -> str:
        """Name the first few of these rows in a message."""
        names = (
            self.ids.text(row) if self.ids else self.table.describe_row(self.tables[0].place(row))
            for row in np.flatnonzero(rows)[:3]
        )
        return "first: " + ", ".join(shorten(name, 60) for name in names)
