"""Picks the best few rows of each stratum, in turns, without sorting all the rows."""

import numpy as np

from classwise.metrics.counts import Codes, Floats, look_up

SORTED = 20_000  # About this many rows are sorted to learn which of the others can be skipped.
GOLDEN = np.uint32(2654435769)  # Its multiples, modulo 2³², spread out evenly.
SCATTER_RANGE = 2**32


def scatter(rows: Codes) -> Codes:
    """Give each row a number, whose order favours no part of a file."""
    return rows.astype(np.uint32, copy=False) * GOLDEN


def priority(rows: Codes, confidence: Floats | None) -> Floats:
    """Put the most confident rows first, and equals in the order of their scatter."""
    tie_break: Floats = np.multiply(scatter(rows), 2.0**-62)
    if confidence is None:
        return tie_break
    return np.where(np.isfinite(confidence), confidence, -1e6) + tie_break


def quotas(sizes: Codes, shares: Floats, most: int) -> Codes:
    """Share out about `most` rows equally; the largest shares get one each if that is all."""
    largest = np.argsort(-shares, kind="stable")[:most]
    wanted = np.zeros_like(sizes)
    wanted[largest] = sizes[largest]
    levels = np.arange(1, most + 1)
    taken = (len(largest) - np.searchsorted(np.sort(sizes[largest]), levels)).cumsum()
    return np.minimum(wanted, np.searchsorted(taken, most) + 1)


def best_of_each(stratum: Codes, priority: Floats, quota: Codes) -> tuple[Codes, Codes]:
    """Find each stratum's entries of the highest priority, and the turn of each, from 0."""
    # A stratum's last pick among some of the entries is no better than its last among all.
    some = slice(None, None, len(stratum) // SORTED + 1)
    found, turn = _best_by_sorting(stratum[some], priority[some], quota)
    if some.step == 1:
        return found, turn
    last = found[turn == quota[stratum[some][found]] - 1]
    least = np.where(quota > 0, -np.inf, np.inf)
    least[stratum[some][last]] = priority[some][last]
    left = np.flatnonzero(priority >= look_up(least, stratum))
    found, turn = _best_by_sorting(stratum[left], priority[left], quota)
    return left[found], turn


def _best_by_sorting(stratum: Codes, priority: Floats, quota: Codes) -> tuple[Codes, Codes]:
    order = np.argsort(-priority)
    order = order[np.argsort(stratum[order], kind="stable")]
    sizes = np.bincount(stratum, minlength=len(quota))
    turn = np.arange(len(order)) - (sizes.cumsum() - sizes)[stratum[order]]
    kept = turn < quota[stratum[order]]
    return order[kept], turn[kept]
