"""What a rule may look at: each column's profile, and all that is settled so far."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.inputs import names
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.names import Role, Strength
from classwise.inputs.schema.schema import Candidate, Schema
from classwise.inputs.table import spelling
from classwise.inputs.table.amounts import is_one_hot
from classwise.inputs.table.column import Column
from classwise.inputs.table.keys import Keys
from classwise.inputs.table.table import Table
from classwise.inputs.table.text import as_text
from classwise.metrics.counts import Codes
from classwise.options import Options
from classwise.remember import lazy

FEW_ANSWERS = 100
OWN_IDS = ("custom_id", "testIdx")  # Beside these, id names a service's request and no item.


class ColumnProfile(Struct, frozen=True, dict=True):
    """What a column holds. Features are judged by their first rows, and so are never parsed."""

    table: Table
    index: int
    vocabulary: Vocabulary

    @property
    def name(self) -> str:
        """Its name as spelt."""
        return self.table.names[self.index]

    @property
    def whole(self) -> Column:
        """All its rows."""
        return self.table[self.index]

    @property
    def top(self) -> Column:
        """Its first rows."""
        return self.table.top[self.index]

    @property
    def keys(self) -> Keys:
        """All its rows, as ids."""
        return self.table.keys([self.index])

    @property
    def at_hand(self) -> Column:
        """All its rows if they are parsed already, and else its first."""
        return self.table.loaded.get(self.index) or self.top

    @property
    def is_index(self) -> bool:
        """Whether its name says that it numbers the rows, as some tool may have done afresh."""
        is_unnamed = self.index == 0 and names.is_unnamed(self.name) and any(self.table.names)
        return is_unnamed or self.strength(Role.ID) is Strength.LAST_RESORT

    @property
    def is_key(self) -> bool:
        """Whether it tells all the rows apart, and is no measurement."""
        return not self.top.has_fractions and self.top.keys.unique and self.keys.unique

    @lazy
    def class_share(self) -> float:
        """The share of its filled cells that are true classes."""
        if not self.holds_labels:
            return 0
        labels = self.top.labels
        filled = labels.translated([bool(text) for text in labels.values]).sum()
        return float((self.vocabulary.look_up(labels) >= 0).sum() / max(filled, 1))

    @lazy
    def answer_share(self) -> float:
        """The share of its first rows that are free text in which a class is found."""
        top = Column.of(self.name, self.at_hand.data[:FEW_ANSWERS])
        if top.numbers is not None or top.first_cell.startswith("["):
            return 0
        how = self.vocabulary.options.extract
        answers = self.vocabulary.extracted(top.labels, "first" if how in (None, "none") else how)
        return float((self.vocabulary.look_up(answers) >= 0).mean())

    @property
    def lists_scores(self) -> bool:
        """Whether each of its cells lists a row's scores."""
        is_named = self.strength(Role.SCORE) or not self.strength(Role.PREDICTION)
        return self.at_hand.lists_scores and bool(is_named or not self.holds_labels)

    @lazy
    def holds_labels(self) -> bool:
        """Whether it holds labels rather than scores, which are numbers that are no class."""
        column, vocabulary = self.at_hand, self.vocabulary
        if column.lists_scores:  # Lists of whole numbers are several labels.
            first_cells = "".join(as_text(column.data[:20]).to_pylist())
            return not re.search(r"\.\d*[1-9]|e-|\{", first_cells)
        has_threshold = bool(vocabulary.options.threshold) and len(vocabulary.classes) <= 2
        if not (column.has_fractions or has_threshold) or column.numbers is None:
            return True
        keys = map(spelling.key, [*vocabulary.true_labels, *vocabulary.label_names])
        numbers = column.numbers[~np.isnan(column.numbers)]
        foreign = numbers[~np.isin(numbers, [float(k) for k in keys if spelling.is_number(k)])]
        if not has_threshold:  # With one, scores from 0 to 100 may be whole.
            foreign = foreign[foreign != np.floor(foreign)]
        if len(vocabulary.classes) <= 2 or not foreign.size:
            return not foreign.size
        # Among many classes, a few fractions are invalid answers; mostly fractions is regression.
        return 2 * len(np.unique(foreign)) <= len(np.unique(numbers))

    def strength(self, *roles: Role) -> Strength | None:
        """Say how strongly its name stands for one of these roles, if it does."""
        is_request = self.name == "id" and any(name in self.table.names for name in OWN_IDS)
        return None if is_request else names.strength(self.name, *roles)


