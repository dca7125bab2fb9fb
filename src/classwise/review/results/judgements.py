"""Defines what is said of the numbers: the findings, the gate and the verdict."""

from typing import Literal, Self

from msgspec import Struct

from classwise.inputs.predictions import Note


class Finding(Struct, frozen=True):
    """A finding is one thing that a reviewer should know before shipping.

    Attributes:
        code: This is the stable name of its kind.
        title: It is shared by all the findings that a report shows together.
        message: It is safe to post in public.
        model: This is the run that it is about, if it is about one.
        subjects: These are the classes that it is about, if its kind is about some.
        is_new: It is true if it is about a candidate, and the baseline lacks this code or subject.
        rows: These are the rows of the first thing that it names: ("class", true class),
            ("called", predicted class), ("slice", column, value) or ("found", slice).
        unabridged: This is the message with the cells that a comment must not hold, if it has any.
        test_set: In a suite, this is the set that its `rows` and `subjects` are of.
    """

    code: str
    title: str
    message: str
    severity: Literal["warning", "note"] = "warning"
    model: str | None = None
    subjects: frozenset[int] = frozenset()
    is_new: bool = False
    rows: tuple[str | int, ...] = ()
    unabridged: str | None = None
    test_set: str | None = None

    @classmethod
    def of(cls, note: Note) -> Self:
        """Make a finding of a note that was made while reading."""
        return cls(
            code=note.code,
            severity="warning" if note.grave else "note",
            title=note.title,
            message=note.message,
            model=note.run,
        )

    @property
    def full_message(self) -> str:
        """Return the message for the page, the terminal and the JSON; never for the comment."""
        return self.unabridged or self.message


class Check(Struct, frozen=True, kw_only=True):
    """A check is the result of holding one run to one rule of the gate.

    Attributes:
        value: This is the number that was judged; of several classes, it is the worst one's.
        bound: It is None for a regression check that found no real fall to bound.
        baseline: It is set for a check against a further baseline.
        skipped: These are the values that `for each` left out, as they lack the rule's class.
        test_set: It is set for a check on one set of a suite.
    """

    rule: str
    model: str
    passed: bool
    value: float
    bound: float | None
    message: str
    baseline: str | None = None
    skipped: list[str] = []
    test_set: str | None = None


class Gate(Struct, frozen=True, kw_only=True):
    """A gate holds the checks that decide whether the candidates may be merged.

    Attributes:
        skipped: These rules could not be checked, by the baseline that does not exist yet.
    """

    checks: tuple[Check, ...]
    summary: str
    skipped: dict[str, list[str]]

    @property
    def failures(self) -> list[Check]:
        """Return the checks that failed."""
        return [check for check in self.checks if not check.passed]

    @property
    def passed(self) -> bool:
        """Tell whether every check passed."""
        return not self.failures


class Verdict(Struct, frozen=True, kw_only=True):
    """A verdict is a report's headline, and the paragraphs that back it."""

    headline: str
    details: tuple[str, ...]
