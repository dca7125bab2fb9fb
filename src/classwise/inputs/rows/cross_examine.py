"""Stopping a reading that scores near chance, where a plausible rival scores far higher.

A reading is never chosen by its score: the rival is only named, with its flags.
"""

import numpy as np
from msgspec import Struct

from classwise.errors import InputError
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.names import Role, Strength
from classwise.inputs.rows.rivals import classes, columns
from classwise.inputs.rows.rivals.reading import Rival, RunReading, check_not_the_truth
from classwise.inputs.rows.rows import Rows
from classwise.inputs.schema.profile import ColumnProfile
from classwise.inputs.schema.schema import Schema
from classwise.inputs.table import spelling
from classwise.metrics.counts import Codes, Floats, sums
from classwise.metrics.labels.confusion import mean_recall
from classwise.text import listed, percent, quoted

MOST_ROWS = 20_000  # So many, evenly spread, show any gap that is worth a stop.
FEW_ROWS = 20  # A model may well get so few rows all right.
MOST_UNREAD = 0.05  # This share of a run's rows may name a class without being read as it.
FAR = 0.2  # A rival must gain this much skill, and at least double it.
POOR = 0.5  # Under this skill, a reading is set against all of these rules' rivals.
RULES = [
    classes.renumbered,
    classes.percentages,
    columns.counted,
    classes.other_positive,
    classes.reordered_scores,
    classes.traded_scores,
    columns.other_predictions,
    columns.highest_scores,
    columns.submitted_labels,
    columns.other_truths,
    columns.by_position,
]

_AS_A_LIST = "if a row may have several labels, give --multi-label"
_BY_EXTRACTING = (
    "--extract first or --extract last takes the first or last class that an answer names, and "
    "--extract 'ANSWER: (\\w+)' a pattern's group; --extract none counts them as mistakes"
)


class Skill(Struct, frozen=True):
    """Balanced accuracy; the same with chance at 0; and how far luck could move the latter."""

    score: float
    above_chance: float
    noise: float


def cross_examine(rows: Rows, truth_file: Schema | None, vocabulary: Vocabulary) -> None:
    """Set each run's reading against its rivals."""
    if rows.size > MOST_ROWS:
        rows = rows.take(np.linspace(0, rows.size - 1, MOST_ROWS).astype(np.intp))
    if sets := rows.answers[0].schema.sets:
        from classwise.inputs.rows.multi_label.examine import examine_sets

        examine_sets(rows, sets)
        return
    for answer in rows.answers:
        _examine(RunReading(rows, answer, truth_file or answer.schema, vocabulary))


def _examine(reading: RunReading) -> None:
    rows, answer, options = reading.rows, reading.answer, reading.vocabulary.options
    has_strays = answer.codes.max() >= reading.vocabulary.known
    if has_strays and options.extract is None and options.match != "exact":
        _check_not_free_text(reading)
    if answer.schema.is_as_logged:
        return  # The tool has said what each column is, and a model may well fail every row.
    own = _skill(rows.true_codes, answer.codes, reading.counts)
    if own.above_chance < POOR:
        rules = RULES
    elif has_strays:
        rules = [classes.renumbered, classes.traded_scores]
    else:
        rules = [classes.traded_scores]
    for rival in (rival for rule in rules for rival in rule(reading)):
        if _is_worth_a_stop(reading, rival):
            other = _skill(rival.truth, rival.predicted, rival.counts)
            raise InputError(
                f"{quoted(answer.run)} scores {percent(own.score)} as read, but would score "
                f"{percent(other.score)} if {rival.condition}",
                rival.remedy,
            )
    if own.score == 1:
        _check_not_a_copy(reading)
    if has_strays:
        _check_same_kind(reading)


def _is_worth_a_stop(reading: RunReading, rival: Rival) -> bool:
    """Unless it is evident, a rival must be far above both the reading and chance."""
    own = _skill(reading.rows.true_codes, reading.answer.codes, reading.counts * rival.among)
    other = _skill(rival.truth, rival.predicted, rival.counts * rival.among)
    gain = other.above_chance - own.above_chance
    if rival.is_evident:
        return gain > 0
    return min(gain, other.above_chance) > max(FAR, own.above_chance, own.noise, other.noise)


