"""Labels, however they are spelt, as codes that all files share."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from classwise.errors import InputError
from classwise.inputs.labels.several import check_single, one_hot_places
from classwise.inputs.names import simplify
from classwise.inputs.table import spelling
from classwise.inputs.table.column import Labels
from classwise.inputs.table.extraction import Extractor
from classwise.inputs.table.text import clean
from classwise.metrics.counts import Codes, sums
from classwise.options import Options
from classwise.remember import lazy
from classwise.text import quoted

EMPTY, IGNORED = -1, -2  # Rows whose true label has one of these codes are left out.


class Vocabulary:
    """The true labels, numbered from 0. Any other text that it encodes later is a stray."""

    def __init__(
        self,
        options: Options,
        label_names: Mapping[str, str],
        truths: Iterable[tuple[str, Labels]] = (),
    ) -> None:
        """Learn the classes from each origin's true labels, and from `--label`."""
        self.options = options
        self.label_names = label_names
        self.texts: list[str] = []  # By code, these are the true labels and then the strays.
        self.respellings: dict[str, str] = {}  # Each spelling met leads to its true label.
        self.null_words: set[str] = set()  # These stood for no value among numbered classes.
        self._by_key: dict[str, int] = {}
        self._by_text: dict[str, int] = {}  # Most labels are spelt as the truth is.
        self._name_keys = {spelling.key(name) for name in label_names.values()}
        self._strays: dict[str, int] = {}
        self._truths = list(truths)
        origins: dict[tuple[str, ...], str] = {}  # Most files list the same labels.
        for origin, truth in self._truths:
            origins.setdefault(tuple(truth.values), origin)
        for values, origin in origins.items():
            self._learn(values, origin)
        declared = (self._add(self.declared_name(clean(text))) for text in options.label)
        self.declared = list(dict.fromkeys(declared))
        self.known = len(self.texts)  # Codes below this are true labels.
        self.true_labels = sorted(self.texts, key=spelling.sort_order)
        self.classes = [self.texts[code] for code in self.declared] or self.true_labels

    @lazy
    def support(self) -> Counter[str]:
        """Each true label's number of lines, in the table that has most of it."""
        support: Counter[str] = Counter()
        for _, truth in self._truths:
            lines = Counter[str]()
            codes = self.encode_truth(Labels(np.arange(len(truth.values)), truth.values))
            for code, count in zip(codes, sums(truth.codes, None, len(codes)), strict=True):
                if code >= 0:
                    lines[self.texts[code]] += int(count)
            support |= lines
        return support

    @lazy
    def extractor(self) -> Extractor:
        """What finds these classes in free text."""
        return Extractor(self.texts[: self.known])

    @lazy
    def _by_simple_name(self) -> dict[str, str]:
        return {simplify(text): text for text in self.true_labels}

    def extracted(self, answers: Labels, how: str | None = None) -> Labels:
        """Replace each answer that is no class by the one in it, as `--extract` or `how` says."""
        how = how or self.options.extract or "none"
        if how == "none":
            return answers

        def answer(text: str) -> str:
            is_a_class = self.find(self.name(text)) is not None
            return text if is_a_class else self.extractor.extract(text, how)

        return answers.renamed(list(map(answer, answers.values)))

    def spell(self, code: int) -> str:
        """Write a true label in a message."""
        return self.texts[code] if code >= 0 else ""

    def key(self, text: str) -> str:
        """Reduce a label to what decides whether it matches another."""
        return text if self.options.match == "exact" else spelling.key(text)

    def find(self, text: str) -> int | None:
        """Give the code of the true label that a text matches, if any."""
        code = self._by_text.get(text)
        return self._by_key.get(self.key(text)) if code is None else code

    def name(self, text: str) -> str:
        """Replace a number by its name from `--label-names`, if it has one."""
        if not self.label_names:
            return text
        # With the names "yes" and "no", a "yes" is that class and not the number 1.
        is_a_name = not any(map(str.isdecimal, text)) and spelling.key(text) in self._name_keys
        return text if is_a_name else self.label_names.get(spelling.key(text), text)

    def declared_name(self, text: str) -> str:
        """Read a class that an option gives, by its name or by its number."""
        return text if self.find(text) is not None else self.name(text)

    def true_spelling(self, text: str) -> str:
        """Spell a predicted label as the truth does, if the truth has it."""
        code = self.find(text := self.name(text))
        return text if code is None else self.texts[code]

    def spelling_in_name(self, part: str, aliases: Mapping[str, str] | None = None) -> str:
        """Spell part of a column's name as the truth does. R writes Iris-setosa as Iris.setosa."""
        text = self.true_spelling(part)
        if self.find(text) is not None:
            return text
        key = simplify(text)
        return (aliases or {}).get(key) or self._by_simple_name.get(key, text)

    def look_up(self, labels: Labels) -> Codes:
        """Give the codes that a column would have as predictions, with −1 for what is no class."""
        codes = map(self.find, self._named(labels.values))
        return labels.translated([-1 if code is None else code for code in codes])

    def encode_truth(self, truth: Labels) -> Codes:
        """Give each row its class's code, or the reason why it is left out."""
        texts = self._true_texts(truth.values)
        return truth.translated([t if isinstance(t, int) else self.code(t) for t in texts])

    def encode(self, prediction: Labels) -> Codes:
        """Give each row its predicted class's code, or a stray's."""
        texts = self._named(prediction.values)
        if self.label_names and texts is not prediction.values:
            self._check_counted_from_0(prediction.values)
        return prediction.translated([self.code(text) for text in texts])

    def code(self, text: str) -> int:
        """Give a text's code, which is a new one for a stray that has not been seen."""
        code = self.find(text)
        if code is None:
            code = self._strays.setdefault(text, len(self.texts))
            if code == len(self.texts):
                self.texts.append(text)
        elif text != self.texts[code]:
            self.respellings[text] = self.texts[code]
        return code

    def _named(self, texts: Sequence[str]) -> Sequence[str]:
        """Name the numbers, unless the texts are all classes already and not all have names."""
        texts = self._unlisted(texts)
        if not self.label_names:
            return texts
        filled = [text for text in texts if text]
        have_names = all(spelling.key(text) in self.label_names for text in filled)
        are_classes = all(self.find(text) is not None for text in filled)
        return texts if are_classes and not have_names else [self.name(text) for text in texts]

    def _unlisted(self, texts: Sequence[str]) -> Sequence[str]:
        """Read one-hot lists as numbered classes, once the user has said that a row has one."""
        is_single = self.options.multi_label is False and self.options.match != "exact"
        return (one_hot_places(texts) if is_single else None) or texts

    def _check_counted_from_0(self, texts: Sequence[str]) -> None:
        keys = {spelling.key(text) for text in texts if text}
        if keys - self.label_names.keys() == {str(len(self.label_names))} and "0" not in keys:
            raise InputError(
                f"--label-names has no name for the prediction {len(self.label_names)}, "
                "and nothing predicts 0: the predictions seem to count from 1",
                naming_hint({int(number) + 1: name for number, name in self.label_names.items()}),
            )

    def _add(self, text: str) -> int:
        code = self._by_key.setdefault(self.key(text), len(self.texts))
        if code == len(self.texts):
            self.texts.append(text)
            self._by_text[text] = code
        return code

    def _learn(self, values: Sequence[str], origin: str) -> None:
        texts = sorted({text for text in self._true_texts(values) if isinstance(text, str)})
        if self.options.match != "exact" and self.options.multi_label is None:
            check_single(texts, origin)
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
        """Give each true label as its class's name, or as the reason why its rows are left out."""
        # Markdown rules a line under the header.
        texts = ["" if "---" in text and not text.strip(":-") else text for text in values]
        texts = list(self._unlisted(texts))
        ignored = self._ignored(texts)
        if any(map(spelling.is_missing, texts)) and spelling.are_numbers(texts):
            nulls = set(filter(spelling.is_missing, texts)) - ignored - set(self.options.label)
            texts = ["" if text in nulls else text for text in texts]
            self.null_words |= nulls
        kept = [text for text in texts if text and text not in ignored]
        if self.label_names and all(spelling.key(text) in self.label_names for text in kept):
            texts = [text if text in ignored else self.name(text) for text in texts]
            ignored |= self._ignored(texts)
            self._check_names_differ(kept)
        reasons = dict.fromkeys(ignored, IGNORED) | {"": EMPTY}
        return [reasons.get(text, text) for text in texts]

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
        """Find the texts that `--ignore-label` means: as spelt if they are there, else by key."""
        given = {clean(text) for text in self.options.ignore_label}
        keys = {self.key(text) for text in given.difference(texts)}
        return {text for text in texts if text in given or (keys and self.key(text) in keys)}


def naming_hint(names: Mapping[int, str]) -> str:
    """Spell out the `--label-names` for these numbers. A plain list could rename the truth too."""
    pairs = [f'"{number}": "{name}"' for number, name in sorted(names.items())]
    shown = ", ".join(pairs if len(pairs) <= 20 else [*pairs[:3], "…"])
    return f"give --label-names a file that holds {{{shown}}}"
