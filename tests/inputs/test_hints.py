"""Each hint leads to the right number: a test stops the run, and then does as the hint says."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from samples import lines, saved

RANDOM = np.random.default_rng(0)
ROWS = 120
# Two classes of 40 and 80 rows in no order, each with a recall of 0.75.
ORDER = RANDOM.permutation(ROWS)
TRUTH = np.repeat([0, 1], [40, 80])[ORDER]
GUESS = np.where(ORDER % 4 == 0, 1 - TRUTH, TRUTH)
NOISE, IDS = RANDOM.integers(0, 2, ROWS), np.arange(ROWS)
PROB = (0.3 + 0.4 * GUESS + RANDOM.uniform(-0.15, 0.15, ROWS)).round(4)
SURE = np.maximum(PROB, 1 - PROB)
WORDS = np.array(["ham", "spam"])
SMALL = "y_true,y_pred/x,x/x,y/y,y/y,y"


def csv(order=slice(None), times=1, **columns):
    return pd.concat([pd.DataFrame(columns).iloc[order]] * times).to_csv(index=False)


def stacked(**columns):
    parts = (pd.DataFrame({"algorithm": name, **columns}) for name in ("a", "b"))
    return pd.concat(parts).to_csv(index=False)


GOLD = csv(id=IDS, label=TRUTH)
PLAIN = csv(y_true=TRUTH, y_pred=GUESS)

# Each case has the run's file, or all the files; the arguments; and the flags that its hint gives.
CASES = {
    "a count": (lines("y_true,y_pred,k/x,x,5/x,y,5/y,y,9"), "", "--count-column k"),
    "no count": (lines("y_true,y_pred,k/x,x,5/x,y,1/y,y,9"), "", "--count-column none"),
    "no shares": (lines("y_true,y_pred,p/x,x,0.5/x,y,0.2/y,y,0.3"), "", "--count-column none"),
    "a count beside numbered lines": (
        lines("id,y_true,y_pred,n/1,x,x,3/2,x,y,1/3,y,x,2/4,y,y,6"),
        "",
        "--count-column n",
    ),
    "a count for each rounded score": (
        pd.DataFrame({"y_true": TRUTH, "y_pred": GUESS, "sure": IDS % 10 / 10})
        .value_counts()
        .to_csv(),
        "",
        "--count-column count",
    ),
    "two counted tables end to end": (
        csv(times=9, y_true=[0, 0, 1, 1], y_pred=[0, 1, 0, 1], n=[3, 1, 2, 6]),
        "",
        "--count-column n",
    ),
    "a truth of 0 and 1 with a name of its own": (
        csv(is_fraud=TRUTH, prediction=GUESS, fraud_probability=PROB),
        "",
        "--truth-column is_fraud",
    ),
    "a crosstab": (lines("y_true,0,1/0,30,10/1,2,6"), "", "--matrix"),
    "percentages": (csv(y_true=TRUTH, y_pred=(100 * PROB).astype(int)), "", "--threshold 50"),
    "shuffled models": (
        pd.read_csv(io.StringIO(stacked(y_true=TRUTH, y_pred=GUESS)))
        .rename(columns={"algorithm": "model"})
        .sample(frac=1, random_state=0)
        .to_csv(index=False),
        "",
        "--model-column model",
    ),
    "shuffled models of the same items": (
        pd.read_csv(io.StringIO(stacked(image_id=IDS, y_true=TRUTH, y_pred=GUESS)))
        .sample(frac=1, random_state=0)
        .to_csv(index=False),
        "",
        "--model-column algorithm",
    ),
    "stacked models": (stacked(y_true=TRUTH, y_pred=GUESS), "", "--model-column algorithm"),
    "no models": (stacked(y_true=TRUTH, y_pred=GUESS), "", "--model-column none"),
    "stacked ids": (
        stacked(id=IDS, y_true=np.sort(TRUTH), y_pred=GUESS[np.argsort(TRUTH)]),
        "",
        "--model-column algorithm",
    ),
    "ids that each fold restarts": (
        csv(fold=IDS // 60, id=IDS % 60, y_true=TRUTH, y_pred=GUESS),
        "",
        "--id-column fold --id-column id",
    ),
    "ids that are no ids": (csv(id=IDS % 60, y_true=TRUTH, y_pred=GUESS), "", "--no-id"),
    "an empty id": (lines("id,y_true,y_pred/1,x,x/,x,y/3,y,y"), "", "--no-id"),
    "a repeated row": (
        csv([*IDS, 0], id=IDS, y_true=TRUTH, y_pred=GUESS),
        "",
        "--drop-duplicates",
    ),
    "two truths": (csv(target=NOISE, label=TRUTH, y_pred=GUESS), "", "--truth-column label"),
    "two predictions": (
        csv(y_true=TRUTH, pred=NOISE, y_pred=GUESS),
        "",
        "--prediction-column y_pred",
    ),
    "an unknown prediction": (csv(y_true=TRUTH, svm=GUESS), "", "--prediction-column svm"),
    "a weak truth": (csv(died=TRUTH, y=NOISE, pred=GUESS), "", "--truth-column died"),
    "a model against itself": (
        csv(times=3, Survived=TRUTH, Label=GUESS, Score=PROB),
        "",
        "--truth-column Survived",
    ),
    "a weak prediction": (
        csv(y_true=TRUTH, assigned=NOISE, svm=GUESS),
        "",
        "--prediction-column svm",
    ),
    "a weak prediction that is right": (
        csv(y_true=TRUTH, assigned=NOISE, prob=PROB),
        "",
        "--prediction-column prob",
    ),
    "a weak prediction beside class scores": (
        csv(y_true=TRUTH, assigned=NOISE, prob_0=1 - PROB, prob_1=PROB),
        "",
        "--prediction-column none",
    ),
    "two families": (
        csv(y_true=TRUTH, old_prob_0=PROB, old_prob_1=1 - PROB, prob_0=1 - PROB, prob_1=PROB),
        "",
        "--score-column prob_0 --score-column prob_1",
    ),
    "a confidence": (csv(y_true=TRUTH, label=GUESS, score=SURE), "", "--prediction-column label"),
    "a confidence in the truth's place": (
        csv(Survived=TRUTH, Label=GUESS, Score=SURE),
        "",
        "--truth-column Survived --prediction-column Label",
    ),
    "another cut-off": (
        csv(y_true=TRUTH, call=GUESS, prob=PROB / 2),
        "",
        "--prediction-column call",
    ),
    "no other cut-off": (
        csv(y_true=TRUTH, sure=(PROB > 0.7) * 1, prob=PROB),
        "",
        "--score-column prob",
    ),
    "top classes": (
        csv(y_true=TRUTH, label_0=GUESS, label_1=1 - GUESS, prob_0=SURE, prob_1=1 - SURE),
        "",
        "--prediction-column label_0",
    ),
    "the other class's score": (csv(y_true=TRUTH, prob=1 - PROB), "", "--positive '0'"),
    "named classes": (csv(y_true=WORDS[TRUTH], prob=PROB), "", "--positive 'spam'"),
    "logits named as the classes": (
        csv(y_true=WORDS[TRUTH], ham=np.log(1 - PROB), spam=np.log(PROB)),
        "",
        "--score-column ham --score-column spam",
    ),
    "logits": (csv(y_true=TRUTH, score=9 * PROB - 4.5), "", "--threshold 0"),
    "totals in every cell": (PLAIN + "TOTAL,TOTAL\n", "", "--ignore-label 'TOTAL'"),
    "a line of types": (PLAIN.replace("\n", "\nint,int\n", 1), "", "--ignore-label 'int'"),
    "a second header": (
        csv(y_true=["The truth", *WORDS[TRUTH]], y_pred=["The answer", *WORDS[GUESS]]),
        "",
        "--ignore-label 'The truth'",
    ),
    "checkpoints in any order": (
        csv(
            checkpoint=np.repeat(["a", "b"], ROWS),
            y_true=[*TRUTH, *TRUTH[ORDER]],
            y_pred=[*GUESS, *GUESS[ORDER]],
        ),
        "",
        "--model-column checkpoint",
    ),
    "filler": (PLAIN + "-100,0\n", "", "--ignore-label '-100'"),
    "footers": (
        lines(f"{SMALL}/Accuracy,0.75/Macro F1,0.73"),
        "",
        "--ignore-label 'Macro F1' --ignore-label 'Accuracy'",
    ),
    "no footer": (lines("y_true,y_pred/x,x/y,y/z,z/lynx,unsure"), "", "--match loose"),
    "a null that is no class": (PLAIN + "NA,NA\nNA,NA\n", "", "--ignore-label 'NA'"),
    "a null that is a class": (
        csv(y_true=np.array(["None", "1"])[TRUTH], y_pred=np.array(["None", "1"])[GUESS]),
        "",
        "--label 1 --label None",
    ),
    "two spellings": (lines("y_true,y_pred/x,x/X,y/y,y"), "", "--match loose"),
    "two classes that match": (lines("y_true,y_pred/x,x/x,X/X,X"), "", "--match exact"),
    "classes that look like tags": (
        lines("y_true,y_pred/a,a/b,b/c,c/a b,a b/a c,a c/b c,b c/a b c,a/d,a"),
        "",
        "--no-multi-label",
    ),
    "another encoding": (lines(SMALL).replace("x", "é").encode("cp1252"), "", "--encoding cp1252"),
    "an unknown header": (
        lines(SMALL.replace("y_true,y_pred", "soll,ist")),
        "--truth-column 1 --prediction-column 2",
        "--header",
    ),
    "a copy of the truth": (
        {"a.csv": csv(id=IDS, label=TRUTH, svm=GUESS), "t.csv": GOLD},
        "--truth t.csv",
        "--prediction-column svm",
    ),
    "a copy of the truth beside a score": (
        {"a.csv": csv(id=IDS, label=TRUTH, oof=PROB), "t.csv": GOLD},
        "--truth t.csv",
        "--prediction-column oof",
    ),
    "a copy of the truth beside other answers": (
        {
            "a.csv": csv(id=IDS, label=TRUTH, said=np.array(["no", "yes"])[GUESS]),
            "t.csv": GOLD,
        },
        "--truth t.csv",
        "--prediction-column said",
    ),
    "a submission beside a feature named as a score": (
        {"a.csv": csv(id=IDS, label=GUESS, prob_1=NOISE / 2 + 0.2), "t.csv": GOLD},
        "--truth t.csv",
        "--prediction-column label",
    ),
    "a feature that passes for an id": (
        {"a.csv": csv(instance=ORDER, y_pred=GUESS), "t.csv": GOLD},
        "--truth t.csv",
        "--no-id",
    ),
    "a restarted index": (
        {"a.csv": csv(index=IDS, pred=GUESS), "t.csv": csv(index=ORDER, label=TRUTH)},
        "--truth t.csv",
        "--no-id",
    ),
    "a missing prediction": (
        {"a.csv": csv(GUESS == TRUTH, id=IDS, y_pred=GUESS), "t.csv": GOLD},
        "--truth t.csv",
        "--missing wrong",
    ),
    "folds that each predict every row": (
        {"a/fold0.csv": PLAIN, "a/fold1.csv": PLAIN},
        "",
        "--repeats",
    ),
    "pieces that are alike": ({"a/0.csv": PLAIN, "a/1.csv": PLAIN}, "", "--model-column none"),
    "a missing shard": (
        {
            "a/0-of-3.csv": lines("y_true,y_pred/x,x/x,y"),
            "a/2-of-3.csv": lines("y_true,y_pred/y,y"),
        },
        "",
        "--missing drop",
    ),
    "two test sets": ({"a.csv": PLAIN, "b.csv": lines("y_true,y_pred/0,0")}, "b.csv", "--unpaired"),
    "groups that differ": (
        {
            "a.csv": csv(user_id=IDS % 9, y_true=TRUTH, y_pred=GUESS),
            "b.csv": csv(user_id=IDS % 7, y_true=TRUTH, y_pred=GUESS),
        },
        "b.csv",
        "--group-column none",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_following_a_hint(report, name):
    files, arguments, flags = CASES[name]
    files = files if isinstance(files, dict) else {"a.csv": files}
    arguments = f"{'a.csv' if 'a.csv' in files else 'a'} {arguments}"
    stop = report(arguments, files)
    stop.assert_refused()
    assert flags in stop.hint
    assert report(f"{arguments} {flags}").score() == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("truth", "guess"),
    [
        (TRUTH, GUESS + 1),
        (TRUTH + 1, GUESS),
        (2 * TRUTH - 1, GUESS),
        (TRUTH, 2 * GUESS - 1),
        (TRUTH, 1 - 2 * GUESS),
        (np.array(["no", "yes"])[TRUTH], GUESS + 1),
    ],
)
def test_the_label_names_that_a_hint_spells_out(report, truth, guess):
    stop = report("a.csv", {"a.csv": csv(y_true=truth, y_pred=guess)})
    names = {"names.json": re.search(r"\{.*\}", stop.hint)[0]}
    assert report("a.csv --label-names names.json", names).score() == 0.75


@pytest.mark.parametrize(
    "run",
    [
        csv(y_true=TRUTH, y_pred=WORDS[GUESS]),
        csv(y_true=WORDS[TRUTH], y_pred=GUESS),
        csv(target=TRUTH, prediction_ham=1 - PROB, prediction_spam=PROB),
    ],
    ids=["named predictions", "named truth", "named scores"],
)
def test_a_list_of_label_names(report, run):
    assert "--label-names a file with each number's class" in report("a.csv", {"a.csv": run}).hint
    assert report("a.csv --label-names n.txt", {"n.txt": "ham\nspam\n"}).score() == 0.75


def test_label_names_that_count_from_1(report):
    files = {"a.csv": csv(y_true=WORDS[TRUTH], y_pred=GUESS + 1), "n.txt": "ham\nspam\n"}
    names = {"n.txt": re.search(r"\{.*\}", report("a.csv --label-names n.txt", files).hint)[0]}
    assert report("a.csv --label-names n.txt", names).score() == 0.75


def test_score_columns_that_were_sorted_as_text(report):
    truth = np.arange(240) % 12
    order = sorted(range(12), key=str)
    files = {
        "a.npy": saved(lambda file: np.save(file, (0.04 + 0.52 * np.eye(12))[truth][:, order])),
        "t.npy": saved(lambda file: np.save(file, truth.astype(str))),
    }
    flags = re.search(r"(--score-column \d+ ?)+", report("a.npy --truth t.npy", files).hint)[0]
    assert report(f"a.npy --truth t.npy {flags}").score() == 1


def test_score_columns_in_any_other_order(report):
    truth = np.arange(90) % 3
    files = {
        "a.npy": saved(lambda file: np.save(file, (0.1 + 0.7 * np.eye(3))[truth][:, [0, 2, 1]])),
        "t.npy": saved(lambda file: np.save(file, truth)),
    }
    flags = re.search(r"(--score-column \d+ ?)+", report("a.npy --truth t.npy", files).hint)[0]
    assert report(f"a.npy --truth t.npy {flags}").score() == 1


def test_answers_in_sentences_can_be_scored_as_they_stand(report):
    guess = [f"I would say {word} here" for word in WORDS[GUESS[:-9]]] + [*WORDS[GUESS[-9:]]]
    stop = report("a.csv", {"a.csv": csv(y_true=WORDS[TRUTH], y_pred=guess)})
    stop.assert_refused("--extract first", "--extract none")
    assert report("a.csv --extract first").score() == 0.75
    assert report("a.csv --extract none").score() < 0.1


FILES = np.char.add("img", IDS.astype(str))
TAGS = [",".join(FILES[RANDOM.choice(ROWS, 1 + row % 2, False)]) for row in range(90)]
AGES = RANDOM.uniform(18, 90, ROWS)
ITEMS = np.repeat(TRUTH, 2)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.csv": lines("y_true,y_pred,p/x,x,40%/x,y,10%/y,x,5%/y,y,45%")}, "share"),
        ({"a.csv": lines("y_true,y_pred,p/x,x,0.8/x,y,0.2/y,x,0.1/y,y,0.9")}, "share"),
        ({"a.csv": lines("y_true,y_pred,n/x,x,3/x,y,1/y,y,4/Sum,x,3/Sum,y,5")}, "subtotals"),
        ({"a.csv": csv(y_true=ITEMS, y_pred=[0, 1] * ROWS, score=[*PROB, *PROB])}, "each item"),
        ({"a.csv": csv(n=IDS, y_true=TRUTH, y_pred=GUESS) + "count,120,120\n"}, "summary"),
        ({"a.csv": csv(y_true=TAGS, y_pred=TAGS)}, "joined tags"),
        ({"a.csv": lines("y_true,y_pred/x,x/,y/,x/y,y/,x")}, "fill it down"),
        (
            {
                "a.csv": csv(ORDER, age=np.float32(AGES), y_pred=GUESS),
                "t.csv": csv(age=AGES, y_true=TRUTH),
            },
            "rounding",
        ),
        (
            {"a.csv": csv(ORDER, file=[f"{n:04}.PNG" for n in IDS], y_pred=GUESS), "t.csv": GOLD},
            "spelling",
        ),
        (
            {
                "a.csv": csv(ORDER, image=np.char.add(FILES, ".jpg"), y_pred=GUESS),
                "t.csv": csv(image=FILES, y_true=TRUTH),
            },
            "another order",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_no_flag_can_mend_is_named(report, files, words):
    report("a.csv" + " --truth t.csv" * ("t.csv" in files), files).assert_refused(words)


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": csv(ORDER, y_pred=GUESS, image_id=IDS), "t.csv": GOLD},
        {"a.csv": csv(y_pred=GUESS, rank=ORDER), "t.csv": GOLD},
        {"a.csv": csv(ORDER, id=IDS, y_pred=GUESS), "t.csv": csv(y_true=TRUTH, key=IDS)},
        {"a.csv": csv(ORDER, y_pred=GUESS, file=FILES), "t.csv": csv(y_true=TRUTH, image=FILES)},
        {
            "a.csv": csv(ORDER, doc_id=IDS // 2, id=IDS, y_pred=GUESS),
            "t.csv": csv(doc_id=IDS // 2, id=IDS, y_true=TRUTH),
        },
        {
            "a.csv": csv(shop_id=IDS % 9, model=WORDS[NOISE], y_pred=GUESS),
            "t.csv": csv(y_true=TRUTH),
        },
        {"a.csv": csv(label=TRUTH, lr_pred=GUESS, pred_correct=(TRUTH == GUESS) * 1)},
        {"a.csv": csv(np.argsort(TRUTH).repeat(20), target=TRUTH, pred=GUESS, y=PROB)},
        {"a.csv": csv(id=IDS, died=GUESS), "t.csv": csv(id=IDS, died=TRUTH, Usage="Public")},
        {f"a/fold={n}/p.csv": lines(SMALL) for n in range(3)},
    ],
    ids=["id", "rank", "count", "names", "two ids", "cars", "verdict", "sorted", "usage", "folds"],
)
def test_no_hint_is_needed(report, files):
    run = "a.csv" if "a.csv" in files else "a"
    outcome = report(run + " --truth t.csv" * ("t.csv" in files), files)
    assert outcome.score() == pytest.approx(0.75)
    assert "cannot tell" not in outcome.out


def test_no_hint_for_long_form_scores_discards_rows(report):
    rows = [f"{n},{'ab'[n % 2]},{name},0.{n + 1}" for n in range(6) for name in "ab"]
    stop = report("a.csv", {"a.csv": lines("/".join(["id,truth,predicted_label,score", *rows]))})
    stop.assert_refused("a line for each", "highest score")
    assert "--drop-duplicates" not in stop.error
    report("a.csv --drop-duplicates").assert_refused("a line for each")


@pytest.mark.parametrize(
    ("run", "code", "check"),
    [
        (csv(y_true=TRUTH, y_pred=GUESS, pred_new=TRUTH * NOISE), "answers-unused", "comparisons"),
        (csv(y_true=TRUTH, y_pred=NOISE, svm=np.where(IDS % 9, TRUTH, 0)), "answers-unused", "svm"),
        (csv(y_true=TRUTH, y_pred=GUESS, prob=PROB[::-1]), "scores-skipped", "roc_auc"),
        (lines("y_true,y_pred,n/x,x,9/x,x,9/y,y,5"), "count-unused", '"rows": 23'),
        (csv(y_true=TRUTH, y_pred=GUESS, split=np.where(NOISE, "train", "dev")), "pooled", "train"),
    ],
    ids=["a named model", "an unnamed one", "a score", "a count", "training rows"],
)
def test_following_a_finding(report, run, code, check):
    flags = re.search(r"(--\S+ [^\s.]+ ?)+", report("a.csv", {"a.csv": run}).findings[code])[0]
    outcome = report(f"a.csv {flags}")
    assert code not in outcome.findings
    assert check in outcome.out
