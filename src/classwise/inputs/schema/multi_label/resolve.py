"""Decides what each multi-label run said, and which labels are scored."""

import shlex
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.labels.multi_label import SetVocabulary, tags_of
from classwise.inputs.names import Role
from classwise.inputs.predictions import Note
from classwise.inputs.schema.first_line import HINT, label_or_header
from classwise.inputs.schema.multi_label import answers, truth
from classwise.inputs.schema.profile import Draft
from classwise.inputs.schema.schema import Schema
from classwise.inputs.schema.settle import decide, no_column, settle
from classwise.inputs.table import spelling
from classwise.options import Options, flag
from classwise.text import code, folded, label, listed, quoted

NEEDS_ONE_CLASS = ("costs", "prevalence", "matrix", "positive", "extract")
PREDICTION_RULES = (answers.listed_answers, answers.flagged_answers, answers.submitted_tags)


def resolve_label_sets(drafts: list[Draft]) -> list[Draft] | None:
    """Learn the labels, and find each run's answers; None if a row has one class after all."""
    options, label_names = drafts[0].options, drafts[0].vocabulary.label_names
    truths = [draft for draft in drafts if draft.gives_truth]
    if not (options.multi_label or any(map(truth.has_lists, truths))):
        return None
    _check_options(options)
    columns = [(draft.table, draft.schema.columns(Role.TRUTH)) for draft in truths]
    sets = SetVocabulary(options, label_names, columns)
    drafts = [replace(d, vocabulary=sets, schema=replace(d.schema, sets=sets)) for d in drafts]
    drafts = [draft if draft.is_truth_file else _with_answers(draft) for draft in drafts]
    _choose_labels(sets, [draft for draft in drafts if not draft.is_truth_file])
    for draft in drafts:
        if draft.table.may_have_header:
            _check_first_line(draft.schema, sets.options)
    return drafts


def _check_options(options: Options) -> None:
    for name in filter(options.is_given, NEEDS_ONE_CLASS):
        raise InputError(
            f"{flag(name)} needs one class a row, and this is multi-label data",
            "leave it out, or review one label by itself as two classes",
        )


def _with_answers(draft: Draft) -> Draft:
    draft = draft.choosing(answers.named_by_flag(draft, own) for own in draft.schema.chosen)
    draft = decide(draft, Role.PREDICTION, PREDICTION_RULES)
    has_labels = bool(draft.schema.columns(Role.PREDICTION))
    draft = decide(draft, Role.SCORE, [answers.label_scores], is_optional=has_labels)
    if not (has_labels or draft.schema.columns(Role.SCORE)):
        hint = (
            "name it with --prediction-column; a column for each label is named as in pred_LABEL, "
            "and --label-names names a truth's numbers"
        )
        raise no_column(draft.table, "predictions", hint)
    _check_not_tokens(draft)
    return settle(draft, Role.TRUTH, truth.copy_of_truth(draft)) if draft.truth_file else draft


def _check_not_tokens(draft: Draft) -> None:
    """Stop where the truth repeats its tags, and a run gives just as many for every row."""
    schema, found = draft.truth_file or draft.schema, draft.schema.candidate(Role.PREDICTION)
    [index, *others] = schema.columns(Role.TRUTH)
    if others or not found or found.is_by_label:
        return
    if not answers.lists_labels(draft.profile(found.columns[0])):
        return
    true = tags_of(schema.table[index], draft.options)
    said = tags_of(draft.table[found.columns[0]], draft.options)
    ours, theirs = (np.bincount(own.sizes[own.cell]) for own in (true, said))
    if np.array_equal(ours, theirs) and true.indicators() is None and true.repeats:
        raise InputError(
            f"{draft.table.origin} seems to have a tag for each token, as its lists are as long "
            "as the truth's, which repeat their tags: token-level data is not supported",
            "give one row for each token",
        )


def _choose_labels(vocabulary: SetVocabulary, runs: Sequence[Draft]) -> None:
    """Score only the labels that the runs have columns for, which must be the same in each."""
    schema, declared = runs[0].truth_file or runs[0].schema, vocabulary.options.label
    sliced = {schema.table.names[index] for index in schema.columns(Role.SLICE)}
    wanted, covered = vocabulary.classes, dict[str, set[str]]()
    for run in runs:
        found = run.schema.answers
        if found and found.is_by_label:
            covered[run.table.origin] = set(found.subjects)
        else:
            covered[run.table.origin] = set(wanted) - sliced
    in_any_run = set[str]().union(*covered.values())
    scored = [text for text in wanted if declared or text in in_any_run]
    for origin, own in covered.items():
        if lacking := [text for text in scored if text not in own]:
            flags = " ".join(f"--ignore-label {shlex.quote(text)}" for text in lacking[:20])
            raise InputError(
                f"{origin} has no column for {listed(lacking, quoted)}, which "
                f"{'--label names' if declared else 'another run is scored on'}",
                f"add it; or give {flags}, which scores no run on it",
            )
    if left := sorted(set(wanted) - set(scored) - sliced):
        message = (
            f"No run has a column for {folded(left, label)}, so the numbers are of the other "
            f"{len(scored):,}. {code('--label')} fixes which labels a run must have."
        )
        vocabulary.notes.append(Note("labels-left-out", "Some labels were left out.", message))
    vocabulary.classes = scored


def _check_first_line(schema: Schema, options: Options) -> None:
    """Stop where a first line may be a header: it is 0,1, or a word that no other line has."""
    table, columns = schema.table, schema.columns(Role.TRUTH) or schema.columns(Role.PREDICTION)
    if len(columns) != 1:
        if [table.top[index].first_cell for index in table.columns] == ["0", "1"]:
            raise InputError(
                f"{table.origin} starts with 0,1, which may be a row or a header", HINT
            )
        return
    tags, first = tags_of(table[columns[0]], options), table[columns[0]].first_cell
    if first in tags.items.values and not spelling.is_number(first):
        is_in_one_cell = (tags.items.codes == tags.items.values.index(first)).sum() == 1
        if is_in_one_cell and (tags.cell == tags.cell[0]).sum() == 1:
            raise label_or_header(table, first)
