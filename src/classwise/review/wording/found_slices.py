"""Words what the search for slices found, twice: in full, and without cells for the comment."""

from collections.abc import Iterator, Sequence

from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Finding
from classwise.review.results.slices import Condition, FoundSlice
from classwise.text import cell, code, counted, difference, folded, model, percent, signed

EMPTY = "(empty)"


def slices_fell(evaluation: Evaluation) -> Iterator[Finding]:
    """Warn of each found slice in which a candidate's change is worse than elsewhere."""
    for place, found in enumerate(evaluation.search.found if evaluation.search else ()):
        if found.against:
            fell = found.inside < 0
            yield Finding(
                code="found-slice-fell",
                severity="warning" if fell else "note",
                title=f"The search found a slice that {'got worse' if fell else 'gained less'}.",
                message=_change(evaluation, found, is_public=True),
                unabridged=_change(evaluation, found, is_public=False),
                model=found.model,
                rows=("found", place),
            )


def slices_weak(evaluation: Evaluation) -> Iterator[Finding]:
    """Warn of each run's weak slices, but not again of those in which it fell."""
    every = evaluation.search.found if evaluation.search else ()
    kinds = list(map(_columns, every))
    for name in evaluation.models:
        fallen = [_columns(own) for own in every if own.model == name and own.against]
        if places := [
            i for i, own in enumerate(every) if own.model == name and kinds[i] not in fallen
        ]:
            weak = [every[place] for place in places]
            yield Finding(
                code="found-slice-weak",
                severity="warning",
                title="The search found a slice with many more mistakes.",
                message=_weakness(evaluation, weak, is_public=True),
                unabridged=_weakness(evaluation, weak, is_public=False),
                model=name,
                subjects=frozenset(kinds.index(kinds[place]) for place in places),
                rows=("found", places[0]),
            )


def slice_search(evaluation: Evaluation) -> Iterator[Finding]:
    """Note what the search tried, and whether it found nothing."""
    if (search := evaluation.search) is None:
        return
    title = "The search found no slice that stands out."
    message = "No unused column divides the rows into slices that are large enough."
    if search.columns:
        message = (
            f"It tried {counted(search.conditions, 'condition')} on "
            f"{folded(search.columns, code)}, alone and the likeliest in pairs."
        )
    if search.found:
        has_fall = any(own.against for own in search.found)
        is_compared = any(own.paired for own in evaluation.comparisons.values())
        title = "A found slice's gap may be smaller on new rows, as it was picked for being large."
        if is_compared and not has_fall:
            title = "The search found no slice in which a change stands out."
    if search.left_out:
        message += (
            f" It left out {folded(search.left_out, code)}, which may derive from the truth or "
            f"the runs' answers; {code('--slice')} puts a column in."
        )
    if evaluation.test_set.weighted:
        message += " It counts every row the same, whatever its weight."
    yield Finding(code="slice-search", severity="note", title=title, message=message)


def describe(conditions: Sequence[Condition], *, is_public: bool = False) -> str:
    """Word conditions as what follows "rows where". In public, only named slices have values."""
    return " and ".join(dict.fromkeys(_condition(own, is_public) for own in conditions))


def _condition(condition: Condition, is_public: bool) -> str:
    column, operator, value = code(condition.column), condition.operator, condition.value
    is_hidden = is_public and not condition.is_public
    if operator == "has word":
        return f"{column} has {'a certain word' if is_hidden else f'the word {cell(value)}'}"
    if operator == "=":
        return f"{column} {'has a certain value' if is_hidden else f'is {cell(value or EMPTY)}'}"
    subject = f"the length of {column}" if operator.startswith("length") else column
    if is_hidden:
        return f"{subject} is in a certain range"
    return (
        f"{subject} is {'over' if operator.endswith('>') else 'at most'} {cell(f'{value:,.15g}')}"
    )


def _change(evaluation: Evaluation, found: FoundSlice, *, is_public: bool) -> str:
    verb = "loses" if found.inside < 0 else "gains"
    plural, accuracy = evaluation.kind.plural, evaluation.metrics["accuracy"].in_a_sentence
    mix = f" ({signed(found.expected)} for such {plural})" if _has_own_mix(found) else ""
    where = describe(found.conditions, is_public=is_public)
    return (
        f"On the {counted(found.rows, 'row')} where {where}, "
        f"{model(found.model)} {verb} {difference(found.inside)} points of {accuracy}, against "
        f"a change of {signed(found.elsewhere)} elsewhere{mix}. "
        f"They hold {found.mistakes:,} of its {counted(found.all_mistakes, 'broken row')}."
    )


def _weakness(evaluation: Evaluation, slices: list[FoundSlice], *, is_public: bool) -> str:
    first, *others = slices
    plural = evaluation.kind.plural
    mix = f" ({percent(first.expected)} for such {plural})" if _has_own_mix(first) else ""
    places = [
        f"where {describe(own.conditions, is_public=is_public)} "
        f"({percent(own.inside)} of {counted(own.rows, 'row')})"
        for own in others
    ]
    return (
        f"{model(first.model)} is wrong on {percent(first.inside)} of the "
        f"{counted(first.rows, 'row')} where {describe(first.conditions, is_public=is_public)}, "
        f"against {percent(first.elsewhere)} elsewhere{mix}."
    ) + (f" It is also weak {folded(places, most=1)}." if others else "")


def _has_own_mix(found: FoundSlice) -> bool:
    """Tell whether the gap would mislead, as a slice's classes explain much of it or hide it."""
    gap, explained = found.inside - found.elsewhere, found.expected - found.elsewhere
    return abs(explained) > abs(gap) / 2


def _columns(found: FoundSlice) -> set[str]:
    return {condition.column for condition in found.conditions}
