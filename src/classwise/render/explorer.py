"""Prepares the data behind the page's searchable table of all classes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from classwise import text
from classwise.metrics.counts import Floats
from classwise.render.excerpt import worst_classes
from classwise.review.results.evaluation import Evaluation

MOST_CELLS = 60_000  # This limit on classes × runs keeps the page to a few megabytes.


def explorer_data(evaluation: Evaluation) -> dict[str, Any]:
    """Return the classes' names and each run's columns, as explorer.js reads them."""
    runs = {run.name: run for run in (evaluation.focus, *evaluation.models.values())}
    count = min(len(evaluation.classes), MOST_CELLS // max(len(runs), 3))
    chosen = list(dict.fromkeys([*worst_classes(evaluation, count), *range(count)]))[:count]

    def column(values: Floats, write: Callable[[float], str]) -> dict[str, Any]:
        """Write each distinct value once, and give each row its rank among them to sort by."""
        distinct, ranks = np.unique(values[chosen].round(12), return_inverse=True)
        return {"texts": [write(value) for value in distinct.tolist()], "ranks": ranks.tolist()}

    def columns(name: str) -> list[dict[str, Any]]:
        run, comparison = runs[name], evaluation.comparisons.get(name)
        change = comparison.recall.value if comparison else np.full(len(evaluation.classes), np.nan)
        return [
            column(run.test_set.support, text.amount),
            column(run.recall.value, text.percent),
            column(change, text.signed),
            column(run.per_class["precision"].value, text.percent),
            column(run.confusion.false_alarms, text.amount),
        ]

    return {
        "classes": [
            text.printable(text.shorten(evaluation.classes[index], 120)) for index in chosen
        ],
        "runs": [{"name": text.printable(name), "columns": columns(name)} for name in runs],
    }
