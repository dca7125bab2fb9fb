"""Stopping a multi-label reading that is plainly not the one that its files were written for."""

import re

import numpy as np

from classwise.errors import InputError
from classwise.inputs.labels.multi_label import UNANSWERED, SetVocabulary
from classwise.inputs.names import Role, Strength
from classwise.inputs.rows.rivals.reading import check_not_the_truth
from classwise.inputs.rows.rows import Answer, Rows
from classwise.metrics.counts import Codes, Floats, ratio
from classwise.text import listed, percent, quoted

FEW_ROWS = 20  # A model may well get so few rows all right.
COMPARED_LABELS, LEAST_ROWS = 100, 10  # So many labels with so many rows show another order.
MOST_JOINED = 0.02  # This share of a run's labels may be several that were not split.


def examine_sets(rows: Rows, vocabulary: SetVocabulary) -> None:
    """Check each run's reading, on some of the rows."""
    for answer in rows.answers:
        _check_known(answer, vocabulary)
        if (answer.codes == rows.true_codes).all():
            _check_not_a_copy(rows, answer)
        elif not vocabulary.options.label:
            _check_order(rows, answer, vocabulary)


def _check_known(answer: Answer, vocabulary: SetVocabulary) -> None:
    """Stop where most predicted labels are unknown, or many are known ones that were not split."""
    classes, strays = len(vocabulary.classes), vocabulary.strays
    _, labels = vocabulary.sets.opened(answer.codes[answer.codes >= 0])
    rows = np.bincount(labels, minlength=classes)
    unknown = {
        strays[index]: rows[classes + index]
        for index in np.flatnonzero(rows[classes:]).tolist()
        if strays[index] != UNANSWERED
    }
    joined = [text for text in unknown if _joins_labels(text, vocabulary)]
    if sum(unknown[text] for text in joined) > MOST_JOINED * len(labels):
        raise InputError(
            f"{quoted(answer.run)} predicts {quoted(joined[0])}, "
            "which is no label but joins several",
            "--label-separator names what stands between them, the same in every file",
        )
    are_most_unknown = sum(unknown.values()) > max(len(labels) / 2, FEW_ROWS)
    if are_most_unknown or (unknown and not rows[:classes].any()):
        raise InputError(
            f"{quoted(answer.run)} mostly predicts {listed(list(unknown), quoted)}, but the "
            f"labels are {listed(vocabulary.classes, quoted, 5)}",
            "give --label-names a file with each number's label, one a line from 0; or choose "
            "another column with --prediction-column",
        )


def _joins_labels(text: str, vocabulary: SetVocabulary) -> bool:
    splits = (re.split(separator, text) for separator in (r"\s*[,;|/+]\s*", r"\s+"))
    return any(
        len(parts) > 1 and all(vocabulary.find(vocabulary.name(p)) is not None for p in parts)
        for parts in splits
    )


def _check_not_a_copy(rows: Rows, answer: Answer) -> None:
    """Under the truth's own names, a perfect score may be that of the truth against itself."""
    schema = answer.schema
    if schema.strength(Role.PREDICTION) is not Strength.LAST_RESORT:
        return
    check_not_the_truth(schema.table, rows.table)
    if rows.size > FEW_ROWS and (schema.unused or schema.columns(Role.SCORE)):
        raise InputError(
            f"the labels of {quoted(answer.run)} are right in every row, so they may be a copy of "
            "the truth",
            "--prediction-column names the predictions; --prediction-column none makes them from "
            "the scores",
        )


def _check_order(rows: Rows, answer: Answer, vocabulary: SetVocabulary) -> None:
    """Stop where labels that go by number or by place would fit far better in another order."""
    sets, answered = vocabulary.sets, answer.codes >= 0
    support = np.bincount(sets.opened(rows.true_codes)[1], minlength=sets.classes)
    chosen = np.argsort(-support, kind="stable")[:COMPARED_LABELS]
    chosen = chosen[support[chosen] >= LEAST_ROWS]
    if len(chosen) < 2:
        return

    def flags(codes: Codes) -> Floats:
        place = np.full(sets.classes + len(vocabulary.strays), len(chosen))
        place[chosen] = range(len(chosen))
        row, labels = sets.opened(codes[answered])
        found = np.zeros((int(answered.sum()), len(chosen) + 1))
        found[row, place[labels]] = 1
        return np.asarray(found[:, :-1] - found[:, :-1].mean(axis=0))

    true, said = flags(rows.true_codes), flags(answer.codes)
    norms = np.outer(np.linalg.norm(true, axis=0), np.linalg.norm(said, axis=0))
    correlation = np.nan_to_num(ratio(true.T @ said, norms))
    own, best = correlation.diagonal(), correlation.max(axis=1)
    noise = 4 / np.sqrt(len(true))
    is_other = (best > max(0.3, noise)) & (best > 3 * own.clip(0))
    if is_other.sum() >= max(2, len(chosen) / 2) and len(set(correlation[is_other].argmax(1))) > 1:
        worst = int((best - own).argmax())
        meant, given = (vocabulary.classes[chosen[i]] for i in (worst, correlation[worst].argmax()))
        raise InputError(
            f"the labels of {quoted(answer.run)} seem to be in another order: its {quoted(given)} "
            f"goes with the true {quoted(meant)}, and {percent(is_other.mean(), 0)} of the labels "
            "fit another far better than their own",
            "name its columns after their labels, or give --label-names a file with each number's "
            "label; if it is right as it is, declare every label with --label",
        )
