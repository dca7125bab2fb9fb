"""Write the sample runs again: python sample_runs/generate.py. It needs scikit-learn."""

import io
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from messages import simulate_messages
from PIL import Image
from sklearn.datasets import load_digits
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

HERE = Path(__file__).parent
SEED = 11

# Each state's share of the machines, and how far it moves each of five vibration readings.
STATES = {
    "healthy": (0.880, [0.0, 0.0, 0.0, 0.0, 0.0]),
    "imbalance": (0.055, [3.2, 0.6, 0.0, 0.0, 0.0]),
    "misalignment": (0.038, [1.0, 2.9, 0.9, 0.0, 0.0]),
    "bearing": (0.024, [0.0, 0.0, 1.0, 2.9, 0.0]),
    "crack": (0.003, [0.9, 0.9, 0.0, 0.6, 2.8]),
}
SENSOR_NOISE = {"north": 0.9, "east": 0.95, "harbour": 1.2}


def simulate_machines(random: np.random.Generator, count: int) -> tuple[np.ndarray, pd.DataFrame]:
    shares, signatures = map(np.array, zip(*STATES.values(), strict=True))
    state = random.choice(len(STATES), count, p=shares)
    site = random.choice(list(SENSOR_NOISE), count, p=[0.45, 0.35, 0.2])
    noise = np.array([SENSOR_NOISE[name] for name in site])[:, None]
    readings = signatures[state] + noise * random.normal(size=(count, 5))
    ids = [f"m{number:04}" for number in range(count)]
    return readings, pd.DataFrame({"id": ids, "site": site, "y_true": np.array([*STATES])[state]})


def write_faults() -> None:
    random = np.random.default_rng(SEED)
    train_readings, train = simulate_machines(random, 8000)
    readings, test = simulate_machines(random, 4000)
    models = {
        "main": RandomForestClassifier(200, max_depth=5, random_state=SEED),
        "boosted": HistGradientBoostingClassifier(
            learning_rate=0.05, max_depth=3, l2_regularization=1, random_state=SEED
        ),
        "weighted": LogisticRegression(class_weight="balanced", max_iter=1000),
    }
    for name, model in models.items():
        model.fit(train_readings, train["y_true"])
        scores = pd.DataFrame(model.predict_proba(readings), columns=model.classes_).round(4)
        run = test.assign(y_pred=model.predict(readings)).join(scores.add_prefix("prob_"))
        save(run, f"faults/{name}.csv")


def write_wafer() -> None:
    cells = {
        "inspector": {"defect": (276, 24), "good": (3988, 95712)},
        "always_good": {"defect": (0, 300), "good": (0, 99700)},
    }
    for name, counts in cells.items():
        rows = [
            (true, predicted, count)
            for true, pair in counts.items()
            for predicted, count in zip(counts, pair, strict=True)
            if count
        ]
        save(pd.DataFrame(rows, columns=["y_true", "y_pred", "count"]), f"wafer/{name}.csv")
    costs = pd.DataFrame({"true": ["defect", "good"], "defect": [1, 1], "good": [1000, 0]})
    save(costs, "wafer_costs.csv")


def write_digits() -> None:
    images, digits = load_digits(return_X_y=True)
    train, test = train_test_split(
        np.arange(len(digits)), test_size=0.5, stratify=digits, random_state=SEED
    )
    models = {
        "bayes": GaussianNB(),
        "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
        "neighbours": KNeighborsClassifier(3),
    }
    for name, model in models.items():
        predicted = model.fit(images[train], digits[train]).predict(images[test])
        save(
            pd.DataFrame({"id": test, "y_true": digits[test], "y_pred": predicted}),
            f"digits/{name}.csv",
        )
    pictures = [picture(pixels) for pixels in images[test]]
    truth = pd.DataFrame({"id": test, "y_true": digits[test], "image": pictures})
    truth.to_parquet(HERE / "digit_images.parquet", index=False)


