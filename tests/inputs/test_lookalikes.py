"""Files that look like something they are not. Each is read rightly or refused, never misread."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import classwise
from samples import lines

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


@pytest.mark.parametrize(
    ("run", "truth", "words"),
    [
        ("image,label/b,1/a,0/a,0", "image,label/a,0/b,1/c,1", "--drop-duplicates"),
        ("ImageId,label/b,1/,0/c,0", "ImageId,label/a,0/b,1/c,1", "no id"),
        ("id,label,oof/1,0,0.9/2,1,0.2/3,0,0.7", GOLD, "copy of the truth"),
        ("id,label,output/1,0,1/2,1,unsure/3,0,0", GOLD, "copy of the truth"),
        ('id,label,out/1,0,"[1, 2]"/2,1,"[3, 1]"/3,0,"[0, 2]"', GOLD, "copy of the truth"),
        ("filename,index,prob/1,0,0.9/2,1,0.8/3,0,0.7", GOLD, "confidence"),
        (
            "id,label_0,label_1,prob_0,prob_1/1,0,1,0.9,0.1/2,1,0,0.8,0.2/3,0,1,0.7,0.3",
            GOLD,
            "--prediction-column",
        ),
    ],
)
def test_refused_beside_a_truth_file(report, run, truth, words):
    report("a.csv --truth t.csv", {"a.csv": lines(run), "t.csv": lines(truth)}).assert_refused(
        words
    )


@pytest.mark.parametrize(
    ("run", "words"),
    [
        ("Survived,Label,Score/1,1,0.9/0,0,0.8/1,0,0.7", "confidence"),
        ("target,prediction_ham,prediction_spam/0,0.8,0.2/1,0.1,0.9", "--label-names"),
        ("actual,predicted/1:a,1:a/2:b,2:b/1:?,1:a", "--ignore-label"),
        ("y_true,y_pred,count/a,a,1000/b,b,50/a,a,700", "--count-column"),
    ],
)
def test_refused(report, run, words):
    report("a.csv", {"a.csv": lines(run)}).assert_refused(words)


@pytest.mark.parametrize(
    ("run", "options"),
    [
        ("y_true,y_pred/yes,0/no,1", "--label-names n.txt"),
        ("y_true,y_pred/0,yes/1,no", "--label-names n.txt"),
        ("y_true,prob/0,0.1/1,0.9", "--label-names n.txt"),
        ("|y_true|y_pred|/|:---|---|/|a|a|/|b|b|", ""),
        ("y_true,prob_A/A,0.8/B,0.1", "--positive B"),
        ("y_true,prob_A,prob_B,prob_C/A,0.8,0.1,0.1/B,0.1,0.8,0.1/C,0,0,1", ""),
        ("false,true,predictions,truth/1,0,false,false/1,0,true,true", ""),
        ("label,predicted_0,predicted_1/0,0.8,0.2/1,0.3,0.7", ""),
        ("y_true,y_pred/0,tensor(0.1)/1,[0.9]/1,tensor(1.)", ""),
        ("repeat,fold,row_id,prediction,correct/0,0,5,0,0/0,0,2,1,1", ""),
    ],
)
def test_read(report, run, options):
    outcome = report(f"a.csv {options}", {"a.csv": lines(run), "n.txt": "yes\nno\n"})
    assert (outcome.score(), ":---" in outcome.data["classes"]) == (1, False)


@pytest.mark.parametrize(
    "rows",
    [
        [[0, 1, 2], [1, 0, 2], [2, 1, 0]],
        [[1, 1, 0], [0, 1, 0], [0, 1, 1]],
        [[7, 0], [8, 1], [9, 2]],
    ],
)
def test_an_array_of_classes_is_not_one_of_scores(rows):
    with pytest.raises(classwise.InputError, match="look like classes"):
        classwise.compare({"a": np.array(rows)}, truth=[0, 1, 2])


@pytest.mark.parametrize(
    ("run", "names", "words"),
    [
        ("y_true,y_pred/a,1/b,2", "a/b", "count from 1"),
        ("y_true,y_pred/0,1/1,0/2,2", "crane/crane/owl", "--match loose"),
    ],
)
def test_label_names_that_would_mislead(report, run, names, words):
    report(
        "a.csv --label-names n.txt", {"a.csv": lines(run), "n.txt": lines(names)}
    ).assert_refused(words)


def test_a_matrix_with_the_predictions_down(report):
    report("a.csv --matrix", {"a.csv": lines("Prediction,x,y/x,3,1/y,1,1")}).assert_refused(
        "true classes down"
    )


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


def test_counts_in_pieces(report):
    counted = {f"a/fold{n}.csv": "y_true,y_pred,count\nx,x,9\ny,y,4\n" for n in (1, 2)}
    report("a", counted).assert_refused("--count-column")
    matrices = {"m/fold1.csv": ",x,y,All\nx,3,1,4\ny,0,1,1\n", "m/fold2.csv": ",y,x\ny,0,1\n"}
    assert report("a=m --matrix", matrices).score() == 0.625


def test_an_index_is_kept_however_pandas_stores_it(report):
    run = pd.DataFrame({"pred": [0, 1, 0]}, pd.RangeIndex(1, 4, name="id"))
    files = {"a.parquet": run.to_parquet(), "t.csv": lines("id,label/2,1/3,0/1,0")}
    assert report("a.parquet --truth t.csv", files).score() == 1
    shuffled = {"a.json": run.iloc[[2, 0, 1]].to_json(orient="split")}
    assert report("a.json --truth t.csv", shuffled).score() == 1


def test_arrow_types_that_are_not_text(report):
    table = pa.table(
        {"id": [b"\xff\x01", b"\xff\x02"], "y_true": [b"x", b"y"], "y_pred": ["x", "x"]}
    )
    stream = io.BytesIO()
    with pa.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table)
    assert report("a.arrow", {"a.arrow": stream.getvalue()}).score() == 0.5

    frame = pd.DataFrame({"y_true": [0, 1], "y_pred": [0, 1], "age": pd.cut([5, 50], [0, 18, 99])})
    assert list(classwise.compare(frame, slice="age").to_dict()["slices"]["age"]) == [
        "(0, 18]",
        "(18, 99]",
    ]


def test_a_pattern_skips_private_folders(report):
    files = dict.fromkeys(
        ["r/a/p.csv", "r/b/p.csv", "r/_temporary/p.csv"], lines("y_true,y_pred/x,x/y,y")
    )
    assert set(report("'r/**/*.csv'", files).data["models"]) == {"a", "b"}
