"""Works out production's mix of classes, and what the cheapest constant answer would cost."""

from collections.abc import Iterator

import numpy as np

from classwise.errors import InputError
from classwise.inputs.predictions import Predictions
from classwise.metrics.counts import Floats
from classwise.metrics.metric import Given
from classwise.options import Options
from classwise.review.results.testset import TestSet
from classwise.text import quoted, suggestion


def production_shares(
    predictions: Predictions, test_set: TestSet, options: Options
) -> Floats | None:
    """Return each class's share in production. Those not named share the rest in proportion."""
    if not options.prevalence:
        return None
    shares, rest = np.zeros(len(predictions.classes)), test_set.weight.copy()
    for name, share in options.shares().items():
        index = predictions.find_class(name)
        if index is None:
            raise InputError(
                f"--prevalence names {quoted(name)}, which is no class",
                suggestion(name, predictions.classes),
            )
        if not rest[index] and (share or test_set.present[index]):
            fault = (
                "twice" if test_set.present[index] else "although the test set has no rows of it"
            )
            raise InputError(f"--prevalence names {quoted(name)} {fault}")
        shares[index], rest[index] = share, 0
    left = 1 - shares.sum()
    if rest.any():
        return shares + max(left, 0) * rest / float(rest.sum())
    if left > 0.005:  # Three thirds that are typed as 0.333 must still pass.
        raise InputError(
            f"--prevalence names every class, but the shares add up to {shares.sum():g}",
            "make them add up to 1, or leave one class out to take the rest",
        )
    return shares / float(shares.sum())


def cheapest_constants(given: Given, test_set: TestSet) -> Iterator[tuple[str, tuple[int, float]]]:
    """Find the class that costs least as the answer to every row, in each mix of classes."""
    for name, shares in {"cost": test_set.shares, "production_cost": given.prevalence}.items():
        if given.costs is not None and shares is not None:
            by_answer = shares[shares > 0] @ given.costs[shares > 0, :-1]
            if not np.isnan(by_answer).all():
                yield name, (int(np.nanargmin(by_answer)), float(np.nanmin(by_answer)))
