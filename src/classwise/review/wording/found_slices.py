"""Words what the search for slices found, twice: in full, and without cells for the comment."""

from collections.abc import Sequence

from classwise.inputs.predictions import EMPTY_SLICE
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.slices import Condition, FoundSlice
from classwise.text import cell, code, counted, difference, folded, model, percent, signed


def describe(conditions: Sequence[Condition], *, is_public: bool = False) -> str:
    """Word conditions as what follows "rows where". In public, only named slices have values."""
    return " and ".join(dict.fromkeys(_condition(own, is_public) for own in conditions))


def _condition(condition: Condition, is_public: bool) -> str:
    column, operator, value = code(condition.column), condition.operator, condition.value
    is_hidden = is_public and not condition.is_public
    if operator == "has character":  # These come from a fixed list, and so are never private.
        return f"{column} has " + (
            f"the character {cell(value)}" if len(str(value)) == 1 else f"{value}"
        )
    if operator == "has word":
        return f"{column} has " + ("a certain word" if is_hidden else f"the word {cell(value)}")
    if operator == "=":
        return f"{column} " + (
            "has a certain value" if is_hidden else f"is {cell(value or EMPTY_SLICE)}"
        )
    subject = f"the length of {column}" if operator.startswith("length") else column
    if is_hidden:
        return f"{subject} is in a certain range"
    side, bound = "over" if operator.endswith(">") else "at most", f"{value:,.15g}"
    return f"{subject} is {side} {cell(bound)}"


def word_change(evaluation: Evaluation, found: FoundSlice, *, is_public: bool) -> str:
    """Set a candidate's change in a found slice against its change elsewhere."""
    verb = "loses" if found.inside < 0 else "gains"
    accuracy = evaluation.metrics["accuracy"].in_a_sentence
    mix = _own_mix(evaluation, found, signed(found.expected))
    where = describe(found.conditions, is_public=is_public)
    return (
        f"On the {counted(found.rows, 'row')} where {where}, "
        f"{model(found.model)} {verb} {difference(found.inside)} points of {accuracy}, against "
        f"a change of {signed(found.elsewhere)} elsewhere.{mix} "
        f"The slice holds {found.mistakes:,} of its {counted(found.all_mistakes, 'broken row')}."
    )


def word_weakness(evaluation: Evaluation, slices: list[FoundSlice], *, is_public: bool) -> str:
    """Set a run's mistakes in its weakest slice against those elsewhere, and name the others."""
    first, *others = slices
    mix = _own_mix(evaluation, first, percent(first.expected))
    places = [
        f"where {describe(own.conditions, is_public=is_public)} "
        f"({percent(own.inside)} of {counted(own.rows, 'row')})"
        for own in others
    ]
    return (
        f"{model(first.model)} is wrong on {percent(first.inside)} of the "
        f"{counted(first.rows, 'row')} where {describe(first.conditions, is_public=is_public)}, "
        f"against {percent(first.elsewhere)} elsewhere.{mix}"
    ) + (f" It is also weak {folded(places, most=1)}." if others else "")


def _own_mix(evaluation: Evaluation, found: FoundSlice, expected: str) -> str:
    """Add a sentence if the gap would mislead, as the slice's classes explain it or hide it."""
    gap, explained = found.inside - found.elsewhere, found.expected - found.elsewhere
    if abs(explained) <= abs(gap) / 2:
        return ""
    return f" The slice's mix of {evaluation.kind.plural} alone would give {expected}."
