"""Which class each score is about, and the labels that follow from them."""

from dataclasses import dataclass, replace

import numpy as np

from classwise.errors import InputError
from classwise.inputs.columns.answers import skipped_scores
from classwise.inputs.labels import spelling
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.predictions import Note, Scores
from classwise.inputs.sheet import Answer
from classwise.inputs.tables.column import Labels, clean
from classwise.metrics.counts import Codes, Floats, narrow
from classwise.metrics.scores import are_probabilities
from classwise.options import suggestion
from classwise.text import code, label, listed, model, quoted

DEFAULT_THRESHOLD = 0.5
MADE_FROM_SCORES = "Labels were made from scores."


@dataclass(frozen=True)
class Decider:
    """Gives every answer encoded labels, and leaves it only scores whose meaning is sure."""

    vocabulary: Vocabulary
    truth: Codes  # its rarer class is the positive one where nothing else says
    notes: list[Note]

    def decide(self, answer: Answer, origin: str) -> Answer:
        thresholds = self.vocabulary.options.thresholds()
        threshold = thresholds.get(answer.run, thresholds.get(""))
        if answer.labels is not None:
            answer = self._with_labels(
                answer, self.vocabulary.encode(answer.labels), origin, threshold
            )
        if answer.labels is not None and threshold is None:
            return answer
        if answer.scores is None:
            raise InputError(
                f"--threshold needs a score, and {origin} has none that is surely one class's",
                "name its column with --prediction-column, "
                "or give --threshold RUN=X for other runs",
            )
        return self._from_scores(answer, self._labelled(answer.scores, origin), origin, threshold)

    def check_positive(self) -> None:
        given, classes = self.vocabulary.options.positive, self.vocabulary.classes
        if given is not None and len(classes) > 2:
            raise InputError(f"--positive is for two classes, and there are {len(classes):,}")
        if given is not None and len(classes) == 2 and self._flagged_positive() not in classes:
            raise InputError(f"--positive {quoted(given)} is no class", suggestion(given, classes))

    def _with_labels(
        self, answer: Answer, labels: Labels, origin: str, threshold: float | None
    ) -> Answer:
        scores, problem = answer.scores, None
        if scores is not None and (scores.labels or scores.values.shape[1] > 1):
            scores = self._labelled(scores, origin)
            scores = scores if threshold is not None else self._for_metrics(scores)
        elif scores is not None:
            scores, problem = self._beside_labels(scores.values, labels)
        if (
            problem
            and answer.may_be_truth
            and answer.scores
            and self._could_be_a_class_score(answer.scores)
        ):
            raise InputError(
                f"{origin} has labels and a score that disagree, "
                "so the labels may be a copy of the truth",
                "name the model's column, its labels or its score, with --prediction-column",
            )
        if problem:
            self.notes.append(
                skipped_scores(answer.run, f"The score of {model(answer.run)} {problem}.")
            )
        return replace(answer, labels=labels, scores=scores)

    def _could_be_a_class_score(self, scores: Scores) -> bool:
        """Of two classes, the predicted one's confidence is never under a half."""
        return len(self.vocabulary.classes) == 2 and bool((scores.values < 0.5).any())

    def _beside_labels(self, values: Floats, labels: Labels) -> tuple[Scores | None, str | None]:
        """A lone score may be a mere confidence, so one cut-off must give the labels."""
        classes, score = self.vocabulary.classes, values[:, 0]
        if len(classes) > 2:
            return None, "is a single column, which cannot rank more than two classes"
        known = self._positive(classes)
        usable = (labels.codes < self.vocabulary.known) & ~np.isnan(score)
        for positive in [known] if known else classes if (score < 0.5).any() else []:
            says = labels.codes == self.vocabulary.find(positive)
            high, low = score[usable & says], score[usable & ~says]
            if high.size and low.size:
                if low.max() <= high.min() and low.min() < high.max():
                    return Scores(values, (positive,)), None
            elif known and (high > DEFAULT_THRESHOLD).all() and (low <= DEFAULT_THRESHOLD).all():
                return Scores(values, (positive,)), None
        if not known:
            return None, f"may be either class's: name the positive one with {code('--positive')}"
        return None, "does not give its labels at any cut-off, so it may be a confidence"

    def _from_scores(
        self, answer: Answer, scores: Scores, origin: str, threshold: float | None
    ) -> Answer:
        if scores.values.shape[1] > 1 and threshold is None:
            codes, texts = scores.values.argmax(axis=1), list(scores.labels)
            message = (
                f"For {model(answer.run)}, the class with the highest score is the prediction."
            )
            gaps, scores = np.isnan(scores.values).any(axis=1), self._for_metrics(scores)
        else:
            scores, negative = self._positive_score(scores, origin, must_be_sure=True)
            if threshold is None and not are_probabilities(scores.values):
                raise InputError(
                    f"the scores in {origin} run from {np.nanmin(scores.values):g} to "
                    f"{np.nanmax(scores.values):g}, so they are not probabilities",
                    "give the cut-off: --threshold 0 for logits",
                )
            threshold = DEFAULT_THRESHOLD if threshold is None else threshold
            codes, texts = (
                (scores.values[:, 0] > threshold).astype(np.intp),
                [negative, *scores.labels],
            )
            gaps = np.isnan(scores.values[:, 0])
            message = (
                f"For {model(answer.run)}, a score above {threshold:g} predicts {label(texts[1])}."
            )
        self.notes.append(Note("thresholded", MADE_FROM_SCORES, message, answer.run))
        codes[gaps] = len(texts)
        labels = self.vocabulary.encode_named(Labels(narrow(codes, len(texts)), [*texts, ""]))
        return replace(answer, labels=labels, scores=scores, threshold=threshold)

    def _labelled(self, scores: Scores, origin: str) -> Scores:
        """An array's columns are the classes in sorted order, or in that of --label-names."""
        vocabulary, width = self.vocabulary, scores.values.shape[1]
        if scores.labels or width == 1:
            return scores
        numbered = tuple(vocabulary.true_spelling(str(number)) for number in range(width))
        true_labels = tuple(vocabulary.true_labels)
        if len(vocabulary.label_names) == width:
            named = map(vocabulary.true_spelling, sorted(vocabulary.label_names, key=int))
            return replace(scores, labels=tuple(named))
        if len(true_labels) == width:
            return replace(scores, labels=true_labels)
        if set(true_labels) <= set(numbered):
            return replace(scores, labels=numbered)
        raise InputError(
            f"{origin} has {width:,} columns of scores, but there are {len(true_labels):,} true "
            f"classes: {listed(true_labels, quoted)}",
            "name the columns' classes, in order, with --label-names",
        )

    def _for_metrics(self, scores: Scores) -> Scores:
        """Two classes need only the positive one's score."""
        if len(scores.labels) > 2 or len(self.vocabulary.classes) > 2:
            return scores
        return self._positive_score(scores, "", must_be_sure=False)[0]

    def _positive_score(
        self, scores: Scores, origin: str, *, must_be_sure: bool
    ) -> tuple[Scores, str]:
        """One column for the positive class, and the name of the negative one."""
        pair = list(dict.fromkeys([*self.vocabulary.classes, *scores.labels]))
        if len(pair) > 2:
            raise _too_many_classes(scores, pair, origin)
        positive = self._positive(pair) or (scores.labels[0] if len(scores.labels) == 1 else None)
        if positive is None and must_be_sure:
            raise InputError(
                f"{origin} has scores, but which of {listed(pair, quoted)} does a high one mean?",
                f"name that class, as in --positive {quoted(pair[-1])}",
            )
        positive = positive or min(reversed(pair), key=self._support)
        negative = next((other for other in pair if other != positive), f"not {positive}")

        values, is_probability = scores.values, are_probabilities(scores.values)
        if len(scores.labels) == 2:
            own = scores.labels.index(positive)
            values = values[:, [own]] - (0 if is_probability else values[:, [1 - own]])
        elif scores.labels == (negative,):
            if not is_probability:  # its scale has no mirror, so keep it as that class's
                return scores, positive
            values = 1 - values
        return Scores(values, (positive,)), negative

    def _positive(self, pair: list[str]) -> str | None:
        """By the option, or else 1 beside 0 or −1, which covers true and yes too."""
        numbers = {name: number for number, name in self.vocabulary.label_names.items()}
        by_key = {numbers.get(text, spelling.key(text)): text for text in pair}
        natural = by_key.get("1", "1") if by_key.keys() - {"1"} in (set(), {"0"}, {"-1"}) else None
        return self._flagged_positive() or natural

    def _flagged_positive(self) -> str | None:
        given = self.vocabulary.options.positive
        return None if given is None else self.vocabulary.true_spelling(clean(given))

    def _support(self, text: str) -> int:
        return int((self.truth == self.vocabulary.find(text)).sum())


def _too_many_classes(scores: Scores, classes: list[str], origin: str) -> InputError:
    if scores.values.shape[1] > 1:
        return InputError(f"--threshold is for two classes, and {origin} has {len(classes):,}")
    return InputError(
        f"{origin} predicts fractions, but there are {len(classes):,} true classes "
        f"({listed(classes, quoted)}): this looks like regression, which is not supported",
        "give predicted labels, or a score for each class; --ignore-label drops a filler class",
    )
