"""What must change no number."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import classwise
from samples import numbers, simulate

RUNS = ["main", "new"]


@st.composite
def frames(draw):
    seed = draw(st.integers(0, 999))
    frame = simulate(draw(st.integers(2, 5)), draw(st.sampled_from([12, 700])), seed=seed)
    random = np.random.default_rng(seed)
    frame["site"] = random.choice(["north", "south"], len(frame))
    if draw(st.booleans()):
        frame["sample_weight"] = random.choice([0.5, 1, 4], len(frame))
    if draw(st.booleans()):
        frame["patient_id"] = random.integers(0, 8, len(frame))
    return frame


def review(frame, **options):
    return classwise.compare(frame, prediction_column=RUNS, slice="site", **options).to_dict()


def same(one, other):
    return numbers(one) == pytest.approx(numbers(other), abs=1e-7)


@settings(max_examples=20)
@given(frames())
def test_row_order_class_names_and_counting_first(frame):
    expected = review(frame)
    assert same(review(frame.sample(frac=1, random_state=0)), expected)
    assert same(review(frame.value_counts().reset_index(name="k"), count_column="k"), expected)

    renamed = review(frame.replace({f"c{n}": f"z{9 - n}" for n in range(5)}))
    for name, model in expected["models"].items():
        for metric in ("balanced_accuracy", "accuracy", "macro_f1", "mcc", "kappa"):
            assert renamed["models"][name][metric] == pytest.approx(model[metric], abs=1e-7)


@settings(max_examples=10)
@given(frames())
def test_a_slice_is_the_review_of_its_rows(frame):
    north = frame[frame["site"] == "north"]
    groups = {"group_column": "patient_id"} if "patient_id" in frame else {}
    whole = review(frame, **groups)["slices"]["site"]["north"]
    alone = review(north, label=sorted(set(frame["y_true"])), **groups)
    assert whole["rows"] == alone["rows"]
    for name, metrics in whole["models"].items():
        for metric in metrics.keys() - {"classes"}:
            assert metrics[metric] == pytest.approx(alone["models"][name][metric], abs=1e-7)


def test_the_scale_of_the_weights_changes_no_interval():
    frame = simulate().assign(site="one")
    plain, scaled = review(frame), review(frame.assign(sample_weight=1e-6))
    assert numbers(scaled, ["confusion"]) == pytest.approx(numbers(plain, ["confusion"]), abs=1e-7)


def test_the_parts_of_a_change_add_up():
    comparison = review(simulate().assign(site="one"))["comparisons"]["new"]
    classes = comparison["classes"].values()
    assert sum(own["contribution"] for own in classes) == pytest.approx(
        comparison["balanced_accuracy"]["value"]
    )
    assert sum(own["broken"] for own in classes) == comparison["broken"]
    moved = sum(rows for true, predicted, rows in comparison["confusion"] if true == predicted)
    assert moved == comparison["fixed"] - comparison["broken"]
