"""Estimates a metric's mean over several test sets, in which each set counts the same."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from classwise.metrics.counts import Floats
from classwise.metrics.estimate import Estimate
from classwise.metrics.intervals.combining import change_with_repeats, unpaired_change, with_repeats
from classwise.metrics.intervals.score import Strata, score_interval
from classwise.metrics.methods import Method, Rate
from classwise.metrics.run_rows import RunRows


class Term(Struct, frozen=True, kw_only=True):
    """A term is one run's part of the mean that comes from one test set.

    Attributes:
        index: This is the class of a metric that has one, or else 0.
        twins: So many of the sets have these very rows. Their errors may agree fully, and the
            variance of a sum of so many terms is at most this many times the sum of theirs.
    """

    method: Method
    index: int
    twins: int
    rows: RunRows


def mean_estimate(terms: Sequence[Term], alpha: float) -> Estimate[Floats]:
    """Estimate a run's mean, allowing for the test rows and for its repeats."""
    return with_repeats(_from_rows(terms, alpha), _by_repeat(terms), alpha)


def mean_change(
    old: Sequence[Term], new: Sequence[Term], alpha: float
) -> tuple[Estimate[Floats], Estimate[Floats]]:
    """Estimate the change in the mean: allowing for the repeats too, and for the rows alone."""
    pairs, method = list(zip(old, new, strict=True)), new[0].method
    is_paired = [after.rows.is_paired_with(before.rows) for before, after in pairs]
    if isinstance(method, Rate) and all(is_paired):
        strata = [
            b.rows.hits.change_strata(a.rows.hits.times_right, method.averaging, alpha)
            for a, b in pairs
        ]
        change = score_interval(_joined(strata, new), alpha)
    elif isinstance(method, Rate) and not any(is_paired):
        change = unpaired_change(_from_rows(old, alpha), _from_rows(new, alpha))
    else:
        change = _added([b.method.change_from_rows(a.rows, b.rows, alpha) for a, b in pairs], new)
    return change_with_repeats(change, _by_repeat(old), _by_repeat(new), alpha), change


def _from_rows(terms: Sequence[Term], alpha: float) -> Estimate[Floats]:
    if not isinstance(method := terms[0].method, Rate):
        return _added([term.method.from_rows(term.rows, alpha) for term in terms], terms)
    strata = [term.rows.hits.strata(method.averaging, alpha) for term in terms]
    score = score_interval(_joined(strata, terms), alpha)
    return Estimate(_by_repeat(terms).mean(axis=0), (1 + score.low) / 2, (1 + score.high) / 2)


def _by_repeat(terms: Sequence[Term]) -> Floats:
    """Average within each repeat, since a lucky seed is lucky on every set at once."""
    values = [term.method.by_repeat(term.rows)[:, [term.index]] for term in terms]
    return np.asarray(np.mean(np.broadcast_arrays(*values), axis=0))


def _joined(strata: Sequence[Strata], terms: Sequence[Term]) -> Strata:
    """Make one average of all the sets' strata."""
    columns = [
        np.array([own.share / len(terms), own.size / term.twins, own.up, own.down])[
            :, own.average == term.index
        ]
        for own, term in zip(strata, terms, strict=True)
    ]
    share, size, up, down = np.hstack(columns)
    average = np.zeros(len(share), np.intp)
    return Strata(average=average, averages=1, share=share, size=size, up=up, down=down)


def _added(estimates: Sequence[Estimate[Floats]], terms: Sequence[Term]) -> Estimate[Floats]:
    """Take the mean of the sets' estimates, and add their margins in squares."""
    own = [estimate.at(term.index) for estimate, term in zip(estimates, terms, strict=True)]
    value, low, high = np.array([[one.value, one.low, one.high] for one in own]).T
    twins, mean = np.array([term.twins for term in terms]), value.mean(keepdims=True)
    below, above = (np.sqrt(twins @ (end - value) ** 2) / len(terms) for end in (low, high))
    return Estimate(mean, mean - below, mean + above, any(one.rough for one in own))
