"""Saying what was read, and keeping each row's origin."""

import io
import os
import re

import numpy as np
import pandas as pd
import pytest
from rich.console import Console

import classwise
from classwise.inputs.load import load_sources
from classwise.inputs.readers.files import read_file
from classwise.inputs.schema.resolve import resolve
from classwise.inputs.sources.arguments import find_sources
from classwise.options import Options
from samples import SAMPLES, lines, numbers, write_files

A = lines("id,y_true,y_pred,text/1,x,x,one/2,x,y,two/3,y,y,three/4,y,y,four")
B = lines("id,y_true,y_pred,age/4,y,x,40/3,y,y,30/1,x,x,10")


def test_every_format_says_what_was_read():
    report = classwise.compare(SAMPLES / "faults")
    line = "Read as: truth y_true; prediction y_pred; score prob_*; rows joined on id; "
    line += "1 column not used."
    terminal = Console(file=io.StringIO(), width=200)
    terminal.print(report)
    assert line in terminal.file.getvalue()
    assert report.to_dict()["reading"]["summary"] == line
    assert line in report.to_markdown().replace("`", "")
    page = report.to_html(static=True)
    words = re.sub("</?span>", "", page)
    assert 'rows joined on <code dir="auto">id</code>' in page
    assert "--truth-column y_true --prediction-column y_pred --score-column" in words


@pytest.mark.parametrize(
    ("arguments", "files", "said"),
    [
        ("a.csv", {"a.csv": "label,assigned,prob/0,0,0.1/1,1,0.8/1,0,0.2"}, "score prob;"),
        ("a.csv", {"a.csv": "it's,predicted_it's,n/a,a,3/b,a,2"}, "count n; every column used"),
        ("a.csv", {"a.csv": "y,cat,dog/cat,0.9,0.1/dog,0.6,0.4"}, "score cat and dog"),
        ("a.csv", {"a.csv": "model,id,y,pred/a,1,x,x/a,2,y,y/b,2,y,x/b,1,x,x"}, "model model"),
        (
            "a.csv b.csv",
            dict.fromkeys(["a.csv", "b.csv"], "label,pred/x,x/y,x"),
            "paired by position",
        ),
        ("a.csv b.csv", {"a.csv": "y,pred/x,x/y,x", "b.csv": "y,pred/y,y/x,x"}, "not paired"),
        ("a.txt --truth t.txt", {"a.txt": "2\tb/1\ta", "t.txt": "1\ta/2\tb"}, "on column 1"),
        ("a.txt --truth t.txt", {"a.txt": "0.9 0.1/0.3 0.7", "t.txt": "0/1"}, "score column 1"),
        (
            "a.csv --truth t.csv",
            {"a.csv": "u,v,pred/1,2,x/2,1,y/1,1,y", "t.csv": "u,v,label/1,1,x/1,2,x/2,1,y"},
            "joined on u and v",
        ),
        ("a.csv --matrix", {"a.csv": ",x,y/x,3,1/y,1,1"}, "truth first column"),
    ],
)
def test_the_flags_repeat_the_reading(report, arguments, files, said):
    first = report(arguments, {name: lines(text) for name, text in files.items()}).data
    assert said in first["reading"]["summary"]
    again = report(f"{arguments} {first['reading']['flags']}").data
    assert first["reading"]["flags"]
    assert (numbers(again), again["reading"]) == (numbers(first), first["reading"])


def test_a_columns_name_stays_text():
    name = "<b>@all $(x)"
    report = classwise.compare(pd.DataFrame({name: [0, 1], "pred": [0, 1]}), truth_column=name)
    assert f"`{name}`" in report.to_markdown()
    assert name not in report.to_html(static=True)
    assert report.to_dict()["reading"]["flags"].startswith(f"--truth-column '{name}' ")


@pytest.mark.parametrize(
    ("flags", "auc"),
    [
        ("", None),
        ("--score-column 'new_*'", 1),
        ("--score-column old_prob_1", 0),
        ("--score-column mine", 0.75),
        ("--score-column none", None),
    ],
)
def test_score_column(report, flags, auc):
    run = lines(
        "y_true,y_pred,old_prob_0,old_prob_1,new_prob_0,new_prob_1,mine/"
        "0,0,0.2,0.8,0.9,0.1,1/0,0,0.3,0.7,0.8,0.2,5/1,1,0.6,0.4,0.3,0.7,3/1,1,0.9,0.1,0.1,0.9,7"
    )
    outcome = report(f"a.csv {flags}", {"a.csv": run})
    assert outcome.data["models"]["a"].get("roc_auc", {}).get("value") == auc
    assert ("scores-skipped" in outcome.findings) == (not flags)


def test_rows_keep_their_origin(tmp_path):
    write_files(tmp_path, {"a.csv": A.replace("2,x,y", "2,,y"), "b.csv": B.replace("3,y", "9,y")})
    options = Options(missing="wrong")
    sources = find_sources([tmp_path / "a.csv", tmp_path / "b.csv"], options)
    origins = load_sources(sources, options, {}).samples[0].origins
    assert not any(rows.table.loaded for rows in origins.tables)
    assert origins.names(np.arange(3)) == ["1", "3", "4"]
    assert origins.named("text")[0].read().data.to_pylist() == ["one", "three", "four"]
    assert origins.named("age")[0].read().data.to_pylist() == ["10", "", "40"]
    assert origins.named("height") == []


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_a_file_that_changes_while_it_is_read_stops_the_run(tmp_path, name):
    frame, path = pd.read_csv(io.StringIO(A)), tmp_path / name
    write = frame.to_csv if name.endswith(".csv") else frame.to_parquet
    write(path, index=False)
    table, _ = read_file(path, Options())
    write(path, index=False)
    os.utime(path, ns=(0, path.stat().st_mtime_ns + 1))
    with pytest.raises(classwise.InputError, match="changed while it was read"):
        table[3]


def test_features_are_not_parsed_past_their_first_rows(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(0, 50, (2001, 4)), columns=["a", "b", "c", "d"])
    frame.assign(y_true=frame["a"] % 2, y_pred=frame["a"] % 2).to_csv(
        tmp_path / "a.csv", index=False
    )
    table, _ = read_file(tmp_path / "a.csv", Options())
    resolve([table], None, Options(), {})
    assert [table.names[index] for index in table.loaded] == ["y_true", "y_pred"]
