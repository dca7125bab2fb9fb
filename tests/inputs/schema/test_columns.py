"""Which column plays which role."""

import numpy as np
import pytest

import classwise
from samples import lines

LABELS = ["x,x", "x,y", "y,y", "y,y"]


def table(header, *extra):
    return "\n".join([header, *map(",".join, zip(LABELS, *extra, strict=True))]) + "\n"


@pytest.mark.parametrize(
    "header",
    [
        "Ground Truth,Y-Hat",
        "obs,.pred_class",
        "kind,Prediction (kind)",
        "kind,kind_predictions",
        "label,svm_pred",
    ],
)
def test_known_names(report, header):
    assert report("a.csv", {"a.csv": table(header)}).score() == 0.75


def test_a_name_that_is_not_there_gets_a_suggestion(report):
    files = {"a.csv": table("y_true,y_pred,importance", "1234")}
    for option in (
        "weight-column",
        "count-column",
        "group-column",
        "id-column",
        "slice",
        "model-column",
    ):
        report(f"a.csv --{option} importanse", files).assert_refused(f"--{option}", "'importance'")


def test_the_truth_is_never_its_own_prediction(report):
    files = {"a.csv": table("y_true,y_pred")}
    report("a.csv --prediction-column y_true", files).assert_refused("'y_true' cannot be both")
    report("a.csv --prediction-column y_true --truth-column y_true").assert_refused("both")


def test_the_columns_used_are_recorded(report):
    [record] = report("a.csv", {"a.csv": table("label,pred,id,note", "1234", "abcd")}).data[
        "inputs"
    ]
    assert record["columns"] == {"truth": ["label"], "prediction": ["pred"], "id": ["id"]}
    assert (record["path"], record["rows"], len(record["sha256"])) == ("a.csv", 4, 64)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (
            '"","truth","pred","Freq"\n"1","x","x",9\n"2","x","y",1\n"3","y","y",5\n"4","y","x",0\n',
            15,
        ),
        ('y_true,y_pred,count\nx,x,"1,200"\ny,y,800\n', 2000),
        ("y_true;y_pred;count\nx;x;1 200\ny;y;1.000.000\n", 1_001_200),
        ("y_true,y_pred,count\nx,x,3.000\ny,y,2.000\n", 5),
        ("y_true,y_pred,n\nx,x,9\nx,x,9\ny,y,5\n", 3),
        ("id,y_true,y_pred,n\n1,x,x,9\n2,y,y,5\n", 2),
        ("model,y_true,y_pred,n\na,x,x,9\na,y,y,5\nb,x,x,4\nb,x,y,5\nb,y,y,5\n", 14),
    ],
)
def test_counted_tables(report, text, rows):
    assert report("a.csv", {"a.csv": text}).data["rows"] == rows


def test_a_count_beside_an_unused_column_stops_the_run(report):
    files = {"a.csv": "site,y_true,y_pred,count\nn,x,x,9\ns,y,y,5\n"}
    report("a.csv", files).assert_refused("--count-column count")
    assert report("a.csv --slice site").data["rows"] == 14


def test_large_counts_beside_an_unused_column_are_never_passed_over(report):
    files = {"a.csv": "note,y_true,y_pred,count\na,x,x,9000\nb,y,y,50\n"}
    report("a.csv", files).assert_refused("--count-column")
    assert report("a.csv --count-column none").data["rows"] == 2


@pytest.mark.parametrize(
    ("option", "cells", "word"),
    [
        ("count", ["1", "2.5", "1", "1"], "whole"),
        ("count", ["1", "1.000", "1", "1"], "thousands"),
        ("count", ["0", "0", "0", "0"], "no rows"),
        ("weight", ["1", "", "1", "1"], "row 2"),
        ("weight", ["1", "1", "heavy", "1"], "row 3"),
        ("weight", ["1", "1", "inf", "1"], "finite"),
        ("weight", ["0", "0", "0", "0"], "every weight"),
        ("weight", ["1e200", "1", "1", "1"], "scale"),
    ],
)
def test_bad_amounts(report, option, cells, word):
    files = {"a.csv": table("y_true,y_pred,w", cells)}
    report(f"a.csv --{option}-column w", files).assert_refused("a.csv", word)


def test_a_weight_in_a_counted_table_is_each_rows(report):
    files = {"a.csv": "y_true,y_pred,count,sample_weight\nx,x,3,1\nx,y,1,3\ny,y,2,1\n"}
    assert report("a.csv", files).score() == 0.75


def test_a_model_column_that_is_a_feature_is_pooled(report):
    outcome = report(
        "a.csv", {"a.csv": table("y_true,y_pred,model", ["golf", "polo", "polo", "polo"])}
    )
    assert (outcome.score(), "pooled" in outcome.findings) == (0.75, True)


