"""Labels, however they are spelt, into codes that all files share."""

from collections.abc import Mapping, Sequence

from classwise.errors import InputError
from classwise.inputs.labels import spelling
from classwise.inputs.tables.column import Labels, clean
from classwise.options import Options
from classwise.text import quoted

EMPTY, IGNORED = -1, -2  # the codes of true labels whose rows are left out


class Vocabulary:
    """It learns the true labels first. Any other text that it then encodes is a stray."""

    def __init__(self, options: Options, label_names: Mapping[str, str]) -> None:
        self.options = options
        self.label_names = label_names
        self.texts: list[str] = []  # by code: the true labels, then the strays
        self.known = 0  # how many are true labels
        self.declared: list[int] = []
        self.respellings: dict[str, str] = {}  # spellings met, and the true label that each means
        self._by_key: dict[str, int] = {}
        self._name_keys = {spelling.key(name) for name in label_names.values()}
        self._strays: dict[str, int] = {}

    @classmethod
    def of(
        cls, truths: Sequence[tuple[str, Labels]], options: Options, names: Mapping[str, str]
    ) -> "Vocabulary":
        vocabulary = cls(options, names)
        for origin, truth in truths:
            vocabulary._learn(truth, origin)
        declared = (
            vocabulary._add(vocabulary.declared_name(clean(text))) for text in options.label
        )
        vocabulary.declared = list(dict.fromkeys(declared))
        return vocabulary

    @property
    def classes(self) -> list[str]:
        """Those that were declared; or else the true labels, sorted."""
        return [self.texts[code] for code in self.declared] or self.true_labels

    @property
    def true_labels(self) -> list[str]:
        return sorted(self.texts[: self.known], key=spelling.sort_order)

    def key(self, text: str) -> str:
        return text if self.options.match == "exact" else spelling.key(text)

    def find(self, text: str) -> int | None:
        return self._by_key.get(self.key(text))

    def name(self, text: str) -> str:
        """The text, or its name if it is a number that has one."""
        if not self.label_names or self._is_a_name(text):
            return text
        return self.label_names.get(spelling.key(text), text)

    def _is_a_name(self, text: str) -> bool:
        """With the names "yes" and "no", a "yes" is that class and not the number 1."""
        return not any(map(str.isdecimal, text)) and spelling.key(text) in self._name_keys

    def true_spelling(self, text: str) -> str:
        """How the truth spells a predicted label, if it has it."""
        code = self.find(text := self.name(text))
        return text if code is None else self.texts[code]

    def encode_truth(self, truth: Labels) -> Labels:
        codes = [t if isinstance(t, int) else self._code(t) for t in self._true_texts(truth.values)]
        return truth.recoded(codes, self.texts)

    def encode(self, prediction: Labels) -> Labels:
        if self.label_names and not self._stand_as_classes(prediction.values):
            self._check_counted_from_0(prediction.values)
            prediction = Labels(prediction.codes, [self.name(text) for text in prediction.values])
        return self.encode_named(prediction)

    def encode_named(self, prediction: Labels) -> Labels:
        return prediction.recoded([self._code(text) for text in prediction.values], self.texts)

    def _stand_as_classes(self, texts: Sequence[str]) -> bool:
        """Such labels are not numbers to be named, though some of them have names."""
        filled = [text for text in texts if text]
        named = all(spelling.key(text) in self.label_names for text in filled)
        return not named and all(self.find(text) is not None for text in filled)

    def _check_counted_from_0(self, texts: Sequence[str]) -> None:
        keys = {spelling.key(text) for text in texts if text}
        if keys - self.label_names.keys() == {str(len(self.label_names))} and "0" not in keys:
            raise InputError(
                f"--label-names has no name for the prediction {len(self.label_names)}, "
                "and nothing predicts 0: the predictions seem to count from 1",
                'give the names as JSON, from number to name: {"1": "cat", "2": "dog"}',
            )

    def _code(self, text: str) -> int:
        code = self.find(text)
        if code is None:
            code = self._strays.setdefault(text, len(self.texts))
            if code == len(self.texts):
                self.texts.append(text)
        elif text != self.texts[code]:
            self.respellings[text] = self.texts[code]
        return code

    def declared_name(self, text: str) -> str:
        """An option may give a class by its name or by its number."""
        return text if self.find(text) is not None else self.name(text)

    def _add(self, text: str) -> int:
        code = self._by_key.setdefault(self.key(text), len(self.texts))
        if code == len(self.texts):
            self.texts.append(text)
            self.known += 1
        return code

    def _learn(self, truth: Labels, origin: str) -> None:
        texts = sorted({text for text in self._true_texts(truth.values) if isinstance(text, str)})
        if self.options.match != "exact" and spelling.are_lists(texts):
            raise InputError(
                f"the true labels in {origin} are lists, such as {quoted(max(texts, key=len))}: "
                "multi-label and token-level data are not supported",
                "give one row for each token, or one file for each label",
            )
        spellings: dict[int, str] = {}
        for text in texts:
            first = spellings.setdefault(self._add(text), text)
            if first != text and self.options.match == "auto":
                raise InputError(
                    f"{origin} has the true labels {quoted(first)} and {quoted(text)}, "
                    "which may be one class or two",
                    "--match loose merges them; --match exact takes every label as it stands",
                )

    def _true_texts(self, values: Sequence[str]) -> list[str | int]:
        """Each true label as its class's name, or as the reason why its rows are left out."""
        texts = [
            "" if "---" in text and not text.strip(":-") else text for text in values
        ]  # a ruled line
        if any(map(spelling.is_missing, texts)) and spelling.are_numbers(texts):
            texts = ["" if spelling.is_missing(text) else text for text in texts]
        ignored = self._ignored(texts)
        kept = [text for text in texts if text and text not in ignored]
        if self.label_names and all(spelling.key(text) in self.label_names for text in kept):
            texts = [text if text in ignored else self.name(text) for text in texts]
            ignored |= self._ignored(texts)
            self._check_names_differ(kept)
        return [EMPTY if not text else IGNORED if text in ignored else text for text in texts]

    def _check_names_differ(self, numbers: list[str]) -> None:
        """ImageNet has two classes called crane."""
        seen: dict[str, str] = {}
        for number in map(spelling.key, numbers if self.options.match != "loose" else ()):
            if seen.setdefault(self.label_names[number], number) != number:
                raise InputError(
                    f"--label-names calls two true classes {quoted(self.label_names[number])}",
                    "give them different names, or merge them with --match loose",
                )

    def _ignored(self, texts: list[str]) -> set[str]:
        """The texts that `--ignore-label` means: as spelt if they are there, or else by key."""
        given = {clean(text) for text in self.options.ignore_label}
        keys = {self.key(text) for text in given.difference(texts)}
        return {text for text in texts if text in given or (keys and self.key(text) in keys)}
