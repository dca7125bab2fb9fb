"""What the samples of multi-label data need beyond those of classes."""

from collections.abc import Iterator, Sequence

import numpy as np

from classwise.errors import InputError
from classwise.inputs.labels.multi_label import SetVocabulary
from classwise.inputs.names import Role, Strength
from classwise.inputs.predictions import Note
from classwise.inputs.rows.rows import Answer, Rows
from classwise.metrics.counts import Codes, narrow, sums
from classwise.metrics.multi_label.label_sets import LabelSets
from classwise.text import code, folded, label, model

FEW_ROWS = 20  # A model may well get a label right in so few rows.


def order_sets(aligned: Sequence[Rows], vocabulary: SetVocabulary) -> tuple[LabelSets, Codes]:
    """Give all the sets, and each code's place among them. The last is that of no answer."""
    unanswered, sets = vocabulary.unanswered(), vocabulary.sets
    for rows in aligned:
        _check_labelled(rows, sets)
    count = len(sets.sizes)
    return sets, narrow(np.append(np.arange(count), unanswered), count)


def label_notes(aligned: Sequence[Rows], vocabulary: SetVocabulary) -> Iterator[Note]:
    """Say what was decided about the labels, and warn of those that may be features."""
    yield from vocabulary.notes
    for rows in aligned:
        for answer in rows.answers:
            if flawless := _flawless_labels(rows, answer, vocabulary):
                message = (
                    f"{model(answer.run)} equals the truth in every row of "
                    f"{folded(flawless, label)}. If that is a feature and no label, give "
                    f"{code('--ignore-label')}."
                )
                title = "A label may be a feature."
                yield Note("flawless-label", title, message, answer.run, grave=True)


def _check_labelled(rows: Rows, sets: LabelSets) -> None:
    weight = rows.numbers.get(Role.WEIGHT, np.ones(rows.size))
    if weight.any() and not weight @ sets.sizes[rows.true_codes]:
        raise InputError(f"{rows.origin} has no true label in any row that is scored")


def _flawless_labels(rows: Rows, answer: Answer, vocabulary: SetVocabulary) -> list[str]:
    """List the columns in which a run never differs from the truth, as a shared feature would."""
    found, sets = answer.schema.candidate(Role.PREDICTION), vocabulary.sets
    has_bare_names = found and found.is_by_label and found.strength is Strength.LAST_RESORT
    if not has_bare_names or not any(answer.schema.table.names) or vocabulary.options.label:
        return []
    answered = answer.codes >= 0
    pairs = sets.overlay([rows.true_codes[answered], answer.codes[answered]])
    is_true, is_said = pairs.has
    support = sums(pairs.label, is_true, sets.classes)[: sets.classes]
    wrong = sums(pairs.label, is_true != is_said, sets.classes)[: sets.classes]
    is_flawless = (wrong == 0) & (support > FEW_ROWS) & wrong.any()
    return [vocabulary.classes[index] for index in np.flatnonzero(is_flawless).tolist()]
