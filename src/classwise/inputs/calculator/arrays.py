"""Two arrays of labels as codes. Unlike a file's, they are typed, and so are compared exactly."""

from typing import Any

import numpy as np
import pyarrow as pa
from msgspec import Struct

from classwise.errors import InputError
from classwise.inputs.table.arrow import from_numpy, to_numpy
from classwise.inputs.table.indexes import check_indexes, is_pandas
from classwise.metrics.counts import Codes, Floats

Label = str | float


class Pair(Struct, frozen=True):
    """True and predicted codes, which index `labels`; one past them is any other label."""

    labels: list[Any]
    truth: Codes
    predicted: Codes
    weight: Floats | None


def encode_pair(y_true: Any, y_pred: Any, labels: Any, sample_weight: Any) -> Pair:
    """Encode both arrays over `labels`, or else over all that occur, sorted."""
    given = {"y_true": y_true, "y_pred": y_pred, "sample_weight": sample_weight}
    check_indexes({name: data.index for name, data in given.items() if is_pandas(data, "Series")})
    (truth, true), (predicted, answers) = _factorize(y_true, "y_true"), _factorize(y_pred, "y_pred")
    if len(truth) != len(predicted):
        raise InputError(f"y_true has {len(truth):,} labels and y_pred has {len(predicted):,}")
    chosen = [] if labels is None else read_labels(labels)
    if len({isinstance(values[0], str) for values in (true, answers, chosen) if values}) > 1:
        raise InputError("the labels mix numbers and text", "convert one side: 1 is not '1' here")
    if chosen and set(chosen).isdisjoint(true):
        raise InputError("none of labels occurs in y_true")

    chosen = chosen or sorted({*true, *answers})
    place = {label: index for index, label in enumerate(chosen)}
    truth, predicted = (
        np.array([place.get(label, len(chosen)) for label in values]).take(codes)
        for codes, values in ((truth, true), (predicted, answers))
    )
    return Pair(chosen, truth, predicted, _weights(sample_weight, len(truth)))


def read_labels(labels: Any) -> list[Label]:
    """Read a list of distinct classes."""
    codes, values = _factorize(labels, "labels")
    if len(values) < len(codes):
        raise InputError("labels names a class twice")
    return values


def _factorize(data: Any, name: str) -> tuple[Codes, list[Label]]:
    """Give each row's index into the distinct labels, which are in the order first seen."""
    if not (isinstance(data, list | tuple) or is_pandas(data, "Series")):
        data = np.asarray(data)
        data = data[:, 0] if data.shape[1:] == (1,) else data
    is_text = (
        isinstance(data, np.ndarray) and data.dtype.kind == "U" and data.ndim == 1 and data.size
    )
    try:
        array = from_numpy(data) if is_text else pa.array(data, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError) as error:
        raise InputError(
            f"{name} must be one label a row, all numbers or all text ({error})"
        ) from error
    if pa.types.is_dictionary(array.type) and not is_text:  # A category may have no rows.
        array = array.cast(array.type.value_type)
    if pa.types.is_list(array.type) and len(array.flatten()) == len(array):
        array = array.flatten()  # It is a column, written as [[0], [1]].
    if not len(array):
        raise InputError(f"{name} is empty")
    if array.null_count or pa.types.is_nested(array.type):
        fault = "has missing values" if array.null_count else "has several labels a row"
        raise InputError(f"{name} {fault}")

    encoded = array.dictionary_encode()
    encoded = encoded.combine_chunks() if isinstance(encoded, pa.ChunkedArray) else encoded
    values = encoded.dictionary.to_pylist()
    if not isinstance(values[0], str | int | float):
        raise InputError(f"{name} holds {type(values[0]).__name__}, and labels are numbers or text")
    if isinstance(values[0], float) and not all(value.is_integer() for value in values):
        raise InputError(f"{name} holds fractions", "if they are scores, apply a threshold first")
    return to_numpy(encoded.indices), values


def _weights(sample_weight: Any, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    try:
        weight = np.asarray(sample_weight, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"sample_weight must be numbers ({error})") from error
    if weight.shape != (rows,):
        raise InputError(f"sample_weight has the shape {weight.shape}, and there are {rows:,} rows")
    if not (np.isfinite(weight).all() and weight.min() >= 0 and weight.any()):
        raise InputError("sample_weight must be finite, not negative and not all 0")
    return weight
