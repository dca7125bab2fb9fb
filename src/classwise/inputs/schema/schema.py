"""The decision about one table, with the candidates that lost."""

import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from classwise.errors import InputError
from classwise.inputs.names import NONE, Role, Strength, names_an_id, one_hot_prefix
from classwise.inputs.predictions import Note
from classwise.inputs.table.amounts import is_one_hot
from classwise.inputs.table.column import Labels
from classwise.inputs.table.table import Table
from classwise.metrics.counts import Codes, distinct, narrow
from classwise.remember import lazy
from classwise.text import code, quoted

if TYPE_CHECKING:
    from classwise.inputs.labels.multi_label import SetVocabulary

MOST_CLASSES = 100_000
UNUSED = {  # These are the findings about a column that looked fit for a role, and was not used.
    Role.PREDICTION: ("answers-unused", "A column that may hold predictions was not used."),
    Role.SCORE: ("scores-skipped", "Some scores were not used."),
    Role.MODEL: ("pooled", "Rows were pooled."),
    Role.COUNT: ("count-unused", "A column that may hold counts was not used."),
}


class Candidate(Struct, frozen=True):
    """Some columns that a rule proposes for a role.

    One that is unfit or doubtful has a `reason`, which follows the columns' names in a sentence.
    Its `remedy` is needed only where the role's own flag is not the whole answer.
    """

    role: Role
    columns: tuple[int, ...]
    strength: Strength
    reason: str = ""
    remedy: str = ""
    subjects: tuple[str, ...] = ()  # For each column, this is its run, or the class that it scores.
    is_by_label: bool = False  # The columns are one multi-label run's, and each is a label's.


