"""Labels, and the scores that labels are made from."""

import pytest

import classwise
from classwise.inputs.table.spelling import key
from samples import lines


@pytest.mark.parametrize(
    "spelling",
    [
        *(
            "1.0",
            "+1",
            "01",
            "1e0",
            "１",
            "True",
            "YES",
            "1,0",
            "[1]",
            "[1.]",
            "['1']",
            "b'1'",
            "LABEL_1",
        ),
        *("tensor(1)", "tensor([1.])", "tensor(1, device='cuda:0')", "np.int64(1)", "__label__1"),
        *('"1"', "**1**.", "`1`", "“1”"),
    ],
)
def test_spellings_of_one(spelling):
    assert key(spelling) == "1"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("10", "1"),
        ("-1", "1"),
        ("1,000", "1"),
        ("C", "C++"),
        ("a b", "ab"),
        ("1_0", "10"),
        ("*", "."),
        (str(2**70), str(2**70 + 1)),
    ],
)
def test_different_labels_stay_apart(one, other):
    assert key(one) != key(other)


def rows(truth, predicted, header="y_true,y_pred"):
    pairs = zip(truth.split(), predicted.split(), strict=True)
    return {"a.csv": "\n".join([header, *map(",".join, pairs)]) + "\n"}


@pytest.mark.parametrize(
    ("truth", "predicted", "word"),
    [
        ("0 1 2", "1 2 3", "--label-names"),
        ("-1 1 1", "0 1 1", "--label-names"),
        ("0 1 1", "-1 1 1", "--label-names"),
        ("no yes no", "1 2 1", "--label-names"),
        ("maybe no yes", "0 1 2", "--label-names"),
        ("0 1 -1", "0 1 1", "--ignore-label"),
        ("cat dog ?", "cat dog dog", "--ignore-label"),
        ("0 1 -100", "0.2 0.9 0.4", "--ignore-label"),
        ("1 1.0 0", "1 1 0", "--match"),
        ("1 2 3", "1.2 2.1 2.9", "regression"),
    ],
)
def test_what_would_give_a_wrong_number_stops(report, truth, predicted, word):
    report("a.csv", rows(truth, predicted)).assert_refused(word)


def test_declared_classes_settle_an_offset(report):
    assert (
        report("a.csv --label 0 --label 1 --label 2 --label 3", rows("0 1 2", "1 2 3")).score() == 0
    )


def test_fractions_may_be_classes(report):
    assert report("a.csv", rows("0.5 1.5 1.5 2.5", "0.5 1.5 0.5 2.50")).score() == pytest.approx(
        5 / 6
    )


def test_an_ignored_label_takes_no_lookalike_with_it(report):
    assert report("a.csv --ignore-label A", rows("a A b", "a a b")).data["support"] == {
        "a": 1,
        "b": 1,
    }


@pytest.mark.parametrize(
    "names",
    [
        "neg\npos\n",
        '["neg", "pos"]',
        '{"1": "pos", "0": "neg"}',
        '{"neg": 0, "pos": 1}',
        '{"id2label": {"0": "neg", "1": "pos"}}',
    ],
)
def test_label_names(report, names):
    files = rows("0 0 1 1 -100", "LABEL_0 1.0 pos 1 0") | {"names": names}
    outcome = report(
        "a.csv --label-names names --ignore-label -100 --require 'recall[1]>=1'", files
    )
    assert (outcome.score(), outcome.data["classes"], outcome.code) == (0.75, ["neg", "pos"], 0)


def test_label_names_leave_a_run_that_needs_none(report):
    files = {"b.csv": rows("1 2 3", "1 2 3")["a.csv"], "n.txt": "1\n2\n3\n"} | rows(
        "1 2 3", "0 1 2"
    )
    assert (
        report("a.csv b.csv --label-names n.txt", files).data["comparisons"]["b"]["verdict"]
        == "identical"
    )


def test_free_text_is_one_column_and_never_quoted_at_length(report):
    essay = "Well" + "_secret" * 30 + "_END"
    outcome = report("a.csv", rows("x x x y", f"x {essay} hm y"))
    model = outcome.data["models"]["a"]
    assert model["confusion"] == [["x", "x", 1], ["x", None, 2], ["y", "y", 1]]
    assert model["invalid_share"]["value"] == 0.5
    assert essay[:31] not in outcome.out


@pytest.mark.parametrize(
    ("header", "scores", "options"),
    [
        ("prob_dog", "0.1 0.7 0.8 0.9", ""),
        ("prob_cat", "0.9 0.3 0.2 0.1", "--positive dog"),
        ("probability", "0.9 0.3 0.2 0.1", "--positive CAT"),
        ("score", "-3 2 4 5", "--positive dog --threshold 0"),
        ("y_pred", "10 70 80 90", "--positive dog --threshold 50"),
        ("confidence(dog),confidence(cat)", "0.5,0.6 0.7,0.3 0.8,0.2 0.9,0.1", ""),
        ("logit_cat,logit_dog", "1,-1 0,1 0,2 -1,3", "--positive dog --threshold 0"),
        (".pred_cat,.pred_dog", "1,0 0.3,0.7 0,1 0,1", ""),
        ("pred_prob_cat,pred_prob_dog", "0.9,0.1 0.3,0.7 0.2,0.8 0.1,0.9", ""),
        ("y_pred,prob", "cat,0.1 cat,0.3 cat,0.4 dog,0.9", "--threshold 0.2 --positive dog"),
    ],
)
def test_labels_from_scores(report, header, scores, options):
    outcome = report(f"a.csv {options}", rows("cat cat dog dog", scores, f"y_true,{header}"))
    assert outcome.score() == 0.75
    assert outcome.data["models"]["a"]["roc_auc"]["value"] == 1
    assert "thresholded" in outcome.findings


