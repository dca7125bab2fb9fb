"""Delimited text as people save it. Every readable file here has a balanced accuracy of 0.75."""

import pytest

ROWS = "x,x\nx,y\ny,y\ny,y\n"
HEADER = "y_true,y_pred\n"


@pytest.mark.parametrize(
    "text",
    [
        (HEADER + ROWS).replace("\n", "\r"),
        (HEADER + ROWS).replace(",", "|"),
        (HEADER + ROWS).replace(",", " ,\t"),
        (HEADER + ROWS).replace("\n", ",\n"),
        (HEADER + ROWS).replace("\n", ",,,\n"),
        (HEADER + ROWS).rstrip(),
        "".join(f",{line}\n" for line in (HEADER + ROWS).split()),
        "sep=;\n" + (HEADER + ROWS).replace(",", ";"),
        "Predictions\n" + HEADER + ROWS,
        "Predictions,\n,\n" + HEADER + ROWS,
        "Model,svm\nDate,today\n\n" + HEADER + ROWS,
        "# one\n# two, with a comma\n# three\n# four\n# five\n# six\n" + HEADER + ROWS,
        HEADER + "x,x\n   \nx,y\n,\n,,,\ny,y\ny,y\n\n\n",
        HEADER + "x,x\nx,y\n\ufeff" + HEADER + "y,y\ny,y\n",
        '"y_true","y_pred"\n"x","x"\n"x","y"\n"y","y"\n"y","y"\n',
        '"y_true", "y_pred"\n"x", "x"\n"x", "y"\n"y", "y"\n"y", "y"\n',
        "y_true,y_pred\n\u00a0x,x\u200b\nx,y\ny,y\u00a0\ny,y\n",
        "y_true,y_pred\ncafé,cafe\u0301\ncafé,y\ny,y\ny,y\n",
        'text\ty_true\ty_pred\n"Hi" she said\tx\tx\n5" nail\tx\ty\n\nc\ty\ty\nd\ty\ty\n',
        f"text,y_true,y_pred\n{'long ' * 50_000},x,x\nb,x,y\nc,y,y\nd,y,y\n",
        'text\ty_true\ty_pred\n"a\tx\tx\nb\tx\ty\nc"\ty\ty\n"d\ty\ty\n',
        'text\ty_true\ty_pred\n"a\nb"\tx\tx\n"c\td"\tx\ty\ne\ty\ty\nf\ty\ty\n',
        '"truth"\t"pred"\n"1"\t"x"\t"x"\n"2"\t"x"\t"y"\n"3"\t"y"\t"y"\n"4"\t"y"\t"y"\n',
        'text,y_true,y_pred\n"say \\"no, thanks\\"",x,x\n"\\"a\\", b\\\\",x,y\nc,y,y\nd,y,y\n',
        'text,y_true,y_pred\n"C:\\",x,x\n"a \\""b\\""",x,y\n5\\"x,y,y\nd,y,y\n',
        "true,pred\ntrue,true\ntrue,false\nfalse,false\nfalse,false\n",
        "y,pred\ny,y\ny,n\nn,n\nn,n\n",
        "y_true;y_pred\n0;0,2\n0;0,7\n1;0,9\n1;0,6\n",
        "y_true;y_pred\n0;0,0\n0;1,0\n1;1,0\n1;1,0\n",
        HEADER + "y,y\ny,y\ntotal,total\ntotal,y\n",
        "text,label,prediction\na,x,x\nb,x,\nc,y,y\nd,y,y\n",
    ],
    ids=lambda text: repr(text[:40]),
)
def test_reads_the_same_as_a_clean_file(report, text):
    outcome = report("a.csv", {"a.csv": text})
    assert (outcome.score(), outcome.data["rows"]) == (0.75, 4)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (HEADER + "x,x\n\nx,y,z\ny,y\n", ["line 4", "3 cells"]),
        ("Title\n\n" + HEADER + "x,x\ny\n", ["line 5", "1 cell"]),
        (HEADER + 'x,x\nx,"y\ny,y\ny,y\n', ["line 3", "quote"]),
        (HEADER + 'x,x\ny,y\nx,"y', ["line 4", "quote"]),
        ('text,y_true,y_pred\n"a,x,x\nb,x,y\n"c,y,y\nd,y,y\n', ["line 2", "quote"]),
        ("note," + HEADER + "a,1,1\nb,2,1\nTotal,3,2\n,,\n", ["Total", "summary"]),
        ("y_true,y_pred,n\nx,x,9\ny,y,1\nSum,,10\n", ["Sum", "summary"]),
        (HEADER + "spam,spam\nham,ham\nspam,sp", ["cut short"]),
        ((HEADER + "é,é\ny,y\n").encode("cp1252"), ["--encoding", "near"]),
        ((HEADER + ROWS).encode("utf-16"), ["--encoding"]),
        ((HEADER + ROWS).encode("utf-16-le"), ["--encoding"]),
        (f"text,{HEADER}a,x,x\n{'x' * 9_000_000},y,y\nb,y,y\n", ["4 MB", "limit"]),
        ("", ["no rows"]),
        ("\ufeff\n \n", ["no rows"]),
        ("y_true,y_pred,y_pred\nx,x,y\ny,y,x\n", ["several", "--prediction-column"]),
        ("x,x\ny,y\n", ["--truth-column", "number"]),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:1\n", ["LFS"]),
        ("<!DOCTYPE html><p>404", ["web page"]),
        ('{"y_true": "x", "y_pred": "x"}\n', ["JSON"]),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_damage_is_named(report, content, words):
    report("a.csv", {"a.csv": content}).assert_refused("a.csv", *words)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_by_name(report, encoding):
    outcome = report(
        f"a.csv --encoding {encoding}", {"a.csv": (HEADER + "é,é\ny,y\n").encode(encoding)}
    )
    assert outcome.data["classes"] == ["y", "é"]


