"""Test rows on their way from a table to a sample, with what each run answered."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from classwise.inputs.predictions import Scores
from classwise.inputs.tables.column import Labels
from classwise.inputs.tables.keys import Keys
from classwise.metrics.counts import Codes, Floats

WEIGHT, COUNT, GROUP = "weight", "count", "group"
WEIGHT_SUM, SQUARE_SUM = "Σw", "Σw²"  # what an engine gives in place of each row's weight
NO_ANSWER = -1  # the code of a prediction that a run lacks


def slice_tag(name: str) -> str:
    return f"slice {name}"


@dataclass(frozen=True)
class Answer:
    """One repeat of one run. It has labels, scores or both."""

    run: str
    repeat: str = ""
    labels: Labels | None = None
    scores: Scores | None = None  # whose labels are empty until it is known what they score
    threshold: float | None = None
    may_be_truth: bool = False  # its labels are in a column named like the truth
    rival: str | None = None  # a column that is the real prediction, if those are perfect

    @property
    def codes(self) -> Codes:
        assert self.labels is not None, "scores become labels before rows are aligned"
        return self.labels.codes

    def take(self, rows: Codes) -> "Answer":
        """Row −1 is one that this run lacks."""
        absent, labels, scores = np.flatnonzero(rows < 0), self.labels, self.scores
        if labels is not None:
            labels = replace(labels, codes=labels.codes[rows])
            labels.codes[absent] = NO_ANSWER
        if scores is not None:
            scores = replace(scores, values=scores.values[rows])
            scores.values[absent] = np.nan
        return replace(self, labels=labels, scores=scores)


@dataclass(frozen=True)
class Ids:
    keys: Keys
    name: str
    is_index: bool = False  # a row number that some tool may have restarted
    is_guess: bool = False  # a first column with an unknown name, which another file may confirm


@dataclass(frozen=True)
class Sheet:
    origin: str
    size: int
    truth: Labels | None
    answers: tuple[Answer, ...] = ()
    ids: Ids | None = None
    numbers: dict[str, Floats] = field(default_factory=dict)  # weights and counts
    tags: dict[str, Keys] = field(default_factory=dict)  # the group, and each slice
    rows: Codes | None = None  # each row's place in the table, once rows have been taken
    header_doubt: str | None = None
    index: Any = None  # of the pandas object that it came from

    @property
    def true_codes(self) -> Codes:
        assert self.truth is not None, "runs get the truth file's labels before this is asked"
        return self.truth.codes

    def take(self, rows: Codes) -> "Sheet":
        return replace(
            self,
            size=len(rows),
            truth=self.truth and replace(self.truth, codes=self.truth.codes[rows]),
            answers=tuple(answer.take(rows) for answer in self.answers),
            ids=self.ids and replace(self.ids, keys=self.ids.keys.take(rows)),
            numbers={name: values[rows] for name, values in self.numbers.items()},
            tags={name: keys.take(rows) for name, keys in self.tags.items()},
            rows=rows if self.rows is None else self.rows[rows],
        )

    def name_row(self, row: int) -> str:
        """By its id, or else by its place among the table's rows."""
        if self.ids:
            return self.ids.keys.text(row)
        return f"row {(row if self.rows is None else self.rows[row]) + 1:,}"
