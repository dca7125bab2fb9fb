"""Writes feedback/: two scikit-learn models' tags for messages that have any number of topics."""

from pathlib import Path

import numpy as np
import pandas as pd
from messages import CHANNELS, ITEMS, TOPICS
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline

SEED = 0
PHRASES = {name: (share, *texts) for name, (share, *texts) in TOPICS.items()} | {
    "praise": (
        0.08,
        "the {item} is lovely|your courier was very kind|the refund was quick, well done",
        "love my {item}|gr8 service|parcel came early wow",
    ),
    "safety": (
        0.025,
        "the {item} gave off smoke|I cut my hand on the broken {item}|the {item} gets very hot",
        "my {item} sparked|got a shock from the {item}|{item} smells burnt",
    ),
}
SMALL_TALK = ["I have a question about the {item}", "is anyone there", "I am a new customer"]
KEPT_WORDS = 0.62  # People leave words out, which makes the topics hard to tell apart.


def simulate_feedback(random: np.random.Generator, count: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Some customers have much to say, so their topics come together."""
    shares = np.array([share for share, *_ in PHRASES.values()])
    has_topic = random.random((count, len(shares))) < shares * random.gamma(4, 0.3, (count, 1))
    channel = random.choice(list(CHANNELS), count, p=list(CHANNELS.values()))
    texts = [_text(random, *own) for own in zip(has_topic, channel == "chat", strict=True)]
    ids = [f"f{number:04}" for number in range(count)]
    return pd.DataFrame({"id": ids, "text": texts, "channel": channel}), has_topic


def _text(random: np.random.Generator, has_topic: np.ndarray, is_chat: bool) -> str:
    topics = [own for own, has in zip(PHRASES.values(), has_topic, strict=True) if has]
    phrases = [random.choice(own[2 if is_chat else 1].split("|")) for own in topics]
    words = "; ".join(random.permutation(phrases or [random.choice(SMALL_TALK)])).split()
    kept = [word for word in words if random.random() < KEPT_WORDS] or words
    return " ".join(kept).format(item=random.choice(ITEMS), days=random.integers(2, 15))


def as_lists(has_topic: np.ndarray) -> list[list[str]]:
    return [[name for name, has in zip(PHRASES, row, strict=True) if has] for row in has_topic]


if __name__ == "__main__":
    random, folder = np.random.default_rng(SEED), Path(__file__).with_name("feedback")
    (train, train_topics), (test, topics) = (simulate_feedback(random, n) for n in (1500, 2000))
    folder.mkdir(exist_ok=True)
    for name, weights in {"main": None, "tuned": "balanced"}.items():
        classifier = OneVsRestClassifier(LogisticRegression(C=2, class_weight=weights))
        model = make_pipeline(TfidfVectorizer(), classifier).fit(train["text"], train_topics)
        scores = pd.DataFrame(model.predict_proba(test["text"]), columns=list(PHRASES)).round(3)
        run = test if name == "main" else test[["id"]]
        run = run.assign(y_true=as_lists(topics), y_pred=as_lists(model.predict(test["text"])))
        run = run.join(scores.add_prefix("prob_"))
        run.to_parquet(folder / f"{name}.parquet", index=False, compression="zstd")
