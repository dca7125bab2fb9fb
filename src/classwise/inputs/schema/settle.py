"""How a role is given: a flag wins, or else the stronger candidate; equals stop."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs import names
from classwise.inputs.names import Role, Strength
from classwise.inputs.schema.profile import Draft, Rule
from classwise.inputs.schema.schema import Candidate, Schema
from classwise.inputs.table.table import Table
from classwise.options import Options
from classwise.text import listed, quoted, suggestion


def check_flags(tables: Sequence[Table], options: Options) -> None:
    """Stop for a flag that names a column which no table has."""
    for role, name in names.flagged(options):
        if not any(names.matching(table.names, name) for table in tables):
            raise _no_such_column(tables[0], role, name)


def given_roles(table: Table, options: Options, foreign: Sequence[Role]) -> Schema:
    """Give the roles that flags or a log name, except those that are `foreign` to such a table."""
    chosen = []
    for role in Role:
        if role in foreign:
            continue
        if columns := _flagged_columns(table, role, options):
            runs = tuple(map(table.title, columns)) if role is Role.PREDICTION else ()
            chosen.append(Candidate(role, columns, Strength.FLAG, subjects=runs))
        elif logged := _logged_column(table, role, options):
            chosen.append(Candidate(role, (table.names.index(logged),), Strength.STRONG))
    schema = Schema(table, tuple(chosen))
    if set(schema.columns(Role.TRUTH)) & set(schema.columns(Role.PREDICTION)):
        raise InputError(f"in {table.origin}, one column is named as both truth and prediction")
    return schema


def decide(draft: Draft, role: Role, rules: Sequence[Rule], *, is_optional: bool = False) -> Draft:
    """Ask these rules for a role, unless a flag has spoken."""
    if draft.schema.columns(role) or names.is_switched_off(draft.options, role):
        return draft
    candidates = (candidate for rule in rules for candidate in rule(draft))
    return settle(draft, role, candidates, is_optional=is_optional)


def settle(
    draft: Draft, role: Role, candidates: Iterable[Candidate], *, is_optional: bool = False
) -> Draft:
    """Give a role to the strongest candidate. In doubt, stop, or leave an optional role empty."""
    schema, proposed = draft.schema, list(candidates)
    if not proposed:
        return draft
    winners = _strongest(schema.table, proposed)
    is_tie = len(winners) > 1
    if is_tie or (winners and winners[0].strength is Strength.DOUBTFUL):
        if not is_optional:
            raise schema.doubt(winners[0]) if winners[0].reason else _tie(schema, role, winners)
        if is_tie:
            proposed = [replace(own, reason="may be the score, as may others") for own in winners]
        winners = []
    lost = tuple(candidate for candidate in proposed if candidate not in winners)
    schema = replace(schema, chosen=(*schema.chosen, *winners), lost=schema.lost + lost)
    return replace(draft, schema=schema)


def no_column(table: Table, what: str, hint: str) -> InputError:
    """Say that a role which is needed went to no column."""
    seen = f"its columns are {table.titles(table.columns)}"
    if not any(table.names):
        first = [table.top[index].data[0].as_py() for index in table.columns[:13]]
        seen = f"it starts with {listed(first, quoted, 12)}, which is no known header"
        hint += ". A column can be given by its name or its number"
    return InputError(f"{table.origin} has no column of {what}: {seen}", hint)


def _strongest(table: Table, proposed: list[Candidate]) -> list[Candidate]:
    """Of equal names, one that is nested more deeply is less likely to be about the row."""

    def rank(candidate: Candidate) -> tuple[Strength, int]:
        name = table.names[candidate.columns[0]]
        depth = name.count(".") if isinstance(name, names.Nested) else 0
        return candidate.strength, -depth

    best = max(map(rank, proposed))
    return [own for own in proposed if rank(own) == best and own.strength > Strength.UNFIT]


def _flagged_columns(table: Table, role: Role, options: Options) -> tuple[int, ...]:
    found = {name: names.matching(table.names, name) for _, name in names.flagged(options, role)}
    columns = tuple(dict.fromkeys(index for matches in found.values() for index in matches))
    # Any other column need be in only one of the files.
    is_needed = role in (Role.TRUTH, Role.ID) or (role is Role.PREDICTION and not columns)
    for name, matches in found.items():
        if is_needed and not matches:
            raise _no_such_column(table, role, name)
        if len(matches) > 1 and "*" not in name:
            equals = [Candidate(role, (index,), Strength.FLAG) for index in matches]
            raise _tie(Schema(table), role, equals)
    return columns


def _logged_column(table: Table, role: Role, options: Options) -> str | None:
    if not table.log:
        return None
    is_off = options.no_id if role is Role.ID else names.is_switched_off(options, role)
    return None if is_off else table.log.roles.get(role)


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
