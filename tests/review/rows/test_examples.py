"""The example rows agree with the input, are shared out fairly, and keep to their budget."""

import base64
import io
import json
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import classwise
from classwise.review.rows import shortlist, thumbnails
from classwise.review.rows.turns import best_of_each, quotas, scatter
from samples import simulate

RUNS = ["main", "new", "best"]


def examples(runs, **options):
    return classwise.compare(runs, **options)._review.evaluation.examples


def wide(rows=400, classes=4, runs=RUNS):
    frame = simulate(classes, rows, runs).rename(columns={run: f"pred_{run}" for run in runs})
    return frame.assign(id=frame.index.map("r{}".format), site=frame.index % 3)


def kinds(frame, run):
    old, new = frame.pred_main == frame.y_true, frame[f"pred_{run}"] == frame.y_true
    return np.select([old & ~new, ~old & new, ~old], ["broken", "fixed", "both wrong"], "")


def test_the_counts_are_exact_and_a_fixed_row_lies_in_the_baselines_cell():
    frame = wide(60_000)
    frame["kind"] = kinds(frame, "new")
    frame["cell"] = frame.pred_new.where(frame.kind != "fixed", frame.pred_main)
    own = examples(frame, slice="site").mistakes["new"]

    def counts(*keys):
        mistakes = frame[frame.kind != ""]
        table = pd.crosstab([mistakes[key] for key in keys], mistakes.kind)[list(own.kinds)]
        return {key: tuple(row) for key, row in table.iterrows()}

    assert {(f"c{t}", f"c{p}"): n for (t, p), n in own.by_cell.items()} == counts("y_true", "cell")
    assert {f"c{true}": n for true, n in own.by_class.items()} == counts("y_true")
    assert {f"c{answer}": n for answer, n in own.by_answer.items()} == counts("cell")
    assert {value: n for (_, value), n in own.by_slice.items()} == counts("site")
    assert own.total == tuple((frame.kind == kind).sum() for kind in own.kinds)
    assert own.is_complete


def test_every_example_is_its_row_of_the_input(tmp_path):
    frame = wide().assign(text=lambda own: "<b>note " + own.id)
    for seed, run in enumerate(RUNS):
        own = frame[["id", "y_true", "site"]].assign(y_pred=frame[f"pred_{run}"])
        own = own.assign(text=frame.text) if run == "new" else own
        own.sample(frac=1, random_state=seed).to_csv(tmp_path / f"{run}.csv", index=False)
    pool = examples(tmp_path, slice="site", show="text")
    frame = frame.assign(kind=kinds(frame, "new")).set_index("id")
    assert len(pool.rows) == (frame.y_true != frame[[f"pred_{r}" for r in RUNS]].T).any().sum()
    for row in pool.rows:
        given = frame.loc[row.name]
        assert (f"c{row.labels[0]}", row.slices["site"]) == (given.y_true, given.site)
        assert [f"c{row.answers[run].labels[0]}" for run in RUNS] == [
            given[f"pred_{run}"] for run in RUNS
        ]
        assert (row.answers["new"].kind or "", row.cells[0].text) == (given.kind, given.text)


def test_every_cell_has_a_row_before_the_worst_has_all_of_its_own():
    frame = wide(100_000, classes=8)
    frame.loc[99_990, ["y_true", "pred_main", "pred_new"]] = ["rare", "rare", "c0"]
    pool = examples(frame)
    for run, own in pool.mistakes.items():
        for cell, counts in own.by_cell.items():
            assert [bool(pool.of(run, kind, cell)) for kind in own.kinds] == list(map(bool, counts))
    late = sum(int(row.name[1:]) >= 50_000 for row in pool.rows)
    assert 0.4 < late / len(pool.rows) < 0.6


@pytest.mark.parametrize("columns", [["prob_a", "prob_b"], ["prob_a"]])
def test_the_most_confident_mistakes_come_first(columns):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"y_true": random.choice(["a", "b"], 90_000), "prob_a": random.random(90_000)}
    )
    frame = frame.assign(prob_b=1 - frame.prob_a, y_pred=np.where(frame.prob_a > 0.5, "a", "b"))
    rows = examples(frame[["y_true", "y_pred", *columns]]).of("model", "wrong", (0, 1))
    expected = frame.query("y_true == 'a' and y_pred == 'b'").nlargest(len(rows), "prob_b")
    assert len(rows) > 100
    assert [row.name for row in rows] == list(map(str, expected.index))
    assert [row.answers["model"].confidence for row in rows] == pytest.approx(list(expected.prob_b))


