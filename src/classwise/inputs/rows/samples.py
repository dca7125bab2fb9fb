"""Aligned sheets as the samples of `Predictions`, with codes in report order."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from classwise.errors import InputError
from classwise.inputs.labels import spelling
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.predictions import Note, Run, Sample
from classwise.inputs.rows.overlay import overlay_counted_repeats
from classwise.inputs.sheet import (
    COUNT,
    GROUP,
    SQUARE_SUM,
    WEIGHT,
    WEIGHT_SUM,
    Answer,
    Sheet,
    slice_tag,
)
from classwise.inputs.tables.keys import number
from classwise.metrics.counts import Codes, Totals, look_up, narrow, occurring, sums
from classwise.options import Options
from classwise.text import amount, code, counted, listed, model, quoted

MOST_SLICE_VALUES = 1000
EMPTY_SLICE = "(empty)"


def order_labels(
    sheets: Sequence[Sheet], vocabulary: Vocabulary
) -> tuple[list[str], list[str], Codes]:
    """The classes, the strays, and for each of the vocabulary's codes its place among both."""
    texts, order = vocabulary.texts, vocabulary.declared
    if not order:
        has_rows = np.zeros(vocabulary.known, bool)
        for sheet in sheets:
            has_rows |= occurring(sheet.true_codes, vocabulary.known)
        order = sorted(
            np.flatnonzero(has_rows).tolist(), key=lambda c: spelling.sort_order(texts[c])
        )
    rest = np.delete(np.arange(len(texts)), order)
    strays = [texts[code] for code in rest.tolist()]
    if "" not in strays:
        strays.append("")
    places = np.empty(len(texts) + 1, np.intp)
    places[np.concatenate([order, rest])] = np.arange(len(texts))
    places[-1] = len(order) + strays.index("")  # for NO_ANSWER
    return [texts[code] for code in order], strays, narrow(places, len(texts) + 1)


def make_samples(
    sheets: Sequence[Sheet], places: Codes, baseline: str, options: Options, notes: list[Note]
) -> tuple[list[Sample], dict[str, list[str]]]:
    """The samples, and the values of each slice column."""
    sheets = overlay_counted_repeats(sheets)
    _check_comparable(sheets, options)
    notes += _unpaired(sheets, baseline)
    slices = {name: _slice_codes(sheets, name) for name in options.slice}
    samples = [
        Sample(
            look_up(places, sheet.true_codes),
            _mass(sheet),
            _runs(sheet.answers, places),
            {name: codes[index] for name, (_, codes) in slices.items()},
            _group_codes(sheet, notes),
            _row_namer(sheet),
        )
        for index, sheet in enumerate(sheets)
    ]
    return samples, {name: values for name, (values, _) in slices.items()}


def _mass(sheet: Sheet) -> Totals:
    numbers = sheet.numbers
    mass = Totals.of(sheet.size, numbers.get(COUNT), numbers.get(WEIGHT))
    if WEIGHT_SUM in numbers:
        mass = Totals(numbers[COUNT], numbers[WEIGHT_SUM], numbers[SQUARE_SUM])
    if mass.weighted and not mass.weight.any():
        raise InputError(f"every weight in {sheet.origin} is 0")
    return mass


def _runs(answers: Sequence[Answer], places: Codes) -> dict[str, Run]:
    by_run: dict[str, list[Answer]] = defaultdict(list)
    for answer in answers:
        by_run[answer.run].append(answer)
    return {
        name: Run(
            {answer.repeat: look_up(places, answer.codes) for answer in repeats},
            tuple(answer.scores for answer in repeats if answer.scores),
            repeats[0].threshold,
        )
        for name, repeats in by_run.items()
    }


def _check_comparable(sheets: Sequence[Sheet], options: Options) -> None:
    """Sheets that could not be paired must at least look like one test set."""
    first = sheets[0]
    for sheet in sheets[1:]:
        _check_repeats_together(sheets, sheet)
        for fact in (WEIGHT, GROUP):
            has = [fact in side.numbers or fact in side.tags for side in (first, sheet)]
            if has[0] != has[1] and (fact == WEIGHT or options.group_column):
                rich, poor = (first, sheet) if has[0] else (sheet, first)
                raise InputError(
                    f"{rich.origin} has a {fact} for each row, but {poor.origin} has none"
                )
        if not options.unpaired:
            _check_same_supports(first, sheet)


