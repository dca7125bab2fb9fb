"""Scores in lists and arrays, and one-hot labels, give what a column for each class does."""

import json

import numpy as np
import pandas as pd
import pytest

import classwise
from samples import saved

CLASSES = np.array(["bee", "cat", "dog"])
RANDOM = np.random.default_rng(0)
CODES = RANDOM.integers(0, 3, 90)
LOGITS = 2 * np.eye(3)[CODES] + RANDOM.normal(size=(90, 3))
SCORES = np.exp(LOGITS) / np.exp(LOGITS).sum(axis=1, keepdims=True)
TRUTH, LABELS, ORDERS = CLASSES[CODES], CLASSES[SCORES.argmax(axis=1)], np.argsort(-SCORES)
PLAIN = pd.DataFrame(SCORES, columns=[f"prob_{name}" for name in CLASSES]).assign(y_true=TRUTH)
RANKED = [
    [{"label": str(CLASSES[n]), "score": float(row[n])} for n in order]
    for row, order in zip(SCORES, ORDERS, strict=True)
]
GOLD = "label\n" + "\n".join(TRUTH)


def results(data):
    [run] = data["models"].values()
    return run["balanced_accuracy"]["value"], (run.get("roc_auc") or {}).get("value")


EXPECTED = pytest.approx(results(classwise.compare(PLAIN).to_dict()))
LAYOUTS = {
    "vector": {"probs": SCORES.tolist()},
    "as the prediction": {"prediction": SCORES.tolist()},
    "beside labels and logits": {
        "y_pred": LABELS,
        "logits": LOGITS.tolist(),
        "probabilities": SCORES.tolist(),
    },
    "records": {"predictions": RANKED},
    "parallel": {
        "labels": CLASSES[ORDERS].tolist(),
        "scores": np.take_along_axis(SCORES, ORDERS, 1).tolist(),
    },
    "SageMaker": {"predicted_label": LABELS, "score": SCORES.tolist()},
}
RECORDS = {
    "Spark": {"probability": [{"type": 1, "values": row} for row in SCORES.tolist()]},
    "Vertex AI": {
        "prediction": [
            {"displayNames": CLASSES[::-1].tolist(), "confidences": row[::-1]}
            for row in SCORES.tolist()
        ]
    },
    "by class": {
        "scores": [dict(zip(CLASSES.tolist(), row, strict=True)) for row in SCORES.tolist()]
    },
}
WRITERS = {
    "a.jsonl": lambda frame: frame.to_json(orient="records", lines=True, double_precision=15),
    "a.parquet": lambda frame: frame.to_parquet(),
    "a.csv": lambda frame: frame.to_csv(index=False),
}


def csv(**columns):
    return {"a.csv": pd.DataFrame({"y_true": TRUTH, **columns}).to_csv(index=False)}


def npz(**arrays):
    return {"a.npz": saved(lambda file: np.savez_compressed(file, **arrays))}


@pytest.mark.parametrize(
    ("layout", "name"),
    [(layout, name) for layout in LAYOUTS for name in WRITERS]
    + [(layout, name) for layout in RECORDS for name in ("a.jsonl", "a.parquet")],
)
def test_every_layout_in_every_format(report, layout, name):
    frame = pd.DataFrame({"label": TRUTH, **(LAYOUTS | RECORDS)[layout]})
    assert results(report(name, {name: WRITERS[name](frame)}).data) == EXPECTED


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_in_a_frame(layout):
    frame = pd.DataFrame({"label": TRUTH, **LAYOUTS[layout]})
    assert results(classwise.compare(frame).to_dict()) == EXPECTED


@pytest.mark.parametrize(
    "spell",
    [str, repr, lambda row: str(list(row)), lambda row: f"tensor({row.tolist()}, device='cuda:0')"],
)
def test_vectors_as_python_prints_them(report, spell):
    assert results(report("a.csv", csv(probs=list(map(spell, SCORES)))).data) == EXPECTED


def test_a_flag_names_a_list_of_any_name(report):
    files = csv(head=SCORES.tolist(), embedding=LOGITS[::-1].tolist())
    for flag in ("--score-column", "--prediction-column"):
        assert results(report(f"a.csv {flag} head", files).data) == EXPECTED


@pytest.mark.parametrize("top", [1, 2, 3])
def test_a_pipelines_top_classes_give_labels_and_only_all_of_them_scores(report, top):
    files = {"a.json": json.dumps([row[:top] for row in RANKED]), "gold.csv": GOLD}
    score, area = results(report("a.json --truth gold.csv", files).data)
    assert (score, area is not None) == (EXPECTED.expected[0], top == 3)


def test_a_row_without_a_list_is_an_invalid_answer(report):
    outcome = report("a.csv", csv(probs=[None, *SCORES.tolist()[1:]]))
    assert outcome.data["rows"] == 90
    assert "1 row" in outcome.findings["unknown-prediction"]


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"probs": [*SCORES.tolist()[:-1], [0.5, 0.5]]}, ["row 90", "2 scores"]),
        ({"probs": [*SCORES.tolist()[:-1], "[0.5, oops, 0.5]"]}, ["row 90", "no list of scores"]),
        ({"predictions": [*RANKED[:-1], RANKED[-1][:2]]}, ["row 90", "2 scores"]),
        (
            {"scores": SCORES.tolist(), "classes": [["bee", "cat", "dog"]] * 89 + [["bee"]]},
            ["row 90"],
        ),
        ({"probs": SCORES[:, :2].tolist()}, ["2 scores", "3 true classes"]),
    ],
)
def test_faulty_lists_stop_unless_there_are_labels(report, columns, words):
    report("a.csv", csv(**columns)).assert_refused(*words)
    outcome = report("a.csv", csv(y_pred=LABELS, **columns))
    assert results(outcome.data) == (EXPECTED.expected[0], None)
    assert "scores-skipped" in outcome.findings