def test_runs_in_several_long_files_keep_their_files_names(report):
    long = "model,y_true,y_pred\nsvm,x,x\nsvm,y,y\nknn,x,x\nknn,y,x\n"
    models = report("a.csv b.csv", {"a.csv": long, "b.csv": long}).data["models"]
    assert set(models) == {"a/svm", "a/knn", "b/svm", "b/knn"}


@pytest.mark.parametrize(
    "run",
    [
        "filename,label,prob\nd,dog,0.9\nc,dog,0.8\nb,dog,0.6\na,cat,0.9\n",
        "picture,pred\nd,dog\nc,dog\nb,dog\na,cat\n",
        "PictureId,pred\nd,dog\nc,dog\nb,dog\na,cat\n",
        "id,cat,dog\nd,0,1\nc,0.2,0.8\nb,0.4,0.6\na,0.9,0.1\n",
        "text,pred\nhello,cat\nthere,dog\nyou,dog\ntwo,dog\n",
    ],
)
def test_runs_beside_a_truth_file(report, run):
    files = {"a.csv": run, "gold.csv": "image,label\na,cat\nb,cat\nc,dog\nd,dog\n"}
    assert report("a.csv --truth gold.csv", files).score() == 0.75


def test_labels_that_a_score_contradicts_may_be_the_truth(report):
    files = {
        "a.csv": "id,label,prob\n1,0,0.7\n2,1,0.2\n3,0,0.1\n",
        "gold.csv": "id,label\n1,0\n2,1\n3,0\n",
    }
    report("a.csv --truth gold.csv", files).assert_refused(
        "copy of the truth", "--prediction-column"
    )
    assert report("a.csv --truth gold.csv --prediction-column prob").score() == 0.25


def test_the_truth_file_is_no_perfect_model(report):
    files = {"a.csv": "id,label\n1,0\n2,0\n", "gold.csv": "id,label\n1,0\n2,1\n"}
    report("a.csv gold.csv --truth gold.csv", files).assert_refused("gold.csv is the truth")
    [model] = report("'*.csv' --truth gold.csv").data["models"].values()
    assert model["accuracy"]["value"] == 0.5


@pytest.mark.parametrize(
    ("arguments", "header", "line", "count", "limit"),
    [
        ("", "y_true,y_pred", "{0},x", 100_001, "100,000"),
        ("--slice site", "y_true,y_pred,site", "x,x,{0}", 1001, "1,000"),
        ("", "model,y_true,y_pred", "m{0},x,x", 201, "200"),
    ],
)
def test_limits_are_named(report, arguments, header, line, count, limit):
    text = "\n".join([header, *map(line.format, range(count))]) + "\n"
    report(f"a.csv {arguments}", {"a.csv": text}).assert_refused("limit", limit)


@pytest.mark.parametrize(
    ("separator", "cells", "score"),
    [
        (";", "1,500 0,5 1 1", 0.875),
        (";", "1.500,0 500 1 1", 0.875),
        ("\t", "1,500.0 500 1 1", 0.875),
        ("\t", "3,000,000 1,000,000 1 1", 0.875),
        ("\t", "1.500 0.5 1 1", 0.875),
        (",", '"1,500" 500 1 1', 0.875),
        ("\t", "1,500 500 1 1", None),
        (";", "1,500 1,500 1 1", None),
    ],
)
def test_the_rest_of_a_column_settles_a_comma(report, separator, cells, score):
    rows = zip(["y_true,y_pred", *LABELS], ["sample_weight", *cells.split()], strict=True)
    text = "".join(f"{labels.replace(',', separator)}{separator}{cell}\n" for labels, cell in rows)
    outcome = report("a.csv", {"a.csv": text})
    if score:
        assert outcome.score() == score
    else:
        outcome.assert_refused("'1,500'", "thousands")


def test_a_cost_whose_comma_is_in_doubt_stops(report):
    files = {"a.csv": table("y_true,y_pred"), "c.csv": ";x;y\nx;0;1,000\ny;1;0\n"}
    report("a.csv --costs c.csv", files).assert_refused("'1,000'", "thousands")


def test_a_column_given_as_the_truth_file_gets_its_flag(report):
    files = {"a.csv": "fraud,y_pred\nx,x\ny,x\n"}
    report("a.csv --truth fraud", files).assert_refused("give --truth-column fraud")


@pytest.mark.parametrize(("high", "low", "is_used"), [(0.9, 0.2, True), (0.2, 0.9, False)])
def test_a_probability_named_after_its_class_must_give_the_labels(report, high, low, is_used):
    rows = f"y_true,y_pred,fraud_probability\n1,1,{high} ×8\n1,0,{low} ×2\n0,0,{low} ×10\n"
    outcome = report("a.csv", {"a.csv": rows})
    assert ("score" in outcome.data["inputs"][0]["columns"]) == is_used
    assert ("scores-skipped" in outcome.findings) != is_used


GOLD = "id,label\n1,0\n2,1\n3,0\n"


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
def test_columns_that_would_be_misread_stop(report, run, words):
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
def test_columns_that_look_like_others_are_read_rightly(report, run, options):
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
