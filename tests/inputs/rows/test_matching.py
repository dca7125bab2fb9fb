"""Matching rows between files."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classwise.inputs.table.keys import Keys
from samples import lines, simulate

A = "id,y_true,y_pred\n1,x,x\n2,x,y\n3,y,y\n4,y,y\n"


def keys(texts):
    return Keys.of([pa.chunked_array([texts[:2], texts[2:]], pa.string())])


@given(
    st.lists(st.text("ab\0-", max_size=30), min_size=1, unique=True),
    st.randoms(use_true_random=False),
)
def test_keys_find_each_text(texts, random):
    others = [*random.sample(texts, len(texts) - 1), "extra"]
    [rows] = keys(texts).locate([keys(others)])
    assert keys(texts).unique
    assert rows.tolist() == [others.index(text) if text in others else -1 for text in texts]


@pytest.mark.parametrize("step", [1, 1 << 20, 1 << 45, 10**15 + 1])
def test_numbers_are_joined_however_many_share_a_slot(step):
    order = np.random.default_rng(0).permutation(300)
    known = Keys.of([pa.chunked_array([np.arange(250) * step])])
    [rows] = Keys.of([pa.chunked_array([order * step])]).locate([known])
    assert rows.tolist() == np.where(order < 250, order, -1).tolist()


@pytest.mark.parametrize("number", [0, 7, 255, -3, 2**32 - 1, 10**18 - 1, 10**18, 2**63 - 1])
def test_a_number_is_one_id_as_text_and_as_a_number(number):
    stored = Keys.of([pa.chunked_array([[number, 1, 2]])])
    assert stored.same_as(keys([str(number), "1", "2"]))
    assert not stored.empty.any()
    assert stored.locate([keys(["a", "2", str(number)])])[0].tolist() == [2, -1, 1]


def test_a_repeated_key_is_found_in_its_first_row():
    texts = [f"x{number}" for number in range(40_000)]
    [rows] = keys(texts[::-1]).locate([keys(texts * 3)])
    assert rows.tolist() == list(reversed(range(40_000)))


def test_a_time_is_one_id_whatever_stands_above_it():
    times = ["2027-01-02T10:30:00", "2027-01-02", "word"]
    [rows] = keys(times).locate([keys(times[::-1])])
    assert rows.tolist() == [2, 1, 0]


def test_ids_are_trimmed_text_and_whole_numbers():
    assert keys(["7.0", " a ", "e\u0301"]).same_as(keys(["7", "a", "é"]))
    assert keys(["7", "07", "7.5", "7.50", "A", "a"]).unique


def test_a_compound_key(report):
    header = "fold,id,y_true,y_pred\n"
    files = {
        "a.csv": header + "1,11,x,x\n11,1,y,x\n1,1,y,y\n",
        "b.csv": header + "1,1,y,y\n11,1,y,y\n1,11,x,x\n",
    }
    report("a.csv b.csv", files).assert_refused("--id-column")
    assert (
        report("a.csv b.csv --id-column fold --id-column id").data["comparisons"]["b"]["fixed"] == 1
    )


@pytest.mark.parametrize(
    ("other", "options", "words"),
    [
        (A + "5,y,y\n", "", ["b.csv", "5", "--missing"]),
        (A.replace("2,", ","), "", ["row 2", "no id"]),
        ("id,y_true,y_pred\nr1,x,x\nr3,y,y\n", "--missing wrong", ["no id in common"]),
        ("y_pred\nx\ny\n", "--truth a.csv", ["2 rows", "4"]),
        ("y_true,y_pred\ny,x\nx,y\nx,y\ny,y\n", "--truth a.csv", ["disagree"]),
    ],
)
def test_rows_that_do_not_match(report, other, options, words):
    report(f"a.csv b.csv {options}", {"a.csv": A, "b.csv": other}).assert_refused(*words)


def test_missing_wrong_keeps_the_baselines_rows(report):
    files = {"a.csv": "id,y_true,y_pred\n3,y,y\n1,x,x\n9,x,x\n", "main.csv": A}
    outcome = report("a.csv main.csv --missing wrong", files)
    assert (outcome.data["rows"], outcome.score()) == (4, 0.5)
    assert {"rows-left-out", "missing-predictions"} <= outcome.findings.keys()


def test_a_row_that_is_left_out_needs_no_prediction(report):
    files = {"a.csv": "id,y_pred\n1,x\n3,y\n", "gold.csv": "id,y_true\n1,x\n2,\n3,y\n"}
    assert report("a.csv --truth gold.csv", files).score() == 1


def test_a_class_whose_rows_were_all_dropped_is_gone(report):
    files = {"a.csv": A + "5,z,z\n", "b.csv": A}
    assert report("a.csv b.csv --missing drop", files).data["classes"] == ["x", "y"]


def test_a_truth_without_ids_cannot_serve_two_orders(report):
    files = {
        "a.csv": "id,y_pred\n1,x\n2,y\n",
        "b.csv": "id,y_pred\n2,y\n1,x\n",
        "gold.csv": "y_true\nx\ny\n",
    }
    report("a.csv b.csv --truth gold.csv", files).assert_refused("--no-id")


def test_an_index_that_r_restarted(report):
    files = {"a.csv": '"","pred"\n"1","y"\n"2","x"\n', "gold.csv": '"","y"\n"2","y"\n"1","x"\n'}
    report("a.csv --truth gold.csv", files).assert_refused("--no-id")
    assert report("a.csv --truth gold.csv --no-id").score() == 1
    assert report("a.csv --truth gold.csv --id-column 1").score() == 0


def test_only_runs_in_the_baselines_order_are_paired(report):
    files = {
        "a.csv": A,
        "b.csv": "y_true,y_pred\nx,x\nx,x\ny,y\ny,y\n",
        "c.csv": "y_true,y_pred\ny,y\nx,x\nx,x\ny,y\n",
    }
    comparisons = report("a.csv b.csv c.csv", files).data["comparisons"]
    assert (comparisons["b"]["paired"], comparisons["c"]["paired"]) == (True, False)


def test_unpaired_runs_keep_their_own_test_sets(report):
    files = {"a.csv": A, "b.csv": "id,y_true,y_pred\n7,x,x\n8,y,y\n9,z,x\n"}
    data = report("a.csv b.csv --unpaired -o r.html -o r.md", files).data
    assert (data["rows"], data["chance"], data["models"]["b"]["rows"]) == (4, 0.5, 3)
    assert data["comparisons"]["b"]["balanced_accuracy"]["value"] == pytest.approx(2 / 3 - 0.75)
    assert data["comparisons"]["b"]["balanced_accuracy"]["p"] is None


@pytest.mark.parametrize(
    ("column", "options"), [("sample_weight", ""), ("patient_id", ""), ("site", "--slice site")]
)
def test_facts_about_a_row_must_agree(report, column, options):
    text = f"id,y_true,y_pred,{column}\nr1,x,x,1\nr2,x,y,1\nr3,y,y,2\nr4,y,y,"
    report(f"a.csv b.csv {options}", {"a.csv": text + "2\n", "b.csv": text + "3\n"}).assert_refused(
        "r4"
    )
    assert report(f"a.csv b.csv {options}", {"b.csv": text + "2.0\n"}).data["rows"] == 4


def test_one_group_is_too_few(report):
    report("a.csv --group-column g", {"a.csv": "g,y_true,y_pred\np,x,x\np,y,y\n"}).assert_refused(
        "one group"
    )


def test_shared_columns_in_another_order_join_the_rows_or_stop(report):
    truth = simulate(2, 60, ["y_pred"]).assign(video=np.arange(60) // 6, frame=np.arange(60) % 6)
    shuffled = truth.sample(frac=1, random_state=0)
    files = {
        "a.csv": shuffled.drop(columns="y_true").to_csv(index=False),
        "t.csv": truth.drop(columns="y_pred").to_csv(index=False),
    }
    expected = report("b.csv", {"b.csv": truth.to_csv(index=False)}).score("b")
    assert report("a.csv --truth t.csv", files).score() == expected
    nearly = {name: text.replace(",0,1\n", ",0,0\n") for name, text in files.items()}
    report("a.csv --truth t.csv", nearly).assert_refused("another order", "--no-id")


GOLD = "id,label\n1,0\n2,1\n3,0\n"


@pytest.mark.parametrize(
    ("run", "truth"),
    [
        (",image_id,label/0,2,1/1,1,0/2,3,1", ",image_id,label/0,1,0/1,2,1/2,3,1"),
        ("label,image/1,b/0,a", "label,image/0,a/1,b"),
        ("ID,Label/7,1/3,0", "text,id,label/hi,3,0/ho,7,1"),
        ("id,image,pred/1,b,1/2,a,0", "image,label/a,0/b,1"),
        ("pred,text/0,hi!/1,ho!", "label,text/0,Hi/1,Ho"),
        ("id,label,note/1,0,fine/2,1,good/3,0,fine", GOLD),
    ],
)
def test_a_key_that_both_files_have_is_used(report, run, truth):
    assert report("a.csv --truth t.csv", {"a.csv": lines(run), "t.csv": lines(truth)}).score() == 1


def test_an_id_with_an_unknown_name_beats_position(report):
    files = {
        "a.csv": lines("patient,y_true,y_pred/ann,x,x/bo,x,y/cy,y,y"),
        "b.csv": lines("patient,y_true,y_pred/bo,x,y/ann,x,x/cy,y,y"),
        "c.csv": lines("patient,y_true,y_pred/Ann,x,x/Bo,x,y/cy,y,y"),
    }
    joined, in_order = report("a.csv b.csv", files), report("a.csv c.csv")
    assert joined.data["comparisons"]["b"]["verdict"] == "identical"
    assert "patient" in joined.findings["id-guessed"]
    assert "matched-by-position" in in_order.findings
