"""Scores labels that are already in memory, and compares them exactly."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from classwise.errors import InputError
from classwise.inputs.calculator.arrays import Label, encode_pair, read_labels
from classwise.metrics.counts import Totals, ratio, sums
from classwise.metrics.labels.confusion import Confusion, adjust_for_chance, mean_recall

if TYPE_CHECKING:
    import pandas as pd

MOST_DENSE_CLASSES = 20_000  # Their matrix takes 3 GB.


def balanced_accuracy(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    adjusted: bool = False,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return the mean recall of the k classes in `y_true`: from 0 to 1, and 1/k by chance.

    It gives the values of scikit-learn's `balanced_accuracy_score`. `adjusted` rescales it so that
    chance is 0: it then runs from 1/(1 − k) to 1, and is NaN or −∞ for one class. `labels` keeps
    only the rows of those true classes, and a prediction outside them is a mistake.

    >>> balanced_accuracy([0, 0, 0, 1], [0, 0, 0, 0])
    0.5
    >>> balanced_accuracy(["a", "a", "b"], ["a", "b", "b"], adjusted=True)
    0.5
    """
    pair = encode_pair(y_true, y_pred, labels, sample_weight)
    size = len(pair.labels)
    # One pass counts each class's wrong and right rows; the last class is "not among the labels".
    outcomes = sums(2 * pair.truth + (pair.truth == pair.predicted), pair.weight, 2 * size + 2)
    wrong, right = outcomes.reshape(-1, 2)[:size].T
    return _balanced(right, right + wrong, adjusted)


class ConfusionMatrix:
    """A confusion matrix counts rows, with the true classes down and the predicted ones across.

    >>> matrix = ConfusionMatrix([[10, 10], [20, 960]], labels=["sick", "well"])
    >>> matrix.accuracy(), round(matrix.balanced_accuracy(), 4)
    (0.97, 0.7398)
    """

    def __init__(self, counts: ArrayLike, labels: ArrayLike | None = None) -> None:
        self.counts = _square(counts)
        names = range(len(self.counts)) if labels is None else read_labels(labels)
        self.labels: tuple[Label, ...] = tuple(names)
        if len(self.labels) != len(self.counts):
            raise InputError(f"there are {len(self.labels)} labels for {len(self.counts)} classes")
        true, predicted = np.nonzero(self.counts)
        totals = Totals.of(len(true), self.counts[true, predicted].astype(np.float64))
        self._cells = Confusion(
            classes=len(self.counts), true=true, predicted=predicted, totals=totals
        )

    @classmethod
    def from_labels(
        cls,
        y_true: ArrayLike,
        y_pred: ArrayLike,
        labels: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Count the rows, over all the labels that occur, sorted, or over `labels` in their order.

        As in scikit-learn, a row whose truth or prediction is outside `labels` is left out. The
        function `balanced_accuracy` counts such a prediction as a mistake instead.

        >>> ConfusionMatrix.from_labels(["a", "b", "b"], ["a", "a", "b"]).counts.tolist()
        [[1, 0], [1, 1]]
        """
        pair = encode_pair(y_true, y_pred, labels, sample_weight)
        if (size := len(pair.labels)) > MOST_DENSE_CLASSES:
            raise InputError(f"there are {size:,} labels, and the limit is {MOST_DENSE_CLASSES:,}")
        cells = np.bincount(pair.truth * (size + 1) + pair.predicted, pair.weight, (size + 1) ** 2)
        return cls(cells.reshape(size + 1, -1)[:size, :size], pair.labels)

    def balanced_accuracy(self, adjusted: bool = False) -> float:
        """Return the mean recall of the k classes that have rows; `adjusted` puts 1/k at 0.

        >>> ConfusionMatrix([[3, 1], [0, 4]]).balanced_accuracy(adjusted=True)
        0.75
        """
        return _balanced(self._cells.right.weight, self._cells.actual.weight, adjusted)

    def accuracy(self) -> float:
        """Return the share of all rows that are right, from 0 to 1.

        >>> ConfusionMatrix([[3, 1], [0, 4]]).accuracy()
        0.875
        """
        return float(ratio(self.counts.trace(), self.counts.sum()))

    def recall(self) -> "pd.Series":
        """Return the share of each label's rows that are right, from 0 to 1; NaN if it has none.

        >>> ConfusionMatrix([[3, 1], [0, 4]], labels=["a", "b"]).recall().to_dict()
        {'a': 0.75, 'b': 1.0}
        """
        import pandas as pd

        rates = ratio(self._cells.right.weight, self._cells.actual.weight)
        return pd.Series(rates, self.labels, name="recall")

    def kappa(self) -> float:
        """Return Cohen's kappa, the agreement beyond chance: −1 to 1, or NaN for one label.

        >>> ConfusionMatrix([[3, 1], [0, 4]]).kappa()
        0.75
        """
        return self._cells.kappa()

    def __repr__(self) -> str:
        return (
            f"ConfusionMatrix({np.array2string(self.counts, separator=', ')}, "
            f"labels={list(self.labels)})"
        )


def _balanced(right: NDArray[Any], total: NDArray[Any], adjusted: bool) -> float:
    score = mean_recall(right, total)
    return adjust_for_chance(score, int((total > 0).sum())) if adjusted else score


def _square(counts: ArrayLike) -> NDArray[Any]:
    try:
        matrix = np.array(counts)
    except ValueError as error:
        raise InputError("the rows of a confusion matrix must be equally long") from error
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "iuf":
        raise InputError(
            f"a confusion matrix is a square of numbers, not {matrix.dtype} of shape {matrix.shape}"
        )
    if not (np.isfinite(matrix).all() and (matrix >= 0).all() and matrix.any()):
        raise InputError(
            "the counts of a confusion matrix must be finite, not negative and not all 0"
        )
    matrix.flags.writeable = False
    return matrix
