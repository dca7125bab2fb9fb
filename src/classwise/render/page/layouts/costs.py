"""Lays out the runs' costs, and the table of costs that they follow from."""

from collections import defaultdict

import numpy as np

from classwise import text
from classwise.render.excerpts.one_set import Excerpt

COLUMNS = 10  # A wider table of costs is printed in several parts.
MOST_EXCEPTIONS = 2000  # A table of a thousand classes can have a million.


def cost_bars(view: Excerpt) -> list[tuple[str, float]]:
    """Return the name and cost of each run and of the best constant answer, cheapest first."""
    evaluation = view.evaluation
    name = evaluation.cost.name if evaluation.cost else ""
    bars = [(text.model(run.name), run.metrics[name].value) for run in view.leaderboard]
    if name in evaluation.cheapest_constants:
        answer, cost = evaluation.cheapest_constants[name]
        bars.append((f"Always answering {evaluation.class_name(answer)}", cost))
    return sorted(bars, key=lambda bar: bar[1])


def exact(cost: float) -> str:
    """Write a cost as it was given."""
    return f"{cost:,.10g}".replace("-", "−") if np.isfinite(cost) else text.UNDEFINED


def costs_in_words(view: Excerpt) -> tuple[str, list[str]]:
    """Word a table of too many classes to draw: the usual costs, and each class's exceptions."""
    costs, classes = view.evaluation.costs, view.evaluation.classes
    assert costs is not None
    is_right, is_given = np.eye(len(classes), dtype=bool), np.isfinite(costs)
    right, wrong = (_commonest(costs[cells & is_given]) for cells in (is_right, ~is_right))
    is_unusual = is_given & (costs != np.where(is_right, right, wrong))
    usual = f"A right answer costs {exact(right)}, and a mistake {exact(wrong)}"
    cells = np.flatnonzero(is_unusual)
    if len(cells) > MOST_EXCEPTIONS:
        cheaper = np.argsort(-costs[is_unusual], kind="stable")[MOST_EXCEPTIONS:]
        is_unusual.flat[cells[cheaper]] = False
        usual += f", with {len(cells):,} exceptions. These are the {MOST_EXCEPTIONS:,} costliest"
    elif len(cells):
        usual += ", except for these"

    exceptions = []
    for true in np.flatnonzero(is_unusual.any(axis=1)):
        answers = defaultdict(list)
        for answer in np.flatnonzero(is_unusual[true]):
            answers[costs[true, answer]].append(classes[answer])
        parts = [
            f"{exact(cost)} if called {text.listed(own, text.cell, len(own))}"
            for cost, own in sorted(answers.items(), reverse=True)
        ]
        exceptions.append(f"{text.cell(classes[true])}: {'; '.join(parts)}.")
    return f"{usual}.", exceptions


def _commonest(values: np.ndarray) -> float:
    distinct, counts = np.unique(values, return_counts=True)
    return float(distinct[counts.argmax()]) if len(distinct) else np.nan