def test_columns_by_number_need_no_header(report):
    outcome = report("a.csv --truth-column 1 --prediction-column 2", {"a.csv": ROWS})
    assert (outcome.score(), outcome.data["rows"]) == (0.75, 4)


def test_an_unknown_header_is_never_scored_as_a_row(report):
    files = {"a.csv": "soll,ist\n" + ROWS}
    report("a.csv --truth-column 1 --prediction-column 2", files).assert_refused("--header")
    assert report("a.csv --truth-column 1 --prediction-column 2 --header").data["rows"] == 4
    assert report("a.csv --truth-column soll --prediction-column ist").data["rows"] == 4


@pytest.mark.parametrize(
    ("run", "truth"),
    [
        ("True\nFalse\nFalse\nFalse\n", "True\nTrue\nFalse\nFalse\n"),
        ('y_pred\nx\n""\ny\ny\n', "y_true\nx\nx\n \ny\ny\n"),
        ("y_pred\nx\ny\ny_pred\ny\ny\n", "y_true\nx\nx\ny_true\ny\ny\n"),
        ("f(a,b)\ng(a,b)\ng(a,b)\ng(a,b)\n", "f(a,b)\nf(a,b)\ng(a,b)\ng(a,b)\n"),
        ("guess\n0\n1\n1\n1\n", "answer\n0\n0\n1\n1\n"),
        ("0.000e+00\n1.000e+00\n1.000e+00\n1.000e+00\n", "0\n0\n1\n1\n"),
        ("0.9 0.1\n0.2 0.8\n0.3 0.7\n0.1 0.9\n", "0\n0\n1\n1\n"),
        ("0,1\n0.9,0.1\n0.2,0.8\n0.3,0.7\n0.1,0.9\n", "x\nx\ny\ny\n"),
        ("0\n1\n1\n1\n", "1,0\n1,0\n0,1\n0,1\n"),
        ("4\ty\n3\ty\n2\ty\n1\tx\n", "1\tx\n2\tx\n3\ty\n4\ty\n"),
        ("d,0.9\nc,0.8\nb,0.7\na,0.1\n", "a,0\nb,0\nc,1\nd,1\n"),
        ("text,prediction\na,x\nb,\nc,y\nd,y\n", "x\nx\ny\ny\n"),
    ],
)
def test_files_with_few_columns(report, run, truth):
    outcome = report("a.txt --truth gold.txt", {"a.txt": run, "gold.txt": truth})
    assert (outcome.score(), outcome.data["rows"]) == (0.75, 4)