def picture(pixels: np.ndarray) -> bytes:
    """A digit's 64 levels of ink, from 0 to 16, as a PNG."""
    file = io.BytesIO()
    Image.fromarray((255 - pixels * 255 / 16).astype(np.uint8).reshape(8, 8)).save(file, "png")
    return file.getvalue()


def write_messages() -> None:
    """The candidates have four times the training data, but the chats were left out of it."""
    random = np.random.default_rng(SEED)
    old, new, test = (simulate_messages(random, count) for count in (1500, 7500, 2400))
    new = new[new["channel"] != "chat"]
    models = {
        "main": (old, LogisticRegression(C=5, max_iter=1000)),
        "retrained": (new, LogisticRegression(C=5, max_iter=1000)),
        "bayes": (new, MultinomialNB()),
    }
    for name, (train, classifier) in models.items():
        model = make_pipeline(TfidfVectorizer(), classifier).fit(train["text"], train["y_true"])
        scores = pd.DataFrame(model.predict_proba(test["text"]), columns=model.classes_).round(4)
        # What describes a row need be in only one of the files.
        run = test if name == "main" else test[["id", "y_true"]]
        run = run.assign(y_pred=model.predict(test["text"])).join(scores.add_prefix("prob_"))
        save(run, f"messages/{name}.csv")


def write_suite() -> None:
    """Both candidates have more training data than main. `words` saw no chats; `letters` did."""
    random = np.random.default_rng(SEED)
    old, new, test = (simulate_messages(random, count) for count in (150, 3000, 3000))
    chats, written = test[test["channel"] == "chat"], test[test["channel"] != "chat"]
    clean, hurried = written[::2], written[1::2]
    test_sets = {
        "written": clean,
        "typos": hurried.assign(text=[mistyped(random, text) for text in hurried["text"]]),
        "chats": chats,
    }
    models = {
        "main": (old, TfidfVectorizer()),
        "words": (new[new["channel"] != "chat"], TfidfVectorizer()),
        "letters": (new, TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4))),
    }
    for name, (train, features) in models.items():
        model = make_pipeline(features, LogisticRegression(C=5, max_iter=1000))
        model.fit(train["text"], train["y_true"])
        for test_set, rows in test_sets.items():
            run = rows[["id", "y_true"]].assign(y_pred=model.predict(rows["text"]))
            save(run, f"suite/{name}/{test_set}.csv")


def mistyped(random: np.random.Generator, text: str) -> str:
    """Leave out one letter in eight."""
    return "".join(letter for letter in text if random.random() > 1 / 8)


def write_sweep() -> None:
    """A forest's size is its number of nodes, which unlike a time is the same on any machine."""
    images, digits = load_digits(return_X_y=True)
    train, test = train_test_split(
        np.arange(len(digits)), test_size=0.5, stratify=digits, random_state=SEED
    )
    predictions, info = {"id": test, "y_true": digits[test]}, []
    for trees, depth in product((5, 15, 50, 150, 400), (3, 5, 7, 12)):
        name = "main" if (trees, depth) == (15, 5) else f"forest{len(info) + 1:02}"
        model = RandomForestClassifier(trees, max_depth=depth, random_state=SEED)
        predictions[f"pred_{name}"] = model.fit(images[train], digits[train]).predict(images[test])
        nodes = sum(tree.tree_.node_count for tree in model.estimators_)
        settings = {"trees": trees, "depth": depth, "criterion": model.criterion, "nodes": nodes}
        info.append({"run": name, **settings})
    save(pd.DataFrame(predictions), "sweep/predictions.csv")
    save(pd.DataFrame(info), "sweep/info.csv")


def save(table: pd.DataFrame, name: str) -> None:
    (HERE / name).parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(HERE / name, index=False, lineterminator="\n")


if __name__ == "__main__":
    write_faults()
    write_wafer()
    write_digits()
    write_messages()
    write_suite()
    write_sweep()