def test_a_vector_in_another_order_is_never_taken_as_sorted(report):
    shuffled = SCORES[:, [2, 0, 1]].tolist()
    beside = report("a.csv", csv(y_pred=LABELS, probs=shuffled))
    assert (results(beside.data)[1], "order" in beside.findings["scores-skipped"]) == (None, True)

    hint = report("a.csv", csv(probs=shuffled)).hint
    names = {"names.json": hint[hint.index("{") : hint.index("}") + 1]}
    assert results(report("a.csv --label-names names.json", names).data) == EXPECTED


def test_two_classes_that_trade_places_in_a_good_runs_vector(report):
    names = np.array([f"c{number}" for number in range(1, 9)])
    truth = np.random.default_rng(0).permutation(np.repeat(np.arange(8), 30))
    scores = np.eye(8)[np.where(np.arange(240) % 10, truth, (truth + 3) % 8)] * 0.92 + 0.01

    def file(order):
        rows = pd.DataFrame({"y_true": names[truth], "probs": scores[:, order].tolist()})
        return {"a.csv": rows.to_csv(index=False)}

    right = report("a.csv", file(np.arange(8))).score()
    hint = report("a.csv", file([1, 0, *range(2, 8)])).hint
    order = {"names.json": hint[hint.index("{") : hint.index("}") + 1]}
    assert report("a.csv --label-names names.json", order).score() == right


def test_classes_are_shown_by_number_and_a_vector_goes_as_libraries_sort(report):
    rows = 'y_true,probs\nc1,"[0.8,0.1,0.1]"\nc10,"[0.1,0.8,0.1]"\nc2,"[0.1,0.1,0.8]"\n'
    outcome = report("a.csv", {"a.csv": rows})
    assert (list(outcome.data["models"]["a"]["classes"]), outcome.score()) == (
        ["c1", "c2", "c10"],
        1,
    )


def test_ranked_scores_need_their_classes(report):
    ranked, classes = (-np.sort(-SCORES)).tolist(), CLASSES[ORDERS].tolist()
    report("a.csv", csv(top_scores=ranked, best=classes)).assert_refused("top scores")
    assert results(report("a.csv", csv(top_scores=ranked, top_labels=classes)).data) == EXPECTED


def test_lists_of_labels_are_no_scores(report):
    rows = pd.DataFrame({"labels": [[1, 0, 1], [0, 1, 0]], "scores": SCORES[:2].tolist()})
    assert report("a.csv", {"a.csv": rows.to_csv(index=False)}).data["multi_label"]


@pytest.mark.parametrize(
    "arrays",
    [
        {"y_true": TRUTH, "probs": SCORES, "images": np.zeros((90, 2, 2)), "seed": 1},
        {"labels": np.eye(3)[CODES], "predictions": SCORES.astype(np.float32)},
        {
            "y_test": CODES[:, None],
            "y_pred": SCORES.argmax(1),
            "y_prob": SCORES,
            "loss": np.ones(99),
        },
        {"y_true": TRUTH, "scores": SCORES[:, ::-1], "classes": CLASSES[::-1], "config": {"a": 1}},
    ],
)
def test_arrays_in_one_file(report, arrays):
    assert results(report("a.npz", npz(**arrays)).data) == EXPECTED


def test_an_archive_has_a_run_for_each_model(report):
    outcome = report("a.npz", npz(y_true=CODES, pred_a=SCORES, pred_b=CODES))
    assert (outcome.score("a"), outcome.score("b")) == (EXPECTED.expected[0], 1)


def test_faulty_archives_of_arrays(report):
    report("a.npz", npz(y_true=CODES, y_pred=CODES[1:])).assert_refused("89", "y_pred")
    report("a.npz", npz(y_true=CODES, y_pred=CODES.astype(object))).assert_refused("pickled")


def test_a_one_hot_truth(report):
    one_hot = pd.DataFrame(np.eye(3)[CODES], columns=CLASSES).assign(unknown=0.0)
    images = pd.Index([f"im{n}" for n in range(90)], name="image")
    run = pd.DataFrame(SCORES / 2, images, CLASSES).assign(unknown=0.0)[::-1]
    files = {"a.csv": run.to_csv(), "t.csv": one_hot.set_axis(images).assign(age=50).to_csv()}
    assert results(report("a.csv --truth t.csv", files).data) == EXPECTED

    beside = one_hot.add_prefix("label_").join(PLAIN.drop(columns="y_true")).to_csv(index=False)
    assert results(report("a.csv", {"a.csv": beside}).data) == EXPECTED

    files["t.csv"] = one_hot.set_axis(images).assign(cat=1).to_csv()
    report("a.csv --truth t.csv", files).assert_refused("multi-label")


def test_fasttexts_lines(report):
    top = [" ".join(f"__label__{c['label']} {c['score']}" for c in row[:2]) for row in RANKED]
    test = [f"__label__{name} Well, it is; a | b\tc" for name in TRUTH]
    files = {"a.txt": "\r\n".join(top), "test.txt": "\n".join([*test, ""])}
    assert report("a.txt --truth test.txt", files).score() == EXPECTED.expected[0]