def test_a_score_at_the_threshold_is_negative_and_an_empty_one_a_mistake(report):
    outcome = report("a.csv", rows("0 0 1 1", "0.5 NA 0.9 0.6"))
    assert outcome.score() == 0.75
    assert "empty" in outcome.findings["scores-skipped"]


def test_a_word_among_scores(report):
    scores = "0.9,0.1 low,0.8"
    report("a.csv", rows("x y", scores, "y_true,prob_x,prob_y")).assert_refused("row 2", "'low'")
    outcome = report("a.csv", rows("x,x y,y", scores, "y_true,y_pred,prob_x,prob_y"))
    assert (outcome.score(), "scores-skipped" in outcome.findings) == (1, True)


def test_score_columns_of_two_models(report):
    outcome = report(
        "a.csv --threshold knn=0.8", rows("0 1", "0.2,0.6 0.7,0.9", "y_true,pred_svm,pred_knn")
    )
    assert (outcome.score("svm"), outcome.score("knn")) == (1, 1)


def test_a_confidence_is_not_a_score(report):
    files = rows("0 0 1 1", "0,0.9 1,0.6 1,0.95 1,0.7", "label,prediction_label,prediction_score")
    outcome = report("a.csv", files)
    assert "roc_auc" not in outcome.data["models"]["a"]
    assert "confidence" in outcome.findings["scores-skipped"]
    report("a.csv --threshold 0.8").assert_refused("--threshold")


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("--threshold b=0.3", "not a run"),
        ("--threshold high", "number"),
        ("--positive 2", "no class"),
    ],
)
def test_bad_score_options(report, options, word):
    report(f"a.csv {options}", rows("0 1", "0.2 0.9")).assert_refused(word)


def test_one_class_that_is_always_wrong_is_not_off_by_one(report):
    assert report("a.csv", rows("1 1 1", "0 0 0")).score() == 0


def test_one_stray_word_does_not_hide_an_offset(report):
    report("a.csv", rows("1 2 3 3", "0 1 2 error")).assert_refused("1 too low")


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("0,0 ×9/total,1/1,1 ×9", "a word among numbers"),
        ("\x1b[1mx\x1b[0m,x/x,x ×9/y,y ×9", "control characters"),
        ("x,x ×9/label,prediction/y,y ×9", "a column's name"),
        ("x,x ×9/y,y ×9/Macro average,0.85", "a footer"),
        ("x,x ×9/\\N,x/y,y ×9", "filler"),
    ],
)
def test_a_class_needs_evidence(report, rows, words):
    report("a.csv", {"a.csv": lines(f"y_true,y_pred/{rows}")}).assert_refused(words)


@pytest.mark.parametrize("rows", ["x,x ×9/y,y ×9/lynx,x", "yes,yes ×9/maybe,no/no,no ×9"])
def test_an_ordinary_class_of_one_row_stays(report, rows):
    assert report("a.csv", {"a.csv": lines(f"y_true,y_pred/{rows}")}).score() == 2 / 3


@pytest.mark.parametrize(
    ("labels", "are_tags"),
    [
        ("a/b/c/a|b/b|c", True),
        ("clear/primary/clear primary/clear primary road/primary road/clear road", True),
        ("Sci Fi/War/Drama/Sci Fi, War/War, Drama/Sci Fi, Drama", True),
        ("blue/red/light blue/dark blue/light red/dark red", False),
        ("negative/neutral/positive/very negative/very positive", False),
        ("red car/red van/blue car/blue van/green car/green van/red bus/blue bus", False),
        ("f(a,b)/f(b,a)/g(a,b)/g(b,a)/f/g", False),
    ],
)
def test_joined_tags_are_no_classes(labels, are_tags):
    truth = labels.split("/")
    if are_tags:
        with pytest.raises(classwise.InputError, match="multi-label"):
            classwise.compare({"a": truth}, truth=truth)
    report = classwise.compare({"a": truth}, truth=truth, multi_label=False if are_tags else None)
    assert report.to_dict()["classes"] == sorted(truth)


@pytest.mark.parametrize(
    ("run", "names", "words"),
    [
        ("y_true,y_pred/a,1/b,2", "a/b", "count from 1"),
        ("y_true,y_pred/0,1/1,0/2,2", "crane/crane/owl", "--match loose"),
    ],
)
def test_label_names_that_would_mislead(report, run, names, words):
    report(
        "a.csv --label-names n.txt", {"a.csv": lines(run), "n.txt": lines(names)}
    ).assert_refused(words)
