"""Words a review again, about a run that its reader has chosen."""

from msgspec.structs import replace

from classwise.review.results.review import Review
from classwise.review.wording.leads import word_leads
from classwise.review.wording.verdict import word_verdict


def about(review: Review, run: str) -> Review:
    """Return the review with this run's verdict and leads. The numbers and the gate stay."""
    evaluation = review.evaluation.about(run)
    return replace(
        review,
        evaluation=evaluation,
        verdict=word_verdict(evaluation),
        leads=word_leads(evaluation),
    )
