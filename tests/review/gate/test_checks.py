"""A gate checks that the test set is still the same, and holds floors on all the rows."""

import pandas as pd
import pytest

import classwise


@pytest.fixture
def main():
    """The first 40 of 400 rows are wrong, and the last 12 are of a rare class."""
    truth = ["x", "y"] * 194 + ["rare"] * 12
    predicted = ["y", "x"] * 20 + truth[40:]
    return pd.DataFrame({"id": range(1000, 1400), "y_true": truth, "y_pred": predicted})


def failures(main, new, **options):
    """Gate as the docs advise where the test set may change, with the candidate's own truth."""
    options = {"truth": new, "missing": "drop", "fail_on_regression": True} | options
    checks = classwise.compare({"main": main, "new": new}, **options).to_dict()["gate"]["checks"]
    return [check["message"] for check in checks if not check["passed"]]


CHANGED = (
    "The test set has changed: new lacks or relabels 40 of the baseline's 400 rows (10.0%), "
    "and 5% is allowed."
)


@pytest.mark.parametrize(
    "cheat",
    [
        lambda main: main[40:],
        lambda main: main.assign(y_true=main["y_pred"]),
        lambda main: main.assign(y_true=main["y_true"].where(main.index >= 40)),
    ],
    ids=["cut to the easy rows", "overwritten", "blanked"],
)
def test_a_changed_test_set_fails_any_gate(main, cheat):
    new = cheat(main)
    assert failures(main, new) == [CHANGED]
    assert failures(main, new, fail_on_regression=False, require="accuracy>=0.5") == [CHANGED]
    assert failures(main, new, test_set_tolerance=0.1) == []
    assert failures(main, new, unpaired=True) == []


def test_a_truth_that_was_cut_too_hides_no_rows(main):
    assert failures(main.drop(columns="y_true"), main[40:]) == [CHANGED]


def test_rows_that_nobody_has_labelled_are_not_lost(main):
    unlabelled = main.drop(columns="y_true")
    assert failures(unlabelled, unlabelled, truth=main[40:][["id", "y_true"]]) == []


def test_added_rows_and_a_few_removed_ones_pass(main):
    assert failures(main[100:], main) == []
    assert failures(main, main[20:]) == []


def test_a_counted_line_is_lost_with_all_its_rows(main):
    counted = main.assign(k=[101] + [1] * 399)
    [message] = failures(counted, counted[1:], count_column="k")
    assert "101 of the baseline's 500 rows" in message


def test_a_class_may_lose_half_its_rows_and_no_more(main):
    assert failures(main, main[:-6]) == []
    [message] = failures(main, main[:-7])
    assert "7 of the baseline's 12 rows of rare (58.3%), and 50% is allowed" in message


def test_without_ids_other_class_sizes_are_refused(main):
    main = main.drop(columns="id")
    with pytest.raises(classwise.InputError, match="not one test set"):
        failures(main, main[40:], truth=None)


def test_a_floor_holds_on_all_the_candidates_rows(main):
    assert failures(main[40:], main, require=["accuracy>=0.95", "delta.accuracy>=0"]) == [
        "With new, on all its 400 rows, plain accuracy is 0.9 (0.05 short)."
    ]


def test_a_floor_on_every_class_covers_those_of_both_runs(main):
    missed = main.assign(y_pred=main["y_pred"].mask(main.index >= 391, "x"))
    [new_class] = failures(main[:-12], missed, require="recall[*]>=0.5")
    assert "0.25 for rare" in new_class
    [lost] = failures(main, main[:-12], truth=None, unpaired=True, require="recall[*]>=0.5")
    assert "undefined for rare" in lost