def test_picking_without_sorting_gives_what_sorting_would():
    random = np.random.default_rng(1)
    stratum, priority = random.geometric(0.3, 200_000), random.random(200_000)
    quota = quotas(np.bincount(stratum), np.bincount(stratum), 300)
    found, turn = best_of_each(stratum, priority, quota)
    ranks = pd.Series(priority).groupby(stratum).rank(ascending=False) - 1
    assert dict(zip(found, turn, strict=True)) == ranks[ranks < quota[stratum]].to_dict()
    assert 300 <= len(found) < 300 + len(quota)


def test_labels_to_check_need_three_runs_that_agree_on_a_class():
    frame = wide(4000)
    frame.loc[:4, ["pred_main", "pred_new", "pred_best"]] = "no idea"
    agree = (frame.pred_main == frame.pred_new) & (frame.pred_new == frame.pred_best)
    expected = frame.id[agree & (frame.pred_new != frame.y_true) & (frame.index > 4)]
    pool = examples(frame)
    assert pool.disputed == len(expected) > 0
    assert [row.name for row in pool.labels_to_check] == list(expected)
    assert examples(frame.drop(columns="pred_best")).disputed is None


def test_a_copy_of_a_run_has_no_vote_on_the_labels():
    frame = wide(4000)
    copied = examples(frame.assign(pred_best=frame.pred_new))
    assert (copied.disputed, copied.labels_to_check) == (None, [])
    assert examples(frame.assign(pred_copy=frame.pred_new)).disputed == examples(frame).disputed


def test_with_repeats_only_rows_on_which_they_agree_count(tmp_path):
    answers = {"main/seed1": "aaab", "main/seed2": "aabb", "new/seed1": "bbba", "new/seed2": "baba"}
    for name, own in answers.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        frame = pd.DataFrame({"id": [*"pqrst"], "y_true": [*"aaaab"], "y_pred": [*own, "b"]})
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    pool = examples(tmp_path)
    assert {row.name: row.answers["new"].kind for row in pool.rows} == {"p": "broken", "s": "fixed"}
    assert pool.mistakes["new"].total == (1, 1, 0)


def test_an_unpaired_run_has_wrong_rows_of_its_own():
    runs = {
        "main": pd.DataFrame({"id": [1, 2], "y_true": [*"ab"], "y_pred": [*"aa"]}),
        "new": pd.DataFrame({"id": [7, 8], "y_true": [*"ab"], "y_pred": [*"bb"]}),
    }
    pool = examples(runs, unpaired=True)
    assert [(row.name, *row.answers) for row in pool.rows] == [("2", "main"), ("7", "new")]
    assert pool.mistakes["new"].kinds == ("wrong",)


def test_nothing_private_is_copied_unasked():
    texts = [f"SECRET message {row}" for row in range(60)]
    frame = pd.DataFrame({"text": texts, "y_true": ["a", "b"] * 30, "y_pred": "a"})
    new = frame.assign(y_pred=["SECRET reply", *"b" * 59]).iloc[::-1]
    new.loc[1:9, "y_pred"] = "a"
    report = classwise.compare({"main": frame, "new": new.reset_index(drop=True)})
    assert report._review.evaluation.examples.rows
    assert b"SECRET" not in pickle.dumps(report)


