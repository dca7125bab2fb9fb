"""Chooses which of a run's invalid answers a report may quote.

An invalid answer can be any text that a model wrote, private text included, and a report is often
posted in public. So only what looks like a stray label is quoted, and the rest is only counted.
"""

import re
from collections.abc import Sequence

import numpy as np

from classwise.metrics.run_rows import RunRows
from classwise.review.results.runs import InvalidAnswers

MOST_QUOTED = 3
MOST_CHARACTERS, MOST_WORDS, MOST_DIGITS = 30, 3, 3
FEWEST_ROWS = 3  # They must lie in one repeat, since every seed may give a row the same answer.
_ADDRESS = re.compile(r"@|://|\w\.[a-z]{2}", re.IGNORECASE)


def count_invalid_answers(run: RunRows, strays: Sequence[str]) -> InvalidAnswers:
    """Count a run's predictions that are no class, and keep the text of the few that are safe.

    A prediction's code past the classes indexes `strays`, which holds the answers' texts.
    """
    by_repeat = run.predicted_rows(run.classes + len(strays))[:, run.classes :]
    rows, peak = by_repeat.mean(axis=0), by_repeat.max(axis=0)
    safe = [
        index
        for index in np.flatnonzero(rows).tolist()
        if not strays[index] or (peak[index] >= FEWEST_ROWS and _looks_like_label(strays[index]))
    ]
    # Ties go by text, so that the order of the rows changes nothing.
    quoted = sorted(safe, key=lambda index: (-rows[index], strays[index]))[:MOST_QUOTED]
    return InvalidAnswers(
        quoted={strays[index]: float(rows[index]) for index in quoted},
        other_rows=float(np.delete(rows, quoted).sum()),
    )


def _looks_like_label(answer: str) -> bool:
    """Tell whether an answer is short, and holds no address and no long number."""
    return (
        len(answer) <= MOST_CHARACTERS
        and len(answer.split()) <= MOST_WORDS
        and sum(map(str.isdigit, answer)) <= MOST_DIGITS
        and not _ADDRESS.search(answer)
    )
