"""The roles that a column can play, and what its name or a flag says about them."""

import re
from collections.abc import Sequence
from enum import IntEnum, StrEnum
from fnmatch import fnmatchcase
from functools import lru_cache
from string import ascii_lowercase

from classwise.options import Options, flag

NONE = "none"  # As a flag's value, it says that no column has the role.


class Role(StrEnum):
    """What a column is for."""

    TRUTH = "truth"
    PREDICTION = "prediction"
    SCORE = "score"
    ID = "id"
    MODEL = "model"
    WEIGHT = "weight"
    COUNT = "count"
    GROUP = "group"
    SLICE = "slice"
    SQUARED_WEIGHT = "squared weight"  # An engine sums it, and then the weight is a sum too.

    @property
    def option(self) -> str:
        """The field of `Options` that names such a column."""
        return "slice" if self is Role.SLICE else f"{self}_column"

    @property
    def flag(self) -> str:
        """That option as the command line spells it."""
        return flag(self.option)


class Strength(IntEnum):
    """How good the evidence for a role is. The stronger wins, and equals stop."""

    UNFIT = 1  # It never wins, and a finding says so.
    DOUBTFUL = 2  # Unless something stronger wins, it stops the run.
    LAST_RESORT = 3
    WEAK = 4  # The name is an everyday feature's too, so the content must fit.
    USUAL = 5
    STRONG = 6  # The name can mean nothing else.
    SHARED = 7  # Both files have the column, with the same values.
    FLAG = 8


class Nested(str):
    """The name of a field within another, which is its path. Its last steps may be a known name."""


NAMES: dict[Role, dict[Strength, str]] = {
    Role.TRUTH: {
        Strength.STRONG: "y_true y_test truth true_label true_labels true_class ground_truth "
        "ground_truth_label actual_label actual_class gold_label",
        Strength.USUAL: "true actual gold expected reference",
        Strength.WEAK: "target targets label labels class y obs correct",
    },
    Role.PREDICTION: {
        Strength.STRONG: "y_pred y_predicted y_hat pred preds predict predicted pred_label "
        "pred_labels pred_class predicted_label predicted_labels predicted_class "
        "prediction_label scored_labels",
        Strength.USUAL: "prediction predictions choices.0.message.content response.output "
        "message.content.0.text message.content.-1.text body.output.0.content.0.text "
        "body.output.-1.content.0.text",
        Strength.WEAK: "assigned response outputs",
    },
    Role.SCORE: {
        Strength.USUAL: "prob proba probability y_prob y_proba y_pred_proba y_pred_prob pred_prob "
        "pred_proba scored_probabilities",
        Strength.WEAK: "score y_score prediction_score",
    },
    Role.ID: {
        Strength.STRONG: "id row_id row_ids sample_id example_id doc_id uuid rownames rowIndex "
        "custom_id testIdx",
        Strength.WEAK: "row instance filename",
        Strength.LAST_RESORT: "index idx",
    },
    Role.MODEL: {Strength.WEAK: "model model_name provider.label"},
    Role.WEIGHT: {Strength.STRONG: "sample_weight"},
    Role.COUNT: {Strength.WEAK: "count counts cnt count(*) n freq frequency size len nPredictions"},
    Role.GROUP: {Strength.WEAK: "patient_id subject_id user_id speaker_id session_id group_id"},
}
_NAMED_AFTER_TRUTH = r"(?i)predicted[\s_.-](.+)|prediction\s*\((.+)\)|(.+)[\s_.-]predictions"
_NAMED_AFTER_MODEL = r"(?i)(?:y_)?pred(?:iction)?[\s_.-](.+)|(.+)[\s_.-]pred(?:iction)?"
_SCORE_WORD = (
    r"(?<![a-zA-Z])"
    r"(?i:prob(?:ability|abilities|as?|s)?|pred(?:ictions?|icted)?|confidences?|scores?|logits?)"
    r"(?:\s*[(\[]|[\s_.:-]|(?=[0-9A-Z]))"
)
_LISTS = {
    "probs",
    "probas",
    "probabilities",
    "scores",
    "logits",
    "confidence",
    "confidences",
    "softmax",
}
_VERDICTS = {"correct", "iscorrect", "right", "wrong", "ok", "error"}  # pred_correct is no model.
_UNNAMED = {"", "Unnamed: 0", "...1", "__index_level_0__"}  # pandas and readr write these.
_PUNCTUATION = str.maketrans("", "", "_-.#")