class Schema(Struct, frozen=True, dict=True):
    """A table, and which of its columns play which role."""

    table: Table
    chosen: tuple[Candidate, ...] = ()
    lost: tuple[Candidate, ...] = ()
    model: str = ""  # Where a model column splits a file, the table is this model's part of it.
    sets: "SetVocabulary | None" = None  # Multi-label data is read through it.

    def candidate(self, role: Role) -> Candidate | None:
        """Give the candidate that won a role, if any did."""
        return next((winner for winner in self.chosen if winner.role is role), None)

    @property
    def answers(self) -> Candidate | None:
        """The candidate that gives the predictions: labels, or else the scores that make them."""
        return self.candidate(Role.PREDICTION) or self.candidate(Role.SCORE)

    def columns(self, role: Role) -> tuple[int, ...]:
        """Give the columns that play a role."""
        return winner.columns if (winner := self.candidate(role)) else ()

    def strength(self, role: Role) -> Strength:
        """Say how sure a role is."""
        return winner.strength if (winner := self.candidate(role)) else Strength.UNFIT

    def was_beaten(self, index: int) -> bool:
        """Tell whether a column stood for a role by its name, and lost to a stronger one."""
        return any(index in c.columns and c.strength > Strength.UNFIT for c in self.lost)

    @lazy
    def unused(self) -> list[int]:
        """The columns that have no role."""
        used = {index for winner in self.chosen for index in winner.columns}
        return [index for index in self.table.columns if index not in used]

    @property
    def runs(self) -> list[str]:
        """What the table calls each run that it holds; "" for its only one."""
        winner = self.candidate(Role.PREDICTION)
        if not winner or len(winner.subjects) < 2 or winner.is_by_label:
            return [self.model]
        return [f"{self.model}/{name}" if self.model else name for name in winner.subjects]

    @property
    def has_index(self) -> bool:
        """Whether its ids are mere row numbers."""
        return self.strength(Role.ID) is Strength.LAST_RESORT

    @property
    def has_guessed_id(self) -> bool:
        """Whether its rows are joined on shared columns that are not named as ids."""
        titles = filter(None, (self.table.names[index] for index in self.columns(Role.ID)))
        return self.strength(Role.ID) is Strength.SHARED and not all(map(names_an_id, titles))

    @property
    def is_as_logged(self) -> bool:
        """Whether its truth and its answers are those that an evaluation tool scored."""
        log, titles = self.table.log, self.table.names
        return log is not None and all(
            [titles[index] for index in self.columns(role)] == [log.roles[role]]
            for role in (Role.TRUTH, Role.PREDICTION)
        )

    @lazy
    def true_sets(self) -> Codes | None:
        """The codes of multi-label data's true sets, which all files share."""
        columns = self.columns(Role.TRUTH)
        return self.sets.read_truth(self.table, columns) if self.sets and columns else None

    @lazy
    def truth(self) -> Labels | None:
        """The true labels, from one column or a one-hot array. Sets are only told apart."""
        table, columns = self.table, self.columns(Role.TRUTH)
        if (sets := self.true_sets) is not None:
            codes, [found] = distinct([sets - sets.min()], [int(np.ptp(sets)) + 1])
            return Labels(codes, [""] * len(found))
        if len(columns) != 1:
            return _from_one_hot(table, columns) if columns else None
        if (count := len(table[columns[0]].encoded[1])) > MOST_CLASSES:
            raise InputError(
                f"{table.origin} has {count:,} different true labels in "
                f"{table.titles(columns)}, and the limit is {MOST_CLASSES:,} classes",
                "is it an id, or a regression target? Name the right column with --truth-column; "
                "if it joins several labels, give --multi-label",
            )
        return table[columns[0]].labels

    def arguments(self, columns: Sequence[int]) -> list[str]:
        """Give columns as a flag takes them: by name, or by number if that is not enough."""
        names = self.table.names
        return [
            names[i] if names[i] and names.count(names[i]) == 1 else str(i + 1) for i in columns
        ]

    def flags(self, role: Role, *columns: int) -> str:
        """Write the flags that give these columns a role."""
        return " ".join(f"{role.flag} {shlex.quote(name)}" for name in self.arguments(columns))

    def either(self, role: Role, rival: int) -> str:
        """Write the flags that give a role to a rival column, and those that keep it as it is."""
        own = role if self.columns(role) else Role.SCORE
        return (
            f"if so, give {self.flags(role, rival)}; if not, {self.flags(own, *self.columns(own))}"
        )

    def doubt(self, candidate: Candidate) -> InputError:
        """Stop for a doubtful candidate, with the flags that settle it either way."""
        role, columns = candidate.role, candidate.columns
        either = f"if so, give {self.flags(role, *columns)}; if not, {role.flag} {NONE}"
        return InputError(
            f"in {self.table.origin}, {self.table.titles(columns, quoted)} {candidate.reason}",
            candidate.remedy or either,
        )

    def notes(self) -> Iterator[Note]:
        """Say which columns were passed over although they looked like something to use."""
        for loser in self.lost:
            is_moot = loser.role is Role.SCORE and self.candidate(Role.SCORE)
            if loser.reason and set(loser.columns) <= set(self.unused) and not is_moot:
                titles = self.table.titles(loser.columns, code)
                flags = code(self.flags(loser.role, *loser.columns[:3]))
                remedy = loser.remedy or f"give {flags}"
                where = f"In {code(self.table.origin)}, {titles}"
                message = f"{where} {loser.reason}. To use it, {remedy}."
                yield Note(*UNUSED[loser.role], message, grave=loser.role is not Role.SCORE)


def one_hot_classes(titles: list[str]) -> list[str]:
    """Name the classes after their columns, less a prefix such as label_; or else number them."""
    if not all(titles):
        return [str(number) for number in range(len(titles))]
    prefix = one_hot_prefix(titles[0])
    is_shared = all(title.startswith(prefix) for title in titles)
    return [title.removeprefix(prefix) for title in titles] if is_shared else titles


def _from_one_hot(table: Table, columns: tuple[int, ...]) -> Labels:
    cells = table.numbers(columns)
    if cells is None or not is_one_hot(cells):
        raise InputError(
            f"{table.origin} has {len(columns)} columns of truth, but not exactly one 1 a row",
            "for a 0 or 1 for each of several labels, give --multi-label; or choose a column with "
            "--truth-column. Soft labels are not supported",
        )
    used, codes = np.unique(cells.argmax(axis=1), return_inverse=True)
    classes = one_hot_classes([table.names[index] for index in columns])
    return Labels(narrow(codes, len(used)), [classes[number] for number in used])
