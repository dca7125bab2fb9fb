"""pandas objects are paired by position, as in scikit-learn; their indexes must not object."""

import sys
from collections.abc import Mapping
from itertools import combinations
from typing import Any

from classwise.errors import InputError


def is_pandas(data: object, kind: str) -> bool:
    """Test for a pandas class without importing pandas, as whoever has one has done already."""
    return "pandas" in sys.modules and isinstance(data, getattr(sys.modules["pandas"], kind))


def check_indexes(indexes: Mapping[str, Any]) -> None:
    """Stop where two indexes share values but differ: one side was sorted, shifted or filtered."""
    known = [(origin, index) for origin, index in indexes.items() if is_pandas(index, "Index")]
    for (one, first), (other, second) in combinations(known, 2):
        if len(first) != len(second) or first.nlevels != second.nlevels or first.equals(second):
            continue
        shared = second.isin(first)
        if shared.all() and first.isin(second).all():
            fault = "the same index values in another order"
        elif shared.any() and not (_is_split(first, second) or _is_split(second, first)):
            fault = "indexes that only partly overlap"
        else:
            continue
        raise InputError(
            f"{one} and {other} have {fault}",
            "align them with .reindex(), or pass .to_numpy() if the positions are right",
        )


def _is_split(drawn: Any, fresh: Any) -> bool:
    """Recognise `y_test` from a random split, beside a new Series of the model's answers."""
    is_fresh = is_pandas(fresh, "RangeIndex") and (fresh.start, fresh.step) == (0, 1)
    return is_fresh and not drawn.is_monotonic_increasing
