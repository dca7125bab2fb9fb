"""Confusion matrices, as `--matrix` reads them."""

import pytest

from samples import lines


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("x,y\n3,1\n1,1\n", "no row names"),
        ("3,1\n1,1\n", "no row names"),
        (",x,y\nx,0.75,0.25\ny,0.5,0.5\n", "whole"),
        (",x,y\nx,3,1\nx,1,1\n", "twice"),
        (",x,y,Total\nx,3,1,4\ny,1,1,3\n", "not the sum"),
    ],
)
def test_bad_matrices(report, text, word):
    report("a.csv --matrix", {"a.csv": text}).assert_refused(word)


@pytest.mark.parametrize(
    "text",
    [
        ",ALL,AML\nALL,3,1\nAML,1,1\n",
        "Confusion,,\ntrue \\ predicted,0,1\n0,3,1\n1,1,1\n",
        ",x,y,junk\nx,3,,1\ny,1,1,\nSum,4,1,1\n",
        '"x","y"\n"x",3,1\n"y",1,1\n',
        ",x,y,support\nx,3,1,4\ny,1,1,2\nColumn total,4,2,6\n",
        ",sales,support\nsales,3,1\nsupport,1,1\n",
        "row_0,0.0,1.0\n0,3,1\n1,1,1\n",
    ],
)
def test_matrices(report, text):
    assert report("a.csv --matrix", {"a.csv": text}).score() == 0.625


def test_a_matrix_with_the_predictions_down(report):
    report("a.csv --matrix", {"a.csv": lines("Prediction,x,y/x,3,1/y,1,1")}).assert_refused(
        "true classes down"
    )


def test_a_matrix_with_an_empty_cell_is_not_read_as_scores(report):
    files = {"a.csv": lines("true,cat,dog/cat,3,1/dog,,5")}
    report("a.csv", files).assert_refused("--matrix")
    assert report("a.csv --matrix").score() == 0.875
