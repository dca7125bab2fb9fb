"""The search's test statistic, and what it finds among plain arrays."""

import numpy as np
import pytest

from classwise.metrics.slice_search import Feature, Losses, bars, evidence, find_slices


def feature(bins):
    return Feature(bins.astype(np.int8), np.eye(bins.max() + 1, dtype=bool))


def found(loss, *columns, truth=None, group=None):
    truth = np.zeros(len(loss), int) if truth is None else truth
    losses = Losses.of(truth, loss.astype(int) + 1, np.array([-1.0, 0, 1]))
    return [own for own, _ in find_slices(list(map(feature, columns)), losses, group, 0.05)]


@pytest.mark.parametrize(("rows", "errors", "z"), [(100, 30, 5.466959), (40, 12, 3.383794)])
def test_bennetts_bound(rows, errors, z):
    losses = Losses.of(np.zeros(1000, int), np.arange(1000) < 100, np.array([0.0, 1]))
    terms, whole = losses.terms()
    assert evidence(np.array([rows - errors, errors, 0]) @ terms, whole[2]) == pytest.approx(z)


def test_the_bars():
    assert bars(426, 0.05) == pytest.approx((3.851553, 5.007180))


@pytest.mark.parametrize("rows", [6000, 200_000])
def test_a_pair_and_then_a_single_condition_are_found(rows):
    random = np.random.default_rng(0)
    a, b, c, noise = random.integers(0, 4, (4, rows))
    loss = random.random(rows) < 0.1 + 0.6 * ((a == 1) & (b == 2)) + 0.1 * (c == 3)
    pair, single = found(loss, a, b, c, noise)
    assert (sorted(pair), single) == ([(0, 1), (1, 2)], ((2, 3),))


def test_a_slice_of_a_hard_class_is_not_weak():
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, 5000)
    column = truth ^ (random.random(5000) < 0.1)
    loss = random.random(5000) < 0.05 + 0.4 * truth
    assert found(loss, column) == [((0, 1),)]
    assert found(loss, column, truth=truth) == []


def test_a_few_bad_groups_are_no_slice():
    group = np.arange(4000) // 40
    loss, column = group < 3, (group < 5).astype(int)
    assert found(loss, column) == [((0, 1),)]
    assert found(loss, column, group=group) == []


def test_rows_that_change_both_ways_are_no_fall():
    loss, column = np.zeros(20_000), (np.arange(20_000) < 200).astype(int)
    loss[:110], loss[110:200] = 1, -1
    assert found(loss, column) == []
    loss[110:200] = 0
    assert found(loss, column) == [((0, 1),)]


def test_a_few_bad_groups_hide_no_real_slice():
    row = np.arange(4000)
    group, real = row // 40, (row % 40 == 0).astype(int)
    loss = (group < 3) | ((real == 1) & (group % 2 == 0))
    assert found(loss, (group < 3).astype(int), real, group=group) == [((1, 1),)]
