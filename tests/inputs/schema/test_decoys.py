"""Features with tempting names and contents never change the number, and seldom stop the run."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

import classwise

FILES = 600
NAMES = """size score assigned instance confidence label class target index idx n count freq len
weight model response row filename reference expected actual y obs correct user_id order_id
probability prob_1 risk_score_1 pred_time predicted_age age_pred rank fold epoch type category
group frequency gold outputs value""".split()  # noqa: SIM905
CONTENTS = [
    lambda random, rows, classes: random.integers(0, 2, rows),
    lambda random, rows, classes: random.integers(1, 4, rows),
    lambda random, rows, classes: random.integers(1, 100, rows),
    lambda random, rows, classes: random.integers(100, 100_000, rows),
    lambda random, rows, classes: random.permutation(rows),
    lambda random, rows, classes: np.arange(rows),
    lambda random, rows, classes: np.arange(rows) % 2,
    lambda random, rows, classes: random.random(rows).round(3),
    lambda random, rows, classes: (0.5 + random.random(rows) / 2).round(6),
    lambda random, rows, classes: random.normal(0, 9, rows).round(2),
    lambda random, rows, classes: random.choice(classes, rows),
    lambda random, rows, classes: random.choice(["red", "green", "blue"], rows),
    lambda random, rows, classes: [f"note {n}" for n in random.integers(0, 9999, rows)],
    lambda random, rows, classes: np.ones(rows, int),
]
CLASSES = [[0, 1], [0, 1], [0, 1, 2], [1, 2, 3, 4], ["bad", "ok"], ["bee", "cat", "dog"]]


class Model:
    """A fair classifier's answers on an imbalanced test set."""

    def __init__(self, random, classes):
        rows, count = random.choice([60, 120, 400, 900]), len(classes)
        shares = 1 / np.arange(1, count + 1)
        true = random.choice(count, rows, p=shares / shares.sum())
        odds = np.exp(random.normal(0, 1, (rows, count)) + 2.2 * np.eye(count)[true])
        self.scores = (odds / odds.sum(axis=1, keepdims=True)).round(6)
        self.truth, self.labels = (np.array(classes)[c] for c in (true, self.scores.argmax(axis=1)))
        self.ids, self.order = np.arange(rows) + 1000, random.permutation(rows)
        self.by_class = {f"prob_{name}": self.scores[:, n] for n, name in enumerate(classes)}

    def plain(self, truth="y_true", prediction="y_pred", **others):
        return pd.DataFrame({**others, truth: self.truth, prediction: self.labels})


# Each shape gives the files of a review; one named truth is given as --truth.
SHAPES = {
    "plain": lambda m: {"a": m.plain()},
    "with ids": lambda m: {"a": m.plain(id=m.ids)},
    "with a score": lambda m: {"a": m.plain(prob=m.scores[:, 1])},
    "with class scores": lambda m: {"a": m.plain(**m.by_class)},
    "two runs in order": lambda m: {"a": m.plain(), "b": m.plain()},
    "two runs by id": lambda m: {"a": m.plain(id=m.ids), "b": m.plain(id=m.ids).iloc[m.order]},
    "long": lambda m: {"a": pd.concat([m.plain(model=name, id=m.ids) for name in "ab"])},
    "Spark": lambda m: {"a": m.plain("label", "prediction")},
    "Weka": lambda m: {"a": m.plain("actual", "predicted")},
    "named after the truth": lambda m: {"a": m.plain("species", "predicted_species")},
    "wide": lambda m: {"a": m.plain("y_true", "pred_a", pred_b=m.labels)},
    "scores alone": lambda m: {"a": pd.DataFrame({"y_true": m.truth, **m.by_class})},
    "one score alone": lambda m: {"a": pd.DataFrame({"y_true": m.truth, "prob": m.scores[:, 1]})},
    "counted": lambda m: {"a": m.plain().value_counts().reset_index()},
    "a truth file by id": lambda m: {
        "a": pd.DataFrame({"id": m.ids, "y_pred": m.labels}).iloc[m.order],
        "truth": pd.DataFrame({"id": m.ids, "y_true": m.truth}),
    },
    "a truth file in order": lambda m: {
        "a": pd.DataFrame({"prediction": m.labels}),
        "truth": pd.DataFrame({"label": m.truth}),
    },
    "Kaggle": lambda m: {
        "a": pd.DataFrame({"ImageId": m.ids, "label": m.labels}).iloc[m.order],
        "truth": pd.DataFrame({"ImageId": m.ids, "label": m.truth}),
    },
}


def review_with_decoys(seed, folder):
    """Give whether the files have y_true and y_pred, and the error if they stop the run."""
    random = np.random.default_rng(seed)
    shape = list(SHAPES)[seed % len(SHAPES)]
    classes = CLASSES[0 if shape == "one score alone" else random.integers(len(CLASSES))]
    model = Model(random, classes)
    frames = SHAPES[shape](model)
    is_strong = {"y_true", "y_pred"} <= set(frames["a"]) and shape != "counted"

    taken = {name for frame in frames.values() for name in frame}
    for name in random.choice(sorted(set(NAMES) - taken), random.integers(1, 4), replace=False):
        rows = frames["a"].index.max() + 1
        cells = pd.Series(CONTENTS[random.integers(len(CONTENTS))](random, rows, classes))
        place, only = random.integers(3), random.choice([*frames, "all"])
        for frame in (frame for file, frame in frames.items() if only in (file, "all")):
            frame.insert(min(place, frame.shape[1]), name, cells[frame.index].to_numpy())

    paths = {name: folder / f"{name}.csv" for name in frames}
    for name, frame in frames.items():
        frame.to_csv(paths[name], index=False)
    try:
        report = classwise.compare(paths, truth=paths.pop("truth", None))
    except classwise.InputError as error:
        return is_strong, f"{seed} {shape}: {error}"
    board, where = report.leaderboard, f"{seed} {shape}: {report.to_dict()['reading']}"
    expected = balanced_accuracy_score(model.truth, model.labels)
    if shape == "wide":  # There a pred_time that holds classes is a third run.
        board = board.loc[["a", "b"]]
    assert board["balanced_accuracy"].tolist() == pytest.approx([expected] * len(board)), where
    assert len(board) == (2 if shape in ("long", "wide") else len(paths)), where
    assert report.to_dict()["rows"] == len(model.truth), where
    return is_strong, None


def test_decoys(tmp_path):
    outcomes = [review_with_decoys(seed, tmp_path) for seed in range(FILES)]
    stops = [stop for _, stop in outcomes if stop]
    strong = [stop for is_strong, stop in outcomes if is_strong]
    assert len(stops) <= 0.15 * FILES, stops
    assert len(list(filter(None, strong))) <= 0.02 * len(strong), list(filter(None, strong))
