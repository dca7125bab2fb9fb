"""Every way of writing the same labels gives one review, and what is in doubt stops."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from tagged import NAMES, lists, simulate

import classwise
from samples import saved

TRUTH, (_, SCORES) = simulate(0, 150)
SAID, IDS = SCORES > 0.5, [f"r{number}" for number in range(150)]
NAMES_FILE = {"names.txt": "\n".join(NAMES)}


def numbers(data):
    [run] = data["models"].values()
    kept = {name: run[name] for name in ("macro_f1", "accuracy", "balanced_accuracy", "swaps")}
    return data["rows"], data["support"], kept


EXPECTED = numbers(classwise.compare({"a": lists(SAID)}, truth=lists(TRUTH)).to_dict())


def cells(write, names=NAMES, **columns):
    true, said = ([write(row) for row in lists(own, names)] for own in (TRUTH, SAID))
    return pd.DataFrame({"y_true": true, "y_pred": said, **columns})


def wide(values, title="{}", **columns):
    table = pd.DataFrame(values * 1, columns=[title.format(name) for name in NAMES])
    return table.assign(**columns)


def csv(table, **options):
    return table.to_csv(index=False, **options)


LISTS = {
    "JSON": json.dumps,
    "Python": str,
    "tuples": lambda row: str(tuple(row)),
    "sets": lambda row: str(set(row)),
    "NumPy": lambda row: str(np.array(row)),
    "NumPy's scalars": lambda row: str(list(np.array(row))),
    "Spark": lambda row: f"[{', '.join(row)}]",
    "PostgreSQL": lambda row: "{" + ",".join(f'"{x}"' if " " in x else x for x in row) + "}",
    "reversed and doubled": lambda row: json.dumps(row[::-1] + row[:1] * (row != lists(TRUTH)[0])),
    "blank for none": lambda row: json.dumps(row) if row else "",
}


@pytest.mark.parametrize("form", LISTS)
def test_lists_in_a_cell_need_no_flag(report, form):
    assert numbers(report("a.csv", {"a.csv": csv(cells(LISTS[form], id=IDS))}).data) == EXPECTED


@pytest.mark.parametrize("separator", [",", ", ", "|", ";", " / "])
@pytest.mark.parametrize("ids", [{}, {"id": IDS}])
def test_joined_tags(report, separator, ids):
    flags = "" if "," in separator else f"--label-separator '{separator}'"
    files = {"a.csv": csv(cells(separator.join, **ids))}
    assert numbers(report(f"a.csv --multi-label {flags}", files).data) == EXPECTED


def test_a_line_with_nothing_on_it_is_a_row(report):
    files = {
        name: "".join(f"{'|'.join(row)}\n" for row in lists(own))
        for name, own in (("a.txt", SAID), ("t.txt", TRUTH))
    }
    outcome = report("a.txt --truth t.txt --multi-label --label-separator '|' --no-header", files)
    assert numbers(outcome.data) == EXPECTED


@pytest.mark.parametrize("flag", ["", "--multi-label"])
@pytest.mark.parametrize("separator", ["|", ";", " "])
def test_the_hint_names_the_separator(report, flag, separator):
    names = [name.replace(" ", "_") for name in NAMES]
    outcome = report(f"a.csv {flag}", {"a.csv": csv(cells(separator.join, names, id=IDS))})
    assert f"--label-separator '{separator}'" in outcome.hint


def test_typed_lists(report):
    table = cells(list)
    files = {
        "a.parquet": table.to_parquet(),
        "b.jsonl": table.to_json(orient="records", lines=True),
    }
    for name in files:
        assert numbers(report(name, files).data) == EXPECTED
    for form in (list, tuple, set, np.array):
        assert numbers(classwise.compare(cells(form)).to_dict()) == EXPECTED


@pytest.mark.parametrize("write", [str, lambda row: ",".join(map(str, row))])
def test_numbered_labels(report, write):
    files = {"a.tsv": csv(cells(write, range(5)), sep="\t")} | NAMES_FILE
    assert numbers(report("a.tsv --multi-label --label-names names.txt", files).data) == EXPECTED


@pytest.mark.parametrize(
    "write", [list, str, lambda row: str(row * 1.0), lambda row: (row * 1).tolist()]
)
@pytest.mark.parametrize("answers", [SAID, SCORES])
def test_a_list_with_a_place_for_each_label(report, write, answers):
    said = list(map(write, SAID)) if answers is SAID else SCORES.tolist()
    table = pd.DataFrame({"y_true": list(map(write, TRUTH)), "y_pred": said})
    outcome = report("a.csv --label-names names.txt", {"a.csv": csv(table)} | NAMES_FILE)
    assert numbers(outcome.data) == EXPECTED


@pytest.mark.parametrize("answers", [SAID, SAID * 1, SCORES])
def test_arrays(report, answers):
    files = {
        "a.npy": saved(lambda f: np.save(f, answers)),
        "t.npy": saved(lambda f: np.save(f, TRUTH)),
    }
    report("a.npy --truth t.npy", files).assert_refused("--multi-label")
    outcome = report("a.npy --truth t.npy --multi-label --label-names names.txt", NAMES_FILE)
    assert numbers(outcome.data) == EXPECTED
    for truth in (lists(TRUTH), wide(TRUTH)):
        data = classwise.compare({"a": answers}, truth=truth, multi_label=True).to_dict()
        assert numbers(data) == EXPECTED


@pytest.mark.parametrize(
    ("true", "said"),
    [("{}", "pred_{}"), ("true_{}", "prob_{}"), ("{}_true", "{}_pred"), ("label_{}", "{}_score")],
)
@pytest.mark.parametrize("answers", [SAID, SCORES])
def test_a_column_for_each_label_in_one_file(report, true, said, answers):
    table = wide(TRUTH, true, is_new=SAID[:, 0] * 1).join(wide(answers, said))
    report("a.csv", {"a.csv": csv(table)}).assert_refused("--multi-label")
    assert numbers(report("a.csv --multi-label").data) == EXPECTED


@pytest.mark.parametrize("answers", [SAID, SCORES])
@pytest.mark.parametrize(
    "truth", [wide(TRUTH), wide(TRUTH).astype(bool), cells(",".join)[["y_true"]]]
)
def test_columns_beside_a_truth_file(report, answers, truth):
    run = wide(answers, ID=IDS, Tweet="words").iloc[::-1, ::-1]
    files = {"a.csv": csv(run), "t.csv": csv(truth.assign(ID=IDS, Tweet="words", age=40))}
    assert numbers(report("a.csv --truth t.csv --multi-label", files).data) == EXPECTED


def test_labels_beside_scores_are_the_prediction(report):
    table = cells(json.dumps).join(wide(SCORES / 2, "prob_{}"))
    assert numbers(report("a.csv", {"a.csv": csv(table)}).data) == EXPECTED
    assert report("a.csv").data["models"]["a"]["roc_auc"]["value"] > 0.9
    assert report("a.csv --prediction-column none").data["models"]["a"]["macro_f1"]["value"] == 0
    assert numbers(report("a.csv --threshold 0.25").data) == EXPECTED


def test_flags_name_the_columns(report):
    table = wide(TRUTH, "has_{}").join(wide(SAID, "got_{}")).join(wide(SCORES, "p_{}"))
    for flags in ("--prediction-column 'got_*'", "--score-column 'p_*' --prediction-column none"):
        outcome = report(
            f"a.csv --multi-label --truth-column 'has_*' {flags}", {"a.csv": csv(table)}
        )
        assert numbers(outcome.data) == EXPECTED


@pytest.mark.parametrize("least", [0, 0.4])
def test_a_pipelines_records(report, least):
    records = [
        [
            {"label": NAMES[i], "score": row[i]}
            for i in np.argsort(-row)
            if row[i] >= min(least, row.max())
        ]
        for row in SCORES
    ]
    table = pd.DataFrame({"labels": lists(TRUTH), "output": records})
    assert numbers(report("a.json", {"a.json": table.to_json(orient="records")}).data) == EXPECTED


@settings(max_examples=15)
@given(
    st.lists(
        st.text("ab ,'\"\\[]é", min_size=1, max_size=6).filter(lambda x: x == x.strip()),
        min_size=5,
        max_size=5,
        unique=True,
    )
)
def test_any_label_survives_a_list(names):
    for write in (json.dumps, str):
        data = classwise.compare(cells(write, names), multi_label=True, match="exact").to_dict()
        assert data["support"] == dict(zip(names, TRUTH.sum(axis=0), strict=True))


def test_lists_of_one_label_are_one_class_a_row():
    data = classwise.compare({"a": ["x", "x"]}, truth=[["x"], ["y"]]).to_dict()
    assert not data["multi_label"]


@pytest.mark.parametrize("column", [[0, 1, 1] * 10, ["a", "b", "b"] * 10])
def test_a_whole_column_in_a_cell_is_no_row(report, column):
    lists = {"y_true": column, "y_pred": column}
    for value in ([lists], {"fold 1": lists, "fold 2": lists}):
        assert report("a.json", {"a.json": json.dumps(value)}).code == 2
    data = report("a.json", {"a.json": json.dumps({"results": lists})}).data
    assert (data["rows"], data["multi_label"]) == (30, False)


def test_logits_need_a_threshold(report):
    files = {"a.csv": csv(wide(TRUTH).join(wide(SCORES - 0.5, "logit_{}")))}
    report("a.csv --multi-label", files).assert_refused("--threshold 0")
    assert numbers(report("a.csv --multi-label --threshold 0").data) == EXPECTED


def test_blanks_and_uncertain_labels(report):
    truth = wide(TRUTH).astype(float).replace(0, np.nan).assign(Path=IDS, Device=-1.0)
    files = {"t.csv": csv(truth), "a.csv": csv(wide(SCORES, Path=IDS))}
    outcome = report("a.csv --truth t.csv --multi-label", files)
    assert numbers(outcome.data) == EXPECTED
    assert "Device" in outcome.findings["labels-left-out"]
    assert "blank-labels" in outcome.findings

    truth.loc[:9, "bug"] = -1
    report("a.csv --truth t.csv --multi-label", {"t.csv": csv(truth)}).assert_refused("-1", "bug")
    data = report("a.csv --truth t.csv --multi-label --ignore-label -1").data
    assert list(data["support"].values()) == TRUTH[10:].sum(axis=0).tolist()


def test_a_label_for_none_can_be_left_out(report):
    files = {"a.csv": csv(cells(lambda row: "|".join(row) or "No Finding"))}
    flags = "a.csv --multi-label --label-separator '|'"
    assert "No Finding" in report(flags, files).data["classes"]
    assert numbers(report(f"{flags} --ignore-label 'No Finding'").data) == EXPECTED
    data = report(f"{flags} --label safety --label bug").data
    assert data["classes"] == ["safety", "bug"]
    assert data["models"]["a"]["accuracy"]["value"] == (TRUTH == SAID)[:, [1, 4]].all(axis=1).mean()


def test_a_candidate_cannot_drop_a_label(report):
    files = {"t.csv": csv(wide(TRUTH)), "main.csv": csv(wide(SCORES))}
    files["new.csv"] = csv(wide(SCORES).drop(columns="safety"))
    report("main.csv new.csv --truth t.csv --multi-label", files).assert_refused(
        "new.csv", "safety"
    )


def test_a_shared_feature_is_no_label(report):
    feature = {"is_adult": np.arange(150) % 2}
    files = {"t.csv": csv(wide(TRUTH, **feature)), "a.csv": csv(wide(SCORES, **feature))}
    assert numbers(report("a.csv --truth t.csv --multi-label", files).data) == EXPECTED
    outcome = report("a.csv --truth t.csv --multi-label", {"a.csv": csv(wide(SAID, **feature))})
    assert "is_adult" in outcome.findings["flawless-label"]


def test_a_copy_of_the_truth_is_no_prediction(report):
    files = {"t.csv": csv(wide(TRUTH)), "a.csv": csv(wide(TRUTH).join(wide(SCORES, "prob_{}")))}
    report("a.csv --truth t.csv --multi-label", files).assert_refused("copy of the truth")
    outcome = report("a.csv --truth t.csv --multi-label --prediction-column none")
    assert numbers(outcome.data) == EXPECTED


@pytest.mark.parametrize(
    ("truth", "said", "words"),
    [
        (lists(TRUTH), SCORES[:, ::-1], "another order"),
        (lists(TRUTH), lists(SAID, range(5)), "mostly predicts"),
        (lists(TRUTH), list(map("|".join, lists(SAID))), "joins several"),
        (TRUTH, SCORES[:, :4], "4 values"),
        (SCORES, SCORES, "0 or 1"),
        ([str(row) for row in SCORES.tolist()], SCORES, "soft labels"),
        ([["O", "O", "B"], ["B"]], [["O", "B", "B"], ["O"]], "token"),
    ],
)
def test_misreadings_stop(truth, said, words):
    with pytest.raises(classwise.InputError, match=words):
        classwise.compare({"a": said}, truth=truth, multi_label=True)


def test_counts_and_stacked_models(report):
    table = cells(",".join).value_counts().reset_index()
    counted = report("a.csv --multi-label", {"a.csv": csv(table)}).data
    assert counted["models"]["a"]["macro_f1"] == pytest.approx(EXPECTED[2]["macro_f1"])
    stacked = pd.concat([cells(",".join, id=IDS, model=name) for name in ("main", "new")])
    data = report("a.csv --multi-label", {"a.csv": csv(stacked)}).data
    assert data["comparisons"]["new"]["verdict"] == "identical"


def test_the_header_that_pandas_gives_an_array(report):
    files = {"a.csv": csv(pd.DataFrame(SAID * 1)), "t.csv": csv(pd.DataFrame(TRUTH * 1))}
    outcome = report(
        "a.csv --truth t.csv --multi-label --label-names names.txt", files | NAMES_FILE
    )
    assert numbers(outcome.data) == EXPECTED
    files = {
        name: csv(pd.DataFrame(own[:, :2] * 1)) for name, own in (("a.csv", SAID), ("t.csv", TRUTH))
    }
    report("a.csv --truth t.csv --multi-label", files).assert_refused("--header")


def test_a_truth_of_texts_numbers_and_ids_with_no_header(report):
    tags = [",".join(map(str, row)) for row in lists(TRUTH, range(5))]
    truth = pd.DataFrame({"text": [f"Words of {own}" for own in IDS], "tags": tags, "id": IDS})
    files = {"t.tsv": csv(truth, sep="\t", header=False), "a.csv": csv(wide(SCORES))} | NAMES_FILE
    outcome = report("a.csv --truth t.tsv --multi-label --label-names names.txt", files)
    assert numbers(outcome.data) == EXPECTED


def test_whole_numbers_for_each_label_are_no_labels():
    truth, signs = pd.DataFrame({"y_true": lists(TRUTH, range(5))}), (2 * SAID - 1).tolist()
    with pytest.raises(classwise.InputError, match="neither 0 and 1 nor probabilities"):
        classwise.compare(truth.assign(y_pred=signs))
    data = classwise.compare(truth.assign(y_pred=signs), threshold=0, label_names=NAMES).to_dict()
    assert numbers(data) == EXPECTED


def test_a_sparse_matrix():
    data = classwise.compare({"a": csr_array(SAID)}, truth=lists(TRUTH)).to_dict()
    assert numbers(data) == EXPECTED


def test_a_run_that_gives_no_label_at_all():
    run = classwise.compare({"a": [[]] * 150}, truth=lists(TRUTH)).to_dict()["models"]["a"]
    assert (run["macro_f1"]["value"], run["accuracy"]["value"]) == (0, (~TRUTH).all(axis=1).mean())
