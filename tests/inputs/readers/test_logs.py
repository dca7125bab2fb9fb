"""The logs of lm-evaluation-harness and Inspect score as the tools themselves scored them.

The files in logs/ were written by lm_eval 0.4.13 with its dummy model, and by Inspect 0.3.299 with
its mock model, on small made-up tasks. The harness's results files and the transcripts in
claims.json are cut down.
"""

import json
import shutil
import zipfile

import numpy as np
import pytest

from classwise.inputs.readers import archives
from samples import ROOT, json_lines, saved

LOGS = ROOT / "tests/inputs/logs"
SMALL, LARGE = LOGS / "harness" / "acme__small", LOGS / "harness" / "acme__large"
CLAIMS = (LOGS / "claims.json").read_text("utf-8")


def samples(task, folder=SMALL):
    return next(folder.glob(f"samples_{task}_*"))


def records(task):
    return [json.loads(line) for line in samples(task).read_text("utf-8").splitlines()]


def logged(task, metric):
    return json.loads(next(SMALL.glob("results_*")).read_bytes())["results"][task][metric]


def accuracies(outcome):
    return {name: run["accuracy"]["value"] for name, run in outcome.data["models"].items()}


def generated(*rows):
    return json_lines(
        {"doc_id": n, "target": target, "filtered_resps": [answer], "exact_match": mark}
        for n, (target, answer, mark) in enumerate(rows)
    )


def zipped(members):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, value in members.items():
                archive.writestr(name, json.dumps(value))

    return saved(write)


@pytest.mark.parametrize(
    ("task", "metric", "classes"),
    [
        ("reviews", "acc", ["negative", "neutral", "positive"]),
        ("quiz", "acc_norm", list("0123")),  # Its targets are texts, and its choices vary.
        ("stars", "acc", ["0", "1", "2"]),  # The choice in place 0 has the text "2".
        ("pronouns", "acc", ["0", "1"]),  # The choices come before the target, as in WinoGrande.
        ("letters", "exact_match", ["0", "1", "2"]),  # It generates a choice's text.
    ],
)
def test_the_harness_and_its_own_score_agree(report, task, metric, classes):
    outcome = report(samples(task))
    assert accuracies(outcome) == {"acme/small": pytest.approx(logged(task, f"{metric},none"))}
    assert list(outcome.data["models"]["acme/small"]["classes"]) == classes
    assert "logged-score" not in outcome.findings


def test_filters_are_runs_even_if_one_finds_no_answer(report):
    assert accuracies(report(samples("slang"))) == {
        name: logged("slang", f"exact_match,{name}")
        for name in ("flexible-extract", "strict-match")
    }


def test_filters_once_had_no_names(report):
    old = [{key: r[key] for key in r if key != "filter"} for r in records("slang")]
    assert accuracies(report("a.jsonl", {"a.jsonl": json_lines(old)})) == {
        "filter 1": 0,
        "filter 2": 0.5,
    }


def test_the_harness_once_wrote_one_list_with_numbers_and_pairs(report):
    old = [
        {
            "doc_id": record["doc_id"],
            "target": int(record["target"]),
            "arguments": [list(pair.values()) for pair in record["arguments"].values()],
            "filtered_resps": [[float(score), False] for score, _ in record["filtered_resps"]],
        }
        for record in records("reviews")
    ]
    then = report("a.jsonl", {"a.jsonl": json.dumps(old, indent=2)}).data["models"]["a"]
    now = report(samples("reviews")).data["models"]["acme/small"]
    assert (then["classes"], then["roc_auc"]) == (now["classes"], now["roc_auc"])


