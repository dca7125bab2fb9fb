"""A table of costs, in the order of the classes."""

import numpy as np

from classwise.errors import InputError
from classwise.inputs.matrices import Matrix
from classwise.inputs.predictions import Predictions
from classwise.metrics.counts import Floats
from classwise.text import listed, quoted


def arrange_costs(matrix: Matrix, predictions: Predictions) -> Floats:
    """(classes × classes + 1): the last column is "other", at each row's highest cost."""
    classes = predictions.classes
    down, across = (
        _places(names, predictions, matrix.origin) for names in (matrix.true, matrix.predicted)
    )
    with_rows = np.unique(np.concatenate([sample.truth for sample in predictions.samples]))
    if lacking := [classes[index] for index in with_rows if index not in down]:
        raise InputError(
            f"{matrix.origin} has no row for the true class {listed(lacking, quoted)}",
            "it needs the true classes down its first column, and the predicted ones across",
        )
    costs = np.full((len(classes), len(classes) + 1), np.nan)
    costs[np.ix_(list(down), list(across))] = matrix.cells[
        np.ix_([*down.values()], [*across.values()])
    ]
    costs[list(down), -1] = np.fmax.reduce(matrix.cells, axis=1)[list(down.values())]

    for sample in predictions.samples if np.isnan(costs).any() else ():
        for codes in (codes for run in sample.runs.values() for codes in run.repeats.values()):
            predicted = np.minimum(codes, len(classes))
            if (unknown := np.isnan(costs[sample.truth, predicted])).any():
                true, answer = sample.truth[unknown.argmax()], predicted[unknown.argmax()]
                raise InputError(
                    f"{matrix.origin} has no cost for a true {quoted(classes[true])} that is "
                    f"predicted {quoted([*classes, 'other'][answer])}",
                    "fill in every cell that occurs, with 0 where it costs nothing",
                )
    return costs


def _places(names: list[str], predictions: Predictions, origin: str) -> dict[int, int]:
    """For each class that is named, where in the matrix."""
    places: dict[int, int] = {}
    for place, name in enumerate(names):
        found = predictions.find_class(name)
        if found is not None and places.setdefault(found, place) != place:
            raise InputError(f"{origin} names the class {quoted(name)} twice")
    return places
