"""Turns a column into the conditions that a search tries: values, ranges, and what a text has."""

import string
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from classwise.inputs.table.arrow import from_numpy, text_buffers, to_numpy
from classwise.inputs.table.column import Column
from classwise.inputs.table.cuts import exact_numbers, round_quantiles
from classwise.inputs.table.text import as_text
from classwise.metrics.counts import Codes, Flags, Floats, blocks, look_up, sums
from classwise.metrics.slice_search import LEAST_ROWS, Feature
from classwise.review.results.slices import Condition, Operator

MOST_VALUES, MOST_WORDS = 30, 100
QUANTILES = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95)
GLANCED_ROWS = 20_000  # About this many rows give a column's quantiles and its kind.
TEXTS_AT_ONCE = 2000
PUNCTUATION = string.punctuation + "“”‘’«»…–—¿¡"

# Preprocessing tends to go wrong on these. Each is given with the bytes that show it in UTF-8.
CHARACTERS = {mark: mark.encode() for mark in string.punctuation} | {
    "a digit": string.digits.encode(),
    "a capital": string.ascii_uppercase.encode(),
    "a line break": b"\n\r",
    "a tab": b"\t",
    "a character beyond ASCII": bytes(range(128, 256)),
}


class Conditions(Struct, frozen=True):
    """A feature, and what each of its conditions says."""

    feature: Feature
    meanings: list[Condition]


def column_conditions(column: Column, title: str, *, is_shown: bool) -> list[Conditions]:
    """Give the conditions on a column that hold enough rows, and not all.

    What its texts say is looked at only if the user shows the column.
    """
    found: list[Conditions] = []
    if (numbers := exact_numbers(column)) is not None:
        glance = np.unique(numbers[:: len(numbers) // GLANCED_ROWS + 1])
        if len(glance) <= MOST_VALUES:  # They may be codes, which have no order.
            found.append(_values(column, title))
        if len(glance) > 3:
            found.append(_ranges(numbers, title, ("<=", ">"), with_empty=not found))
    else:
        top = Column("", column.data[:GLANCED_ROWS])
        different = len(top.encoded[1])
        if 2 * different <= len(top):  # Free text has no values worth naming, and they are private.
            found.append(_values(column, title))
        if different > MOST_VALUES:
            lengths = to_numpy(pc.utf8_length(as_text(column.data)), np.float64)
            found.append(_ranges(lengths, title, ("length <=", "length >"), with_empty=False))
        if is_shown:
            found += [*_words(column, title), *_characters(column, title)]
    return [own for own in found if own.meanings]


def value_conditions(
    codes: Codes, values: Sequence[str], title: str, *, is_public: bool = False
) -> Conditions:
    """Make a condition of each of the commonest values."""
    rows = sums(codes, None, len(values))
    commonest = np.argsort(-rows, kind="stable")[:MOST_VALUES]
    bins = np.full(len(values), len(commonest), np.int8)
    bins[commonest] = np.arange(len(commonest))
    meanings = [
        Condition(column=title, operator="=", value=values[index], is_public=is_public)
        for index in commonest.tolist()
    ]
    members = np.eye(len(commonest), len(commonest) + 1, dtype=bool)
    return _tried(look_up(bins, codes), members, meanings, rows[commonest])


def _values(column: Column, title: str) -> Conditions:
    labels = column.categories
    return value_conditions(labels.codes, labels.values, title)


def _ranges(
    numbers: Floats, title: str, operators: tuple[Operator, Operator], *, with_empty: bool
) -> Conditions:
    """The bins are the ranges between the cuts, in order, and then the empty cells."""
    glance = numbers[:: len(numbers) // GLANCED_ROWS + 1]
    glance = glance[np.isfinite(glance)]
    cuts = round_quantiles(glance, QUANTILES) if len(glance) else ()
    bins = np.isnan(numbers).view(np.int8) * np.int8(len(cuts) + 1)
    for cut in cuts:
        bins += (numbers > cut).view(np.int8)
    place, cut_place = np.arange(len(cuts) + 2), np.arange(len(cuts))[:, None]
    is_empty = place == len(cuts) + 1
    members = [*(place <= cut_place), *((place > cut_place) & ~is_empty), is_empty & with_empty]
    meanings = [Condition(column=title, operator=how, value=x) for how in operators for x in cuts]
    meanings.append(Condition(column=title, operator="=", value=""))
    rows = np.array([np.count_nonzero(bins == own) for own in place.tolist()], float)
    return _tried(bins, np.array(members), meanings, members @ rows)


def _characters(column: Column, title: str) -> Iterator[Conditions]:
    """Find in one pass which of `CHARACTERS` each text has, as a bit for each."""
    bit_of_byte = np.zeros(256, np.int64)
    for bit, spelling in enumerate(CHARACTERS.values()):
        bit_of_byte[list(spelling)] = 1 << bit
    text, parts = as_text(column.data), []
    for rows in blocks(len(text), TEXTS_AT_ONCE):
        offsets, data = text_buffers(text[rows].combine_chunks())
        bits = bit_of_byte.take(np.append(data, np.uint8(0)))
        # For an empty text, `reduceat` gives the next one's first byte.
        found = np.bitwise_or.reduceat(bits, offsets[:-1])
        parts.append(np.where(np.diff(offsets) > 0, found, 0))
    by_row = np.concatenate(parts)
    in_any = int(np.bitwise_or.reduce(by_row))
    for bit, name in enumerate(CHARACTERS):
        if in_any & 1 << bit:
            meaning = Condition(column=title, operator="has character", value=name)
            yield _yes_or_no((by_row & 1 << bit != 0).view(np.int8), meaning)


def _words(column: Column, title: str) -> Iterator[Conditions]:
    """A word is what stands between spaces, in lower case and without punctuation at its ends."""
    split = pc.utf8_split_whitespace(as_text(column.data).cast(pa.large_string()).combine_chunks())
    spelt = split.flatten().dictionary_encode()
    words = pc.utf8_trim(pc.utf8_lower(spelt.dictionary), PUNCTUATION).dictionary_encode()
    word = to_numpy(words.indices, np.int32)[to_numpy(spelt.indices, np.intp)]
    row = to_numpy(pc.list_parent_indices(split), np.intp)
    commonest = np.argsort(-np.bincount(word), kind="stable")[:MOST_WORDS]
    place = np.full(len(words.dictionary), len(commonest))
    place[commonest] = np.arange(len(commonest))
    has_word = np.zeros((len(commonest) + 1, len(column)), np.int8)
    has_word[place[word], row] = 1
    for text, bins in zip(
        words.dictionary.take(from_numpy(commonest)).to_pylist(), has_word, strict=False
    ):
        if text:
            yield _yes_or_no(bins, Condition(column=title, operator="has word", value=text))


def _yes_or_no(is_met: Codes, meaning: Condition) -> Conditions:
    rows = np.array([np.count_nonzero(is_met)], float)
    return _tried(is_met, np.array([[False, True]]), [meaning], rows)


def _tried(bins: Codes, members: Flags, meanings: list[Condition], rows: Floats) -> Conditions:
    kept = np.flatnonzero((rows >= LEAST_ROWS) & (rows < len(bins)))
    return Conditions(Feature(bins, members[kept]), [meanings[index] for index in kept])