def test_a_folder_has_a_run_for_each_model_and_its_fields_can_be_sliced(report, tmp_path):
    shutil.copytree(LARGE, tmp_path / "out" / "new")
    shutil.copytree(SMALL, tmp_path / "out" / "old", ignore=shutil.ignore_patterns("samples_*"))
    shutil.copy(samples("reviews"), tmp_path / "out" / "old")
    outcome = report("out --slice doc.site")
    assert accuracies(outcome) == {"acme/large": 0.5, "acme/small": pytest.approx(5 / 12)}
    assert list(outcome.data["slices"]["doc.site"]) == ["n", "s"]
    assert not {"files-skipped", "unpaired", "answers-unused"} & outcome.findings.keys()
    assert list(accuracies(report("main=out/old new=out/new"))) == ["new", "main"]


def test_a_model_that_ran_twice_is_two_runs_or_two_repeats(report):
    text = samples("reviews").read_text("utf-8")
    files = {f"a__b/samples_t_2025-01-0{day}T10-00-00.1.jsonl": text for day in (1, 2)}
    assert sorted(accuracies(report("a__b", files))) == [
        "a/b/2025-01-01T10-00-00.1",
        "a/b/2025-01-02T10-00-00.1",
    ]
    assert list(accuracies(report("a__b --repeats"))) == ["a/b"]


def test_different_tasks_are_neither_pooled_nor_paired(report):
    report(SMALL).assert_refused("8 tasks", "letters", "--test-sets")
    report(f"{samples('stars')} {samples('quiz')}").assert_refused("different tasks", "'stars'")


def test_two_prompts_for_one_test_set_are_paired(report):
    text = samples("reviews").read_text("utf-8")
    outcome = report("samples_a.jsonl samples_b.jsonl", {f"samples_{n}.jsonl": text for n in "ab"})
    assert outcome.data["comparisons"]["samples_b"]["verdict"] == "identical"


@pytest.mark.parametrize("task", ["sums", "words"])
def test_a_task_without_classes_is_refused_by_name(report, task):
    report(samples(task)).assert_refused(f"task '{task}'", "no classification")


def test_sums_that_repeat_are_no_classes_unless_a_flag_says_so(report):
    sums = generated(*((str(a + b), "7", a + b == 7) for a in range(10) for b in range(10)))
    report("a.jsonl", {"a.jsonl": sums}).assert_refused("no classification", "--truth-column")
    assert accuracies(report("a.jsonl --truth-column target")) == {"a": 0.08}


def test_flags_repeat_the_reading_and_other_flags_are_examined(report):
    plain = report(samples("slang"))
    assert report(f"{samples('slang')} {plain.data['reading']['flags']}").data == plain.data
    report(f"{samples('reviews')} --truth-column doc.label").assert_refused("--label-names")


def test_the_totals_alone_are_refused(report):
    report(next(LARGE.glob("results_*"))).assert_refused("--log_samples")


def test_totals_that_hold_their_samples(report):
    def whole(*tasks):
        saved = {"results": {}, "versions": {}, "samples": {t: records(t) for t in tasks}}
        return report("a.json", {"a.json": json.dumps(saved)})

    assert accuracies(whole("reviews")) == {"a": pytest.approx(logged("reviews", "acc,none"))}
    whole("reviews", "stars").assert_refused("2 tasks", "'stars'")


def test_the_folder_of_an_old_harness(report):
    tasks = {"reviews": {}, "stars": {}}
    totals = {"results": tasks, "versions": {}, "config": {"model_args": "pretrained=gpt2"}}
    files = {f"o/pretrained__gpt2_{t}.jsonl": json.dumps(records(t), indent=2) for t in tasks}
    report("o", files | {"o/results.json": json.dumps(totals)}).assert_refused("--test-sets")
    assert list(report("o --test-sets").data["test_sets"]) == list(tasks)
    assert list(report("o --test-sets").data["models"]) == ["gpt2"]


def test_a_task_with_one_filter_serves_every_filters_run(report):
    files = {f"o/{samples(t).name}": samples(t).read_text("utf-8") for t in ("slang", "reviews")}
    sets = report("o --test-sets --metric accuracy", files).data["test_sets"]
    runs = {name: run["accuracy"]["value"] for name, run in sets["reviews"]["models"].items()}
    score = logged("reviews", "acc,none")
    assert runs == pytest.approx({"strict-match": score, "flexible-extract": score})


