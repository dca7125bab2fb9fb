"""Sets of labels, however they are written, as codes that all files share."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.labels.from_scores import classes_in_order
from classwise.inputs.labels.several import PUNCTUATION
from classwise.inputs.labels.vocabulary import IGNORED, Vocabulary
from classwise.inputs.predictions import Note
from classwise.inputs.table import spelling
from classwise.inputs.table.arrow import from_numpy, to_numpy
from classwise.inputs.table.column import Column, Labels
from classwise.inputs.table.table import Table
from classwise.inputs.table.tags import Tags, flag_values, open_cells
from classwise.inputs.table.text import clean
from classwise.metrics.counts import Codes, Flags, look_up, narrow
from classwise.metrics.multi_label.label_sets import LabelSets
from classwise.options import Options
from classwise.text import code, quoted

MOST_LABELS = 100_000
UNANSWERED = "(no answer)"  # A row that a run lacks gets this label, so that it is never right.
_TRUE_SUFFIX = re.compile(r"(.+)[\s_.-](?:true|truth|gt|gold|label|actual|target)", re.IGNORECASE)
_OPENED: WeakKeyDictionary[Column, Tags] = WeakKeyDictionary()

Columns = tuple[int, ...]


def tags_of(column: Column, options: Options) -> Tags:
    """Open a column's cells, only once."""
    if column not in _OPENED:
        separator = (options.label_separator or ",").replace("\\t", "\t")
        _OPENED[column] = open_cells(column, separator.strip() or separator)
        pa.default_memory_pool().release_unused()  # Arrow would keep far more than the tags take.
    return _OPENED[column]


def true_label(title: str) -> str:
    """Give the label that a column such as true_cat or cat_true is the truth of, or else ""."""
    if prefix := names.one_hot_prefix(title):
        return title.removeprefix(prefix)
    return found[1] if (found := _TRUE_SUFFIX.fullmatch(title)) else ""


def column_labels(table: Table, columns: Columns, options: Options) -> list[str]:
    """Name a truth's labels after its columns, less what they share; or else number them."""
    titles = [table.names[index] for index in columns]
    if not all(titles):
        return list(map(str, range(len(titles))))
    if all(labels := list(map(true_label, titles))):
        return labels
    shared = re.match(r".*[\s_.=-]", os.path.commonprefix(titles))  # noqa: RUF071
    prefix = shared[0] if shared and options.truth_column else ""
    return [title.removeprefix(prefix) for title in titles]


def as_lists(table: Table, columns: Columns) -> Tags | None:
    """Read an array whose rows list their labels by number, each once, as the top few do."""
    values = None if any(table.names) else table.numbers(columns)
    if values is None or (values % 1 != 0).any() or values.max() <= 1 or values.min() < 0:
        return None
    if not np.diff(np.sort(values)).all():
        return None
    return Tags(
        cell=np.arange(len(values)),
        sizes=np.full(len(values), len(columns)),
        items=Column.of("", from_numpy(values.ravel())).labels,
        is_blank=np.zeros(len(values), bool),
        are_lists=True,
    )


