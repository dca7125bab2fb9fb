"""Which class a score is about, and the labels that follow from scores."""

import numpy as np

from classwise.errors import InputError
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.predictions import DEFAULT_THRESHOLD, Scores
from classwise.inputs.table import spelling
from classwise.inputs.table.column import Labels
from classwise.inputs.table.text import clean
from classwise.metrics.counts import Codes, Floats, narrow
from classwise.metrics.scores.table import are_probabilities
from classwise.text import listed, quoted, suggestion


def check_positive(vocabulary: Vocabulary) -> None:
    """Refuse a `--positive` that is not one of two classes."""
    given, classes = vocabulary.options.positive, vocabulary.classes
    if given is not None and len(classes) > 2:
        raise InputError(f"--positive is for two classes, and there are {len(classes):,}")
    if given is not None and len(classes) == 2 and positive_class(vocabulary) not in classes:
        raise InputError(f"--positive {quoted(given)} is no class", suggestion(given, classes))


def positive_class(vocabulary: Vocabulary, pair: list[str] | None = None) -> str | None:
    """Take it from the option, or else 1 beside 0 or −1, which covers true and yes too."""
    if (given := vocabulary.options.positive) is not None:
        return vocabulary.true_spelling(clean(given))
    numbers = {name: number for number, name in vocabulary.label_names.items()}
    by_key = {numbers.get(text, spelling.key(text)): text for text in pair or vocabulary.classes}
    return by_key.get("1", "1") if by_key.keys() - {"1"} in (set(), {"0"}, {"-1"}) else None


def class_by_cutoff(score: Floats, predicted: Codes, vocabulary: Vocabulary) -> str | None:
    """Find the class that is predicted just where the score is high. A confidence has none."""
    known = positive_class(vocabulary)
    usable = (predicted >= 0) & ~np.isnan(score)
    if not known and not (score < DEFAULT_THRESHOLD).any():
        return None
    for positive in [known] if known else vocabulary.classes:
        says = predicted == vocabulary.find(positive)
        high, low = score[usable & says], score[usable & ~says]
        if high.size and low.size:
            if low.max() <= high.min() and low.min() < high.max():
                return positive
        elif known and (high > DEFAULT_THRESHOLD).all() and (low <= DEFAULT_THRESHOLD).all():
            return positive
    return None


def classes_in_order(vocabulary: Vocabulary, count: int, origin: str) -> tuple[str, ...]:
    """Name scores by their order: that of `--label-names`, or else of the sorted classes."""
    true_labels = vocabulary.true_labels
    if len(vocabulary.label_names) == count:
        return tuple(map(vocabulary.true_spelling, sorted(vocabulary.label_names, key=int)))
    if len(true_labels) == count:
        # Libraries sort words as text, with class_10 before class_2.
        numbers = [text for text in true_labels if spelling.is_number(text)]
        return (*numbers, *sorted(true_labels[len(numbers) :]))
    numbered = tuple(vocabulary.true_spelling(str(number)) for number in range(count))
    if set(true_labels) <= set(numbered):
        return numbered
    raise InputError(
        f"{origin} has {count:,} scores for each row, but there are "
        f"{len(true_labels):,} true classes: {listed(true_labels, quoted)}",
        "name the scores' classes, in order, with --label-names",
    )


def highest_scoring(scores: Scores) -> Labels:
    """Predict the class with the highest score, and nothing where a score is empty."""
    # NumPy copies an array that is stored by columns, so it gets a few rows at a time.
    parts = np.array_split(scores.values, scores.values.size // (1 << 20) + 1)
    highest = np.concatenate([part.argmax(axis=1) for part in parts])
    return _labels(highest, list(scores.labels), scores.values)


def above_threshold(
    scores: Scores, threshold: float | None, vocabulary: Vocabulary, origin: str
) -> tuple[Labels, Scores]:
    """Predict the positive one of two classes where its score is high, and give that score."""
    pair = list(dict.fromkeys([*vocabulary.classes, *scores.labels]))
    if len(pair) > 2 and len(scores.labels) > 1:
        raise InputError(f"--threshold is for two classes, and {origin} has {len(pair):,}")
    if len(pair) > 2:
        raise InputError(
            f"{origin} predicts fractions, but there are {len(pair):,} true classes "
            f"({listed(pair, quoted)}): this looks like regression, which is not supported",
            "give predicted labels, or a score for each class; --ignore-label drops a filler class",
        )
    if not (positive_class(vocabulary, pair) or len(scores.labels) == 1):
        raise InputError(
            f"{origin} has scores, but which of {listed(pair, quoted)} does a high one mean?",
            f"name that class, as in --positive {quoted(pair[-1])}",
        )
    scores = positive_score(scores, vocabulary, pair[-1])
    if threshold is None and not are_probabilities(scores.values):
        raise InputError(
            f"the scores in {origin} run from {np.nanmin(scores.values):g} to "
            f"{np.nanmax(scores.values):g}, so they are not probabilities",
            "give the cut-off: --threshold 0 for logits",
        )
    [positive] = scores.labels
    negative = next((other for other in pair if other != positive), f"not {positive}")
    is_high = scores.values[:, 0] > (DEFAULT_THRESHOLD if threshold is None else threshold)
    return _labels(is_high.astype(np.intp), [negative, positive], scores.values), scores


def positive_score(scores: Scores, vocabulary: Vocabulary, otherwise: str) -> Scores:
    """Reduce two classes' scores to the positive one's, which is `otherwise` if nothing says."""
    pair = list(dict.fromkeys([*vocabulary.classes, *scores.labels]))
    own = scores.labels[0] if len(scores.labels) == 1 else otherwise
    positive = positive_class(vocabulary, pair) or own
    values, is_probability = scores.values, are_probabilities(scores.values)
    if len(scores.labels) == 2:
        column = scores.labels.index(positive)
        values = values[:, [column]] - (0 if is_probability else values[:, [1 - column]])
    elif scores.labels and positive != own:
        if not is_probability:  # Its scale has no mirror, so it stays the other class's.
            return scores
        values = 1 - values
    return Scores(values, (positive,))


def _labels(codes: Codes, texts: list[str], scores: Floats) -> Labels:
    codes[np.isnan(scores).any(axis=1)] = len(texts)
    return Labels(narrow(codes, len(texts)), [*texts, ""])
