"""Folders, patterns and the names of runs."""

import pytest

from samples import lines

ROWS = "y_true,y_pred\nx,x\ny,y\n"


@pytest.mark.parametrize(
    ("paths", "options", "expected"),
    [
        ("fold1.csv fold2.csv fold10.csv", "", {"runs": 6}),
        ("0/preds.csv 1/preds.csv 1/metrics.csv", "", {"runs": 4}),
        ("preds_rank0.csv preds_rank1.csv", "", {"runs": 4}),
        ("preds_0.csv preds_1.csv", "", {"runs": 4}),
        (
            "part-00000-ab12-c000.csv part-00001-ff31-c000.csv .part-0.csv _tmp/x.csv",
            "",
            {"runs": 4},
        ),
        ("test-00000-of-00002.csv test-00001-of-00002.csv", "", {"runs": 4}),
        ("part.0.csv part.1.csv", "", {"runs": 4}),
        ("bertFold1.csv bertFold2.csv", "", {"runs": 4}),
        ("rank8.csv rank16.csv", "", {"rank8": 2, "rank16": 2}),
        ("model1.csv model2.csv", "", {"model1": 2, "model2": 2}),
        ("epoch_1/p.csv epoch_2/p.csv", "", {"epoch_1": 2, "epoch_2": 2}),
        ("svm_fold0.csv svm_fold1.csv knn_fold0.csv knn_fold1.csv", "", {"svm": 4, "knn": 4}),
        ("500/0.csv 500/1.csv 900/0.csv 900/1.csv", "", {"500": 4, "900": 4}),
        ("svm/test/preds.csv knn/predictions.csv", "", {"svm": 2, "knn": 2}),
        (
            "a/seed1/part-0.csv a/seed1/part-1.csv a/seed2/part-0.csv a/seed2/part-1.csv",
            "",
            {"runs": 4},
        ),
        ("a_seed=1.csv a_seed=2.csv b.csv", "", {"a": 2, "b": 2}),
        ("fold0.csv fold1.csv", "--repeats", {"runs": 2}),
        ("one/part-0.csv one/part-1.csv two/part-0.csv two/part-1.csv", "--repeats", {"runs": 4}),
    ],
)
def test_what_a_folder_holds(report, paths, options, expected):
    outcome = report(f"runs {options}", {f"runs/{path}": ROWS for path in paths.split()})
    assert {name: model["rows"] for name, model in outcome.data["models"].items()} == expected


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ("lr=0.1/a.csv", {"a"}),
        ("x/a.csv y/deep/a.csv x/b.csv.gz", {"x", "y/deep", "b"}),
        ("x/a.csv x/a.tsv", {"a.csv", "a.tsv"}),
        ("new=x/a.csv old=x/a.csv", {"new", "old"}),
        ("'*/a.csv'", {"x", "lr=0.1"}),
        ("v1.2.csv", {"v1.2"}),
    ],
)
def test_names(report, arguments, names):
    paths = ["lr=0.1/a.csv", "x/a.csv", "x/a.tsv", "y/deep/a.csv", "x/b.csv.gz", "v1.2.csv"]
    assert set(report(arguments, dict.fromkeys(paths, ROWS)).data["models"]) == names


@pytest.mark.parametrize(
    ("arguments", "files", "word"),
    [
        ("a.csv a.csv", {"a.csv": ROWS}, "both named"),
        ("runs", {"runs/notes.md": "hello"}, "no file"),
        ("runs", {"runs/a.csv": ROWS, "runs/a.tsv": ROWS}, "only in format"),
        ("runs", {"runs/part-0.csv": ROWS, "runs/part-1.csv": "label,pred\nx,x\n"}, "columns"),
        (
            "runs",
            {"runs/seed0.csv": ROWS, "runs/seed1.csv": "y_true,y_pred\ny,y\nx,x\n"},
            "same rows",
        ),
        ("a=", {}, "does not exist"),
    ],
)
def test_refusals(report, arguments, files, word):
    report(arguments, files).assert_refused(word)


def test_pieces_may_order_their_columns_differently(report):
    files = {
        "a/part-0.csv": "y_true,y_pred\nx,x\nx,y\n",
        "a/part-1.csv": "y_pred,y_true\ny,y\nx,y\ny,y\ny,y\n",
    }
    assert report("a", files).score() == 0.625