@pytest.mark.parametrize("thinks", [0, 1])
@pytest.mark.parametrize("service", ["anthropic", "responses"])
def test_batches_need_no_flags(report, service, thinks):
    def result(n, answer):
        thought, text = [{"type": "thinking"}] * (thinks * n % 2), {"type": "text", "text": answer}
        if service == "anthropic":
            return {"result": {"message": {"content": [*thought, text]}}}
        return {"response": {"body": {"output": [*thought, {"content": [text]}]}}}

    files = {
        "a.jsonl": json_lines({"custom_id": f"r{n}", **result(n, a)} for n, a in enumerate("xyxx")),
        "t.csv": "custom_id,label\nr0,x\nr1,y\nr2,x\nr3,y\n",
    }
    assert accuracies(report("a.jsonl --truth t.csv", files)) == {"a": 0.75}


def test_true_labels_may_be_places_among_the_class_names(report):
    arrays = {"logits": np.eye(3)[[0, 1, 2, 2]], "labels": [0, 1, 2, 0], "class_names": [*"zyx"]}
    assert accuracies(report("a.npz", {"a.npz": saved(lambda f: np.savez(f, **arrays))})) == {
        "a": 0.75
    }


@pytest.mark.parametrize("scale", [1, 0.9])
def test_one_hot_lists_as_one_class_a_row(report, scale):
    flags = np.eye(3, dtype=int)
    rows = [(0, 0), (1, 1), (2, 2), (0, 2)]
    text = json_lines(
        {"y_true": flags[t].tolist(), "y_pred": (scale * flags[p]).tolist()} for t, p in rows
    )
    report("a.jsonl", {"a.jsonl": text}).assert_refused("--no-multi-label takes the place")
    assert accuracies(report("a.jsonl --no-multi-label")) == {"a": 0.75}


def test_answers_that_name_several_classes_are_counted(report):
    rows = [("A", "A, not B", 0)] * 2 + [("B", "B, yes B", 0), ("B", "B", 1)]
    outcome = report("a.jsonl --extract first", {"a.jsonl": generated(*rows)})
    assert "2 rows" in outcome.findings["answers-ambiguous"]


def test_a_score_that_differs_from_the_logged_one_is_explained(report):
    rows = [("yes", " Yes", 0), ("yes", "no", 0), ("no", "Answer: no", 1), ("no", "no", 1)]
    outcome = report("a.jsonl", {"a.jsonl": generated(*rows)})
    assert accuracies(outcome) == {"a": 0.75}
    assert all(part in outcome.findings["logged-score"] for part in ("75.0%", "50.0%", "1 row"))


def test_only_answers_that_the_tool_missed_stop_a_log(report):
    rows = [("A", "A", 1), ("B", "B", 1), ("A", "B. The liver", 0)]
    assert accuracies(report("a.jsonl", {"a.jsonl": generated(*rows)})) == {"a": 2 / 3}
    report("a.jsonl", {"a.jsonl": generated(*rows, ("B", "B. The liver", 0))}).assert_refused(
        "--extract"
    )
    assert accuracies(report("a.jsonl --extract first")) == {"a": 0.75}


def inspected(rows, model="m"):
    samples = [
        {"id": n, "target": target, "scores": {"s": {"value": mark, "answer": answer}}, **more}
        for n, (target, answer, mark, more) in enumerate(rows)
    ]
    log = {"status": "success", "eval": {"task": "t", "model": model}, "samples": samples}
    return json.dumps(log)


