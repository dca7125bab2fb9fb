"""Which columns say something about the test rows. An option always wins."""

from collections.abc import Sequence

import numpy as np

from classwise.errors import InputError
from classwise.inputs.columns import names
from classwise.inputs.columns.claims import Columns, matching, named_columns
from classwise.inputs.labels import spelling
from classwise.inputs.sheet import COUNT, GROUP, WEIGHT, slice_tag
from classwise.inputs.tables.column import Labels
from classwise.inputs.tables.keys import Keys
from classwise.inputs.tables.table import Table
from classwise.metrics.counts import Floats, narrow
from classwise.options import Options
from classwise.text import quoted

TRUTH, PREDICTION, SCORE = "truth", "prediction", "score"
ID, UNUSED_ID, MODEL = "id", "unused id", "model"
OPENML = {"repeat", "fold", "rowid"}  # beside which "correct" is the truth, even of 0 and 1
MOST_CLASSES = 100_000


def load_likely_columns(table: Table, options: Options) -> None:
    """All that a role could go to, in one pass, and none of the features."""
    truths = {names.simplify(truth) for n in table.names if (truth := names.predicted_truth(n))}
    likely = [
        column
        for column, name in enumerate(table.names)
        if names.is_known(name) or names.is_unnamed(name) or names.simplify(name) in truths
    ]
    likely += [c for _, wanted in named_columns(options) for c in matching(table.names, wanted)]
    if names.ends_in_id(table.names[0]) or len(table.names) <= 2:
        likely += [0]
    table.load(likely or [0])


def claim_named(columns: Columns, options: Options) -> None:
    """The columns that options give to the rows; they need be in only one of the paired files."""
    columns.claim(MODEL, columns.named("model_column", options.model_column))
    columns.claim(ID, *(columns.named("id_column", n, required=True) for n in options.id_column))
    columns.claim(WEIGHT, columns.named("weight_column", options.weight_column))
    columns.claim(COUNT, columns.named("count_column", options.count_column))
    columns.claim(GROUP, columns.named("group_column", options.group_column))
    if not options.weight_column:
        columns.claim(WEIGHT, columns.best(columns.tiers(names.WEIGHT), "weight_column"))


def find_truth(columns: Columns) -> int | None:
    """By its name alone."""
    table = columns.table
    first, second = columns.tiers(names.TRUTH)
    titles = {names.simplify(name) for name in table.names}
    if "false" in titles:  # then "true" is a class's score too
        first = [column for column in first if names.simplify(table.names[column]) != "true"]
    predicted = {names.simplify(x) for name in table.names if (x := names.predicted_truth(name))}
    second += [
        c for c in columns.where(lambda n: names.simplify(n) in predicted) if c not in second
    ]

    def is_flag(column: int) -> bool:
        """A column "correct" that says whether the row is right."""
        if names.simplify(table.names[column]) != "correct" or titles >= OPENML:
            return False
        values = table[column].labels.values
        return {spelling.key(value) for value in values} <= {"0", "1", "", "t", "f", "y", "n"}

    second = [column for column in second if not is_flag(column)]
    return columns.best([first, second], "truth_column", lambda c: not table[c].fractions.size)


def true_labels(columns: Columns) -> Labels | None:
    table, found = columns.table, columns.roles.get(TRUTH, [])
    if len(found) != 1:
        return _one_hot(table, found) if found else None
    column = table[found[0]]
    if (distinct := len(column.encoded[1])) > MOST_CLASSES:
        raise InputError(
            f"{table.origin} has {distinct:,} different true labels in {quoted(column.name)}, "
            f"and the limit is {MOST_CLASSES:,} classes",
            "is it an id, or a regression target? Name the right column with --truth-column",
        )
    return column.labels


def claim_tags(columns: Columns, options: Options) -> dict[str, Keys]:
    """The group and the slices. Their columns may have another role too."""
    table = columns.table
    if options.group_column is None:
        for tier in names.GROUP:
            found = [c for c in table.columns if names.simplify(table.names[c]) in tier]
            if found and _has_groups(columns.keys(found[0]), COUNT in columns.roles):
                columns.claim(GROUP, found[0])
                break
    tags = {GROUP: columns.one(GROUP)}
    for name in options.slice:
        tags[slice_tag(name)] = columns.named("slice", name)
        columns.claim("slice", tags[slice_tag(name)])
    return {tag: columns.keys(column) for tag, column in tags.items() if column is not None}


def _has_groups(keys: Keys, is_counted: bool) -> bool:
    """Whether it has several values, and some value repeats."""
    blanks, (_, values) = int(keys.empty.sum()), keys.numbered
    values -= bool(blanks)
    return values > 1 and (is_counted or values < len(keys) - blanks)


def numbers_of(table: Table, columns: Sequence[int]) -> Floats | None:
    """These columns as a (rows × columns) array; None if any holds a word."""
    table.load(columns)
    found = [table[column].numbers for column in columns]
    if any(numbers is None for numbers in found):
        return None
    return np.array(found).T


def is_one_hot(cells: Floats | None) -> bool:
    return cells is not None and bool(np.isin(cells, (0, 1)).all() and (cells.sum(1) == 1).all())


def _one_hot(table: Table, columns: list[int]) -> Labels:
    cells = numbers_of(table, columns)
    if cells is None or not is_one_hot(cells):
        raise InputError(
            f"{table.origin} has {len(columns)} columns of truth, but not a single 1 in each row: "
            "multi-label data and soft labels are not supported",
            "give one true label a row, or choose a column with --truth-column",
        )
    used, codes = np.unique(cells.argmax(axis=1), return_inverse=True)
    return Labels(narrow(codes, len(used)), [str(number) for number in used])