class SetVocabulary(Vocabulary):
    """The truth's labels, and a code for each set of them that a file has.

    Attributes:
        classes: These are the labels that are scored, in the order of the report.
        by_position: These are the labels of a truth that has a column or a place for each.
        notes: They say what was decided about the labels.
    """

    def __init__(
        self,
        options: Options,
        label_names: Mapping[str, str],
        truths: Sequence[tuple[Table, Columns]],
    ) -> None:
        self.options, self.notes = replace(options, multi_label=True), list[Note]()
        self.by_position: list[str] = []
        found = [(table.origin, self._labels_in(table, columns)) for table, columns in truths]
        super().__init__(
            self.options,
            label_names,
            [(origin, Labels(np.arange(len(own)), own)) for origin, own in found],
        )
        self.declared = []  # Here `--label` leaves out labels, and never rows.
        if not self.classes:
            raise InputError(f"{truths[0][0].origin} has no true label in any row")
        self._marks: Codes = np.zeros(0, np.uint64)
        self._sizes: list[Codes] = []
        self._labels: list[Codes] = []

    @property
    def strays(self) -> list[str]:
        """The predicted labels that the truth lacks. Their codes follow the classes'."""
        return self.texts[self.known :]

    @property
    def sets(self) -> LabelSets:
        """All the sets so far."""
        if len(self._sizes) > 1:
            self._sizes, self._labels = (
                [np.concatenate(self._sizes)],
                [np.concatenate(self._labels)],
            )
        return LabelSets(sizes=self._sizes[0], labels=self._labels[0], classes=len(self.classes))

    def spell(self, code: int) -> str:
        """Write a set as its labels."""
        texts = [*self.classes, "?"]
        return ", ".join(texts[label] for label in self.sets.of(code)) if code >= 0 else ""

    def labels_in_order(self, count: int, origin: str) -> Sequence[str]:
        """Name the places of a vector: as `--label-names` or the truth does, or else sorted."""
        if len(self.label_names) != count and len(self.by_position) == count:
            return list(map(self.true_spelling, self.by_position))
        if len(self.label_names) != count and self.options.label and len(self.classes) == count:
            return self.classes
        if len(self.label_names) != count and self.by_position:
            raise InputError(
                f"{origin} has {count:,} values for each row, but the truth has "
                f"{len(self.by_position):,} labels",
                "name the values' labels, in order, with --label-names",
            )
        return classes_in_order(self, count, origin)

    def read_truth(self, table: Table, columns: Columns) -> Codes:
        """Give each row's true set, or `IGNORED`."""
        if tags := self._true_tags(table, columns):
            return self._numbered(tags, self.encode_truth(_each(tags.items.values)))
        labels = column_labels(table, columns, self.options)
        codes = self.encode_truth(_each(labels))
        scored = np.flatnonzero(self._places()[codes] >= 0).tolist()
        table.load(columns[place] for place in scored)
        flags, is_ignored = np.zeros((table.size, len(labels)), bool), np.zeros(table.size, bool)
        for place in scored:
            flags[:, place], is_unsure = self._true_flags(table, columns[place])
            is_ignored |= is_unsure
        sets = self._numbered(Tags.of_flags(flags, labels), codes)
        sets[is_ignored] = IGNORED
        return sets

    def read_answers(self, tags: Tags) -> Codes:
        """Give each row's predicted set. A label that is not scored is no part of it."""
        ignored = {self.key(self.name(clean(text))) for text in self.options.ignore_label}
        texts = tags.items.values
        is_kept = [bool(text) and self.key(self.name(text)) not in ignored for text in texts]
        codes = np.full(len(texts), -1)
        if any(is_kept):
            codes[is_kept] = self.encode(_each(np.array(texts, object)[is_kept].tolist()))
        return self._numbered(tags, codes)

    def unanswered(self) -> int:
        """Give the code of the set that stands for no answer."""
        return int(self.read_answers(Tags.of_flags(np.ones((1, 1), bool), [UNANSWERED]))[0])

    def _labels_in(self, table: Table, columns: Columns) -> Sequence[str]:
        tags = self._true_tags(table, columns)
        labels = tags.items.values if tags else column_labels(table, columns, self.options)
        if len(labels) > MOST_LABELS:
            raise InputError(
                f"{table.origin} has {len(labels):,} different true labels in "
                f"{table.titles(columns)}, and the limit is {MOST_LABELS:,}",
                "name the right column with --truth-column, or the right --label-separator",
            )
        if tags:
            _check_true_tags(tags, table.origin, self.options)
        if not tags or (len(columns) == 1 and tags is not tags_of(table[columns[0]], self.options)):
            self.by_position = self.by_position or list(labels)
        return labels

    def _true_tags(self, table: Table, columns: Columns) -> Tags | None:
        """Read a truth that lists its labels. Those of a vector of 0 and 1 are its places."""
        if len(columns) > 1:
            return as_lists(table, columns)
        tags = tags_of(table[columns[0]], self.options)
        if (flags := tags.indicators()) is None:
            return tags
        return Tags.of_flags(flags, list(map(str, range(tags.width))), tags.cell)

    def _true_flags(self, table: Table, index: int) -> tuple[Flags, Flags]:
        """Find the rows that have a column's label, and those where it is −1."""
        values, title = flag_values(table[index]), quoted(table.title(index))
        if values is None:
            odd = next(
                t for t in table[index].labels.values if spelling.key(t) not in ("0", "1", "")
            )
            raise InputError(
                f"{table.origin} has {quoted(odd)} in {title}, where a true label is 0 or 1",
                "cut soft labels at a threshold first; if the column is no label, give "
                f"--ignore-label {shlex.quote(table.title(index))}",
            )
        if (values < 0).any() and "-1" not in map(spelling.key, self.options.ignore_label):
            raise InputError(
                f"{table.origin} has -1 in {title}, which may mean no, uncertain or not rated",
                "if it should count as a no or a yes, write it as 0 or 1; --ignore-label -1 leaves "
                "out every row that has it in a scored label",
            )
        if np.isnan(values).any():
            message = f"In {code(table.origin)}, a label whose cell is empty counts as absent."
            self.notes.append(Note("blank-labels", "Empty true cells were read as 0.", message))
        return values > 0, values < 0

    def _places(self) -> Codes:
        """Give each text's label in a set, or −1 if it is not scored, as for negative codes."""
        places = np.full(len(self.texts) - IGNORED, -1)
        places[[self.code(text) for text in self.classes]] = range(len(self.classes))
        places[self.known : len(self.texts)] = len(self.classes) + np.arange(len(self.strays))
        return narrow(places, len(places) + 2)

    def _numbered(self, tags: Tags, codes: Codes) -> Codes:
        """Give each row its set's code, given the code of each of the tags' texts."""
        size = len(self.classes) + len(self.strays)
        pairs = tags.pairs(look_up(self._places()[codes], tags.items.codes), size)
        cell, labels = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], size)
        sizes = np.bincount(cell, minlength=len(tags.sizes)).astype(np.int32)
        found = LabelSets(sizes=sizes, labels=narrow(labels, size + 2), classes=size)

        # A set's mark is the sum of a random number for each label, so order does not matter.
        marks = found.sum_over(np.random.PCG64(0).random_raw(size))
        known = len(self._marks)
        self._marks, sets = _distinct(np.append(self._marks, marks))
        sets = sets[known:]
        example = np.zeros(len(self._marks), np.intp)
        example[sets] = np.arange(len(sets))
        self._sizes.append(sizes[example[known:]])
        self._labels.append(found.opened(example[known:])[1])
        pa.default_memory_pool().release_unused()  # A million sets leave 300 MB there.
        return look_up(sets, tags.cell)


