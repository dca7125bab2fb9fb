"""Sorts the findings by whose they are, so that a reader sees first what a candidate brings."""

from classwise import text
from classwise.render.excerpts.selection import FindingGroup
from classwise.render.excerpts.suite import View


def lead(view: View) -> str:
    """Write the sentence beside the section's title."""
    is_candidate = view.evaluation.focus is not view.evaluation.baseline
    if is_candidate and not any(group.first.is_new for group in view.findings):
        return f"Nothing is new with {_subject(view)}."
    if not view.findings:
        return f"There are none for {_subject(view)}."
    return "What to know before shipping."


def by_owner(view: View) -> dict[str, list[FindingGroup]]:
    """Return the findings under their headings."""
    baseline = view.evaluation.baseline.name
    new = [group for group in view.findings if group.first.is_new]
    old = [group for group in view.findings if group.runs and not group.first.is_new]
    return {
        f"New with {_subject(view)}": new,
        "About the test set and the inputs": [group for group in view.findings if not group.runs],
        "The baseline has these too": [group for group in old if set(group.runs) != {baseline}],
        "The baseline’s own": [group for group in old if set(group.runs) == {baseline}],
    }


def _subject(view: View) -> str:
    evaluation = view.evaluation
    is_one_run = evaluation.chosen or len(evaluation.comparisons) == 1
    return text.model(evaluation.focus.name) if is_one_run else "a candidate"
