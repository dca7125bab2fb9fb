"""Labels that would be read without complaint, and give a wrong number."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from classwise.errors import InputError
from classwise.inputs.columns.lookalikes import NAME_THE_COLUMN
from classwise.inputs.formats.header import LONE_ZERO
from classwise.inputs.labels import spelling
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.sheet import COUNT, Answer, Sheet
from classwise.inputs.tables.column import Labels
from classwise.metrics.counts import Codes, distinct, sums
from classwise.text import listed, quoted

RENUMBERINGS: dict[str, Callable[[int], int]] = {
    "are 1 too low": lambda number: number + 1,
    "are 1 too high": lambda number: number - 1,
    "have 0 and -1 the other way round": lambda number: {0: -1, -1: 0}.get(number, number),
}
NAME_THEM = "give --label-names a file with each predicted number's class, one a line from 0"


def check_headers(sheets: Sequence[Sheet]) -> None:
    """A first line that was taken as data must be a number, or a label that is seen elsewhere."""
    doubtful = [sheet for sheet in sheets if sheet.header_doubt]
    if not doubtful:
        return
    hint = "say which with --header or --no-header"
    if all(sheet.header_doubt == LONE_ZERO for sheet in sheets):
        raise InputError(
            f"{sheets[0].origin} starts with 0, which may be a label or pandas' name for a column",
            hint,
        )
    seen = {
        spelling.key(labels.values[code])
        for sheet in sheets
        for labels in _label_columns(sheet)
        for code in np.flatnonzero(np.bincount(labels.codes[bool(sheet.header_doubt) :])).tolist()
    }
    for sheet in doubtful:
        for first in (labels.values[labels.codes[0]] for labels in _label_columns(sheet)):
            key = spelling.key(first)
            if (
                key
                and key not in seen
                and not (spelling.is_number(key) or spelling.is_missing(key))
            ):
                raise InputError(
                    f"{sheet.origin} starts with {quoted(first)}, which may be a label or a header",
                    hint,
                )


def check_filler(sheets: Sequence[Sheet], vocabulary: Vocabulary) -> None:
    """A true label such as -100, NA or Weka's 1:? that nothing predicts is padding, not a class."""
    if vocabulary.options.match != "auto" or vocabulary.declared:
        return
    minus_one_is_odd = vocabulary.find("0") is not None or vocabulary.known == 1
    for code, text in enumerate(vocabulary.texts[: vocabulary.known]):
        key = spelling.key(text)
        is_filler = (
            key == "-100"
            or spelling.is_missing(re.sub(r"^\d+:", "", key))
            or (key == "-1" and minus_one_is_odd)
        )
        if is_filler and not any((a.codes == code).any() for s in sheets for a in s.answers):
            origin = next(
                (s for s in sheets if s.truth and (s.truth.codes == code).any()), sheets[0]
            ).origin
            raise InputError(
                f"{origin} has the true label {quoted(text)}, which no run predicts and which "
                "looks like filler",
                f"--ignore-label {quoted(text)} leaves those rows out; "
                "--match loose keeps it as a class",
            )


def check_predictions(sheet: Sheet, answer: Answer, vocabulary: Vocabulary) -> None:
    """Predictions on another scale than the truth: names for numbers, or counted from elsewhere."""
    known, texts = vocabulary.known, vocabulary.texts
    if answer.rival and np.array_equal(answer.codes, sheet.true_codes):
        raise InputError(
            f"the labels of {quoted(answer.run)} are right in every row, "
            f"so they may be a copy of the truth, and {quoted(answer.rival)} the prediction",
            NAME_THE_COLUMN,
        )
    if answer.codes.max() < known:
        return
    answered = answer.codes >= 0
    cell, (true, predicted) = distinct(
        [sheet.true_codes[answered], answer.codes[answered]], [known, len(texts)]
    )
    used = np.unique(predicted)
    run, classes = quoted(answer.run), listed(vocabulary.true_labels, quoted, 5)
    examples = listed(used.tolist(), lambda code: quoted(texts[code]), 5)
    if used[0] >= known and known > 1:
        raise InputError(
            f"no prediction of {run} is a true class: it has {examples}, "
            f"and the classes are {classes}",
            "--label-names names numbered classes; --prediction-column chooses another column",
        )

    numbers = _whole_numbers(used, texts)
    if not any(code >= known for code in numbers):
        return
    if not any(map(spelling.is_number, texts[:known])) and known > 2:  # 1 is not "yes" here
        raise InputError(f"{run} predicts {examples}, but the classes are {classes}", NAME_THEM)
    rows = sums(cell, sheet.numbers[COUNT][answered] if COUNT in sheet.numbers else None, len(true))
    for fault, renumber in RENUMBERINGS.items():
        mended = {code: vocabulary.find(str(renumber(number))) for code, number in numbers.items()}
        if None not in mended.values():
            right = true == [mended.get(code, -1) for code in predicted.tolist()]
            if rows[right].sum() > rows[true == predicted].sum():
                raise InputError(
                    f"the predictions of {run} ({examples}) look as if they "
                    f"{fault} for the classes {classes}",
                    f"{NAME_THEM}; to score them as they stand, declare every class with --label",
                )


def _whole_numbers(used: Codes, texts: list[str]) -> dict[int, int]:
    """Each predicted code's number, if every prediction that is filled in is one."""
    numbers = {}
    for code in used.tolist():
        key = spelling.key(texts[code])
        if key.removeprefix("-").isdecimal() and len(key) < 19:
            numbers[code] = int(key)
        elif key and not spelling.is_missing(key):
            return {}
    return numbers


def _label_columns(sheet: Sheet) -> Iterator[Labels]:
    yield from filter(None, [sheet.truth, *(answer.labels for answer in sheet.answers)])
