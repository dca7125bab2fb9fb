"""The shortcuts that count large samples give what the plain way does."""

import gc

import numpy as np
import pandas as pd
import pytest

import classwise
from classwise.metrics import run_rows
from classwise.metrics.counts import BLOCK, Totals, distinct, tabulate
from classwise.metrics.rates.partition import Partition
from samples import numbers, simulate


def wide(rows, classes=4):
    return simulate(classes, rows, ["main", "new"]).rename(
        columns={"main": "pred_main", "new": "pred_new"}
    )


@pytest.mark.parametrize("is_sorted", [False, True])
@pytest.mark.parametrize("sizes", [(3, 5), (300, 700), (70_000, 90_000), (2**21,) * 3])
def test_combinations_are_counted_as_pandas_counts_them(sizes, is_sorted):
    random, rows = np.random.default_rng(0), 2 * BLOCK + 7
    frame = pd.DataFrame({n: random.integers(size, size=rows) for n, size in enumerate(sizes)})
    frame = frame.sort_values(0) if is_sorted else frame
    columns, weight = [frame[n].to_numpy() for n in frame], random.random(rows)
    groups = frame.assign(weight=weight).groupby(list(frame))["weight"]
    for totals, expected in ((None, groups.size()), (weight, groups.sum())):
        found, table = tabulate(columns, Totals.of(rows, weight=totals))
        assert np.array_equal(np.transpose(found), expected.index.to_frame())
        assert np.allclose(table.weight, expected)
    if len(sizes) == 2:
        assert np.array_equal(distinct(columns, sizes)[0], groups.ngroup())


@pytest.mark.parametrize("weights", [{}, {"sample_weight": np.arange(600) % 3 + 1}])
def test_merging_the_rows_for_each_comparison_changes_nothing(monkeypatch, weights):
    frame = wide(600).assign(**weights)
    expected = numbers(classwise.compare(frame).to_dict())
    monkeypatch.setattr(run_rows, "FEW_ENTRIES", 0)
    assert numbers(classwise.compare(frame).to_dict()) == pytest.approx(expected, abs=1e-9)


def test_small_groups_that_are_alike_count_as_equally_weighted_ones_do():
    frame = wide(6000).assign(patient_id=np.arange(6000) % 2000)
    plain, weighted = (
        classwise.compare(own, metric="macro_f1").to_dict()["comparisons"]["new"]
        for own in (frame, frame.assign(sample_weight=0.5))
    )
    for name in ("macro_f1", "mcc", "kappa"):
        assert plain[name] == pytest.approx(weighted[name], abs=1e-9)


def test_the_counts_of_a_review_are_freed_without_the_garbage_collector():
    frame = wide(600).assign(patient_id=np.arange(600) // 3, site=np.arange(600) % 2)
    gc.collect()
    before = sum(type(own) is Partition for own in gc.get_objects())
    gc.disable()
    try:
        classwise.compare(frame, slice="site")
        assert sum(type(own) is Partition for own in gc.get_objects()) == before
    finally:
        gc.enable()
