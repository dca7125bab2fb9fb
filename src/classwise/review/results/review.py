"""Defines the review itself, which is all that a report is made from."""

from msgspec import Struct

from classwise.inputs.predictions import Input, Reading
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Finding, Gate, Verdict
from classwise.review.results.overall import Overall
from classwise.review.results.past import FurtherBaseline, History
from classwise.review.results.sweep import Sweep


class Cover(Struct, frozen=True, kw_only=True):
    """A cover is what the author adds to a review.

    Attributes:
        notes: These are the author's own remarks.
        meta: These facts stand under the title.
        sign_off: Each of these roles gets a line to sign.
    """

    title: str | None
    notes: str | None
    notes_are_markdown: bool
    meta: dict[str, str]
    sign_off: tuple[str, ...]


class Account(Struct, frozen=True, kw_only=True):
    """An account is what a review says, however many test sets it has.

    Its sentences are made of the typed pieces of `classwise.text`.

    Attributes:
        findings: Those that are new with a candidate come first, and then the gravest.
    """

    verdict: Verdict
    findings: tuple[Finding, ...]
    gate: Gate | None = None
    history: History | None = None
    sweep: Sweep | None = None
    inputs: tuple[Input, ...]
    reading: Reading
    cover: Cover


class Review(Account, frozen=True, kw_only=True):
    """A review holds every number and sentence that a report shows of one test set.

    Attributes:
        leads: This is the first sentence of each section that has data.
        further: These are the baselines after the first.
    """

    evaluation: Evaluation
    leads: dict[str, str]
    further: tuple[FurtherBaseline[Evaluation], ...]

    @property
    def each_set(self) -> list["Review"]:
        """Return the review of each test set, which is just this one."""
        return [self]


class Suite(Account, frozen=True, kw_only=True):
    """A suite is the review of several test sets, whose rows are never pooled.

    Attributes:
        reviews: Each set has its own, without a gate, a history or a sweep: those are the suite's.
        evaluation: These are the means over the sets.
        further: These are the baselines after the first.
    """

    reviews: dict[str, Review]
    evaluation: Overall
    further: tuple[FurtherBaseline[Overall], ...]

    @property
    def each_set(self) -> list[Review]:
        """Return the review of each test set."""
        return list(self.reviews.values())