def test_a_folders_own_report_and_side_files_are_no_runs(report):
    files = {"runs/a.csv": ROWS, "runs/b.csv": ROWS, "runs/costs.csv": ",x,y\nx,0,1\ny,1,0\n"}
    for _ in range(2):
        assert set(
            report("runs --costs runs/costs.csv -o runs/out.json", files).data["models"]
        ) == {"a", "b"}


def test_matrices_as_repeats_give_what_their_rows_would(report):
    matrices = {"m/seed0.csv": ",x,y\nx,8,2\ny,1,19\n", "m/seed1.csv": ",x,y\ny,5,15\nx,9,1\n"}
    rows = {
        "r/seed0.csv": "y_true,y_pred\nx,x ×8\nx,y ×2\ny,x\ny,y ×19\n",
        "r/seed1.csv": "y_true,y_pred\nx,y\nx,x ×9\ny,y ×15\ny,x ×5\n",
    }
    counted, plain = report("a=m --matrix", matrices).data, report("a=r", rows).data
    assert counted["models"]["a"]["balanced_accuracy"] == pytest.approx(
        plain["models"]["a"]["balanced_accuracy"]
    )


def test_files_that_are_passed_over_are_named(report):
    files = {"runs/main.csv": ROWS, "runs/new_preds.csv": ROWS, "runs/README.md": "Notes"}
    assert "main.csv" in report("runs", files).findings["files-skipped"]
    message = report("old", {"old/a.csv": ROWS, "old/b.pkl": ""}).findings["files-skipped"]
    assert "b.pkl" in message


def test_earlier_reports_are_no_runs(report):
    report("runs -o runs/last_week.json -o runs/r.html", {"runs/a.csv": ROWS, "runs/b.csv": ROWS})
    outcome = report("runs")
    assert (set(outcome.data["models"]), "files-skipped" in outcome.findings) == ({"a", "b"}, False)


@pytest.mark.parametrize(
    ("paths", "lacking"),
    [
        ("p-00000-of-00003.csv p-00001-of-00003.csv", "piece 2, of 3"),
        ("p-1-of-3.csv p-3-of-3.csv", "piece 2, of 3"),
        ("shard-00002-of-00003.csv", "pieces 0 and 1, of 3"),
        ("fold1.csv fold2.csv fold4.csv", "piece 3, of 4"),
        ("part-00000.csv part-00002.csv", "piece 1, of 3"),
    ],
)
def test_a_missing_piece_stops(report, paths, lacking):
    report("a", {f"a/{path}": ROWS for path in paths.split()}).assert_refused(lacking)
    assert lacking in report("a --missing drop").findings["rows-left-out"]


def test_spark_writes_no_file_for_an_empty_part(report):
    names = [f"a/part-0000{n}-1b2c3d4e-aaaa-c000.csv" for n in (0, 2)]
    assert report("a", dict.fromkeys(names, ROWS)).data["rows"] == 4


def test_partitions_are_one_table_and_their_keys_its_columns(report):
    files = {
        "a/site=New%20York/y_true=x/part-0.csv": "id,y_pred\n1,x\n2,y\n",
        "a/site=__HIVE_DEFAULT_PARTITION__/y_true=y/part-0.csv": "id,y_pred\n3,y\n4,y\n",
    }
    outcome = report("a --slice site", files)
    assert outcome.score() == 0.75
    assert list(outcome.data["slices"]["site"]) == ["(empty)", "New York"]


@pytest.mark.parametrize("key", ["model", "lr"])
def test_folders_that_hold_the_same_rows_are_runs(report, key):
    files = {f"a/{key}=1/p.csv": ROWS, f"a/{key}=2/p.csv": "y_true,y_pred\nx,x\ny,x\n"}
    assert list(report("a", files).data["models"]) == [f"{key}=1", f"{key}=2"]


@pytest.mark.parametrize("argument", ["a", "'a/*.csv'", "b.csv --truth a"])
def test_a_delta_table_is_refused(report, argument):
    files = {"a/part-0.csv": ROWS, "a/_delta_log/0.json": "{}", "b.csv": ROWS}
    report(argument, files).assert_refused("Delta", "DuckDB")


def test_a_matrix_in_a_folder_named_like_json(report):
    assert report("x.json/a.csv --matrix", {"x.json/a.csv": ",x,y\nx,1,1\ny,0,2\n"}).score() == 0.75


def test_a_pattern_skips_private_folders(report):
    files = dict.fromkeys(
        ["r/a/p.csv", "r/b/p.csv", "r/_temporary/p.csv"], lines("y_true,y_pred/x,x/y,y")
    )
    assert set(report("'r/**/*.csv'", files).data["models"]) == {"a", "b"}
