"""Lays out every test row as one table, which read back as a run gives the same counts."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.origins import RowOrigins
from classwise.inputs.predictions import Sample
from classwise.inputs.table.arrow import chunked, from_numpy, null_where, strings
from classwise.inputs.table.column import Column
from classwise.inputs.table.text import as_text
from classwise.metrics.counts import Codes
from classwise.review.rows.answers import NO_KIND, EveryRow, RunAnswers
from classwise.threads import on_every_core

Columns = Iterator[tuple[str, pa.Array | pa.ChunkedArray]]


def row_table(rows: EveryRow, is_typed: bool) -> pa.Table:
    """Lay out one test set's rows. If typed, the columns of text that hold numbers become those."""
    return _Layout(rows, is_typed).table()


class _Layout:
    def __init__(self, rows: EveryRow, is_typed: bool) -> None:
        self.runs, self.labels, self.slice_values = rows.runs, rows.labels, rows.slice_values
        self.cells = _typed if is_typed else _as_read

    def table(self) -> pa.Table:
        """Give paired runs a column each. Unpaired ones follow each other, named in `model`."""
        first, *others = (run.sample for run in self.runs.values())
        if all(sample is first for sample in others):
            return _table(self._columns(first, self.runs))
        return stacked([self._alone(name) for name in self.runs])

    def _alone(self, name: str) -> pa.Table:
        sample = self.runs[name].sample
        repeats = list(sample.runs[name].repeats)
        table = _table(self._columns(sample, {name: self.runs[name]}))
        table = table.drop_columns([f"change_{name}"] if self.runs[name].baseline else [])
        if len(repeats) == 1:
            table = table.rename_columns({f"pred_{name}": "y_pred"})
        return table.add_column(0, "model", spelt([name], np.zeros(len(table), np.int8)))

    def _columns(self, sample: Sample, runs: dict[str, RunAnswers]) -> Columns:
        if sample.origins is None or not sample.totals.single:
            raise InputError(
                "the inputs give only counts, so there are no single rows to export",
                "give a file or a pandas frame with a line for each test row",
            )
        ids = self.cells(sample.origins.every_id())
        # How narrow the reader made the ids depends on the file's size.
        yield "id", ids.cast(pa.int64()) if pa.types.is_signed_integer(ids.type) else ids
        yield "y_true", self._answers(sample, sample.truth)
        for name, own in runs.items():
            for title, codes in zip(_titles(name, own), own.run.repeats.values(), strict=True):
                yield f"pred_{title}", self._answers(sample, codes)
        for name, own in runs.items():
            if own.baseline:
                yield f"change_{name}", _changes(own)
        for name, own in runs.items():
            yield from _scores(name, own, is_alone=len(runs) == 1)
        yield from self._facts(sample, sample.origins)

    def _answers(self, sample: Sample, codes: Codes) -> pa.Array:
        """Spell true or predicted codes: as classes, or as lists of labels in order."""
        if sample.sets is None:
            return spelt(self.labels, codes)
        rows, labels = sample.sets.opened(codes)
        offsets = np.append(0, sample.sets.sizes[codes].cumsum())
        in_order = np.sort(rows.astype(np.int64) * len(self.labels) + labels) % len(self.labels)
        return pa.LargeListArray.from_arrays(from_numpy(offsets), spelt(self.labels, in_order))

    def _facts(self, sample: Sample, origins: RowOrigins) -> Columns:
        """Give the inputs' other columns, and what came as arrays."""
        if sample.totals.weighted:
            yield "sample_weight", from_numpy(sample.totals.weight)
        others = origins.others()
        typed = on_every_core(lambda column: self.cells(column.read()), others)
        for column, data in zip(others, typed, strict=True):
            # On reading back, such a name would take the place of one of our own.
            title = f"input({column.title})" if column.has_a_roles_name else column.title
            yield title, data
        for name, codes in sample.slices.items():
            if not origins.named(name):
                yield name, spelt(self.slice_values[name], codes)
        if sample.group is not None and not origins.has_group_column:
            yield "group_id", from_numpy(sample.group)


def _titles(name: str, own: RunAnswers) -> list[str]:
    repeats = own.run.repeats
    return [f"{name}/{repeat}" for repeat in repeats] if len(repeats) > 1 else [name]


def _changes(own: RunAnswers) -> pa.Array:
    """A row is "mixed" where a run's repeats are neither all right nor all wrong."""
    names = ["mixed", *own.kinds, "both right"]
    return spelt(names, np.where(own.are_both_right(), len(names) - 1, own.kind() - NO_KIND))


def _scores(name: str, own: RunAnswers, *, is_alone: bool) -> Columns:
    titles = _titles(name, own) if own.has_scores else []
    for title, scores in zip(titles, own.run.scores, strict=False):
        prefix = "score" if is_alone and len(titles) == 1 else f"score_{title}"
        for label, values in zip(scores.labels, scores.values.T, strict=True):
            yield f"{prefix}_{label}", from_numpy(values)


def spelt(names: Sequence[str], codes: Codes) -> pa.Array:
    """Write each code as its name."""
    return strings(names).cast(pa.large_string()).take(from_numpy(codes))


def _as_read(column: Column) -> pa.ChunkedArray:
    data = column.data
    return data.cast(data.type.value_type) if pa.types.is_dictionary(data.type) else data


def _typed(column: Column) -> pa.ChunkedArray:
    """A CSV's cells are all text. Make numbers of them where that changes none, as 007 it would."""
    data = _as_read(column)
    # A copy of the column is asked, since that would keep its numbers for as long as the report.
    column = replace(column)
    if data.type != pa.string() or (numbers := column.numbers) is None:
        return data
    known = np.isfinite(numbers)
    is_whole = not column.has_fractions and bool((abs(numbers[known]) < 2**53).all())
    typed = from_numpy(np.where(known, numbers, 0).astype(np.int64 if is_whole else np.float64))
    typed = chunked(null_where(~known, typed))
    # Only 45.0 may come back otherwise, as 45.
    is_changed = pc.not_equal(as_text(typed), as_text(data))
    is_exact = pc.match_substring_regex(
        as_text(data).filter(is_changed), r"^-?(0|[1-9]\d{0,13})\.0$"
    )
    return typed if known.any() and pc.all(is_exact, min_count=0).as_py() else data


def _table(columns: Columns) -> pa.Table:
    named: dict[str, pa.Array | pa.ChunkedArray] = {}
    for title, data in columns:
        while title in named:
            title = f"input({title})"
        named[title] = data
    return pa.Table.from_arrays(list(named.values()), list(named))


def stacked(tables: list[pa.Table]) -> pa.Table:
    """Put tables end to end. A column whose type differs between them becomes text."""
    types = {(field.name, field.type) for table in tables for field in table.schema}
    mixed = {name for name, kind in types for other, its in types if name == other and kind != its}
    alike = [
        _table((n, as_text(table[n]) if n in mixed else table[n]) for n in table.column_names)
        for table in tables
    ]
    return pa.concat_tables(alike, promote_options="default")