@pytest.mark.parametrize("name", ["P{group:03}_{row}", "{group}/{row}"])
def test_an_id_that_holds_its_group_gives_way_to_the_rows_place(name):
    frame = wide().assign(patient_id=lambda own: own.index // 5)
    frame["id"] = [name.format(group=row // 5, row=row % 5) for row in frame.index]
    assert all(row.name.startswith("row ") for row in examples(frame).rows)


def test_a_column_in_which_the_runs_differ_is_shown_for_each():
    main = pd.DataFrame({"y_true": [*"ab"], "y_pred": [*"aa"], "why": [*"xy"], "q": [*"pq"]})
    pool = examples({"main": main, "new": main.assign(why=[*"zw"])}, show=["q", "why"], no_id=True)
    assert pool.columns == ("q", "why (main)", "why (new)")
    assert [cell.text for cell in pool.rows[0].cells] == ["q", "y", "w"]


@pytest.mark.parametrize(("runs", "classes"), [(3, 5), (40, 12), (40, 300)])
def test_the_pool_keeps_to_its_budget(runs, classes):
    frame = wide(20_000, classes, ["main", *(f"r{n}" for n in range(1, runs))])
    pool = examples(frame.assign(text="<😀>" * 2000), show="text")
    rows = [
        [
            row.name,
            row.labels[0],
            row.cells[0].text,
            [[a.labels[0], 0.99] for a in row.answers.values()],
        ]
        for row in pool.rows
    ]
    counts = [[*own.by_cell.items(), *own.by_class.items()] for own in pool.mistakes.values()]
    assert 300_000 < len(json.dumps([rows, counts]).replace("<", r"\u003c")) < 800_000
    assert Counter(own.is_complete for own in pool.mistakes.values()) == {classes <= 20: runs}


def test_counted_rows_have_no_examples_and_cannot_be_shown():
    frame = pd.DataFrame({"y_true": [*"aab"], "y_pred": [*"abb"], "count": [9, 2, 5], "x": 1})
    assert examples(frame, count_column="count") is None
    with pytest.raises(classwise.InputError, match="--show needs single rows"):
        classwise.compare(frame, show="x", count_column="count")


def test_an_unknown_column_cannot_be_shown():
    with pytest.raises(classwise.InputError, match="did you mean 'site'"):
        classwise.compare(wide(), show="sight")


def encoded(pixels, format="png", **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, **options)
    return file.getvalue()


def decoded(cell):
    return Image.open(io.BytesIO(base64.b64decode(cell.image.partition(",")[2])))


def shown(cells, path):
    frame = pd.DataFrame({"y_true": "a", "y_pred": "b", "image": cells})
    frame.to_parquet(path / "run.parquet")
    options = {"show": "image", "label": ["a", "b"]}
    return [row.cells[0] for row in examples(path / "run.parquet", **options).rows]


def test_paths_lead_from_the_files_folder_and_faults_are_placeholders(tmp_path, monkeypatch):
    monkeypatch.setattr(thumbnails, "MOST_PIXELS", 200_000)
    board = (np.indices((8, 8)).sum(axis=0) % 2 * 255).astype(np.uint8)
    files = {
        "tiny.png": encoded(board),
        "photo.jpg": encoded(np.zeros((300, 600), np.uint8), "jpeg", comment="SECRET"),
        "scan.png": encoded(np.arange(1000, 1064, dtype=np.uint16).reshape(8, 8)),
        "cut.png": encoded(board)[:20],
        "huge.png": encoded(np.zeros((500, 500), np.uint8)),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    tiny, photo, scan, *faulty = shown(
        [*files, "gone.png", "https://example.invalid/a.png"], tmp_path
    )
    assert np.array_equal(decoded(tiny).convert("L"), board.repeat(14, 0).repeat(14, 1))
    assert decoded(photo).size == (112, 56)
    assert "comment" not in decoded(photo).info
    assert decoded(scan).convert("L").getextrema() == (0, 255)
    problems = ["unreadable", "too large", "missing", "not a local file"]
    assert [(cell.image, cell.problem) for cell in faulty] == [(None, own) for own in problems]


@pytest.mark.parametrize("wrap", [lambda own: own, lambda own: {"bytes": own, "path": "a.png"}])
def test_image_bytes_become_thumbnails_within_the_budget(tmp_path, wrap):
    noise = np.random.default_rng(0).integers(0, 256, (56, 56, 3), np.uint8)
    cells = shown([wrap(encoded(noise))] * 400, tmp_path)
    assert decoded(cells[0]).size == (112, 112)
    assert 3_000_000 < sum(len(cell.image) for cell in cells) < 4_000_000


def test_a_message_that_names_a_picture_stays_text(tmp_path):
    cells = shown(["see a.png", "hello", "two\nlines"], tmp_path)
    assert [(cell.text, cell.problem) for cell in cells] == [
        ("see a.png", None),
        ("hello", None),
        ("two lines", None),
    ]


def test_the_least_confidence_needs_every_runs():
    main, b, c = (
        pd.DataFrame({"y_true": [0, 1, 1], "prob": own})
        for own in ([0.9, 0.8, 0.7], [0.95, 0.2, 0.7], [0.92, 0.8, 0.3])
    )
    bare = c[["y_true"]].assign(y_pred=[1, 1, 0])
    for third, expected in ((c, 0.9), (bare, None)):
        pool = examples({"main": main, "b": b, "c": third})
        assert list(map(pool.least_confidence, pool.labels_to_check)) == [expected]


def test_a_small_class_that_is_lost_has_a_row_among_many_larger_cells():
    random = np.random.default_rng(0)
    truth = np.append(random.integers(60, size=60_000), [60] * 3)
    said = np.append(random.integers(60, size=60_000), [0] * 3)
    assert examples({"a": said}, truth=truth).of("a", "wrong", (60, 0))


def test_thinning_a_large_sample_changes_no_count_and_no_example(monkeypatch):
    frame = wide(150_000, classes=3)
    thinned = examples(frame, slice="site")
    monkeypatch.setattr(shortlist, "KEPT_ROWS", len(frame))
    assert thinned == examples(frame, slice="site")


def test_a_kind_of_row_that_thinning_would_lose_is_still_counted():
    truth = np.arange(200_000) % 2
    is_picked_last = scatter(np.arange(len(truth))) < 2**30
    said = np.where(is_picked_last, 1 - truth, truth)
    assert examples({"a": said}, truth=truth).mistakes["a"].total == (is_picked_last.sum(),)
