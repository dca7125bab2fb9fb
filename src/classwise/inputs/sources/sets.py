"""Which test set each file of a run's folder belongs to."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from classwise.errors import InputError
from classwise.inputs.readers.files import split_suffixes

# These tell a set's repeats and shards apart. Other numbers, as in test1 and test2, name sets.
_NUMBERING = re.compile(r"[-_. ]*(?:(?<![a-z])seed[-_=. ]?\d+|\d+-of-\d+)", re.IGNORECASE)


def files_by_set(root: Path, files: Iterable[Path]) -> dict[str, list[Path]]:
    """Group a folder's files by the entry that they are in."""
    sets = defaultdict(list)
    for file in files:
        parts = (*file.parent.relative_to(root).parts, split_suffixes(file.name)[0])
        sets[set_name(parts, file)].append(file)
    return dict(sets)


def set_name(parts: Iterable[str], file: Path) -> str:
    """Take the first part of a path that is more than a seed."""
    names = (_NUMBERING.sub("", part).strip("-_. ") for part in parts)
    if not (name := next(filter(None, names), "")):
        raise InputError(
            f"{file} is named after no test set",
            "with --test-sets, lay a run out as SET.csv, SET/seed1.csv or seed1/SET.csv",
        )
    return name.removeprefix("test_set=")
