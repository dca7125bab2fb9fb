"""Reads options from TOML. `Options` checks them, as it does the command line's."""

from pathlib import Path
from typing import Any

from classwise.errors import InputError
from classwise.inputs.side_files.configuration import PYPROJECT, read_options
from classwise.options import HELP
from classwise.text import quoted, suggestion


def read_config(given: Path | None) -> dict[str, Any]:
    """Read the options in this file, or else those of `[tool.classwise]` in ./pyproject.toml."""
    path = given or PYPROJECT
    if given is None and not path.is_file():
        return {}
    table = read_options(path, must_have_table=given is not None)
    return {_option(key, path): _anchored(key, value, path) for key, value in table.items()}


def _option(key: str, path: Path) -> str:
    """Return the name of the option that a key sets, or raise if it sets none."""
    known = ["format", *(name.replace("_", "-") for name in HELP)]
    if key.replace("_", "-") not in known:
        raise InputError(
            f"{path} has the key {quoted(key)}, which is no option", suggestion(key, known)
        )
    return key.replace("-", "_")


def _anchored(key: str, value: Any, path: Path) -> Any:
    """Return an option's value, with any path in it taken as relative to the file."""
    if isinstance(value, list) and key in ("output", "against"):
        return [_anchored(key, item, path) for item in value]
    if key == "against" and isinstance(value, str):
        from classwise.inputs.against.revisions import starting_at  # It is slow to import.

        return starting_at(path.parent, value)
    if key == "format" or HELP[key.replace("-", "_")].metavar not in ("FILE", "PATH"):
        return value
    return path.parent / value if isinstance(value, str) else value
