"""Multi-label runs are compared with their past, on a truth that may have changed."""

import pandas as pd
import pytest
from tagged import lists, simulate

from repositories import commit

TRUTH, (OLD, NEW) = simulate(0)
FLAGS = "p.csv --truth t.csv --against main"


def table(flags, column):
    return pd.DataFrame({column: lists(flags)}).to_csv(index_label="id")


def test_the_history_breaks_only_where_the_truth_changes(report, repository):
    commit(repository, {"t.csv": table(TRUTH, "y_true"), "p.csv": table(OLD > 0.5, "y_pred")})
    commit(repository, {"p.csv": table(NEW > 0.5, "y_pred")})
    commit(repository, {"t.csv": table(OLD > 0.5, "y_true"), "p.csv": table(OLD > 0.5, "y_pred")})
    history = report(f"{FLAGS} --history 5").data["history"]
    assert [point["new_test_set"] for point in history] == [False, False, True]
    assert history[-1]["headline"]["value"] == 1


def test_the_gate_sees_a_label_leave_the_truth(report, branch):
    easier = TRUTH.copy()
    easier[:, -1] = False
    base = {"t.csv": table(TRUTH, "y_true"), "p.csv": table(OLD > 0.5, "y_pred")}
    branch(base, {"t.csv": table(easier, "y_true"), "p.csv": table(easier, "y_pred")})
    [check, *_] = report(f"{FLAGS} --fail-on-regression").data["gate"]["checks"]
    assert (check["rule"], check["passed"]) == ("--test-set-tolerance", False)
    assert check["value"] == pytest.approx(TRUTH[:, -1].mean())
