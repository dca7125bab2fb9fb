"""`--label-names`: the names of numbered classes."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from classwise.errors import InputError
from classwise.inputs.readers.content import read_text
from classwise.inputs.sources.listing import as_path
from classwise.inputs.sources.source import is_path
from classwise.inputs.table import spelling
from classwise.inputs.table.text import clean
from classwise.options import Options
from classwise.text import listed, quoted


def read_label_names(options: Options) -> dict[str, str]:
    """Read each number's name from a list, a mapping, or a file that holds either."""
    names = options.label_names
    if is_path(names):
        names = _parse_names(as_path(names), options)
    if names is None:
        return {}
    if isinstance(names, Mapping):
        names = names.get("id2label", names)  # It may be a Hugging Face config.json.
        if all(isinstance(value, int) for value in names.values()) and not _are_whole(names):
            names = {number: name for name, number in names.items()}
        if not _are_whole(names):
            raise InputError(
                "--label-names must go from numbers to names, "
                f"but has {listed(list(names), quoted)}"
            )
    numbered = names.items() if isinstance(names, Mapping) else enumerate(names)
    result = {spelling.key(str(number)): clean(str(name)) for number, name in numbered}
    if not result or not all(result.values()):
        raise InputError("--label-names has an empty name", "give one name a line, the first for 0")
    return result


def _parse_names(path: Path, options: Options) -> Any:
    text = read_text(path, options.encoding)
    if path.suffix.lower() != ".json" and not text.lstrip().startswith(("{", '["')):
        return text.rstrip().splitlines()
    try:
        names = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error
    return names if isinstance(names, dict | list) else []


def _are_whole(numbers: Iterable[object]) -> bool:
    return all(str(number).removeprefix("-").isdecimal() for number in numbers)
