"""A class needs evidence: a filler, a footer or a null must not pass for one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from classwise.errors import InputError
from classwise.inputs.labels.vocabulary import EMPTY, Vocabulary
from classwise.inputs.readers.header import NEVER_LABELS
from classwise.inputs.rows.rows import Rows
from classwise.inputs.table import spelling
from classwise.text import quoted

FEW_ROWS, EDGE_LINES = 3, 20
# A tool may write one of these in every cell of a line, under the header or at the end.
_TOTAL_OR_TYPE = {"total", "sum", "mean", "end", "eof"}
_TOTAL_OR_TYPE |= {"string", "str", "text", "varchar", "object", "discrete", "int", "int64"}
_MARKUP = r"[\x00-\x1f]|</\w+>"
MOSTLY = 0.8  # With this share of the rows, numbers are the rule and a word the exception.


def check_classes(runs: Sequence[Rows], truth: Rows | None, vocabulary: Vocabulary) -> None:
    """Stop for a true label that no run predicts, and that is unlike the others."""
    if vocabulary.options.match != "auto" or vocabulary.declared or vocabulary.options.multi_label:
        return
    _check_null_words(runs, vocabulary)
    _check_filled_down(truth or runs[0], vocabulary)
    answers = [answer.codes for rows in runs for answer in rows.answers]
    odd_labels = list(_odd_labels(truth or runs[0], vocabulary))
    for rows in [truth] if truth else runs:
        edges = [] if rows.table.log else _edges(rows, vocabulary)  # A log has no footer.
        odd = {}
        for code, looks in odd_labels + edges:
            is_predicted = any((codes == code).any() for codes in answers)
            if (rows.true_codes == code).any() and not is_predicted:
                odd[vocabulary.texts[code]] = looks
        odd |= dict.fromkeys(_totals_or_types(rows, vocabulary), "a line of totals or of types")
        if odd:
            first, flags = next(iter(odd)), [f"--ignore-label {quoted(text)}" for text in odd]
            raise InputError(
                f"{rows.origin} has the true label {quoted(first)}, which looks like {odd[first]}",
                f"{' '.join(flags[:EDGE_LINES])} leaves those rows out; "
                "--match loose keeps it as a class",
            )


def _odd_labels(rows: Rows, vocabulary: Vocabulary) -> Iterator[tuple[int, str]]:
    texts = vocabulary.texts[: vocabulary.known]
    fillers = {"-100", '"'}  # A lone quote is a ditto mark.
    if vocabulary.find("0") is not None or len(texts) == 1:
        fillers.add("-1")
    numbers = {t for t in texts if spelling.is_number(t) or t.lower() in ("true", "false")}

    def is_rare(text: str) -> bool:
        return vocabulary.support[text] <= max(FEW_ROWS, vocabulary.support.total() / 100)

    # Columns of scores may be named after the classes.
    headings = () if any(answer.scores for answer in rows.answers) else rows.table.names
    lines = vocabulary.support if 0 < len(numbers) < len(texts) else Counter()
    are_numbers = sum(lines[text] for text in numbers) > MOSTLY * lines.total()
    for code, text in enumerate(texts):
        key = spelling.key(text)
        # Weka writes a missing label as 1:?.
        if key in fillers or spelling.is_missing(key.lstrip("0123456789").removeprefix(":")):
            yield code, "filler"
        elif are_numbers and text not in numbers and is_rare(text):
            yield code, "a word among numbers"
        elif re.search(_MARKUP, text) and is_rare(text):
            yield code, "a label with markup or control characters in it"
        elif (text in headings or text in NEVER_LABELS) and is_rare(text):
            yield code, "a column's name"


def _edges(rows: Rows, vocabulary: Vocabulary) -> list[tuple[int, str]]:
    """Find the labels that occur only at the top or the end, beside no predicted class."""
    places = range(rows.size)
    footers = _only_before_a_class(rows, places[:-EDGE_LINES:-1], vocabulary)
    headers = _only_before_a_class(rows, places[:2], vocabulary) if rows.size > EDGE_LINES else []
    words = [code for code in headers if not spelling.is_number(vocabulary.texts[code])]
    return [(code, "a footer") for code in footers] + [(code, "a second header") for code in words]


def _only_before_a_class(rows: Rows, places: range, vocabulary: Vocabulary) -> list[int]:
    """Go through these rows until every run predicts a class, and give the labels met only so."""
    truth, passed = rows.true_codes, list[int]()
    for row in (row for row in places if truth[row] >= 0):
        if all(answer.codes[row] < vocabulary.known for answer in rows.answers):
            return [code for code in passed if (truth == code).sum() == passed.count(code)]
        passed.append(int(truth[row]))
    return []


def _totals_or_types(rows: Rows, vocabulary: Vocabulary) -> Iterator[str]:
    """Such a line predicts itself rightly, so only its word and its place give it away."""
    if rows.size <= EDGE_LINES:
        return
    for code in rows.true_codes[[0, -1]].tolist():
        text = vocabulary.spell(code)
        if text.lower() in _TOTAL_OR_TYPE and (rows.true_codes == code).sum() == 1:
            yield text


def _check_filled_down(rows: Rows, vocabulary: Vocabulary) -> None:
    """A pivot table, or a sheet with merged cells, saves each label on its first row alone."""
    top = rows.true_codes[:EDGE_LINES]
    has_gaps = top[0] >= 0 and (top == EMPTY).any() and rows.size >= 2 * vocabulary.known > 2
    if has_gaps and set(vocabulary.support.values()) == {1}:
        blocks = np.diff([*np.flatnonzero(rows.true_codes != EMPTY), rows.size])
        if 2 * (blocks > 1).sum() > len(blocks):
            raise InputError(
                f"{rows.origin} has each true label once, with empty cells under it",
                "if those cells mean the label above, fill it down; if those rows have no label, "
                "--match loose leaves them out",
            )


def _check_null_words(runs: Sequence[Rows], vocabulary: Vocabulary) -> None:
    """Among numbers, None is no label; but one that a model predicts rightly may well be."""
    for word, rows in product(sorted(vocabulary.null_words & set(vocabulary.texts)), runs):
        # Before the join, a run's rows need not be those of the truth file.
        is_null = True if rows.truth is None else rows.truth == EMPTY
        if any((is_null & (a.codes == vocabulary.code(word))).sum() > 1 for a in rows.answers):
            flags = [f"--label {text}" for text in [*vocabulary.true_labels, word]]
            declare = "--label for every class" if flags[20:] else " ".join(flags)
            raise InputError(
                f"{rows.origin} has {quoted(word)} as both truth and prediction among numbers, "
                "so it may be a class or mean no label",
                f"if it is a class, give {declare}; if not, --ignore-label {quoted(word)}",
            )
