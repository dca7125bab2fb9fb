"""The one place where roles are given: a flag wins, else the stronger candidate; equals stop."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.labels.multi_label import SetVocabulary
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.names import Role, Strength
from classwise.inputs.schema import (
    class_scores,
    counts,
    ids,
    long_form,
    models,
    multi_label,
    pairing,
    predictions,
    scores,
    truth,
)
from classwise.inputs.schema.first_line import check_first_lines
from classwise.inputs.schema.profile import Draft, Rule
from classwise.inputs.schema.schema import Candidate, Schema
from classwise.inputs.sources.source import check_run_count, public_names
from classwise.inputs.table.table import Table
from classwise.metrics.counts import rows_by_code
from classwise.options import Options, suggestion
from classwise.text import listed, quoted

RULES: dict[Role, tuple[Rule, ...]] = {
    Role.WEIGHT: (counts.weights,),
    Role.TRUTH: (truth.named_truth, truth.one_hot_truth),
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
        scores.listed_scores,
        scores.models_scores,
    ),
    Role.MODEL: (models.named_models, models.training_stages, models.stacked_models),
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
    _check_flags([*runs, *filter(None, [truth_file])], options)
    blank = Vocabulary(options, label_names)
    if truth_file:
        key = _with_truth(_start(truth_file, blank, Role.PREDICTION, Role.SCORE), is_file=True)
        drafts = [replace(_start(t, blank, Role.TRUTH), truth_file=key.schema) for t in runs]
        leading = [key]
    else:
        drafts, leading = [_with_truth(_start(table, blank)) for table in runs], []
    if options.multi_label or any(map(multi_label.has_lists, leading or drafts)):
        vocabulary, leading, drafts = _with_label_sets(leading, drafts, label_names)
    else:
        vocabulary = learn_classes([d.schema for d in leading or drafts], options, label_names)
        leading = [replace(draft, vocabulary=vocabulary) for draft in leading]
        drafts = [_with_answers(replace(draft, vocabulary=vocabulary)) for draft in drafts]
        check_first_lines([draft.schema for draft in leading + drafts], vocabulary)

    parts = [list(_by_model(_with_lines(draft))) for draft in drafts]
    every = [_decide(draft, Role.GROUP) for draft in leading] + [p for own in parts for p in own]
    if not options.no_id:
        proposals = [[]] * len(every) if options.id_column else pairing.propose_ids(every)
        every = [_settle(d, Role.ID, found) for d, found in zip(every, proposals, strict=True)]
        for draft in every:
            ids.check_ids(draft)
        for draft in every[1:] if truth_file else ():
            pairing.check_not_restarted(every[0], draft)
    schemas = iter(draft.schema for draft in every)
    truth_schema = next(schemas) if leading else None
    return Resolution([[next(schemas) for _ in own] for own in parts], truth_schema, vocabulary)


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


def _settle(
    draft: Draft, role: Role, candidates: Iterable[Candidate], *, is_optional: bool = False
) -> Draft:
    """Give a role to the strongest candidate. In doubt, stop, or leave an optional role empty."""
    schema, proposed = draft.schema, list(candidates)
    strongest = max((candidate.strength for candidate in proposed), default=Strength.UNFIT)
    winners = [c for c in proposed if c.strength == strongest > Strength.UNFIT]
    depths = [_depth(schema.table, winner) for winner in winners]
    winners = [
        winner for winner, depth in zip(winners, depths, strict=True) if depth == min(depths)
    ]
    if is_optional and len(winners) > 1:
        proposed = [replace(c, reason="may be the score, as may others") for c in winners]
    if len(winners) > 1 or strongest is Strength.DOUBTFUL:
        if not is_optional:
            raise schema.doubt(winners[0]) if winners[0].reason else _tie(schema, role, winners)
        winners = []
    lost = tuple(candidate for candidate in proposed if candidate not in winners)
    return replace(
        draft, schema=replace(schema, chosen=(*schema.chosen, *winners), lost=schema.lost + lost)
    )


def _depth(table: Table, candidate: Candidate) -> int:
    """Of equal names, one that is nested more deeply is less likely to be about the row."""
    name = table.names[candidate.columns[0]]
    return name.count(".") if isinstance(name, names.Nested) else 0


def _decide(
    draft: Draft, role: Role, rules: Sequence[Rule] = (), *, is_optional: bool = False
) -> Draft:
    """Ask these rules, or else the role's usual ones, unless a flag has spoken."""
    if draft.schema.columns(role) or names.is_switched_off(draft.options, role):
        return draft
    candidates = (candidate for rule in rules or RULES[role] for candidate in rule(draft))
    return _settle(draft, role, candidates, is_optional=is_optional)


