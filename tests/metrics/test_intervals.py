"""The score interval, against worked examples and the textbook cases that it contains."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from classwise.metrics.counts import Totals
from classwise.metrics.intervals.quantiles import normal_quantile, student_quantile
from classwise.metrics.rates.hits import Hits, RunPair
from classwise.metrics.rates.partition import Partition, balanced


def ends(estimate):
    return estimate.value[0], estimate.low[0], estimate.high[0]


def partition_of(counts, weights=None):
    """A row of `counts` is a class, and each of its entries a kind of row."""
    counts = np.array(counts, float)
    totals = (
        Totals(counts.ravel(), *np.reshape(weights, (2, -1)))
        if weights
        else Totals.of(counts.size, counts.ravel())
    )
    return Partition.of(np.repeat(np.arange(len(counts)), counts.shape[1]), len(counts), totals)


def rate(right, total, alpha=0.05):
    rows = partition_of(np.column_stack([right, np.subtract(total, right)]))
    return ends(Hits(rows, [np.tile([True, False], len(right))]).rate(balanced, alpha))


def pair_of(total, fixed, broken):
    rows = partition_of(np.column_stack([fixed, broken, np.subtract(total, fixed) - broken]))
    old, new = (np.tile(hits, len(total)) for hits in ([False, True, True], [True, False, True]))
    return RunPair(Hits(rows, [old]), Hits(rows, [new]))


@pytest.mark.parametrize(
    ("right", "total", "expected"),
    [
        ([81], [100], (0.81, 0.722212, 0.874852)),
        ([6, 970], [8, 992], (0.863911, 0.693404, 0.953369)),
        ([3, 50, 5000], [3, 50, 5000], (1, 0.811258, 1)),
        ([1, 0, 1, 4, 90], [1, 1, 1, 5, 100], (0.74, 0.441704, 0.920612)),
    ],
)
def test_one_model(right, total, expected):
    assert rate(right, total) == pytest.approx(expected, abs=1e-6)


def test_weights():
    rows = partition_of([[5, 2], [70, 6]], weights=[[[6, 4], [90, 10]], [[8, 10], [120, 20]]])
    estimate = Hits(rows, [np.tile([True, False], 2)]).rate(balanced, 0.05)
    assert ends(estimate) == pytest.approx((0.75, 0.556227, 0.899546), abs=1e-6)


@pytest.mark.parametrize(
    ("total", "fixed", "broken", "expected"),
    [
        ([100], [12], [3], (0.09, 0.015977, 0.173743, 0.020137)),
        ([8, 992], [0, 0], [0, 0], (0, -0.162313, 0.162313, 1)),
        ([3, 50, 5000], [0, 2, 40], [2, 12, 90], (-0.292222, -0.400379, 0.026014, 0.073887)),
    ],
)
def test_two_models(total, fixed, broken, expected):
    pair = pair_of(total, fixed, broken)
    got = (*ends(pair.difference(balanced, 0.05)), pair.p_value(balanced, 0.05))
    assert got == pytest.approx(expected, abs=1e-6)


@given(st.integers(0, 500), st.integers(1, 500), st.sampled_from([0.1, 0.05, 0.001]))
def test_one_stratum_is_wilsons(right, wrong, alpha):
    wilson = stats.binomtest(right, right + wrong).proportion_ci(1 - alpha, "wilson")
    assert rate([right], [right + wrong], alpha)[1:] == pytest.approx(tuple(wilson), abs=1e-9)


@given(st.integers(1, 80), st.integers(0, 80), st.integers(1, 10**9))
def test_one_paired_stratum_is_mcnemars(fixed, broken, unchanged):
    expected = stats.chi2.sf((fixed - broken) ** 2 / (fixed + broken), 1)
    got = pair_of([fixed + broken + unchanged], [fixed], [broken]).p_value(balanced, 0.05)
    assert got == pytest.approx(expected, abs=1e-4)


@given(st.lists(st.tuples(*[st.integers(0, 30)] * 2, st.integers(1, 99)), min_size=1, max_size=5))
def test_the_interval_agrees_with_the_test_and_mirrors(classes):
    fixed, broken, unchanged = np.array(classes).T
    pair, mirrored = (
        pair_of(fixed + broken + unchanged, *sides) for sides in [(fixed, broken), (broken, fixed)]
    )
    value, low, high = ends(pair.difference(balanced, 0.05))
    assert ends(mirrored.difference(balanced, 0.05)) == pytest.approx(
        (-value, -high, -low), abs=1e-8
    )
    assert (low > 0 or high < 0) == (pair.p_value(balanced, 0.05) < 0.05)


@pytest.mark.parametrize("alpha", [0.5, 0.05, 1e-4, 1e-9, 1e-14])
def test_students_quantile_is_scipys(alpha):
    freedom = np.append(np.geomspace(1, 1e8, 200), [2, 1, 2])
    assert student_quantile(freedom, alpha) == pytest.approx(
        stats.t.isf(alpha / 2, freedom), rel=1e-9
    )


@pytest.mark.parametrize("alpha", [1, 0.999, 0.5, 0.05, 1e-4, 1e-14, 1e-100])
def test_the_normal_quantile_is_scipys(alpha):
    assert normal_quantile(alpha) == pytest.approx(stats.norm.isf(alpha / 2), abs=1e-13)
