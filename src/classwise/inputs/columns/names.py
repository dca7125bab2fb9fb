"""The column names that stand for each role. The first tier with a match wins."""

import re

Tiers = tuple[frozenset[str], ...]


def simplify(name: str) -> str:
    """Names match without regard to case, spaces and the usual punctuation."""
    return re.sub(r"[\s_\-.#]", "", name).casefold()


def _tiers(*tiers: str) -> Tiers:
    return tuple(frozenset(map(simplify, tier.split())) for tier in tiers)


TRUTH = _tiers(
    "y_true true truth true_label true_class ground_truth actual gold gold_label expected "
    "reference y_test true_labels actual_label actual_class ground_truth_label",
    "target label labels class y obs correct",
)
PREDICTION = _tiers(
    "y_pred pred preds predicted predict pred_label pred_class predicted_label predicted_class "
    "prediction_label y_hat assigned scored_labels predicted_labels pred_labels y_predicted",
    "prediction predictions response",
)
ID = _tiers(
    "id row_id row_ids sample_id example_id doc_id uuid instance filename rownames .row rowIndex",
    "index idx",
)
SCORE = _tiers(
    "prob proba probability y_prob y_proba y_pred_proba",
    "score y_score",
    "y_pred_prob pred_prob pred_proba prediction_score scored_probabilities",
)
WEIGHT = _tiers("sample_weight")  # a column called "weight" may be a feature
COUNT = _tiers("count n freq counts frequency size")
MODEL = _tiers("model model_name")
GROUP = _tiers("patient_id", "subject_id", "user_id", "speaker_id", "session_id", "group_id")

KNOWN = frozenset().union(*TRUTH, *PREDICTION, *ID, *SCORE, *WEIGHT, *COUNT, *MODEL, *GROUP)

_NAMED_AFTER_TRUTH = re.compile(
    r"predicted[\s_.-](.+)|prediction\s*\((.+)\)|(.+)[\s_.-]predictions", re.IGNORECASE
)
_NAMED_AFTER_MODEL = re.compile(
    r"(?:y_)?pred(?:iction)?[\s_.-](.+)|(.+)[\s_.-]pred(?:iction)?", re.IGNORECASE
)
_SCORE_WORD = re.compile(
    r"(?<![a-zA-Z])(?i:prob(?:ability|abilities|as?|s)?|pred(?:ictions?|icted)?|confidence|score|logit)"
    r"(?:\s*[(\[]|[\s_.:-]|(?=[0-9A-Z]))"
)
_ENDS_IN_ID = re.compile(r".*(Id|ID|[\s_.-]id)")
_UNNAMED = re.compile(r"|Unnamed: 0|\.\.\.1|__index_level_0__")  # by pandas and R's readr


def predicted_truth(name: str) -> str | None:
    """x, from predicted_x, prediction(x) or x_predictions."""
    return _captured(_NAMED_AFTER_TRUTH, name)


def predicting_model(name: str) -> str | None:
    """NAME, from pred_NAME or NAME_pred."""
    return _captured(_NAMED_AFTER_MODEL, name)


def score_readings(name: str) -> list[tuple[str, str]]:
    """The ways to read a name such as prob_cat or confidence(cat) as a prefix and a class."""
    return [
        (simplify(name[: word.end()]), _unclosed(name[word.end() :], word[0]))
        for word in _SCORE_WORD.finditer(name)
        if word.end() < len(name)
    ]


def is_letter_score(name: str) -> bool:
    """prob_A is class A's, though it simplifies to proba."""
    return any(len(rest) == 1 and not name[-2].isalpha() for _, rest in score_readings(name))


def is_unnamed(name: str) -> bool:
    return bool(_UNNAMED.fullmatch(name))


def ends_in_id(name: str) -> bool:
    return bool(_ENDS_IN_ID.fullmatch(name))


def is_known(name: str) -> bool:
    return simplify(name) in KNOWN or bool(
        predicted_truth(name) or predicting_model(name) or score_readings(name)
    )


def _captured(pattern: re.Pattern[str], name: str) -> str | None:
    found = pattern.fullmatch(name)
    return found and found[found.lastindex or 0]


def _unclosed(rest: str, opening: str) -> str:
    return rest[:-1] if opening[-1] in "([" else rest
