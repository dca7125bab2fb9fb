"""Defines the example rows: one small pool for all the runs, and exact counts to set it against.

A mistake lies in the cell where it was made. So a row that is broken, both wrong or wrong lies in
(its true class, the run's answer), and a fixed row in (its true class, the baseline's answer). A
cell's broken and both wrong rows add up to its number in the run's heatmap, and its fixed rows are
those that have left it. No row lies on the diagonal. Every answer that is no class has the code
`len(classes)`.

A multi-label row is right only if it is exactly right. Its cells are those of `SwapMatrix`: each
label missed, with each that is wrongly added.

With repeats, only the rows count on which a run's repeats are all right or all wrong, and the
answer is the first repeat's. The counts are rows, whatever their weights.
"""

from typing import Literal

from msgspec import Struct

Kind = Literal["broken", "fixed", "both wrong", "wrong"]
Counts = tuple[int, ...]  # There is one for each of a run's kinds.
MatrixCell = tuple[int, int]  # These are a true and a predicted class.


class Answer(Struct, frozen=True, kw_only=True):
    """What one run said of an example row.

    Attributes:
        labels: These are what it predicts: one class, or any number of labels.
        confidence: This is its score for that class, or with labels for its surest mistake.
        kind: It is None if the row is none of the run's kinds, as where both runs are right.
        cells: These are the cells that the row lies in.
    """

    labels: tuple[int, ...]
    confidence: float | None
    kind: Kind | None
    cells: tuple[MatrixCell, ...]


class ShownCell(Struct, frozen=True, kw_only=True):
    """A cell of a column that `--show` names.

    Attributes:
        text: This is its text, cut to length; of an image, it is its path if it has one.
        image: This is a thumbnail, as a `data:` URL.
        problem: It says why an image has no thumbnail: "missing", "unreadable", "too large" or
            "not a local file".
    """

    text: str
    image: str | None = None
    problem: str | None = None


class ExampleRow(Struct, frozen=True, kw_only=True):
    """An example row is one test row. Its texts are the user's, and are not escaped.

    Attributes:
        name: This is its id, or else its place.
        labels: These are its truth: one class, or any number of labels.
        answers: They are keyed by run. An unpaired run has other rows, and so no answer here.
        slices: For each slice column, this is an index into that slicing's values.
        found: These are the places in `Evaluation.search.found` of the slices that hold it.
        cells: There is one for each of `ExampleRows.columns`.
        is_disputed: It is true if every run gives the same class, and the truth another.
    """

    name: str
    labels: tuple[int, ...]
    answers: dict[str, Answer]
    slices: dict[str, int]
    found: tuple[int, ...]
    cells: tuple[ShownCell, ...]
    is_disputed: bool


class Mistakes(Struct, frozen=True, kw_only=True):
    """Mistakes are the exact counts of one run's rows of each kind.

    What has no such rows is not listed; nor, unless `is_complete`, is what has the fewest.

    Attributes:
        kinds: A candidate that is paired with the baseline has three, and any other run "wrong".
        by_cell: The cells with the most rows come first, as in the other counts.
        by_class: It is keyed by the cells' true class, as `by_answer` is by their predicted one.
        by_slice: It is keyed by a slice column and an index into its values.
        by_found: It is keyed by a place in `Evaluation.search.found`.
        has_probabilities: It is true if the run's confidences are probabilities, and not logits.
    """

    kinds: tuple[Kind, ...]
    total: Counts
    by_cell: dict[MatrixCell, Counts]
    by_class: dict[int, Counts]
    by_answer: dict[int, Counts]
    by_slice: dict[tuple[str, int], Counts]
    by_found: dict[int, Counts]
    is_complete: bool
    has_probabilities: bool


class ExampleRows(Struct, frozen=True, kw_only=True):
    """Example rows are the pool that a page filters, within a budget whatever the input's size.

    Attributes:
        columns: These are the titles of the shown columns.
        mistakes: They are keyed by run.
        disputed: This is the number of labels to check; None unless three runs share their rows.
    """

    rows: tuple[ExampleRow, ...]
    columns: tuple[str, ...]
    mistakes: dict[str, Mistakes]
    disputed: int | None

    def of(self, run: str, kind: Kind, cell: MatrixCell | None = None) -> list[ExampleRow]:
        """List a run's examples of one kind, in one cell or in all, the most confident first."""
        rows = [
            row
            for row in self.rows
            if (answer := row.answers.get(run)) and answer.kind == kind
            if cell in (None, *answer.cells)
        ]
        return sorted(rows, key=lambda row: -(row.answers[run].confidence or 0))

    @property
    def labels_to_check(self) -> list[ExampleRow]:
        """List the disputed examples, first those of which the least sure run is surest."""
        rows = [row for row in self.rows if row.is_disputed]
        return sorted(rows, key=lambda row: -(self.least_confidence(row) or 0))

    def least_confidence(self, row: ExampleRow) -> float | None:
        """Give the lowest probability that a run gives its answer, if every run has one."""
        known = [
            answer.confidence
            for run, answer in row.answers.items()
            if answer.confidence is not None and self.mistakes[run].has_probabilities
        ]
        return min(known) if len(known) == len(row.answers) else None
