"""Makes the gate of its checks, and says in a sentence what it found and what it skipped."""

from collections.abc import Iterator, Sequence

from classwise.review.gate.regression import FLAG
from classwise.review.results.judgements import Check, Gate
from classwise.text import code, counted, folded, model


def make_gate(
    checks: Sequence[Check], skipped: dict[str, list[str]], *, has_baseline: bool
) -> Gate:
    """Sum up the checks, and end with every rule that was skipped for an absent baseline."""
    if failed := sum(not check.passed for check in checks):
        sentences = [f"{failed} of {counted(len(checks), 'check')} failed."]
    elif checks:
        sentences = list(_passed(checks, "Every candidate" if has_baseline else "Every run"))
    else:
        sentences = ["Nothing could be checked."]
    if rules := next(iter(skipped.values()), None):
        sentences.append(
            f"There is no baseline yet in {folded(list(skipped), model)}, so "
            f"{folded(rules, code, len(rules))} {'were' if rules[1:] else 'was'} skipped there."
        )
    return Gate(checks=tuple(checks), summary=" ".join(sentences), skipped=skipped)


def _passed(checks: Sequence[Check], everyone: str) -> Iterator[str]:
    runs, rules = {check.model for check in checks}, dict.fromkeys(check.rule for check in checks)
    yield f"{everyone if len(runs) > 1 else model(*runs)} passes {folded(list(rules), code, 2)}."
    yield from _tolerated([check for check in checks if check.baseline is None])
    yield from [check.message for check in checks if check.skipped][:1]
    if further := [check for check in checks if check.baseline is not None]:
        names = list(dict.fromkeys(check.baseline for check in further))
        yield f"That holds against {folded(names, model)} too."
        yield from _tolerated(further)


def _tolerated(checks: Sequence[Check]) -> list[str]:
    return [check.message for check in checks if check.rule == FLAG and check.bound is not None][:1]
