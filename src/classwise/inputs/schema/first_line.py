"""A first line that nothing showed to be a header must look like the other rows."""

from collections.abc import Sequence
from itertools import compress

from classwise.errors import InputError
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.names import Role
from classwise.inputs.schema.profile import ColumnProfile
from classwise.inputs.schema.schema import Schema
from classwise.inputs.table import spelling
from classwise.inputs.table.table import Table
from classwise.metrics.counts import occurring
from classwise.text import quoted

HINT = "say which with --header or --no-header"


def check_first_lines(schemas: Sequence[Schema], vocabulary: Vocabulary) -> None:
    """Stop unless each such line holds numbers, or labels that are seen elsewhere."""
    if not any(schema.table.may_have_header for schema in schemas):
        return
    seen, firsts = set(), []
    for schema in schemas:
        table = schema.table
        for index in (*schema.columns(Role.TRUTH), *schema.columns(Role.PREDICTION)):
            if not ColumnProfile(table, index, vocabulary).holds_labels:
                continue
            codes, values = table[index].labels.codes, table[index].labels.values
            if table.may_have_header:
                firsts.append((table, values[codes[0]]))
                codes = codes[1:]
            seen |= set(map(spelling.key, compress(values, occurring(codes, len(values)))))
    zeros = [t for t, first in firsts if first == "0" and len(t.names) == 1 and ".csv" in t.origin]
    if len(zeros) == len(schemas):
        raise InputError(
            f"{zeros[0].origin} starts with 0, which may be a label or pandas' name for a column",
            HINT,
        )
    for table, first in firsts:
        key = spelling.key(first)
        if key and key not in seen and not (spelling.is_number(key) or spelling.is_missing(key)):
            raise label_or_header(table, first)


def label_or_header(table: Table, first: str) -> InputError:
    """Say that a table's first cell may be either."""
    return InputError(
        f"{table.origin} starts with {quoted(first)}, which may be a label or a header", HINT
    )
