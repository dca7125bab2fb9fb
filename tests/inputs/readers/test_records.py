"""A field within a record is a column, named by its path."""

import json

import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest

import classwise
from classwise.inputs.readers.files import read_file
from classwise.inputs.readers.records import parsing
from classwise.options import Options
from samples import json_lines, saved

PAIRS = [("spam", "spam"), ("spam", "ham"), ("ham", "ham"), ("ham", "ham")]
GOLD = "id,label\n" + "".join(f"q{n},{truth}\n" for n, (truth, _) in enumerate(PAIRS))
NESTED = [
    {
        "item": {"gold": truth, "site": "ns"[n % 2]},
        "result": {"prediction": answer},
        "turns": [{"text": "Well?"}, {"text": answer}],
    }
    for n, (truth, answer) in enumerate(PAIRS)
]


WRITERS = {
    "a.jsonl": json_lines,
    "a.json": lambda items: json.dumps({"run": {"layers": [{"size": 8}], "test": {"rows": items}}}),
    "by_id.json": lambda items: json.dumps({f"q{n}": item for n, item in enumerate(items)}),
    "a.parquet": lambda items: saved(
        lambda file: pyarrow.parquet.write_table(pa.Table.from_pylist(items), file)
    ),
    "a.feather": lambda items: saved(
        lambda file: pyarrow.feather.write_feather(pa.Table.from_pylist(items), file)
    ),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("flags", ["", "--prediction-column turns.-1.text"])
def test_names_are_found_at_any_depth_and_flags_take_paths(report, name, flags):
    outcome = report(f"a={name} --slice item.site {flags}", {name: WRITERS[name](NESTED)})
    assert (outcome.score(), list(outcome.data["slices"]["item.site"])) == (0.75, ["n", "s"])


@pytest.mark.parametrize("container", [pd.DataFrame, pa.Table.from_pylist, list])
def test_paths_in_pythons_objects(container):
    paths = {"truth_column": "item.gold", "prediction_column": "turns.1.text"}
    board = classwise.compare({"a": container(NESTED)}, **paths).leaderboard
    assert board["balanced_accuracy"].item() == 0.75


def test_a_column_that_has_the_paths_name_wins(report):
    items = [{"y_true": t, "out.x": answer, "out": {"x": "ham"}} for t, answer in PAIRS]
    assert (
        report("a.jsonl --prediction-column out.x", {"a.jsonl": json_lines(items)}).score() == 0.75
    )


def test_a_nested_name_never_displaces_a_plain_one(report):
    decoy = {"label": "ham", "y_pred": "ham", "id": 7, "model": "v1", "n": 3}
    items = [{"label": truth, "prediction": answer, "teacher": decoy} for truth, answer in PAIRS]
    assert report("a.jsonl", {"a.jsonl": json_lines(items)}).score() == 0.75


def test_equal_names_at_one_depth_stop(report):
    items = [{"y_true": t, "a": {"pred": p}, "b": {"pred": t}} for t, p in PAIRS]
    report("a.jsonl", {"a.jsonl": json_lines(items)}).assert_refused("a.pred", "b.pred")


@pytest.mark.parametrize("form", ["{}", "I think that it is {}, on the whole."])
def test_a_message_lists_the_paths_that_could_be_the_answer(report, form):
    items = [{"y_true": t, "out": {"took": 3, "says": form.format(p)}} for t, p in PAIRS]
    assert "--prediction-column out.says" in report("a.jsonl", {"a.jsonl": json_lines(items)}).hint


@pytest.mark.parametrize("block", [1, 1 << 18])
def test_a_batch_whose_first_request_failed(report, monkeypatch, block):
    monkeypatch.setattr(parsing, "BLOCK", block)
    batch = [{"id": "req9", "custom_id": "q1", "response": None, "error": {"code": "expired"}}]
    for n in (3, 0, 2):
        body = {"id": f"c{n}", "model": "m", "choices": [{"message": {"content": PAIRS[n][1]}}]}
        batch.append({"id": f"req{n}", "custom_id": f"q{n}", "response": {"body": body}})
    outcome = report("a.jsonl --truth gold.csv", {"a.jsonl": json_lines(batch), "gold.csv": GOLD})
    assert (outcome.data["rows"], outcome.score()) == (4, 0.75)
    assert "unknown-prediction" in outcome.findings
    assert "pooled" not in outcome.findings


def test_promptfoo_has_every_model_in_one_list(report):
    results = [
        {
            "id": f"{model}-{n}",
            "testIdx": n,
            "provider": {"id": f"file://{model}.py", "label": model},
            "prompt": {"label": "Is it spam? {{text}}"},
            "vars": {"text": f"Mail {n}", "label": truth},
            "testCase": {"vars": {"text": f"Mail {n}", "label": truth}},
            "response": {"output": answer if model == "a" else truth},
            "score": int(model == "b" or answer == truth),
        }
        for n, (truth, answer) in enumerate(PAIRS)
        for model in "ab"
    ]
    whole = {"results": {"prompts": [{"label": "x"}], "results": results}, "tests": [{"vars": {}}]}
    outcome = report("out.json", {"out.json": json.dumps(whole)})
    assert (outcome.score("a"), outcome.score("b"), outcome.data["rows"]) == (0.75, 1, 4)


def test_two_lists_of_predictions_stop(report):
    rows = [{"y_true": truth, "y_pred": answer} for truth, answer in PAIRS]
    text = json.dumps({"splits": {"train": rows * 2, "test": rows}})
    report("a.json", {"a.json": text}).assert_refused("splits.train", "splits.test")


@pytest.mark.parametrize("as_columns", [True, False])
def test_a_list_of_mistakes_never_passes_for_the_run(report, as_columns):
    rows = [{"label": t, "probs": [0.1, 0.9] if p == "spam" else [0.8, 0.2]} for t, p in PAIRS]
    whole = pd.DataFrame(rows).to_dict("list") if as_columns else {"rows": rows}
    whole["mistakes"] = [{"label": "spam", "prediction": "ham"}]
    outcome = report("a.json", {"a.json": json.dumps(whole)})
    if as_columns:
        assert outcome.score() == 0.75
    else:
        outcome.assert_refused("rows", "mistakes")


def test_the_last_turn_of_a_conversation_is_offered_as_the_answer(report):
    items = [{"y_true": item["item"]["gold"], "turns": item["turns"]} for item in NESTED]
    assert (
        "--prediction-column turns.-1.text"
        in report("a.jsonl", {"a.jsonl": json_lines(items)}).hint
    )


def test_unused_fields_stay_on_disk_until_they_are_asked_for(tmp_path):
    (tmp_path / "a.jsonl").write_text(json_lines(NESTED), "utf-8")
    table, _ = read_file(tmp_path / "a.jsonl", Options())
    assert [table.names[index] for index in table.loaded] == ["item.gold", "result.prediction"]
    assert table[table.names.index("item.site")].data.to_pylist() == [*"nsns"]


def test_keys_that_are_data_make_no_columns(tmp_path):
    items = [{"y_true": 0, "y_pred": 0, "tokens": {f"t{n}": 1}} for n in range(300)]
    (tmp_path / "a.jsonl").write_text(json_lines(items), "utf-8")
    assert read_file(tmp_path / "a.jsonl", Options())[0].names == ["y_true", "y_pred", "tokens"]


def test_half_an_emoji_is_no_fault(report):
    items = [{"y_true": truth, "y_pred": answer} for truth, answer in [*PAIRS, ("ham", "\ud83d")]]
    assert report("a.jsonl", {"a.jsonl": json_lines(items)}).data["rows"] == 5


@pytest.mark.parametrize(("start", "end"), [("[", "]"), ('{"a":', "}"), ('[{"a":', "}]")])
@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_nesting_has_a_limit(report, name, start, end):
    def nested(levels):
        times = levels // len(end)
        rows = [f'{{"y_true": {n}, "y_pred": 1, "x": {start * times}1{end * times}}}' for n in "01"]
        return {name: "\n".join(rows) if name == "a.jsonl" else f"[{','.join(rows)}]"}

    assert report(name, nested(96)).score() == 0.5
    for levels in (102, 100_000):
        report(name, nested(levels)).assert_refused("100 levels")


def test_a_broken_line_is_named_in_any_block(report, monkeypatch):
    monkeypatch.setattr(parsing, "BLOCK", 100)
    rows = json_lines([{"y_true": truth, "y_pred": answer} for truth, answer in PAIRS * 5])
    report("a.jsonl", {"a.jsonl": f'{rows}\n{{"y_true":\n{rows}'}).assert_refused("line 22")
    report("a.jsonl", {"a.jsonl": f"{rows}[1]\n"}).assert_refused("item 21")


def test_lists_of_labels_within_an_object(report):
    columns = {"y_true": ["a", "a", "b", "b"], "y_pred": ["a", "b", "b", "b"], "accuracy": 0.75}
    for value in ({"results": columns}, {"name": "x", "sizes": [8], "eval": {"test": columns}}):
        assert report("a.json", {"a.json": json.dumps(value)}).score() == 0.75
    report("a.json", {"a.json": json.dumps({"train": columns, "test": columns})}).assert_refused()
