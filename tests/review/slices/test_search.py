"""`--find-slices`, from the files to the words."""

import numpy as np
import pandas as pd
import pytest

import classwise
from classwise.text import plain

ROWS = 4000
RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(0, 3, ROWS)
FEATURES = pd.DataFrame(
    {
        "channel": RANDOM.choice(["mail", "SECRET", "phone", ""], ROWS),
        "age": RANDOM.uniform(18, 90, ROWS).round(1),
        "store": RANDOM.integers(0, 12, ROWS),
        "income": np.where(RANDOM.random(ROWS) < 0.1, np.nan, RANDOM.lognormal(10, 1, ROWS)),
        "text": [
            f"n{row} {'Secret!' if row % 9 == 0 else 'publics'} {'x' * size}"
            for row, size in enumerate(RANDOM.integers(1, 100, ROWS))
        ],
    }
)
IS_HARD, DRAW = RANDOM.random(ROWS) < 0.1, RANDOM.random(ROWS)


def runs(is_flawed, **more):
    """The candidate breaks 40% of the flawed rows."""
    frame = FEATURES.assign(id=range(ROWS), y_true=TRUTH, **more)
    wrong = {"main": IS_HARD, "new": IS_HARD | (np.asarray(is_flawed) & (DRAW < 0.4))}
    return {name: frame.assign(y_pred=(TRUTH + own) % 3) for name, own in wrong.items()}


def search(given, **options):
    return classwise.compare(given, find_slices=True, **options)


@pytest.mark.parametrize(
    ("is_flawed", "condition"),
    [
        (FEATURES.channel == "SECRET", ("channel", "=", "SECRET")),
        (FEATURES.channel == "", ("channel", "=", "")),
        (FEATURES.store == 7, ("store", "=", "7")),
        (FEATURES.income.isna(), ("income", "=", "")),
        (FEATURES.age > 72, ("age", ">", pytest.approx(72, abs=1.5))),
        (FEATURES.text.str.len() <= 39, ("text", "length <=", pytest.approx(39, abs=1.5))),
        (FEATURES.index % 9 == 0, ("text", "has word", "secret")),
    ],
)
def test_each_kind_of_slice_is_found_in_shuffled_files(tmp_path, is_flawed, condition):
    for seed, (name, frame) in enumerate(runs(is_flawed).items()):
        frame.sample(frac=1, random_state=seed).to_csv(tmp_path / f"{name}.csv", index=False)
    report = search(tmp_path, show="text")
    first = report.to_dict()["found_slices"][0]
    assert (first["model"], first["against"]) == ("new", "main")
    assert [tuple(own.values()) for own in first["conditions"]] == [condition]
    assert "secret" not in report.to_markdown().lower()


@pytest.mark.parametrize(
    ("mark", "value"), [("`", "`"), ("é", "a character beyond ASCII"), ("\n", "a line break")]
)
def test_a_character_that_breaks_a_text_is_found(mark, value):
    has_mark = FEATURES.index % 7 == 1
    text = FEATURES.text.where(~has_mark, mark + FEATURES.text).where(FEATURES.index % 7 != 0, "")
    report = search(runs(has_mark, text=text), show="text")
    first = report.to_dict()["found_slices"][0]
    assert f"text has {'the character ' if mark == value else ''}{value}" in str(
        report.to_dict()["findings"]
    )
    assert [tuple(own.values()) for own in first["conditions"]] == [
        ("text", "has character", value)
    ]
    assert first["rows"] == has_mark.sum()


def test_a_found_slices_numbers_and_examples_are_those_of_its_rows():
    inside = FEATURES.channel == "SECRET"
    report = search(runs(inside | (FEATURES.index % 50 == 0)))
    rows, [fell, weak] = report.rows, report.to_dict()["found_slices"]
    broken, wrong = rows.change_new == "broken", rows.pred_new != rows.y_true
    for found, mistakes, sign in [(fell, broken, -1), (weak, wrong, 1)]:
        counts = [inside.sum(), mistakes[inside].sum(), mistakes.sum()]
        assert [found[key] for key in ("rows", "mistakes", "all_mistakes")] == counts
        assert found["inside"] == pytest.approx(sign * mistakes[inside].mean())
        assert found["elsewhere"] == pytest.approx(sign * mistakes[~inside].mean())
        by_class = mistakes.groupby(rows.y_true).transform("mean")
        assert found["expected"] == pytest.approx(sign * by_class[inside].mean())
    examples = report._review.evaluation.examples
    assert examples.mistakes["new"].by_found[0][0] == fell["mistakes"]
    assert all((0 in row.found) == inside[int(row.name)] for row in examples.rows)


