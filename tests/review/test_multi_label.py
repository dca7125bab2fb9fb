"""A multi-label review has scikit-learn's numbers, and all that any other review has."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from tagged import NAMES, lists, simulate

import classwise
from classwise.metrics.intervals.jackknife import Influence

TRUTH, SCORES = simulate(0)
OLD, NEW = (scores > 0.5 for scores in SCORES)
SITE = np.where(np.arange(len(TRUTH)) % 3, "north", "south")


def frame(truth=TRUTH, old=OLD, new=NEW, **columns):
    answers = {"y_true": truth, "pred_main": old, "pred_new": new}
    ids = {"id": range(len(truth))}
    return pd.DataFrame(ids | {name: lists(own) for name, own in answers.items()} | columns)


def review(table, **options):
    return classwise.compare(table, **options).to_dict()


def reference(truth, said, weight=None):
    given = {"sample_weight": weight}
    each = [
        metrics.balanced_accuracy_score(*pair, **given)
        for pair in zip(truth.T, said.T, strict=True)
    ]
    overall = {
        f"{mean}_f1": metrics.f1_score(truth, said, average=mean, zero_division=0, **given)
        for mean in ("macro", "micro", "weighted")
    }
    overall["accuracy"] = metrics.accuracy_score(truth, said, **given)
    overall["balanced_accuracy"] = np.mean(each)
    overall["adjusted_balanced_accuracy"] = 2 * np.mean(each) - 1
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        truth, said, zero_division=np.nan, **given
    )
    by_label = {"precision": precision, "recall": recall, "f1": f1, "balanced_accuracy": each}
    return overall, by_label | {"false_alarms": (said & ~truth).sum(axis=0)}


def values(classes, name):
    found = [
        own[name]["value"] if isinstance(own[name], dict) else own[name] for own in classes.values()
    ]
    return np.array(found, float)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(40, 200), st.booleans(), st.booleans())
def test_the_numbers_are_scikit_learns(seed, rows, has_weights, has_groups):
    truth, scores = simulate(seed, rows)
    truth[: len(NAMES)] |= np.eye(len(NAMES), dtype=bool)
    random, (old, new) = np.random.default_rng(seed), (own > 0.5 for own in scores)
    weight = random.uniform(0.2, 3, rows) if has_weights else None
    facts = {"sample_weight": weight} if has_weights else {}
    facts |= {"user_id": random.integers(15, size=rows)} if has_groups else {}
    data = review(frame(truth, old, new, **facts))
    (before, before_by_label), (after, by_label) = (
        reference(truth, own, weight) for own in (old, new)
    )
    run, change = data["models"]["new"], data["comparisons"]["new"]
    for name, value in after.items():
        assert run[name]["low"] <= run[name]["value"] == pytest.approx(value)
        assert change[name]["value"] == pytest.approx(value - before[name])
    for name, own in by_label.items():
        np.testing.assert_allclose(values(run["classes"], name), own)
        difference = np.subtract(own, before_by_label[name])
        np.testing.assert_allclose(values(change["classes"], name), difference, atol=1e-12)
    assert list(data["support"].values()) == truth.sum(axis=0).tolist()
    sets = pd.Series(weight if has_weights else np.ones(rows)).groupby(list(map(str, lists(truth))))
    assert data["majority_baseline"] == pytest.approx(sets.sum().max() / sets.sum().sum())
    was_right, is_right = ((own == truth).all(axis=1) for own in (old, new))
    assert change["fixed"] == (is_right & ~was_right).sum()
    assert change["broken"] == (was_right & ~is_right).sum()


@pytest.mark.parametrize("units", ["rows", "groups"])
@pytest.mark.filterwarnings("ignore")
def test_a_row_or_its_group_is_left_out_whole(units):
    truth, said = TRUTH[:90], NEW[:90]
    unit = np.arange(90) // (1 if units == "rows" else 3)
    facts = {"user_id": unit} if units == "groups" else {}
    run = review(frame(truth, OLD[:90], said, **facts))["models"]["new"]
    whole = metrics.f1_score(truth, said, average="micro")
    without = [
        metrics.f1_score(truth[unit != u], said[unit != u], average="micro") for u in set(unit)
    ]
    expected = Influence(
        value=np.array([whole]),
        step=np.array([1 / truth.sum()]),
        drop=whole - np.array(without),
        copies=np.ones(len(without)),
    ).interval(0.05)
    assert run["micro_f1"]["low"] == pytest.approx(expected.low[0])


def test_copies_of_a_label_are_no_more_evidence():
    def width(copies):
        answers = (np.repeat(own[:, :1], copies, axis=1) for own in (TRUTH, OLD, NEW))
        change = review(frame(*answers))["comparisons"]["new"]["macro_f1"]
        return change["high"] - change["low"]

    assert width(5) == pytest.approx(width(1), rel=0.02)


def test_scores_give_areas_and_best_thresholds():
    runs = {name: pd.DataFrame(own, columns=NAMES) for name, own in zip("ab", SCORES, strict=True)}
    run = review(runs, truth=lists(TRUTH), metric="roc_auc")["models"]["b"]
    for name in ("roc_auc", "average_precision"):
        each = getattr(metrics, f"{name}_score")(TRUTH, SCORES[1], average=None)
        assert run[name]["value"] == pytest.approx(each.mean())
        np.testing.assert_allclose(values(run["classes"], name), each)
    best = run["classes"][NAMES[1]]["best_threshold"]
    truth, score = TRUTH[:, 1], SCORES[1][:, 1]
    assert best["f1"] == pytest.approx(metrics.f1_score(truth, score > best["threshold"]))
    precision, recall, _ = metrics.precision_recall_curve(truth, score)
    assert best["f1"] == pytest.approx(
        (2 * precision * recall / (precision + recall + 1e-99)).max()
    )


def test_swaps_and_their_rows():
    table = pd.DataFrame(
        [
            (["a", "b"], ["c"]),
            (["a"], []),
            ([], ["b", "c"]),
            (["c"], ["c", "zebra"]),
            (["a", "c"], ["c", "a"]),
        ],
        columns=["y_true", "y_pred"],
    )
    report = classwise.compare({"m": table})
    run = report.to_dict()["models"]["m"]
    cells = [("a", "c"), ("a", None), ("b", "c"), (None, "b"), (None, "c"), (None, "")]
    assert run["swaps"] == [[*cell, 1] for cell in cells]
    assert (run["accuracy"]["value"], run["invalid_share"]["value"]) == (0.2, 0.2)
    assert run["micro_f1"]["value"] == 2 * 3 / (6 + 6)
    examples = report._review.evaluation.examples
    assert [row.labels for row in examples.of("m", "wrong", (1, 2))] == [(0, 1)]
    mistakes = examples.mistakes["m"]
    assert (mistakes.total, mistakes.by_class[0], mistakes.by_answer[2]) == ((4,), (2,), (2,))


def test_repeats_are_averaged(report):
    files = {
        f"{folder}/seed{number}.jsonl": frame(new=said)[["id", "y_true", "pred_new"]].to_json(
            orient="records", lines=True
        )
        for folder, answers in {"main": (OLD, OLD, NEW), "new": (NEW, NEW, TRUTH)}.items()
        for number, said in enumerate(answers)
    }
    data = report("main new --repeats", files).data
    f1 = [reference(TRUTH, said)[0]["macro_f1"] for said in (OLD, NEW)]
    assert data["models"]["main"]["headline"]["value"] == pytest.approx((2 * f1[0] + f1[1]) / 3)
    assert data["comparisons"]["new"]["headline"]["value"] == pytest.approx(
        (f1[1] + 1 - 2 * f1[0]) / 3
    )


def test_a_slice_is_reviewed_as_its_rows_alone():
    rules = [
        "balanced_accuracy>=0 where site=south",
        "false_positive_rate[bug]<=1 where site=south",
    ]
    data = review(frame(site=SITE), require=rules)
    inside = SITE == "south"
    overall, by_label = reference(TRUTH[inside], NEW[inside])
    south = data["slices"]["site"]["south"]
    run = south["models"]["new"]
    assert south["rows"] == inside.sum()
    assert run["headline"]["value"] == pytest.approx(overall["macro_f1"])
    for name in ("accuracy", "balanced_accuracy"):
        assert run[name]["value"] == pytest.approx(overall[name])
    np.testing.assert_allclose(values(run["classes"], "precision"), by_label["precision"])
    rate = NEW[inside & ~TRUTH[:, 1], 1].mean()
    assert run["classes"]["bug"]["false_positive_rate"]["value"] == pytest.approx(rate)
    found = [check["value"] for check in data["gate"]["checks"]]
    assert found == pytest.approx([overall["balanced_accuracy"], rate])


@pytest.mark.parametrize("rule", ["false_positive_rate[bug]<=0.5", "accuracy>=0.1"])
def test_a_slice_without_labels_is_still_judged(rule):
    is_clean, new = ~TRUTH.any(axis=1), NEW.copy()
    new[is_clean, 1] = True
    report = classwise.compare(frame(new=new, clean=is_clean), require=f"{rule} for each clean")
    assert not report.passed


def test_the_search_finds_where_a_run_fell():
    truth, scores = simulate(1, 3000)
    site, old = np.random.default_rng(0).choice(list("abcdef"), 3000), scores[0] > 0.5
    new = old & (site != "c")[:, None]
    [found, *_] = review(frame(truth, old, new, site=site), find_slices=True)["found_slices"]
    assert (found["against"], found["conditions"][0]["value"]) == ("main", "c")


def test_a_label_may_pay_in_misses_or_in_false_alarms():
    missing, flooding = NEW.copy(), NEW.copy()
    missing[::2, 0], flooding[::3, 0] = False, True
    more = (TRUTH[:, 0] & OLD[:, 0]).sum() - (TRUTH[:, 0] & missing[:, 0]).sum()
    assert f"misses billing on {more} more rows" in classwise.compare(frame(new=missing)).verdict
    more = (~TRUTH[:, 0] & flooding[:, 0]).sum() - (~TRUTH[:, 0] & OLD[:, 0]).sum()
    assert (
        f"wrongly adds billing on {more} more rows"
        in classwise.compare(frame(new=flooding)).verdict
    )


def test_words_are_of_labels():
    report = classwise.compare(frame(site=SITE), slice="site", find_slices=True)
    data = report.to_dict()
    words = [*data["summary"], *data["sections"].values(), report.to_markdown()]
    words += [finding["message"] for finding in data["findings"]]
    assert "class" not in " ".join(words).replace("classwise", "").lower()
    assert pickle.loads(pickle.dumps(report)).to_dict() == data


def test_a_numbered_label_is_not_called_a_class():
    missing = NEW.copy()
    missing[:, 0] = False
    runs = {"main": OLD.astype(int), "new": missing.astype(int)}
    gate = {"fail_on_regression": True, "require": "recall[*]>=0.5"}
    data = review(runs, truth=TRUTH.astype(int), multi_label=True, **gate)
    words = [data["summary"][0], *(own["message"] for own in data["gate"]["checks"][1:])]
    assert all("label 0" in sentence for sentence in words)
    words += [own["message"] for own in data["findings"] + data["gate"]["checks"]]
    assert "class" not in " ".join([*words, *data["summary"], *data["sections"].values()])


def test_the_headline_can_be_chosen():
    assert review(frame())["metric"] == "macro_f1"
    for name in ("balanced_accuracy", "label_balanced_accuracy[bug]", "recall[bug]"):
        assert review(frame(site=SITE), metric=name, slice="site")["metric"] == name


def test_the_gate_fails_a_collapsed_label():
    new = OLD.copy()
    new[:, 2] = False
    gate = review(frame(new=new), fail_on_regression=True, tolerance=0.9)["gate"]
    assert "a label has collapsed" in gate["checks"][0]["message"]


def test_the_gate_sees_a_rare_labels_rows_go():
    main = frame().drop(columns="pred_new")
    gone = np.flatnonzero(TRUTH[:, -1])[:-3]
    options = {"missing": "drop", "fail_on_regression": True, "test_set_tolerance": 0.2}
    [check, *_] = review({"main": main, "new": main.drop(gone)}, **options)["gate"]["checks"]
    assert check["value"] == pytest.approx(len(gone) / (len(gone) + 3))
    options["test_set_tolerance"] = 0.05
    [check, *_] = review({"main": main, "new": main[:360]}, **options)["gate"]["checks"]
    assert check["value"] == pytest.approx(0.1)


def test_a_missing_row_is_never_right():
    main = frame(old=TRUTH).drop(columns="pred_new")
    run = review({"main": main, "new": main[:300]}, missing="wrong")["models"]["new"]
    assert run["accuracy"]["value"] == 0.75


def test_unpaired_runs():
    main, new = frame()[:200].drop(columns="pred_new"), frame()[200:].drop(columns="pred_main")
    change = review({"main": main, "new": new}, unpaired=True)["comparisons"]["new"]
    before, after = reference(TRUTH[:200], OLD[:200])[0], reference(TRUTH[200:], NEW[200:])[0]
    assert not change["paired"]
    assert change["headline"]["value"] == pytest.approx(after["macro_f1"] - before["macro_f1"])


@pytest.mark.parametrize("metric", ["macro_f1", "accuracy", "balanced_accuracy", "recall[bug]"])
def test_several_test_sets(metric):
    data = review(frame(site=SITE), test_set_column="site", metric=metric, require="f1[bug]>=0.99")
    each = [reference(TRUTH[site == SITE], NEW[site == SITE]) for site in ("north", "south")]
    expected = np.mean([overall.get(metric, by_label["recall"][1]) for overall, by_label in each])
    assert data["models"]["new"]["headline"]["value"] == pytest.approx(expected)
    assert [check["passed"] for check in data["gate"]["checks"]] == [False, False]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_exported_rows_read_back_the_same(tmp_path, suffix):
    table = frame().map(
        lambda cell: [f'"{x}", é' for x in cell] if isinstance(cell, list) else cell
    )
    report = classwise.compare(table)
    again = review(report.save(tmp_path / f"rows.{suffix}"))
    assert json.dumps(again["models"]) == json.dumps(report.to_dict()["models"])


@pytest.mark.parametrize(
    "options",
    [
        {"costs": pd.DataFrame([[0, 1], [1, 0]])},
        {"prevalence": "bug=0.1"},
        {"positive": "bug"},
        {"extract": "first"},
        {"matrix": True, "multi_label": True},
        {"metric": "mcc"},
        {"metric": "recall_at_fpr(0.1)"},
        {"require": "kappa>=0"},
    ],
)
def test_what_needs_one_class_is_refused(options):
    with pytest.raises(classwise.InputError, match="needs one class a row"):
        classwise.compare(frame(), **options)


def test_an_engine_is_refused():
    polars = pytest.importorskip("polars")
    table = polars.DataFrame({"y_true": lists(TRUTH), "y_pred": lists(NEW)})
    for options in ({}, {"multi_label": True}):
        with pytest.raises(classwise.InputError, match="multi-label"):
            classwise.compare(table, **options)


def test_test_sets_of_two_kinds_are_not_averaged():
    table = frame(site=SITE)
    table["y_true"] = [
        ["bug"] if site == "south" else own for site, own in zip(SITE, table.y_true, strict=True)
    ]
    with pytest.raises(classwise.InputError, match="give --multi-label"):
        classwise.compare(table[SITE == "south"], prediction_column="pred_new")
    table["pred_main"] = table["pred_new"] = table.y_true
    with pytest.raises(classwise.InputError, match="'north' is multi-label"):
        classwise.compare(table, test_set_column="site")
    assert review(table, test_set_column="site", multi_label=True)["metric"] == "macro_f1"