def _skill(truth: Codes, predicted: Codes, counts: Floats) -> Skill:
    support, right = sums(truth, counts, 0), sums(truth, counts * (truth == predicted), 0)
    score, present = mean_recall(right, support), int((support > 0).sum())
    if present < 2:
        return Skill(score, np.nan, np.nan)
    error = np.sqrt((1 / support[support > 0]).sum() / 2) / (present - 1)
    return Skill(score, round((score * present - 1) / (present - 1), 12), 2 * float(error))


def _check_not_a_copy(reading: RunReading) -> None:
    """Under weak names, a perfect score may be that of a column against its own copy."""
    schema, run = reading.answer.schema, quoted(reading.answer.run)
    if schema.strength(Role.PREDICTION) is Strength.LAST_RESORT:
        check_not_the_truth(schema.table, reading.truth_schema.table)
        others = reading.other_columns(Role.PREDICTION)
        likeliest = next(filter(_looks_like_answers, others), None)
        if others and (likeliest or reading.rows.size > FEW_ROWS):
            raise InputError(
                f"the labels of {run} are right in every row, so they may be a copy of the truth",
                schema.either(Role.PREDICTION, (likeliest or others[0]).index),
            )
    for rival in columns.other_truths(reading):
        other = _skill(rival.truth, rival.predicted, rival.counts)
        if max(FAR, other.noise) < other.above_chance < 1:
            raise InputError(
                f"{run} is right in every row, but not if {rival.condition}", rival.remedy
            )


def _looks_like_answers(column: ColumnProfile) -> bool:
    is_list = str(column.top.data[0].as_py()).startswith("[")
    return column.class_share >= 0.5 or column.top.has_fractions or is_list


def _check_not_free_text(reading: RunReading) -> None:
    """Stop where many invalid answers name a class. Whether they mean it is the user's to say."""
    rows, vocabulary, schema = reading.rows, reading.vocabulary, reading.answer.schema
    is_marked = schema.is_as_logged and schema.table.log and schema.table.log.marks
    codes, counts = reading.answer.codes, reading.counts
    limit, found = MOST_UNREAD * counts.sum(), 0
    strays = np.flatnonzero(codes >= vocabulary.known)
    if counts[strays].sum() <= limit:
        return
    for row in strays.tolist():
        text = vocabulary.texts[codes[row]]
        if not vocabulary.extractor.names_a_class(text):
            continue
        named = [vocabulary.extractor.extract(text, how) for how in ("first", "last")]
        # A tool that marked the answers has read them, so only those that it missed count.
        is_missed = not is_marked or vocabulary.texts[rows.true_codes[row]] in named
        if is_missed:
            found += counts[row]
        if found > limit:
            raise InputError(
                f"over {MOST_UNREAD:.0%} of the answers of {quoted(reading.answer.run)} are no "
                f"class, but name one, as {quoted(text)} does",
                f"{_AS_A_LIST}; {_BY_EXTRACTING}" if text.startswith("[") else _BY_EXTRACTING,
            )


def _check_same_kind(reading: RunReading) -> None:
    """Numbers for named classes, or names for numbered ones, cannot be scored at all."""
    vocabulary, predicted = reading.vocabulary, reading.predicted
    is_class = reading.renamed({}) >= 0
    # Of two classes, 1 may be yes; of more, numbers need names.
    are_named = vocabulary.known > 2 and not any(map(spelling.is_number, vocabulary.true_labels))
    are_numbers = are_named and not is_class.all() and reading.are_numbers.mean() > 0.5
    if are_numbers or (vocabulary.known > 1 and not is_class.any()):
        is_pattern = "(" in (vocabulary.options.extract or "")
        raise InputError(
            f"{quoted(reading.answer.run)} predicts {listed(predicted.values, quoted, 5)}, but the "
            f"classes are {listed(vocabulary.true_labels, quoted, 5)}",
            "the pattern of --extract finds no class in them"
            if is_pattern
            else "give --label-names a file with each number's class, one a line from 0; or choose "
            "another column with --prediction-column",
        )