def _distinct(marks: Codes) -> tuple[Codes, Codes]:
    """Give the marks in the order first seen, so that old ones keep their codes, and each one's."""
    numbered = from_numpy(marks).dictionary_encode()
    return to_numpy(numbered.dictionary), to_numpy(numbered.indices)


def _each(texts: Sequence[str]) -> Labels:
    return Labels(np.arange(len(texts)), texts)


def _check_true_tags(tags: Tags, origin: str, options: Options) -> None:
    """Stop for vectors that are no sets, and for tags that another separator joins."""
    texts = tags.items.values
    are_shares = spelling.are_numbers(list(texts)) and any(t.startswith("0.") for t in texts)
    if tags.width > 1 and (tags.repeats or are_shares):
        raise InputError(
            f"the true lists in {origin} all have {tags.width:,} values, but not just 0 and 1: "
            "soft labels, several targets and a tag for each token are not supported",
            "list each row's labels once, or give a 0 or 1 for each label",
        )
    if tags.are_lists or options.label_separator or not tags.items.codes.size:
        return
    others = PUNCTUATION.replace(",", "")
    if tags.sizes.max() < 2:  # Beside commas, a space is part of a label.
        others += " "
    for separator in others:
        if example := next((text for text in texts if separator in text), None):
            raise InputError(
                f"{origin} has the true label {quoted(example)}, which may be several",
                f"if so, give --label-separator '{separator}'; if not, --label-separator ','",
            )