def _start(table: Table, vocabulary: Vocabulary, *foreign: Role) -> Draft:
    """Give the roles that flags name, except those that are `foreign` to such a table."""
    chosen = []
    for role in (role for role in Role if role not in foreign):
        wanted = [name for _, name in names.flagged(vocabulary.options, role)]
        found = [names.matching(table.names, name) for name in wanted]
        columns = tuple(dict.fromkeys(index for matches in found for index in matches))
        # Any other column need be in only one of the files.
        is_needed = role in (Role.TRUTH, Role.ID) or (role is Role.PREDICTION and not columns)
        for name, matches in zip(wanted, found, strict=True):
            if is_needed and not matches:
                raise _no_such_column(table, role, name)
            if len(matches) > 1 and "*" not in name:
                raise _tie(
                    Schema(table), role, [Candidate(role, (i,), Strength.FLAG) for i in matches]
                )
        if columns:
            titles = tuple(map(table.title, columns)) if role is Role.PREDICTION else ()
            chosen.append(Candidate(role, columns, Strength.FLAG, subjects=titles))
        elif logged := _logged_column(table, role, vocabulary.options):
            chosen.append(Candidate(role, (table.names.index(logged),), Strength.STRONG))
    schema = Schema(table, tuple(chosen))
    if set(schema.columns(Role.TRUTH)) & set(schema.columns(Role.PREDICTION)):
        raise InputError(f"in {table.origin}, one column is named as both truth and prediction")
    return _decide(Draft(schema, vocabulary), Role.WEIGHT)


def _logged_column(table: Table, role: Role, options: Options) -> str | None:
    is_off = options.no_id if role is Role.ID else names.is_switched_off(options, role)
    return table.log.roles.get(role) if table.log and not is_off else None


def _with_truth(draft: Draft, *, is_file: bool = False) -> Draft:
    of_labels = partial(multi_label.true_labels, is_truth_file=is_file)
    rules = (
        [of_labels]
        if draft.options.multi_label
        else [*RULES[Role.TRUTH], *[truth.only_labels] * is_file]
    )
    draft = _decide(draft, Role.TRUTH, rules)
    if not draft.schema.columns(Role.TRUTH):
        hint = "name it with --truth-column" + ", or give them as --truth FILE" * (not is_file)
        if not draft.options.multi_label and any(of_labels(draft)):
            hint = f"for tags, or a 0 or 1 for each label, give --multi-label; or {hint}"
        raise _no_column(draft.table, "true labels", hint)
    return draft


def _with_label_sets(
    leading: list[Draft], drafts: list[Draft], label_names: Mapping[str, str]
) -> tuple[Vocabulary, list[Draft], list[Draft]]:
    """Learn the labels, and then decide what each multi-label run said of them."""
    multi_label.check_options(drafts[0].options)
    truths = [(draft.table, draft.schema.columns(Role.TRUTH)) for draft in leading or drafts]
    vocabulary = SetVocabulary(drafts[0].options, label_names, truths)
    leading, drafts = (
        [replace(d, vocabulary=vocabulary, schema=replace(d.schema, sets=vocabulary)) for d in own]
        for own in (leading, drafts)
    )
    drafts = list(map(_with_labelled_answers, drafts))
    multi_label.choose_labels(vocabulary, drafts)
    multi_label.check_first_lines([draft.schema for draft in leading + drafts])
    return vocabulary, leading, drafts


def _with_labelled_answers(draft: Draft) -> Draft:
    chosen = tuple(multi_label.named_by_flag(draft, own) for own in draft.schema.chosen)
    draft = replace(draft, schema=replace(draft.schema, chosen=chosen))
    draft = _decide(draft, Role.PREDICTION, multi_label.PREDICTION_RULES)
    has_labels = bool(draft.schema.columns(Role.PREDICTION))
    draft = _decide(draft, Role.SCORE, [multi_label.label_scores], is_optional=has_labels)
    if not (has_labels or draft.schema.columns(Role.SCORE)):
        hint = (
            "name it with --prediction-column; a column for each label is named as in pred_LABEL, "
            "and --label-names names a truth's numbers"
        )
        raise _no_column(draft.table, "predictions", hint)
    multi_label.check_not_tokens(draft)
    return _settle(draft, Role.TRUTH, multi_label.own_truth(draft)) if draft.truth_file else draft


