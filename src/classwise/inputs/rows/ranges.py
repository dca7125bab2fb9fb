"""Cuts a column of numbers into ranges, as in `--slice age:40,65`."""

import math
from itertools import pairwise

import numpy as np

from classwise.errors import InputError
from classwise.inputs.table.column import Column, Labels
from classwise.inputs.table.cuts import Cuts, exact_numbers, round_quantiles
from classwise.metrics.counts import Floats, narrow
from classwise.text import quoted

MOST_UNCUT = 20  # With more different numbers, a column that has fractions is cut into fifths.
MOST_CUTS = 100


class Ranges(Labels, frozen=True):
    """These labels keep their order in a report, where others are sorted."""


def parse_cuts(text: str, whole: str) -> Cuts:
    """Read the numbers that follow the colon in the `whole` value of `--slice`."""
    try:
        cuts = sorted({float(part) for part in text.replace("−", "-").split(",")})
    except ValueError:
        cuts = [math.nan]
    if not all(map(math.isfinite, cuts)) or len(cuts) > MOST_CUTS:
        raise InputError(
            f"--slice {quoted(whole)} does not end in up to {MOST_CUTS} numbers",
            "write the ends of the ranges as in age:40,65",
        )
    return tuple(cuts)


def fifths(column: Column, count: Floats | None = None) -> Cuts | None:
    """Choose round cuts for a column of measurements; any other column has none."""
    if not column.has_fractions or (numbers := exact_numbers(column)) is None:
        return None
    known = np.isfinite(numbers)
    numbers, count = numbers[known], None if count is None else count[known]
    if len(np.unique(numbers[:1000])) <= MOST_UNCUT and len(np.unique(numbers)) <= MOST_UNCUT:
        return None
    cuts = round_quantiles(numbers, [0.2, 0.4, 0.6, 0.8], count)
    least = numbers.min()  # Nothing is under it. Where most rows have it, the rest are a range.
    return tuple(cut for cut in cuts if cut > least) or (float(numbers[numbers > least].min()),)


def cut_into_ranges(column: Column, cuts: Cuts, origin: str) -> Ranges:
    """Give each row its range, which holds its lower end and not its upper one."""
    if (numbers := exact_numbers(column)) is None:
        word = column.data[column.first_word()].as_py()
        raise InputError(
            f"{quoted(column.name)} cannot be cut into ranges: in {origin} it holds {quoted(word)}"
        )
    ends = list(map(spell_number, cuts))
    inner = [f"{low} to {high}" for low, high in pairwise(ends)]
    names = [f"under {ends[0]}", *inner, f"{ends[-1]} and over", ""]
    codes = np.where(np.isnan(numbers), len(names) - 1, np.searchsorted(cuts, numbers, "right"))
    return Ranges(narrow(codes, len(names)), names)


def spell_number(number: float) -> str:
    """Write a cut so that a rule can name its range, and in full."""
    return repr(number + 0.0).removesuffix(".0")
