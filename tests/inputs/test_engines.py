"""An engine's counts give the review that the same rows give from a file."""

import importlib.util
import re

import numpy as np
import pandas as pd
import pytest

import classwise
from samples import numbers, simulate
from tools import require, unavailable

RUNS = ["main", "new", "newer"]
JACKKNIFE_END = re.compile(r"(f1|mcc|kappa|^/comparisons/.*/precision)/(low|high)$")


@pytest.fixture(scope="module", params=["polars", "polars-lazy", "duckdb", "dask", "spark"])
def engine(request):
    """A function from a Parquet file to that engine's frame."""
    if request.param.startswith("polars"):
        import polars

        yield polars.scan_parquet if request.param.endswith("lazy") else polars.read_parquet
    elif request.param == "duckdb":
        import duckdb

        yield duckdb.connect().read_parquet
    elif request.param == "dask":
        import dask.dataframe

        yield lambda path: dask.dataframe.read_parquet(path).repartition(npartitions=3)
    else:
        if not importlib.util.find_spec("pyspark"):
            unavailable("PySpark")
        require("java")
        from pyspark.sql import SparkSession

        settings = {
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": "2",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
        }
        session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
        yield session.read.parquet
        session.stop()


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    frame = simulate(4, 1500, RUNS)
    frame.loc[::50, "new"] = None
    frame.loc[::7, "newer"] = frame["newer"].str.upper()
    frame.loc[5::90, "y_true"] = None
    frame["site"] = random.choice(["north", "south", None], len(frame))
    frame["w"], frame["times"] = random.random(len(frame)), random.integers(0, 4, len(frame))
    return frame


@pytest.fixture
def stored(tmp_path):
    def store(frame):
        frame.to_parquet(tmp_path / "rows.parquet")
        return str(tmp_path / "rows.parquet")

    return store


@pytest.mark.parametrize(
    "options",
    [
        {"slice": "site"},
        {"weight_column": "w", "count_column": "times", "baseline": "newer", "label": ["c2", "c0"]},
    ],
    ids=["slices", "weights"],
)
def test_the_review_equals_the_files(engine, frame, stored, options):
    path = stored(frame)
    counted, read = (
        classwise.compare(runs, prediction_column=RUNS, **options) for runs in (engine(path), path)
    )
    ours, theirs = numbers(counted.to_dict()), numbers(read.to_dict())
    if "weight_column" in options:
        # An engine returns only sums of weights, so its jackknife takes Kish's equal rows instead.
        for path in [path for path in theirs if JACKKNIFE_END.search(path)]:
            assert ours.pop(path) == pytest.approx(theirs.pop(path), abs=5e-4), path
    assert ours == pytest.approx(theirs)
    assert all(comparison["paired"] for comparison in counted.to_dict()["comparisons"].values())
    assert "Only counts came back" in counted.to_markdown()


def test_candidates_are_paired_with_every_baseline(engine, frame, stored):
    path = stored(frame)
    counted, read = (
        classwise.compare(runs, prediction_column=RUNS, baseline=RUNS[:2]).to_dict()["also_against"]
        for runs in (engine(path), path)
    )
    assert counted[RUNS[1]][RUNS[2]]["paired"]
    assert counted[RUNS[1]][RUNS[2]]["headline"] == pytest.approx(
        read[RUNS[1]][RUNS[2]]["headline"]
    )


def test_columns_and_groups_are_found_as_in_a_file(engine, frame, stored):
    frame = frame.rename(columns={run: f"pred_{run}" for run in RUNS})
    frame["patient_id"] = np.arange(len(frame)) % 1200  # no repeat among the first rows
    path = stored(frame)
    counted, read = (classwise.compare(runs).to_dict() for runs in (engine(path), path))
    assert counted["groups"] > 1100
    assert numbers(counted) == pytest.approx(numbers(read))


@pytest.mark.parametrize(
    ("columns", "options", "words"),
    [
        ({}, {"threshold": 0.3}, "needs single rows"),
        ({}, {"slice": "nowhere"}, "no column"),
        ({"y_pred": [0.2, 0.9]}, {}, "holds scores"),
        ({"sample_weight": [1.0, -1.0]}, {}, "negative"),
        ({"sample_weight": [1.0, None]}, {}, "empty"),
        ({"model": ["a", "b"]}, {}, "pivot"),
    ],
)
def test_what_counts_cannot_serve_is_refused(engine, stored, columns, options, words):
    path = stored(pd.DataFrame({"y_true": [0, 1], "y_pred": [0, 1]} | columns))
    with pytest.raises(classwise.InputError, match=words):
        classwise.compare(engine(path), **options)


def test_a_dot_in_a_name_is_no_path(engine, stored):
    path = stored(pd.DataFrame({"y.true": [0, 1], ".pred_class": [0, 0], "a.b": ["n", "s"]}))
    data = classwise.compare(engine(path), slice="a.b").to_dict()
    assert (data["models"]["model"]["accuracy"]["value"], list(data["slices"]["a.b"])) == (
        0.5,
        ["n", "s"],
    )


def test_a_weight_that_is_no_number_is_refused(engine, stored):
    path = stored(pd.DataFrame({"y_true": [0, 1], "y_pred": [0, 1], "sample_weight": ["1", "x"]}))
    with pytest.raises(classwise.InputError, match="cannot be counted"):
        classwise.compare(engine(path))


def test_sparks_rows_are_never_collected(engine, stored):
    frame = engine(stored(pd.DataFrame({"y_true": [0, 1], "y_pred": [0, 1]})))
    if hasattr(frame, "sparkSession"):
        with pytest.raises(classwise.InputError, match="alone"):
            classwise.compare({"a": frame})