class Draft(Struct, frozen=True, dict=True):
    """A schema that is being decided, and what is known beside it."""

    schema: Schema
    vocabulary: Vocabulary
    truth_file: Schema | None = None  # It is there for a run whose true labels are in that file.
    is_truth_file: bool = False

    @property
    def gives_truth(self) -> bool:
        """Whether the true labels come from this table."""
        return self.truth_file is None

    @property
    def table(self) -> Table:
        """The table that is being decided."""
        return self.schema.table

    @property
    def options(self) -> Options:
        """The review's options."""
        return self.vocabulary.options

    def choosing(self, chosen: Iterable[Candidate]) -> "Draft":
        """Put these candidates in the place of those that have won so far."""
        return replace(self, schema=replace(self.schema, chosen=tuple(chosen)))

    def profile(self, index: int) -> ColumnProfile:
        """Describe one column."""
        return ColumnProfile(self.table, index, self.vocabulary)

    @lazy
    def free(self) -> list[ColumnProfile]:
        """The columns that may still get a role. A slice may have another one too."""
        if self.table.log:  # Its reader has named every role.
            return []
        indexes = {*self.schema.unused, *self.schema.columns(Role.SLICE)}
        indexes -= {i for c in self.schema.chosen if c.role is not Role.SLICE for i in c.columns}
        return [self.profile(index) for index in sorted(indexes)]

    @lazy
    def unused(self) -> list[ColumnProfile]:
        """The columns that have no role at all."""
        return [] if self.table.log else [self.profile(index) for index in self.schema.unused]

    @lazy
    def features(self) -> list[ColumnProfile]:
        """The unused columns that are not plainly ids."""
        return [column for column in self.unused if column.strength(Role.ID) is not Strength.STRONG]

    @lazy
    def unexplained(self) -> list[ColumnProfile]:
        """The unused columns that do not look like ids or groups; or else the only unused one."""

        def is_explained(column: ColumnProfile) -> bool:
            is_named = column.strength(Role.ID, Role.GROUP) or column.is_index
            is_first_key = column.index == self.first and column.name and column.is_key
            return bool(is_named or is_first_key or self.is_first_id(column))

        return [c for c in self.unused if len(self.unused) == 1 or not is_explained(c)]

    @property
    def named_as_classes(self) -> list[int]:
        """The places of the unused columns that have a class's name."""
        return [c.index for c in self.unused if self.vocabulary.find(c.name) is not None]

    @property
    def first(self) -> int:
        """The place of the first column, not counting one that names the model."""
        return int(0 in self.schema.columns(Role.MODEL))

    @property
    def truth_name(self) -> str:
        """The simplified name of the column that gives the truth."""
        schema = self.truth_file or self.schema
        return "".join(names.simplify(schema.table.names[i]) for i in schema.columns(Role.TRUTH))

    def prediction_strength(self, column: ColumnProfile) -> Strength | None:
        """Rate a name as the prediction's. predicted_x is weak unless x is the truth."""
        if strength := column.strength(Role.PREDICTION):
            return strength
        if subject := names.predicted_truth(column.name):
            return Strength.USUAL if subject == self.truth_name else Strength.WEAK
        return None

    def is_first_id(self, column: ColumnProfile) -> bool:
        """Recognise a first column such as ImageId; or, with no header, ids before the labels."""
        table = self.table
        if any(table.names):
            return column.index <= self.first and names.ends_in_id(column.name)
        if column.index or table.is_array or column.whole.has_fractions:
            return False
        if self.options.multi_label and not column.is_key:  # It may be a label's 0 and 1.
            return False
        is_pair = len(table.names) == 2 and self.options.truth is not None
        return not is_one_hot(table.numbers(table.columns)) and (is_pair or column.is_key)

    def has_one_truth_for(self, columns: Sequence[int]) -> bool:
        """Tell whether rows that agree in these columns agree in their truth too."""
        with_truth = [*columns, *self.schema.columns(Role.TRUTH)]
        return self.table.keys(with_truth).distinct == self.table.keys(columns).distinct

    @property
    def labels(self) -> ColumnProfile | None:
        """The column of predicted labels, if the table holds one run and that has labels."""
        columns = [self.profile(index) for index in self.schema.columns(Role.PREDICTION)]
        return columns[0] if len(columns) == 1 and columns[0].holds_labels else None

    def predicted(self) -> Codes | None:
        """Give the classes in that column."""
        if not self.labels:
            return None
        return self.vocabulary.look_up(self.vocabulary.extracted(self.labels.whole.labels))


Rule = Callable[[Draft], Iterable[Candidate]]