@lru_cache(maxsize=1 << 16)
def simplify(name: str) -> str:
    """Drop a name's case, spaces and usual punctuation, which never matter."""
    return "".join(name.translate(_PUNCTUATION).split()).casefold()


KNOWN = {
    simplify(name): (role, strength)
    for role, by_strength in NAMES.items()
    for strength, names in by_strength.items()
    for name in names.split()
}


def strength(name: str, *roles: Role) -> Strength | None:
    """Say how strongly a name stands for one of these roles, if it does."""
    role, found = KNOWN.get(simplify(name)) or _known_within(name) or (None, None)
    # prob_A is class A's score, though it simplifies to proba.
    is_letter_score = role is Role.SCORE and re.search(r"[\s_.-]\w$", name)
    return found if role in roles and not is_letter_score else None


def _known_within(name: str) -> tuple[Role, Strength] | None:
    """Rate a path by its last steps. It is never strong, as it may describe something else."""
    steps = name.split(".") if isinstance(name, Nested) else []
    endings = (simplify("".join(steps[start:])) for start in range(1, len(steps)))
    found = next((KNOWN[ending] for ending in endings if ending in KNOWN), None)
    if not found or found[1] is Strength.LAST_RESORT:  # choices.0.index numbers no rows.
        return None
    if strength(steps[-2], Role.SCORE) or _ends_in_scores(steps[-2]):
        return None  # probs.true is a class's score.
    owners = [step for step in steps[:-1] if strength(step, Role.TRUTH, Role.PREDICTION)]
    if owners and steps[-1] in ("label", "class"):  # predictions.0.label is no truth.
        found = KNOWN[simplify(owners[-1])]
    return found[0], min(found[1], Strength.WEAK if found[0] is Role.ID else Strength.USUAL)


def last_step(name: str) -> str:
    """Simplify a name, and leave out the path to it."""
    return simplify(name.rpartition(".")[2] if isinstance(name, Nested) else name)


def may_list_scores(name: str) -> bool:
    """Tell whether a column of this name would hold scores, if its cells are lists."""
    return bool(strength(name, Role.SCORE, Role.PREDICTION) or _ends_in_scores(name))


def ends_in_probability(name: str) -> bool:
    """Recognise a name such as fraud_probability."""
    return name.lower().endswith(("prob", "proba", "probability"))


def predicted_truth(name: str) -> str:
    """Give the simplified x of predicted_x, prediction(x) or x_predictions, or else ""."""
    return simplify(_captured(_NAMED_AFTER_TRUTH, name)) if "predict" in name.lower() else ""


def predicting_model(name: str) -> str:
    """Give the NAME of pred_NAME or NAME_pred, or else ""."""
    if "pred" not in name.lower() or strength(name, *Role):
        return ""
    model = _captured(_NAMED_AFTER_MODEL, name)
    return "" if simplify(model) in _VERDICTS else model


def score_readings(name: str) -> list[tuple[str, str]]:
    """List the ways to read a name such as prob_cat or confidence(cat) as a prefix and a class."""
    readings = []
    for word in re.finditer(_SCORE_WORD, name):
        if rest := name[word.end() :]:
            is_bracketed = word[0].endswith(("(", "["))
            readings.append((simplify(name[: word.end()]), rest[:-1] if is_bracketed else rest))
    return readings


def one_hot_prefix(name: str) -> str:
    """Give the start of a name such as label_cat, if that is a name of the truth, or else ""."""
    starts = [name[: mark.end()] for mark in re.finditer(r"[\s_.=-](?=.)", name)]
    return next((start for start in reversed(starts) if strength(start, Role.TRUTH)), "")


def is_tags(name: str) -> bool:
    """Recognise a name that stands for the truth only in multi-label data."""
    return simplify(name) in ("tags", "findinglabels")


