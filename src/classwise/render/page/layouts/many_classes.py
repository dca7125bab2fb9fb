"""Prepares what a page needs for many classes: a table to search, and the whole matrix."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec import Struct

from classwise import text
from classwise.metrics.counts import Codes, Floats
from classwise.render.excerpts.one_set import Excerpt, confused_pairs
from classwise.render.page.layouts.heatmaps import RIGHT_STEPS, WRONG_STEPS
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.runs import Model

# These keep a page of 30 runs to about 7 MB, and a matrix quick to draw.
MOST_CELLS, MOST_CELLS_A_RUN = 180_000, 12_000
TONES = ("worse", "inconclusive", "better")


class Column(Struct, frozen=True, kw_only=True):
    """A column writes each of its distinct values once, lowest first and the undefined last.

    Attributes:
        texts: They are None where the values are classes, whose names the page has already.
            A rank of −1 is then none.
        tones: These are the texts' classes in the style sheet, if they have any.
        ranks: This is each row's place among the texts, by which it is sorted too.
    """

    texts: list[str] | None
    tones: list[str] | None = None
    ranks: list[int]


def rates_beside(evaluation: Evaluation) -> dict[str, str]:
    """Return the rates that the run in focus has beside its score, each with its heading."""
    if evaluation.kind.is_multi_label:
        return {"precision": "precision", "recall": "recall", "label_balanced_accuracy": "balanced"}
    return {"precision": "precision"}


def class_columns(evaluation: Evaluation, run: Model, classes: list[int]) -> dict[str, Column]:
    """Return a run's columns of the class table, for these classes."""

    def column(values: Floats, write: Callable[[float], str]) -> Column:
        distinct, ranks = np.unique(values[classes].round(12), return_inverse=True)
        return Column(texts=list(map(write, distinct.tolist())), ranks=ranks.tolist())

    mistaken_for, share = _commonest_mistakes(run)
    columns = {
        "rows": column(run.test_set.support, text.amount),
        "score": column(evaluation.class_scores(run).value, text.percent),
        **{
            name: column(run.per_class[name].value, text.percent)
            for name in rates_beside(evaluation)
        },
        "called": Column(texts=None, ranks=mistaken_for[classes].tolist()),
        "called_share": column(share, lambda own: text.percent(own, 0) if own else ""),
    }
    if comparison := evaluation.comparisons.get(run.name):
        change = comparison.class_change
        sizes = column(change.value, text.signed)
        # Equal sizes can differ in tone, so each pair of a size and a tone gets its own rank.
        tone = np.select([change.high < 0, change.low > 0], [0, 2], default=1)
        kinds, ranks = np.unique(3 * np.array(sizes.ranks) + tone[classes], return_inverse=True)
        written = [((sizes.texts or [])[kind // 3], TONES[kind % 3]) for kind in kinds]
        columns["change"] = Column(
            texts=[size + text.ARROWS.get(tone, "") for size, tone in written],
            tones=[tone for _, tone in written],
            ranks=ranks.tolist(),
        )
    return columns


def shown_columns(view: Excerpt, runs: list[Model]) -> dict[str, dict[str, Column]]:
    """Return each run's columns, for the classes that are written out."""
    return {run.name: class_columns(view.evaluation, run, view.classes) for run in runs}


def whole_matrix(evaluation: Evaluation, run: Model) -> dict[str, Any]:
    """Return a run's filled cells by their shade. Of too many, the smallest shares are left out.

    A cell is given by its distance from the one before, row by row, which takes half the digits.
    """
    confusion = run.confusion
    most = min(MOST_CELLS // len(evaluation.models), MOST_CELLS_A_RUN)
    filled = np.flatnonzero(confusion.shares)
    kept = np.sort(filled[np.argsort(-confusion.shares[filled], kind="stable")[:most]])
    is_right = confusion.true[kept] == confusion.predicted[kept]
    size = confusion.classes + (2 if evaluation.kind.is_multi_label else 1)
    shades = {}
    for kind, steps, cells in (
        ("wrong", WRONG_STEPS, kept[~is_right]),
        ("right", RIGHT_STEPS, kept[is_right]),
    ):
        step = np.searchsorted(steps, confusion.shares[cells].round(9), side="right")
        for index in np.unique(step):
            own = cells[step == index]
            distinct, amounts = np.unique(confusion.totals.weight[own], return_inverse=True)
            places = confusion.true[own].astype(np.int64) * size + confusion.predicted[own]
            shades[f"{kind}-{index}"] = {
                "steps": np.diff(places, prepend=0).tolist(),
                "amounts": {"texts": list(map(text.amount, distinct)), "ranks": amounts.tolist()},
            }
    return {"size": size, "shades": shades, "shown": len(kept), "filled": len(filled)}


def _commonest_mistakes(run: Model) -> tuple[Codes, Floats]:
    """Give each class's commonest wrong answer, and its share of the class."""
    confusion, cells = run.confusion, confused_pairs(run)
    size = confusion.classes  # Past it, a multi-label matrix has nothing missed, or nothing added.
    cells = cells[(confusion.true[cells] < size) & (confusion.predicted[cells] <= size)]
    classes, first = np.unique(confusion.true[cells], return_index=True)
    answer, share = np.full(size, -1), np.zeros(size)
    answer[classes] = confusion.predicted[cells[first]]
    share[classes] = confusion.shares[cells[first]]
    return answer, share
