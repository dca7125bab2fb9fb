"""Reads the table of options in a TOML file."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from classwise.errors import InputError

PYPROJECT = Path("pyproject.toml")


class Configuration(Struct, frozen=True, kw_only=True):
    """A configuration is the file that a command takes options from, if it exists.

    Attributes:
        flags: These options were given on the command line, so the file has no say in them.
    """

    path: Path
    flags: frozenset[str]


def read_options(path: Path, *, must_have_table: bool = False) -> dict[str, Any]:
    """Give `[tool.classwise]`, or the whole of a file that is only for classwise."""
    import tomllib  # Most reviews have no such file.

    try:
        document = tomllib.loads(path.read_bytes().decode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error

    table = document
    if path.name == PYPROJECT.name or "tool" in document:
        tools = document.get("tool")
        table = tools.get("classwise", {}) if isinstance(tools, dict) else {}
    if not isinstance(table, dict) or (must_have_table and not table and document):
        raise InputError(f"{path} has no [tool.classwise] table")
    return table
