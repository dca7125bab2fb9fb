"""The calculator's input, "27/30" for each class or four cells, as a counted sample."""

import re
from collections.abc import Sequence

import numpy as np

from classwise.errors import InputError
from classwise.inputs.predictions import Predictions, Run, Sample
from classwise.inputs.table.amounts import MOST_ROWS
from classwise.metrics.counts import Totals
from classwise.text import quoted

RUN = "model"
POSITIVE, NEGATIVE = "positive", "negative"
_COUNT = r"\s*([0-9]+|[0-9]{1,3}(?:[,_][0-9]{3})+)\s*"
_TALLY = re.compile(rf"(?:(.+)=)?{_COUNT}/{_COUNT}", re.DOTALL)

Tallies = dict[str, tuple[int, int]]  # Each class has its right rows, and all its rows.


def parse_tallies(texts: Sequence[str]) -> Tallies:
    """Read texts such as 27/30 and cat=27/30."""
    tallies: Tallies = {}
    for number, text in enumerate(texts, 1):
        if not (found := _TALLY.fullmatch(text)):
            raise InputError(
                f"cannot read {quoted(text)}", "write correct/total, as in 27/30 or cat=27/30"
            )
        name = (found[1] or "").strip() or f"class {number}"
        right, total = (int(re.sub("[,_]", "", digits)) for digits in found.groups()[1:])
        if right > total:
            raise InputError(
                f"{quoted(text)} has more correct than in total", "write correct/total"
            )
        if name in tallies:
            raise InputError(f"the class {quoted(name)} is given twice")
        tallies[name] = right, total
    return tallies


def four_cells(tp: int, fn: int, fp: int, tn: int) -> Tallies:
    """Turn the four cells of two classes into their tallies."""
    return {POSITIVE: (tp, tp + fn), NEGATIVE: (tn, tn + fp)}


def tallied_predictions(tallies: Tallies) -> Predictions:
    """Make a sample of the tallies. What the wrong rows were called is unknown: "other"."""
    if not 0 < sum(total for _, total in tallies.values()) <= MOST_ROWS:
        raise InputError(f"the counts must add up to at least 1, and at most {MOST_ROWS:,}")
    classes = len(tallies)
    counts = np.array([(right, total - right) for right, total in tallies.values()], float).ravel()
    truth = np.repeat(np.arange(classes), 2)
    predicted = np.where(np.arange(2 * classes) % 2, classes, truth)
    sample = Sample(truth, Totals.of(len(truth), counts), {RUN: Run({"": predicted})})
    names = np.array(list(tallies), object)
    return Predictions(classes=names, strays=[""], samples=[sample], runs=[RUN], baseline=RUN)
