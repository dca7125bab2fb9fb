"""`--extract`: the class in an answer that is free text."""

import re
from collections.abc import Iterable

from classwise.inputs.table import spelling

# Chinese and Japanese put no space around a word. A hyphen joins words, as in non-toxic.
_LETTER = r"[^\W_\u2e80-\u9fff]"
_BEFORE = rf"(?<!{_LETTER})(?<!{_LETTER}[-_'’])"
_AFTER = rf"(?!{_LETTER}|[-_]{_LETTER}|['’](?!s\b){_LETTER})"
_GAP = re.compile(r"[\s_-]+")


class Extractor:
    """Finds the classes that a text names as whole words."""

    def __init__(self, classes: Iterable[str]) -> None:
        self._classes = {_spoken(spelling.unwrapped(text)): text for text in classes}
        names = sorted(filter(None, self._classes), key=len, reverse=True)
        # The lookahead finds names that overlap, too.
        self._names = re.compile(f"{_BEFORE}(?=({'|'.join(map(_pattern, names))}){_AFTER})")

    def names_a_class(self, text: str) -> bool:
        """Tell whether `first` and `last` would find anything."""
        return bool(self._names.search(text))

    def extract(self, text: str, how: str) -> str:
        """Give the answer in a text, or the text itself if there is none."""
        if how not in ("first", "last"):
            return _captured(text, how)
        named = self.named(text)
        return named[0 if how == "first" else -1] if named else text

    def named(self, text: str) -> list[str]:
        """List the classes in a text, in their order. Of names that overlap, the longest wins."""
        kept: list[tuple[int, int]] = []
        for start, end in (found.span(1) for found in self._names.finditer(text)):
            if not kept or start >= kept[-1][1]:
                kept.append((start, end))
            elif end - start > kept[-1][1] - kept[-1][0]:
                kept[-1] = (start, end)
        return [self._classes.get(_spoken(text[start:end]), text) for start, end in kept]


def _spoken(name: str) -> str:
    """Drop what does not matter in a name: its case, unless it is one letter, and its hyphens."""
    if spelling.is_number(name):
        return name
    return name if len(name) == 1 else _GAP.sub(" ", name.replace("İ", "i").lower()).strip()


def _pattern(name: str) -> str:
    if spelling.is_number(name):  # There is no 1 in 1.5 or in -1.
        return rf"(?<![-−])(?<!\d[.,]){re.escape(name)}(?![.,]\d)"
    words = _GAP.pattern.join(map(re.escape, name.split(" ")))
    return words if len(name) == 1 else f"(?i:{words})"


def _captured(text: str, pattern: str) -> str:
    """Ignore case only if that is needed, and never to take the word "a" for the choice A."""
    if found := re.search(pattern, text):
        return (found[1] or "").strip() or text
    answer = (found[1] or "").strip() if (found := re.search(pattern, text, re.IGNORECASE)) else ""
    return text if not answer or (len(answer) == 1 and answer.islower()) else answer
