"""Shortens the names of runs and classes, so that each keeps the part in which it differs."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

from classwise import text
from classwise.remember import lazy

OTHER, NOTHING = "(other)", "(nothing)"
LONG_RUN = 24  # Shorter names are left whole, whatever they share.
LEAST_SAVING = 10
RUN_WIDTH, CLASS_WIDTH = 48, 60
CONTEXT = 6  # So many letters are kept before the first one that differs.
# A word ends at a separator, but not within a number such as 0.25 or 3e-5.
_WORD = re.compile(r"(?:\d\.\d|\de-\d|[^-_/.,:\s])+|.", re.DOTALL)


class Names(Struct, frozen=True, dict=True):
    """Names are how a report calls its runs and classes. No two get the same one."""

    whole_runs: Sequence[str]
    whole_classes: Sequence[str]

    @lazy
    def frame(self) -> tuple[str, str]:
        """Return the start and the end that all the long names of runs share, and are told once."""
        long = [_WORD.findall(name) for name in self.whole_runs if len(name) > LONG_RUN]
        if len(long) < 2:
            return "", ""
        start = _shared(long)
        end = _shared([words[start:][::-1] for words in long])
        cores = ["".join(words[start : len(words) - end]) for words in long]
        if any(not core[0].isalpha() for core in cores):  # A bare 3 says less than seed-3.
            start = max(start - (2 if cores[0][0].isalnum() else 1), 0)
        first = long[0]
        frame = "".join(first[:start]), "".join(first[len(first) - end :])
        names = [_without(frame, name) for name in self.whole_runs]
        is_worth_it = len("".join(frame)) >= LEAST_SAVING and len(set(names)) == len(names)
        return frame if is_worth_it else ("", "")

    @property
    def frames_every_run(self) -> bool:
        """Tell whether no run's name is short enough to have been left whole."""
        return all(len(name) > LONG_RUN for name in self.whole_runs)

    @lazy
    def runs(self) -> dict[str, str]:
        """Return each run's short name by its whole one."""
        cores = [_without(self.frame, name) for name in self.whole_runs]
        return dict(zip(self.whole_runs, told_apart(cores, RUN_WIDTH), strict=True))

    @lazy
    def classes(self) -> list[str]:
        """Return the classes' names, in their order."""
        return told_apart(self.whole_classes, CLASS_WIDTH)

    @lazy
    def codes(self) -> list[str]:
        """Return the name of each code in a matrix: the classes, no class, and no label at all."""
        return [*self.classes, OTHER, NOTHING]

    def shortened(self, sentence: str) -> str:
        """Give the runs in a sentence their short names."""
        for whole, short in self._renamed:
            sentence = sentence.replace(whole, short)
        return sentence

    @lazy
    def _renamed(self) -> list[tuple[str, str]]:
        pairs = self.runs.items()
        return [(text.model(whole), text.model(short)) for whole, short in pairs if whole != short]


def told_apart(names: Sequence[str], width: int) -> list[str]:
    """Cut names to about this width, and keep those that differ different."""
    cut = [text.printable(name) for name in _cut(names, width)]
    seen: Counter[str] = Counter()
    for index, name in enumerate(cut):  # Some differ only in what cannot be printed.
        seen[name] += 1
        cut[index] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return cut


def _cut(names: Sequence[str], width: int) -> list[str]:
    """Cut each name's middle; where that makes some alike, cut the start that those share."""
    cut = [text.shorten(name, width) for name in names]
    alike = defaultdict(list)
    for index, short in enumerate(cut):
        alike[short].append(index)
    for group in alike.values():
        if group[1:] and (start := _shared([names[i] for i in group]) - CONTEXT) > 0:
            rests = _cut([names[index][start:] for index in group], width)
            for index, rest in zip(group, rests, strict=True):
                cut[index] = "…" + rest.removeprefix("…")
    return cut


def _shared(names: Sequence[Sequence[str]]) -> int:
    """Count the letters, or the words, that all the names start with. Each keeps at least one."""
    places = list(zip(*names, strict=False))[:-1]
    return next((count for count, own in enumerate(places) if len(set(own)) > 1), len(places))


def _without(frame: tuple[str, str], name: str) -> str:
    start, end = frame
    return name.removeprefix(start).removesuffix(end) if len(name) > LONG_RUN else name