def multiple_choice(*rows):
    """Each row is its number of choices, the true place and the chosen one."""
    return json_lines(
        {
            "doc_id": n,
            "target": true,
            "arguments": [["q", f"choice {n} {place}"] for place in range(size)],
            "filtered_resps": [[-1 - (place != chosen), False] for place in range(size)],
            "acc": true == chosen,
        }
        for n, (size, true, chosen) in enumerate(rows)
    )


@pytest.mark.parametrize("answer", ["unsafe", "Unsafe.", "It is unsafe"])
def test_an_answer_that_is_another_class_stays_so_whatever_its_mark(report, answer):
    rows = [("safe", answer, 1), ("unsafe", answer, 1)] * 5
    outcome = report("a.jsonl", {"a.jsonl": generated(*rows)})
    assert accuracies(outcome) == {"a": 0.5}
    assert all(part in outcome.findings["logged-score"] for part in ("50.0%", "100.0%"))


def test_extract_none_uses_no_marks(report):
    rows = [("yes", "yes", 1), ("no", "Answer: no", 1)]
    assert accuracies(report("a.jsonl --extract none", {"a.jsonl": generated(*rows)})) == {"a": 0.5}


@pytest.mark.parametrize(("answer", "invalid"), [("I cannot say", 0.4), ("I say yes", 0)])
def test_a_mark_carries_over_only_to_a_text_that_names_the_class(report, answer, invalid):
    rows = [("yes", "yes", 1), ("no", "no", 1), ("yes", answer, 1), *[("no", answer, 0)] * 2]
    run = report("a.jsonl --metric invalid_share", {"a.jsonl": generated(*rows)}).data["models"]
    assert run["a"]["invalid_share"]["value"] == pytest.approx(invalid)


def test_a_rare_fifth_choice_does_not_outweigh_a_fall_in_accuracy(report):
    def log(wrong, fifth):
        rows = [(4, n % 4, (n + (n < wrong)) % 4) for n in range(400)]
        return multiple_choice(*rows, (5, 4, fifth))

    files = {"main.jsonl": log(40, 0), "new.jsonl": log(80, 4)}
    outcome = report("main.jsonl new.jsonl", files)
    assert outcome.data["comparisons"]["new"]["verdict"] == "worse"
    assert "plain accuracy is the headline" in outcome.data["reading"]["summary"]
    named = report("main.jsonl new.jsonl --metric balanced_accuracy")
    assert named.data["comparisons"]["new"]["verdict"] != "worse"


@pytest.mark.parametrize("choices_vary", [True, False])
def test_inspects_letters_are_classes_only_if_the_choices_never_change(report, choices_vary):
    rows = [(t, t, "C", {"choices": ["x", f"y{t * choices_vary}"]}) for t in "ABAB"]
    summary = report("a.json", {"a.json": inspected(rows)}).data["reading"]["summary"]
    assert ("plain accuracy" in summary) == choices_vary


def test_a_choice_that_is_never_right_is_a_valid_answer(report):
    files = {"a.jsonl": multiple_choice(*((4, 0, n % 4) for n in range(8)))}
    run = report("a.jsonl --metric invalid_share", files).data["models"]["a"]
    assert (run["invalid_share"]["value"], run["accuracy"]["value"]) == (0, 0.25)


def test_shuffled_choices(report):
    files = {
        f"{model}.json": inspected([(t, t, "C", {}) for t in targets], model)
        for model, targets in (("a", "ABAB"), ("b", "BAAB"))
    }
    report("a.json b.json", files).assert_refused("--unpaired")
    assert accuracies(report("a.json b.json --unpaired")) == {"a": 1, "b": 1}
    finding = report("a.json b.json --truth a.json").findings["logged-score"]
    assert all(part in finding for part in ("50.0%", "100.0%"))


