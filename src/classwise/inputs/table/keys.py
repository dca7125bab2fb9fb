"""Ids and groups, and finding one file's among another's."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from classwise.inputs.table.arrow import chunked, from_numpy, to_numpy
from classwise.inputs.table.fingerprints import EMPTY, Words, fingerprint, mixed, slots
from classwise.inputs.table.text import as_text, normal
from classwise.metrics.counts import Codes, Flags, for_each_block, narrow, occurring
from classwise.remember import lazy


class Keys(Struct, frozen=True, eq=False, dict=True):
    """A key for each row, compared by its fingerprint and spelt only for a message."""

    compute: Callable[[], Words]
    read_cells: Callable[[], Sequence[pa.ChunkedArray]]
    rows: Codes | None = None  # Once rows have been taken, this says where their cells are.

    @classmethod
    def of(cls, cells: Sequence[pa.ChunkedArray]) -> "Keys":
        """Make keys of one column or of several together."""
        return cls(lambda: fingerprint(cells), lambda: cells)

    @classmethod
    def loose(cls, cells: pa.ChunkedArray) -> "Keys":
        """Make keys that ignore letter case, leading zeros, and a path's folder and extension."""
        text = pc.utf8_lower(as_text(cells))
        return cls.of([pc.replace_substring_regex(text, r"^(.*[/\\])?0*|\.[a-z]\w*$", "")])

    @lazy
    def fingerprints(self) -> Words:
        """Each row's key as a number."""
        return self.compute()

    @property
    def cells(self) -> Sequence[pa.ChunkedArray]:
        """The columns that spell the keys."""
        return self.read_cells()

    def __len__(self) -> int:
        return len(self.fingerprints)

    def text(self, row: int) -> str:
        """Spell one row's key."""
        place = int(row if self.rows is None else self.rows[row])
        return "/".join(normal(as_text(data[place : place + 1]))[0].as_py() for data in self.cells)

    def take(self, rows: Codes) -> "Keys":
        """Choose some rows' keys."""
        places = rows if self.rows is None else self.rows[rows]
        return Keys(lambda: self.fingerprints[rows], self.read_cells, places)

    @lazy
    def empty(self) -> Flags:
        """The rows that have no key."""
        return np.equal(self.fingerprints, EMPTY)

    @property
    def unique(self) -> bool:
        """Whether no key repeats."""
        return not len(self) or self.distinct == len(self)

    @lazy
    def distinct(self) -> int:
        """The number of different keys, which is found several times faster than by numbering."""
        words = self.fingerprints
        if (largest := int(words.max(initial=0))) < 8 * len(words):  # Marking then beats sorting.
            return int(np.count_nonzero(occurring(words, largest + 1)))
        ordered = np.sort(words)
        return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + 1

    @lazy
    def numbered(self) -> tuple[Codes, int]:
        """A code from 0 for each row's key, and the number of different keys."""
        return number(self.fingerprints)

    def repeated(self) -> Flags:
        """Find the rows whose key an earlier row has."""
        later = np.ones(len(self), bool)
        later[np.unique(self.fingerprints, return_index=True)[1]] = False
        return later

    def same_as(self, other: "Keys") -> bool:
        """Tell whether both list the same keys in the same order."""
        return self is other or np.array_equal(self.fingerprints, other.fingerprints)

    def same_values(self, other: "Keys") -> bool:
        """Tell whether both list each key equally often, in any order."""
        return self.same_as(other) or np.array_equal(
            np.sort(self.fingerprints), np.sort(other.fingerprints)
        )

    def checksum(self, weights: Words) -> int:
        """Give one number for which key has which weight, in any order of the rows."""
        return int(weights @ mixed(self.fingerprints))

    def counts_from(self, start: int) -> bool:
        """Tell whether the keys are just the rows' numbers."""
        numbers = chunked(from_numpy(np.arange(start, start + len(self))))
        return self.text(0) == str(start) and self.same_as(Keys.of([numbers]))

    def locate(self, others: Sequence["Keys"]) -> list[Codes | None]:
        """Find each of our rows in each other, or give −1; None means that all are in place."""
        moved = list(dict.fromkeys(other for other in others if not self.same_as(other)))
        found = {other: other._first_rows(self.fingerprints) for other in moved}
        return [found.get(other) for other in others]

    def _first_rows(self, wanted: Words) -> Codes:
        if self.unique:
            return _find(wanted, self.fingerprints)
        distinct, first = np.unique(self.fingerprints, return_index=True)
        return np.append(first, -1)[_find(wanted, distinct)]


def number(fingerprints: Words) -> tuple[Codes, int]:
    """Give the distinct fingerprints codes from 0, and say how many there are."""
    encoded = pc.dictionary_encode(from_numpy(fingerprints))
    return narrow(to_numpy(encoded.indices), len(encoded.dictionary)), len(encoded.dictionary)


def _find(wanted: Words, known: Words) -> Codes:
    """Give the place of each wanted key among distinct known ones, or −1, by a hash table.

    A small number is its own slot, so ids that count up never collide. Keys that lose their slot to
    another are scrambled, and go into a table of their own.
    """
    bits = (len(known) * 3 // 2).bit_length() or 1
    table = np.full(1 << bits, -1, narrow([], len(known)).dtype)
    found, is_taken = np.empty(len(wanted), table.dtype), np.zeros(len(wanted), bool)
    can_collide = max(known.max(initial=0), wanted.max(initial=0)) >= len(table)

    def slot(words: Words) -> Codes:
        return slots(words, bits) if can_collide else words.astype(np.intp)

    def enter(rows: slice) -> None:
        table[slot(known[rows])] = np.arange(*rows.indices(len(known)))

    def look(rows: slice) -> None:
        found[rows] = holders = table.take(slot(wanted[rows]))
        if can_collide:
            is_taken[rows] = (holders >= 0) & (known.take(holders) != wanted[rows])

    for_each_block(len(known), enter)
    for_each_block(len(wanted), look)
    if is_taken.any():
        # The last place takes the −1 of the empty slots.
        has_slot = occurring(table, len(known) + 1)[:-1]
        lost, retried = np.flatnonzero(~has_slot), np.flatnonzero(is_taken)
        among_lost = _find(mixed(wanted[retried]), mixed(known[lost])) if len(lost) else -1
        found[retried] = np.append(lost, -1)[among_lost]
    return found
