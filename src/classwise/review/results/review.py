"""Defines the review itself, which is all that a report is made from."""

from dataclasses import dataclass

from classwise.inputs.predictions import Input, Reading
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Finding, Gate, Verdict
from classwise.review.results.past import FurtherBaseline, History


@dataclass(frozen=True, kw_only=True)
class Cover:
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


@dataclass(frozen=True, kw_only=True)
class Review:
    """A review holds every number and sentence that a report shows.

    Its sentences are made of the typed pieces of `classwise.text`.

    Attributes:
        findings: Those that are new with a candidate come first, and then the gravest.
        leads: This is the first sentence of each section that has data.
        skipped: The gate could not check these rules, by the baseline that does not exist yet.
        further: These are the baselines after the first.
    """

    evaluation: Evaluation
    verdict: Verdict
    findings: tuple[Finding, ...]
    leads: dict[str, str]
    gate: Gate | None
    skipped: dict[str, list[str]]
    further: tuple[FurtherBaseline, ...]
    history: History | None
    inputs: tuple[Input, ...]
    reading: Reading
    cover: Cover