def is_unnamed(name: str) -> bool:
    """Tell whether a column has no name, or only the one that a tool gives its index."""
    return name in _UNNAMED


def ends_in_id(name: str) -> bool:
    """Recognise a name such as PassengerId or image_id."""
    return name.endswith(("Id", "ID", " id", "_id", ".id", "-id"))


def names_an_id(name: str) -> bool:
    """Tell whether a name is one of those for an id, or ends as one."""
    return bool(strength(name, Role.ID) or ends_in_id(name))


def is_known(name: str) -> bool:
    """Tell whether a name suggests any role."""
    is_role = simplify(name) in KNOWN or _known_within(name)
    return bool(is_role or predicted_truth(name) or predicting_model(name) or score_readings(name))


def flagged(options: Options, *roles: Role) -> list[tuple[Role, str]]:
    """List the columns that the options name, for these roles or else for all."""
    found = []
    for role in roles or Role:
        given = getattr(options, role.option, None)
        if given and not is_switched_off(options, role):
            found += [(role, name) for name in ([given] if isinstance(given, str) else given)]
    return found


def flagged_names(options: Options) -> set[str]:
    """Give the simplified names, and not the numbers, by which the options name columns."""
    return {simplify(name) for _, name in flagged(options) if not name.isdecimal()}


def is_switched_off(options: Options, role: Role) -> bool:
    """Tell whether the options say that no column has this role."""
    may_be_off = role in (Role.PREDICTION, Role.SCORE, Role.MODEL, Role.COUNT, Role.GROUP)
    return may_be_off and getattr(options, role.option) in (NONE, (NONE,))


def matching(names: Sequence[str], wanted: str) -> list[int]:
    """Find a flag's columns: by name as spelt, loosely, by number from 1, or by a pattern."""
    if exact := [index for index, name in enumerate(names) if name == wanted]:
        return exact
    if loose := [index for index, name in enumerate(names) if simplify(name) == simplify(wanted)]:
        return loose
    if wanted.isdecimal() and 0 < int(wanted) <= len(names):
        return [int(wanted) - 1]
    pattern = re.sub(r"([?\[])", r"[\1]", wanted)  # Only * is special.
    return [index for index, name in enumerate(names) if fnmatchcase(name, pattern)]


def flagged_columns(names: Sequence[str], options: Options) -> list[int]:
    """Find the columns that any flag names."""
    wanted = [name for _, name in flagged(options)]
    if options.test_set_column:
        wanted.append(options.test_set_column)
    return [index for name in wanted for index in matching(names, name)]


def likely_columns(names: Sequence[str], options: Options) -> list[int]:
    """Find all the columns that a role is likely to go to, and none of the features."""
    truths = set(map(predicted_truth, names)) - {""}

    def is_likely(name: str) -> bool:
        is_a_score = _ends_in_scores(name) or ends_in_probability(name)
        return is_a_score or is_known(name) or is_unnamed(name) or simplify(name) in truths

    likely = [index for index, name in enumerate(names) if len(names) <= 2 or is_likely(name)]
    likely += flagged_columns(names, options)
    return [0, *likely] if names and (ends_in_id(names[0]) or not likely) else likely


def score_columns(names: Sequence[str], options: Options) -> set[int]:
    """Find the columns that can only be scores if they hold fractions, and so need no spelling."""
    as_scores = {i for _, name in flagged(options, Role.SCORE) for i in matching(names, name)}
    if options.match == "exact":  # pred_x may hold labels, of which 0.10 is then not 0.1.
        return as_scores
    by_name = {
        index
        for index, name in enumerate(names)
        if strength(name, Role.SCORE) or score_readings(name) or ends_in_probability(name)
        if not ends_in_id(name)
    }
    return as_scores | by_name.difference(flagged_columns(names, options))


def _ends_in_scores(name: str) -> bool:
    """Recognise the name of a list of scores by its last word, or as Spark writes it."""
    name = name.lower()
    last_word = name.removeprefix(name.rstrip(ascii_lowercase))
    return last_word in _LISTS or name.endswith("probability.values")


def _captured(pattern: str, name: str) -> str:
    found = re.fullmatch(pattern, name)
    return found[found.lastindex or 0] if found else ""
