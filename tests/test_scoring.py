"""`balanced_accuracy` and `ConfusionMatrix` stand in for scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB

from classwise import ConfusionMatrix, InputError, balanced_accuracy

pytestmark = pytest.mark.filterwarnings("ignore:::sklearn", "ignore::UserWarning")

LABELS = st.sampled_from(
    [[-5, 0, 10**12], [0.0, 1.0, 2.0], [True, False], ["a", "A", "a ", "1", "1.0"]]
)
CONTAINERS = st.sampled_from(
    [list, np.array, pd.Series, pd.Categorical, lambda x: np.array(x)[:, None]]
)
ROWS = LABELS.flatmap(
    lambda labels: st.lists(
        st.tuples(*[st.sampled_from(labels)] * 2, st.sampled_from([0, 1, 2.5])), min_size=1
    )
)


@given(ROWS, CONTAINERS, st.booleans(), st.booleans())
def test_the_same_values_as_scikit_learn(rows, container, adjusted, weighted):
    truth, predicted, weight = map(list, zip(*rows, strict=True))
    assume(any(weight))
    options = {"sample_weight": weight if weighted else None}
    expected = metrics.balanced_accuracy_score(truth, predicted, adjusted=adjusted, **options)
    got = balanced_accuracy(container(truth), container(predicted), adjusted=adjusted, **options)
    assert type(got) is float
    assert got == pytest.approx(expected, nan_ok=True)

    matrix = ConfusionMatrix.from_labels(container(truth), container(predicted), **options)
    assert matrix.counts.tolist() == metrics.confusion_matrix(truth, predicted, **options).tolist()
    assert matrix.balanced_accuracy(adjusted) == pytest.approx(expected, nan_ok=True)
    assert matrix.accuracy() == pytest.approx(metrics.accuracy_score(truth, predicted, **options))
    assert matrix.kappa() == pytest.approx(
        metrics.cohen_kappa_score(truth, predicted, **options), nan_ok=True
    )


def test_one_class_adjusts_to_what_ieee_754_gives():
    assert np.isnan(balanced_accuracy([1, 1], [1, 1], adjusted=True))
    assert balanced_accuracy([1, 1], [1, 0], adjusted=True) == -np.inf


def test_as_a_scorer():
    data = (GaussianNB(), *load_wine(return_X_y=True))
    ours = cross_val_score(
        *data, scoring=metrics.make_scorer(balanced_accuracy), error_score="raise"
    )
    assert ours == pytest.approx(cross_val_score(*data, scoring="balanced_accuracy"))


def test_the_two_meanings_of_a_subset():
    truth, predicted = list("xxyz"), list("xzyz")
    matrix = ConfusionMatrix.from_labels(truth, predicted, labels=["y", "x", "unseen"])
    assert matrix.counts.tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 0]]
    assert matrix.recall().to_dict() == pytest.approx(
        {"y": 1, "x": 1, "unseen": np.nan}, nan_ok=True
    )
    assert matrix.balanced_accuracy() == 1
    assert balanced_accuracy(truth, predicted, labels=["y", "x", "unseen"]) == 0.75


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([0, 1], ["0", "1"]), "numbers and text"),
        (([0, "1"], [0, 1]), "all numbers or all text"),
        (([0, 1], [0]), "2 labels"),
        (([], []), "empty"),
        (([0, 1], [0.2, 0.9]), "threshold"),
        (([0, np.nan], [0, 1]), "missing"),
        ((["a", None], ["a", "b"]), "missing"),
        ((np.eye(2), np.eye(2)), "one label a row"),
        (([[0, 1], [1, 1]], [0, 1]), "several labels"),
        (([0, 1], [0, 1], False, [7]), "none of labels"),
        (([0, 1], [0, 1], False, [0, 0]), "twice"),
        (([0, 1], [0, 1], False, None, [1, -1]), "negative"),
        (([0, 1], [0, 1], False, None, [1]), "shape"),
        ((pd.Series([0, 1]), pd.Series([1, 0], [1, 0])), "another order"),
    ],
)
def test_bad_labels(arguments, words):
    with pytest.raises(InputError, match=words):
        balanced_accuracy(*arguments)


@pytest.mark.parametrize(
    "arguments",
    [([[1, 2]],), ([[1, 2], [3]],), ([[-1]],), ([[0]],), ([["1"]],), ([[1]], ["a", "b"])],
)
def test_bad_counts(arguments):
    with pytest.raises(InputError):
        ConfusionMatrix(*arguments)
