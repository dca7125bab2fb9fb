"""Finding a table's columns: by an option, by a known name, or by what they hold."""

from collections.abc import Callable, Iterable, Sequence

from classwise.errors import InputError
from classwise.inputs.columns import names
from classwise.inputs.tables.keys import KeyPool, Keys
from classwise.inputs.tables.table import Table
from classwise.options import Options, flag, suggestion
from classwise.text import listed, quoted

NONE = "none"  # for a group or a count that is not to be recognised
_SWITCHED_OFF = (("group_column", NONE), ("count_column", NONE))


def named_columns(options: Options) -> list[tuple[str, str]]:
    """Each (option, column) that the user gave."""
    single = ("truth_column", "model_column", "weight_column", "count_column", "group_column")
    given = [(option, getattr(options, option)) for option in single]
    for option in ("prediction_column", "id_column", "slice"):
        given += [(option, column) for column in getattr(options, option)]
    return [pair for pair in given if pair[1] and pair not in _SWITCHED_OFF]


def matching(titles: Sequence[str], wanted: str) -> list[int]:
    """The columns with this name as spelt, or else loosely, or else this number from 1."""
    exact = [index for index, title in enumerate(titles) if title == wanted]
    loose = [i for i, title in enumerate(titles) if names.simplify(title) == names.simplify(wanted)]
    numbered = [int(wanted) - 1] if wanted.isdecimal() and 0 < int(wanted) <= len(titles) else []
    return exact or loose or numbered


def no_such_column(option: str, wanted: str, origin: str, titles: Iterable[str]) -> InputError:
    known = [title for title in titles if title]
    return InputError(
        f"{origin} has no column {quoted(wanted)}, which {flag(option)} names",
        suggestion(wanted, known) if known else "it has no header, so give the column's number",
    )


class Columns:
    """A table's columns, and which of them already have a role."""

    def __init__(self, table: Table, pool: KeyPool) -> None:
        self.table = table
        self.roles: dict[str, list[int]] = {}
        self._pool = pool

    def keys(self, *columns: int) -> Keys:
        return self._pool.keys([self.table[column] for column in columns])

    @property
    def free(self) -> list[int]:
        taken = {column for columns in self.roles.values() for column in columns}
        return [column for column in self.table.columns if column not in taken]

    def claim(self, role: str, *columns: int | None) -> None:
        if found := [column for column in columns if column is not None]:
            self.roles.setdefault(role, []).extend(found)

    def one(self, role: str) -> int | None:
        return self.roles[role][0] if role in self.roles else None

    def named(self, option: str, wanted: str | None, *, required: bool = False) -> int | None:
        if wanted is None or (option, wanted) in _SWITCHED_OFF:
            return None
        found = matching(self.table.names, wanted)
        if required and not found:
            raise no_such_column(option, wanted, self.table.origin, self.table.names)
        return self.only(found, option)

    def where(self, test: Callable[[str], object]) -> list[int]:
        return [column for column in self.free if test(self.table.names[column])]

    def tiers(self, tiers: names.Tiers) -> list[list[int]]:
        """The free columns that match each tier."""
        simple = {
            column: names.simplify(self.table.names[column])
            for column in self.where(lambda name: not names.is_letter_score(name))
        }
        return [[column for column, name in simple.items() if name in tier] for tier in tiers]

    def best(
        self, tiers: list[list[int]], option: str, prefer: Callable[[int], bool] = lambda _: True
    ) -> int | None:
        """The first tier's match; but a preferred column of any tier beats one that is not."""
        preferred = [[column for column in tier if prefer(column)] for tier in tiers]
        return self.only(next(filter(None, [*preferred, *tiers]), []), option)

    def only(self, found: list[int], option: str) -> int | None:
        if len(found) > 1:
            titles = [self.table.title(column) for column in found]
            role = option.removesuffix("_column")
            raise InputError(
                f"{self.table.origin} has several columns that may be the {role}: "
                f"{listed(titles, quoted, 6)}",
                f"choose one with {flag(option)}, by name or by number",
            )
        return found[0] if found else None

    def titles(self) -> dict[str, list[str]]:
        return {
            role: [self.table.title(c) for c in columns] for role, columns in self.roles.items()
        }
