"""Decides the roles of all the tables: the truth, the answers, what a line is, and the ids."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.names import Role
from classwise.inputs.schema import (
    class_scores,
    counts,
    ids,
    long_form,
    models,
    pairing,
    predictions,
    scores,
    truth,
)
from classwise.inputs.schema.by_model import split_by_model
from classwise.inputs.schema.first_line import check_first_lines
from classwise.inputs.schema.profile import Draft, Rule
from classwise.inputs.schema.schema import Schema
from classwise.inputs.schema.settle import check_flags, decide, given_roles, no_column, settle
from classwise.inputs.table.table import Table
from classwise.options import Options

RULES: dict[Role, tuple[Rule, ...]] = {
    Role.WEIGHT: (counts.weights,),
    Role.TRUTH: (truth.named_truth, truth.one_hot_truth, truth.only_labels),
    Role.PREDICTION: (
        predictions.named_labels,
        predictions.models_labels,
        predictions.top_classes,
        predictions.submission,
    ),
    Role.SCORE: (
        scores.family_scores,
        class_scores.array_scores,
        scores.lone_scores,
        scores.class_probability,
        scores.listed_scores,
        scores.models_scores,
    ),
    Role.MODEL: (
        models.partitioned_models,
        models.named_models,
        models.training_stages,
        models.stacked_models,
    ),
    Role.GROUP: (ids.groups,),
    Role.COUNT: (counts.counts,),
}


class Resolution(Struct, frozen=True):
    """The schemas of a review. A table has one for each model that a model column names."""

    runs: list[list[Schema]]
    truth: Schema | None
    vocabulary: Vocabulary


def resolve(
    runs: Sequence[Table],
    truth_file: Table | None,
    options: Options,
    label_names: Mapping[str, str],
) -> Resolution:
    """Decide every table's columns. The truth comes first, as other rules need its classes."""
    check_flags([*runs, *filter(None, [truth_file])], options)
    drafts = _with_truths(runs, truth_file, Vocabulary(options, label_names))
    drafts = _as_multi_label(drafts) or _as_single_label(drafts)
    parts = [_with_lines(draft) for draft in drafts]
    every = [part for own in parts for part in own]
    decided = iter(every if options.no_id else _with_ids(every))
    schemas = [[next(decided).schema for _ in own] for own in parts]
    truth_schema = schemas.pop(0)[0] if truth_file else None
    return Resolution(schemas, truth_schema, drafts[0].vocabulary)


def learn_classes(
    schemas: Sequence[Schema], options: Options, label_names: Mapping[str, str]
) -> Vocabulary:
    """Make the review's vocabulary from these tables' true labels."""
    if options.multi_label:  # Only an engine's counts come here with that.
        raise InputError(
            f"multi-label data needs single rows, and {schemas[0].table.origin} gives only counts",
            "pass a pandas frame, an Arrow table or a file",
        )
    truths = [(schema.table.origin, schema.truth) for schema in schemas if schema.truth]
    vocabulary = Vocabulary(options, label_names, truths)
    if not vocabulary.known:
        raise InputError(
            f"{truths[0][0]} has no rows to score: every true label is empty or ignored"
        )
    return vocabulary


def _decide(draft: Draft, role: Role, *, is_optional: bool = False) -> Draft:
    return decide(draft, role, RULES[role], is_optional=is_optional)


def _with_truths(runs: Sequence[Table], truth_file: Table | None, blank: Vocabulary) -> list[Draft]:
    """Start a draft of each table, the truth file's first, and find the true labels."""

    def start(table: Table, *foreign: Role) -> Draft:
        return _decide(Draft(given_roles(table, blank.options, foreign), blank), Role.WEIGHT)

    if truth_file is None:
        return [_with_truth(start(table)) for table in runs]
    first = start(truth_file, Role.PREDICTION, Role.SCORE)
    first = _with_truth(replace(first, is_truth_file=True))
    return [first, *(replace(start(table, Role.TRUTH), truth_file=first.schema) for table in runs)]


def _with_truth(draft: Draft) -> Draft:
    if not draft.options.multi_label:
        draft = _decide(draft, Role.TRUTH)
    if draft.schema.columns(Role.TRUTH):
        return draft
    from classwise.inputs.schema.multi_label.truth import true_labels

    if draft.options.multi_label:
        draft = decide(draft, Role.TRUTH, [true_labels])
    if not draft.schema.columns(Role.TRUTH):
        truth.check_not_taken(draft)
        hint = truth.ways_to_name_it(draft, may_be_multi_label=any(true_labels(draft)))
        raise no_column(draft.table, "true labels", hint)
    return draft


def _as_multi_label(drafts: list[Draft]) -> list[Draft] | None:
    """Learn the labels and find the answers, if a flag or the truth says that a row has several."""
    if not (drafts[0].options.multi_label or any(map(truth.may_be_lists, drafts))):
        return None
    from classwise.inputs.schema.multi_label.resolve import resolve_label_sets

    return resolve_label_sets(drafts)


def _as_single_label(drafts: list[Draft]) -> list[Draft]:
    """Learn the classes, and find the answers."""
    truths = [draft.schema for draft in drafts if draft.gives_truth]
    vocabulary = learn_classes(truths, drafts[0].options, drafts[0].vocabulary.label_names)
    drafts = [replace(draft, vocabulary=vocabulary) for draft in drafts]
    drafts = [draft if draft.is_truth_file else _with_answers(draft) for draft in drafts]
    check_first_lines([draft.schema for draft in drafts], vocabulary)
    return drafts


def _with_answers(draft: Draft) -> Draft:
    """Decide what the models said: labels, with scores if those are sure; or scores alone."""
    draft = _decide(draft, Role.PREDICTION)
    counts.check_not_a_matrix(draft)
    has_labels = bool(draft.schema.columns(Role.PREDICTION))
    if flagged := draft.schema.candidate(Role.SCORE):
        named = replace(flagged, subjects=scores.flagged_classes(draft, flagged.columns))
        draft = draft.choosing(named if own is flagged else own for own in draft.schema.chosen)
    elif not has_labels or draft.labels:
        draft = _decide(draft, Role.SCORE, is_optional=has_labels)
    if not (draft.schema.columns(Role.PREDICTION) or draft.schema.columns(Role.SCORE)):
        raise no_column(draft.table, "predictions", predictions.ways_to_name_them(draft))
    if draft.truth_file:
        draft = settle(draft, Role.TRUTH, truth.copy_of_truth(draft))
    return settle(draft, Role.PREDICTION, predictions.other_answers(draft))


def _with_lines(draft: Draft) -> list[Draft]:
    """Decide what a line is, or stop where that cannot be read. Give a draft for each model."""
    if draft.is_truth_file:
        return [_decide(draft, Role.GROUP)]
    if not draft.schema.sets:
        long_form.check_long_form(draft)
    for role in (Role.MODEL, Role.GROUP, Role.COUNT):
        draft = _decide(draft, role)
    models.check_pieces(draft)
    counts.check_subtotals(draft)
    return split_by_model(draft)


def _with_ids(drafts: list[Draft]) -> list[Draft]:
    """Decide which columns match the tables' rows, and check them."""
    if not drafts[0].options.id_column:
        proposals = zip(drafts, pairing.propose_ids(drafts), strict=True)
        drafts = [settle(draft, Role.ID, proposed) for draft, proposed in proposals]
    for draft in drafts:
        ids.check_ids(draft)
    if drafts[0].is_truth_file:
        for draft in drafts[1:]:
            pairing.check_not_restarted(drafts[0], draft)
    return drafts
