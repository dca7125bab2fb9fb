"""One table to read, and how the runs that it holds are named."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.predictions import Note
from classwise.inputs.run_info import without_credentials
from classwise.text import quoted

MOST_RUNS = 200


class Source(Struct, frozen=True):
    """A run or one of its repeats, as files or as a Python object. It may hold several runs."""

    name: str
    origin: str
    paths: tuple[Path, ...] = ()
    data: Any = None
    repeat: str = ""
    test_set: str = ""
    filters: tuple[str, ...] = ()  # A log with a single filter stands in for each of these.
    lineage: tuple[str, ...] = ()  # These are the parts of its path, if its name was not given.
    partitions: dict[Path, dict[str, str]] = {}  # As in site=x/.
    notes: tuple[Note, ...] = ()


def is_path(value: object) -> bool:
    """Tell a file's name from data."""
    return isinstance(value, str | os.PathLike)


def check_run_count(count: int) -> None:
    """Refuse more runs than a report can show."""
    if count > MOST_RUNS:
        raise InputError(f"there are {count:,} runs, and the limit is {MOST_RUNS}")


def run_names(runs: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """Name each (source, name within its table): by the second, else the first, or by both."""
    distinct = list(dict.fromkeys(runs))
    uses = Counter(own or source for source, own in distinct)
    return {
        (source, own): f"{source}/{own}" if own and uses[own] > 1 else own or source
        for source, own in distinct
    }


def public_names(names: Iterable[str]) -> dict[str, str]:
    """Take the credentials out of names, and number those that only they told apart."""
    public = {name: without_credentials(name) for name in sorted(set(names))}
    uses, seen = Counter(public.values()), Counter[str]()
    for name, own in public.items():
        if uses[own] > 1 and own != name:
            seen[own] += 1
            public[name] = f"{own} ({seen[own]})"
    return public


def with_distinct_names(sources: list[Source]) -> list[Source]:
    """Give sources that have one name the part of their paths that differs."""
    namesakes: dict[str, dict[tuple[str, ...], None]] = defaultdict(dict)
    for source in sources:
        namesakes[source.name][source.lineage] = None
    names: dict[tuple[str, ...], str] = {}
    for lineages in (list(found) for found in namesakes.values() if len(found) > 1):
        folders = differing([lineage[:-1] for lineage in lineages])
        are_distinct = len(set(map(tuple, folders))) == len(folders)
        parts = folders if are_distinct else differing(lineages)
        names |= {
            old: "/".join(filter(None, new)) for old, new in zip(lineages, parts, strict=True)
        }
    renamed = [replace(source, name=names.get(source.lineage) or source.name) for source in sources]

    seen: dict[tuple[str, ...], Source] = {}
    for source in renamed:
        twin = seen.setdefault((source.name, source.repeat, source.test_set), source)
        if twin is not source:
            raise InputError(
                f"{twin.origin} and {source.origin} are both named {quoted(source.name)}",
                "give each run its own name, as in old=a.csv new=b.csv; "
                "if each folder is a run and its files are test sets, give --test-sets",
            )
    return renamed


def differing(paths: Sequence[Sequence[str]]) -> list[list[str]]:
    """Drop the parts that all the paths start with, or all end with."""

    def shared(parts: Iterable[Sequence[str]]) -> int:
        return len(list(takewhile(lambda same: len(set(same)) == 1, zip(*parts, strict=False))))

    start = shared(paths)
    end = shared(path[start:][::-1] for path in paths)
    return [list(path[start : len(path) - end]) for path in paths]