@pytest.mark.parametrize("options", [{}, {"slice": "channel"}])
def test_the_comment_names_a_value_only_of_a_named_slice(options):
    report = search(runs(FEATURES.channel == "SECRET"), **options)
    [finding] = [own for own in report._review.findings if own.code.startswith("found-slice")]
    assert "channel is SECRET" in plain(finding.full_message)
    assert ("SECRET" in plain(finding.message)) == bool(options)
    assert ("SECRET" in report.to_markdown()) == bool(options)
    assert f"{(FEATURES.channel == 'SECRET').sum():,} rows where channel" in plain(finding.message)


def test_words_are_tried_only_in_a_shown_column_and_finding_none_is_said():
    data = search(runs(FEATURES.index % 9 == 0)).to_dict()
    assert data["found_slices"] == []
    assert any("found no slice" in own["message"] for own in data["findings"])


def test_columns_that_derive_from_the_answers_are_left_out():
    score = np.where(IS_HARD, DRAW / 2, 0.5 + DRAW / 2)
    frame = pd.DataFrame({"y_true": TRUTH % 2, "prob": np.where(TRUTH % 2, score, 1 - score)})
    derived = {
        "kind": frame.y_true.map({0: "cat", 1: "dog"}),
        "said": (frame.prob > 0.5).map({False: "cat", True: "dog"}),
        "matches": ~IS_HARD,
        "ce": -np.log(score),
        "sureness": abs(frame.prob - 0.5),
        "modelConfidence": DRAW,
        "latency": RANDOM.random(ROWS),
    }
    main = frame.assign(**derived, credit_score=FEATURES.age, error_code=FEATURES.store)
    report = search({"main": main, "new": main.assign(latency=DRAW)}, no_id=True).to_dict()
    assert report["slice_search"]["columns"] == ["credit_score", "error_code"]
    assert {name.split()[0] for name in report["slice_search"]["left_out"]} == set(derived)
    assert report["found_slices"] == []


def test_a_slice_that_holds_every_mistake_is_still_found():
    frame = FEATURES.assign(y_true=TRUTH, y_pred=(TRUTH + (FEATURES.channel == "phone")) % 3)
    [found] = search(frame).to_dict()["found_slices"]
    assert (found["conditions"][0]["value"], found["inside"]) == ("phone", 1)


def test_unpaired_runs_are_searched_each_alone():
    data = search(runs(FEATURES.store == 7), unpaired=True).to_dict()
    assert [(own["model"], own["against"]) for own in data["found_slices"]] == [("new", None)]


def test_repeats_count_by_their_mean(tmp_path):
    flawed = runs(FEATURES.channel == "phone")
    seeds = {"main/seed1": "main", "main/seed2": "main", "new/seed1": "new", "new/seed2": "main"}
    for path, name in seeds.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        flawed[name].to_csv(tmp_path / f"{path}.csv", index=False)
    once, halved = (search(own).to_dict()["found_slices"][0] for own in (flawed, tmp_path))
    assert halved["inside"] == pytest.approx(once["inside"] / 2)


def test_rows_without_weight_make_no_slice():
    inside = FEATURES.channel == "phone"
    assert search(runs(inside, sample_weight=1.0 - inside)).to_dict()["found_slices"] == []


def test_counts_cannot_be_searched(report):
    files = {"m.csv": ",a,b\na,5,1\nb,2,7\n"}
    report("m.csv --matrix --find-slices", files).assert_refused("--find-slices needs single rows")


@pytest.mark.parametrize(
    ("arguments", "columns", "suggests"),
    [
        ("main.csv new.csv", ["age"], True),
        ("main.csv new.csv", [], False),
        ("main.csv new.csv --find-slices", ["age"], False),
        ("main=new.csv new=main.csv", ["age"], False),
    ],
)
def test_the_terminal_suggests_a_search_where_one_could_help(command, arguments, columns, suggests):
    files = {
        f"{name}.csv": frame[["id", "y_true", "y_pred", *columns]].to_csv(index=False)
        for name, frame in runs(FEATURES.channel == "phone").items()
    }
    assert ("add --find-slices" in command(f"report {arguments}", files).out) == suggests
