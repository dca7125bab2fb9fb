"""A table of costs, in the order of the classes."""

import numpy as np
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.predictions import Predictions, Sample
from classwise.inputs.readers.matrices import Matrix, read_costs
from classwise.inputs.sources.arguments import side_source
from classwise.inputs.sources.tables import read_table
from classwise.metrics.counts import Floats, occurring
from classwise.options import Options
from classwise.text import listed, quoted


def with_costs(predictions: Predictions, options: Options) -> Predictions:
    """Read the table that `--costs` gives."""
    as_matrix = Options(matrix=True, encoding=options.encoding)
    read = read_table(side_source("costs", options.costs, as_matrix), as_matrix, as_counts=False)
    files = [replace(file, columns={"costs": []}) for file in read.files]
    costs = _arranged(read_costs(read.table), predictions)
    return replace(predictions, costs=costs, inputs=(*predictions.inputs, *files))


def _arranged(matrix: Matrix, predictions: Predictions) -> Floats:
    """Give a (classes × classes + 1) array. The last column, "other", is each row's highest."""
    classes = predictions.classes
    down, across = (
        _places(names, predictions, matrix.origin) for names in (matrix.true, matrix.predicted)
    )
    has_rows = np.any([occurring(own.truth, len(classes)) for own in predictions.samples], axis=0)
    if lacking := [classes[index] for index in np.flatnonzero(has_rows) if index not in down]:
        raise InputError(
            f"{matrix.origin} has no row for the true class {listed(lacking, quoted)}",
            "it needs the true classes down its first column, and the predicted ones across",
        )
    costs = np.full((len(classes), len(classes) + 1), np.nan)
    rows = matrix.cells[list(down.values())]
    costs[np.ix_(list(down), list(across))] = rows[:, list(across.values())]
    costs[list(down), -1] = np.fmax.reduce(rows, axis=1)
    if np.isnan(costs).any():
        for sample in predictions.samples:
            _check_filled(costs, sample, list(classes), matrix.origin)
    return costs


def _check_filled(costs: Floats, sample: Sample, classes: list[str], origin: str) -> None:
    """Refuse a table that has no cost for an answer which some run gives."""
    for codes in (codes for run in sample.runs.values() for codes in run.repeats.values()):
        predicted = np.minimum(codes, len(classes))
        if (unknown := np.isnan(costs)[sample.truth, predicted]).any():
            true, answer = sample.truth[unknown.argmax()], predicted[unknown.argmax()]
            raise InputError(
                f"{origin} has no cost for a true {quoted(classes[true])} that is "
                f"predicted {quoted([*classes, 'other'][answer])}",
                "fill in every cell that occurs, with 0 where it costs nothing",
            )


def _places(names: list[str], predictions: Predictions, origin: str) -> dict[int, int]:
    """Find each class that the matrix names, and its place there."""
    places: dict[int, int] = {}
    for place, name in enumerate(names):
        found = predictions.find_class(name)
        if found is not None and places.setdefault(found, place) != place:
            raise InputError(f"{origin} names the class {quoted(name)} twice")
    return places