def _unpaired(sheets: Sequence[Sheet], baseline: str) -> Iterator[Note]:
    paired = {a.run for s in sheets if any(a.run == baseline for a in s.answers) for a in s.answers}
    apart = list(dict.fromkeys(a.run for s in sheets for a in s.answers if a.run not in paired))
    if apart:
        message = (
            f"The rows of {listed(apart, model)} are not matched with those of {model(baseline)}, "
            "so the intervals are wider, and rows fixed and broken are unknown."
        )
        yield Note("unpaired", "The comparison is unpaired.", message)


def _check_repeats_together(sheets: Sequence[Sheet], sheet: Sheet) -> None:
    for answer in (answer for answer in sheet.answers if answer.repeat):
        home = next(s for s in sheets if any(other.run == answer.run for other in s.answers))
        if home is not sheet:
            raise InputError(
                f"the repeats of {quoted(answer.run)} do not cover the same rows: {sheet.origin} "
                f"has other true labels than {home.origin}, or another order",
                "repeats must predict one test set; save ids if their order differs",
            )


def _check_same_supports(first: Sheet, sheet: Sheet) -> None:
    assert first.truth is not None
    texts = first.truth.values
    size = int(max(first.true_codes.max(), sheet.true_codes.max())) + 1
    ours, theirs = (sums(s.true_codes, s.numbers.get(COUNT), size) for s in (first, sheet))
    if (ours != theirs).any():
        differing = int((ours != theirs).argmax())
        raise InputError(
            f"{first.origin} and {sheet.origin} are not one test set: "
            f"they have {amount(ours.sum())} "
            f"and {amount(theirs.sum())} rows, of which {amount(ours[differing])} and "
            f"{amount(theirs[differing])} are {quoted(texts[differing])}",
            "--unpaired scores each on its own rows; with an id column, "
            "--missing drop scores the shared ones",
        )


def _slice_codes(sheets: Sequence[Sheet], name: str) -> tuple[list[str], list[Codes]]:
    for sheet in sheets:
        if slice_tag(name) not in sheet.tags:
            raise InputError(f"{sheet.origin} has no column {quoted(name)}, which --slice names")
    tags = [sheet.tags[slice_tag(name)] for sheet in sheets]
    codes, count = number(np.concatenate([keys.fingerprints for keys in tags]))
    if count > MOST_SLICE_VALUES:
        raise InputError(
            f"the slice column {quoted(name)} has {count:,} values, "
            f"and the limit is {MOST_SLICE_VALUES:,}",
            "bin them into a few ranges or kinds first",
        )
    parts = np.split(codes, np.cumsum([len(keys) for keys in tags])[:-1])
    texts = [""] * count
    for keys, part in zip(tags, parts, strict=True):
        example = np.full(count, -1)
        example[part] = np.arange(len(part))
        found = np.flatnonzero(example >= 0)
        for value, text in zip(found, keys.texts(example[found]), strict=True):
            texts[value] = text or EMPTY_SLICE
    values = sorted(set(texts), key=spelling.sort_order)
    place = {text: index for index, text in enumerate(values)}
    renumbered = narrow([place[text] for text in texts], count)
    return values, [look_up(renumbered, part) for part in parts]


def _group_codes(sheet: Sheet, notes: list[Note]) -> Codes | None:
    if GROUP not in sheet.tags:
        return None
    keys = sheet.tags[GROUP]
    codes, count = keys.numbered
    if blanks := int(keys.empty.sum()):
        codes, count = number(
            np.where(keys.empty, keys.empty.cumsum(dtype=np.uint64), keys.fingerprints)
        )
    if count < 2:
        raise InputError(
            f"all the rows of {sheet.origin} are in one group, and an interval needs at least two",
            "choose another --group-column; --group-column none takes the rows as independent",
        )
    message = (
        f"The rows come from {count:,} groups, and every interval allows for that. "
        + (f"Each of the {counted(blanks, 'row')} with no group is its own. " if blanks else "")
        + f"{code('--group-column none')} takes the rows as independent."
    )
    notes.append(Note("grouped", "Rows are not independent.", message))
    return codes


def _row_namer(sheet: Sheet) -> Callable[[int], str | None] | None:
    if COUNT in sheet.numbers and not sheet.ids:
        return None

    def name(row: int) -> str | None:
        """An id that holds its group's name would give that away."""
        text = sheet.name_row(row)
        group = sheet.tags[GROUP].text(row) if GROUP in sheet.tags and sheet.ids else ""
        return None if group and re.search(rf"(?<!\d){re.escape(group)}(?!\d)", text) else text

    return name
