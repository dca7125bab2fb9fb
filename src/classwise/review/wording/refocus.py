"""Words a review again, about a run that its reader has chosen."""

from msgspec.structs import replace

from classwise.review.results.review import Review
from classwise.review.wording.leads import word_leads
from classwise.review.wording.verdict import word_verdict


def about(review: Review, run: str) -> Review:
    """Return the review with this run's verdict and leads. The numbers and the gate stay."""
    evaluation, is_same = review.evaluation.about(run), run == review.evaluation.focus.name
    verdict = review.verdict if is_same else word_verdict(evaluation)
    return replace(review, evaluation=evaluation, verdict=verdict, leads=word_leads(evaluation))
