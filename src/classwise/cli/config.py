"""Reads options from TOML. `Options` checks them, as it does the command line's."""

import tomllib
from dataclasses import fields
from pathlib import Path
from typing import Any

from classwise.errors import InputError
from classwise.options import Options, suggestion
from classwise.text import quoted

PYPROJECT = Path("pyproject.toml")


def read_config(given: Path | None) -> dict[str, Any]:
    """Read the options in this file, or else those of `[tool.classwise]` in ./pyproject.toml."""
    path = given or PYPROJECT
    if given is None and not path.is_file():
        return {}
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error

    table = document
    if path.name == PYPROJECT.name or "tool" in document:
        tools = document.get("tool")
        table = tools.get("classwise", {}) if isinstance(tools, dict) else {}
    if not isinstance(table, dict) or (given and not table and document):
        raise InputError(f"{path} has no [tool.classwise] table")
    return {_option(key, path): _anchored(key, value, path) for key, value in table.items()}


def _option(key: str, path: Path) -> str:
    """Return the name of the option that a key sets, or raise if it sets none."""
    known = ["format", *(field.name.replace("_", "-") for field in fields(Options))]
    if key.replace("_", "-") not in known:
        raise InputError(
            f"{path} has the key {quoted(key)}, which is no option", suggestion(key, known)
        )
    return key.replace("-", "_")


def _anchored(key: str, value: Any, path: Path) -> Any:
    """Return an option's value, with any path in it taken as relative to the file."""
    metavars = {field.name: field.metadata["metavar"] for field in fields(Options)}
    if metavars.get(key.replace("-", "_")) not in ("FILE", "PATH"):
        return value
    if isinstance(value, list) and key == "output":
        return [_anchored(key, item, path) for item in value]
    return path.parent / value if isinstance(value, str) else value