def _with_answers(draft: Draft) -> Draft:
    """Decide what the models said: labels, with scores if those are sure; or scores alone."""
    draft = _decide(draft, Role.PREDICTION)
    counts.check_not_a_matrix(draft)
    has_labels = bool(draft.schema.columns(Role.PREDICTION))
    if flagged := draft.schema.candidate(Role.SCORE):
        named = replace(flagged, subjects=scores.flagged_classes(draft, flagged.columns))
        chosen = [named if winner is flagged else winner for winner in draft.schema.chosen]
        draft = replace(draft, schema=replace(draft.schema, chosen=tuple(chosen)))
    elif not has_labels or draft.labels:
        draft = _decide(draft, Role.SCORE, is_optional=has_labels)
    if not (draft.schema.columns(Role.PREDICTION) or draft.schema.columns(Role.SCORE)):
        raise _no_column(draft.table, "predictions", _ways_to_name_answers(draft))
    if draft.truth_file:
        draft = _settle(draft, Role.TRUTH, truth.copy_of_truth(draft))
    return _settle(draft, Role.PREDICTION, predictions.other_answers(draft))


def _ways_to_name_answers(draft: Draft) -> str:
    as_classes = draft.named_as_classes
    if len(as_classes) == draft.vocabulary.known > 1:
        return f"if those are scores, give {draft.schema.flags(Role.SCORE, *as_classes)}"
    likely = [c.index for c in draft.unused if c.class_share >= 0.5 or c.lists_scores]
    texts = [] if likely else [column for column in draft.unused if column.answer_share >= 0.5]
    if texts := sorted(texts, key=lambda column: len(column.top.first_cell))[:3]:
        choices = (draft.schema.flags(Role.PREDICTION, column.index) for column in texts)
        return f"if the answers are free text, give --extract and {', or '.join(choices)}"
    flags = draft.schema.flags(Role.PREDICTION, *likely[:3]) or Role.PREDICTION.flag
    return f"name each model's column, with {flags}"


def _with_lines(draft: Draft) -> Draft:
    """Decide what a line is, and stop where it is something that cannot be read."""
    if not draft.schema.sets:
        long_form.check_long_form(draft)
    for role in (Role.MODEL, Role.GROUP, Role.COUNT):
        draft = _decide(draft, role)
    models.check_pieces(draft)
    counts.check_subtotals(draft)
    return draft


def _by_model(draft: Draft) -> Iterator[Draft]:
    """Split a table by its model columns, in the order in which the models first appear."""
    table, columns = draft.table, draft.schema.columns(Role.MODEL)
    if not columns or table.keys(columns).numbered[1] == 1:
        yield draft
        return
    values, count = table.keys(columns).numbered
    check_run_count(count)
    by_name = []
    for rows in rows_by_code(values):
        cells = {
            table.names[i]: table[i].labels.values[table[i].labels.codes[rows[0]]] for i in columns
        }
        if not all(cells.values()):
            raise InputError(f"{table.origin} has rows with no model's name in its model column")
        name = "/".join(f"{k}={v}" if k in table.partition_keys else v for k, v in cells.items())
        by_name.append((name, rows))
    public = public_names(name for name, _ in by_name)
    for name, rows in by_name:
        part = table.take(rows, f"{table.origin} (model {quoted(public[name])})")
        yield replace(draft, schema=replace(draft.schema, table=part, model=public[name]))


def _check_flags(tables: Sequence[Table], options: Options) -> None:
    for role, name in names.flagged(options):
        if not any(names.matching(table.names, name) for table in tables):
            raise _no_such_column(tables[0], role, name)


def _tie(schema: Schema, role: Role, equals: Sequence[Candidate]) -> InputError:
    titles = schema.table.titles(candidate.columns[0] for candidate in equals)
    choices = [schema.flags(candidate.role, *candidate.columns) for candidate in equals[:4]]
    return InputError(
        f"{schema.table.origin} has several columns that may be the {role}: {titles}",
        f"give {', or '.join(choices)}",
    )


def _no_such_column(table: Table, role: Role, wanted: str) -> InputError:
    known = [name for name in table.names if name]
    return InputError(
        f"{table.origin} has no column {quoted(wanted)}, which {role.flag} names",
        suggestion(wanted, known) if known else "it has no header, so give the column's number",
    )


def _no_column(table: Table, what: str, hint: str) -> InputError:
    seen = f"its columns are {table.titles(table.columns)}"
    if not any(table.names):
        first = [table.top[index].data[0].as_py() for index in table.columns[:13]]
        seen = f"it starts with {listed(first, quoted, 12)}, which is no known header"
        hint += ". A column can be given by its name or its number"
    return InputError(f"{table.origin} has no column of {what}: {seen}", hint)
