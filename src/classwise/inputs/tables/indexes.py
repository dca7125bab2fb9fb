"""pandas objects are paired by position, as in scikit-learn; their indexes must not object."""

import sys
from collections.abc import Mapping
from itertools import combinations
from typing import Any

from classwise.errors import InputError


def is_pandas(data: object, kind: str) -> bool:
    """Without importing pandas: whoever has one of its objects has done that already."""
    return "pandas" in sys.modules and isinstance(data, getattr(sys.modules["pandas"], kind))


def check_same_order(indexes: Mapping[str, Any]) -> None:
    """The same index values in another order mean that someone sorted or shuffled one side."""
    known = [(origin, index) for origin, index in indexes.items() if index is not None]
    for (one, first), (other, second) in combinations(known, 2):
        if len(first) == len(second) and not first.equals(second) and second.isin(first).all():
            raise InputError(
                f"{one} and {other} have the same index values in another order",
                "align them with .reindex(), or pass .to_numpy() if the positions are right",
            )