def test_names_lose_their_credentials_and_stay_apart(report):
    urls = ["http://h/a?key=SECRET1", "http://h/a?key=SECRET2", "http://me:SECRET@h/b"]
    rows = [{"model": u, "id": y, "y_true": y, "y_pred": y} for u in urls for y in "xy"]
    files = {"a.jsonl": json_lines(rows), "b.json": inspected([("x", "x", "C", {})], urls[0])}
    outcome = report("a.jsonl", files)
    assert set(accuracies(outcome)) == {"http://h/a (1)", "http://h/a (2)", "http://h/b"}
    assert "SECRET" not in json.dumps([outcome.data, report("b.json").data])


def test_inspect_and_its_own_score_agree_over_epochs(report):
    expected = {}
    for path in (LOGS / "inspect").iterdir():
        with zipfile.ZipFile(path) as archive:
            header = json.loads(archives.read_member(archive, "header.json"))
        [score] = header["results"]["scores"]
        expected[header["eval"]["model"]] = score["metrics"]["accuracy"]["value"]
    outcome = report(f"{LOGS / 'inspect'} --slice metadata.site")
    assert accuracies(outcome) == pytest.approx(expected)
    assert (outcome.data["rows"], len(outcome.data["inputs"])) == (8, 2)
    assert len(outcome.data["models"]["mockllm/large"]["repeats"]) == 2
    assert "logged-score" not in outcome.findings


def test_a_failed_request_is_an_invalid_answer(report):
    outcome = report("a.json", {"a.json": CLAIMS})
    assert accuracies(outcome) == {"mockllm/talker": 4 / 6}
    assert all(part in outcome.findings["logged-score"] for part in ("80.0%", "failed request"))


def test_an_older_archive_that_was_cut_off_and_never_scored(report):
    log = json.loads(CLAIMS)
    members = {"_journal/start.json": {"version": 2, "eval": log["eval"]}}
    for sample in log["samples"]:
        reasoned = [{"type": "reasoning", "reasoning": "No"}, {"type": "text", "text": "Yes"}]
        output = {"choices": [{"message": {"content": reasoned}}]}
        members[f"samples/{sample['id']}.json"] = sample | {"scores": None, "output": output}
    outcome = report("a.eval", {"a.eval": zipped(members)})
    assert accuracies(outcome) == {"mockllm/talker": 0.5}
    assert "log-unfinished" in outcome.findings


def test_another_way_to_merge_epochs_is_pointed_out(report):
    log = json.loads(CLAIMS)
    log["eval"]["config"]["epochs_reducer"] = ["max"]
    log["samples"] = [s | {"epoch": n} for s in log["samples"] if s.get("scores") for n in (1, 2)]
    assert "max" in report("a.json", {"a.json": json.dumps(log)}).findings["logged-score"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda sample: {"target": str(17 * sample["id"])}, ["'claims'", "no classification"]),
        (lambda sample: {"target": ["Yes", "Sure"]}, ["'claims'", "several targets"]),
    ],
)
def test_inspect_without_classes(report, change, words):
    log = json.loads(CLAIMS)
    log["samples"] = [sample | change(sample) for sample in log["samples"]]
    report("a.json", {"a.json": json.dumps(log)}).assert_refused(*words)


def test_broken_archives(report):
    whole = next((LOGS / "inspect").iterdir()).read_bytes()
    report("a.eval", {"a.eval": whole[:9000]}).assert_refused("a.eval", "cut short")
    report("a.eval", {"a.eval": zipped({"a.json": 1})}).assert_refused("no log of Inspect")
    header = {"header.json": {"eval": {"task": "t", "model": "m"}}}
    report("a.eval", {"a.eval": zipped(header)}).assert_refused("no samples")


@pytest.mark.parametrize("name", ["a.eval", "a.npz", "a.xlsx", "a.csv.gz"])
def test_an_archive_may_unpack_only_so_far(report, monkeypatch, name):
    monkeypatch.setattr(archives, "MOST_BYTES", 10**6)
    padding = " " * 2 * 10**6
    content = padding if name.endswith(".gz") else zipped({"x": padding})
    report(name, {name: content}).assert_refused("unpacks to over", "limit")
