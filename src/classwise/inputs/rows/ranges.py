"""Cuts a column of numbers into ranges, as in `--slice age:40,65`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from classwise.errors import InputError
from classwise.inputs.table.column import Column, Labels
from classwise.inputs.table.text import as_text
from classwise.metrics.counts import Floats, narrow
from classwise.text import quoted

Cuts = tuple[float, ...]
MOST_UNCUT = 20  # With more different numbers, a column that has fractions is cut into fifths.
MOST_CUTS = 100


@dataclass(frozen=True)
class Ranges(Labels):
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


def round_quantiles(numbers: Floats, shares: Sequence[float], count: Floats | None = None) -> Cuts:
    """Give each quantile as a short number that is within half a percent of the rows of it."""
    around = np.add.outer(shares, [-0.005, 0, 0.005])
    found = np.quantile(numbers, around, weights=count, method="inverted_cdf")
    return tuple(sorted({_shortest(*own) for own in found.tolist()}))


def _shortest(low: float, value: float, high: float) -> float:
    rounded = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return next(number for number in rounded if low <= number <= high)


def exact_numbers(column: Column) -> Floats | None:
    """Give the numbers as they are written, so that 0.1 in 32 bits is not over 0.1."""
    if column.data.type == pa.float32():
        column = Column(column.name, as_text(column.data))
    return column.numbers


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
