"""From what the user named (files, folders, patterns, objects) to the runs that they stand for."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any

from classwise.errors import InputError
from classwise.inputs.formats import split_suffixes
from classwise.options import Options
from classwise.text import quoted

MOST_RUNS = 200
PRIVATE = (".", "_", "~$")  # how tools start the names of their own files
PIECE, REPEAT = "\0piece", "\0repeat"  # what numbering is replaced with; no path holds these
_SEED = re.compile(r"(?:(?<![a-z])seed|(?-i:Seed))[-_=. ]?\d+", re.IGNORECASE)
_PIECE = re.compile(
    r"part-\d{5}[^/]*|(?:(?<![a-z])(?:part|k?fold|shard)|(?-i:Fold))[-_=. ]?\d+|\d+-of-\d+",
    re.IGNORECASE,
)
# These are pieces only if they count from 0 or 1: rank8 and rank16, or 500 and 1000, are models.
_COUNTER = re.compile(
    r"(?:(?<![a-z])rank[-_= ]?"
    r"|(?<![^/])(?:(?:pred[a-z]*|out|output|export|data|test|batch|chunk)[-_.])?)"
    r"(\d+)(?![^/])|(?<![a-z])rank[-_= ]?(\d+)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Source:
    """One table to read: a run, or one of its repeats. It may turn out to hold several runs."""

    name: str
    origin: str
    paths: tuple[Path, ...] = ()
    data: Any = None
    repeat: str = ""
    lineage: tuple[str, ...] = ()  # the parts of its path, if its name was not given


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def find_sources(runs: Any, options: Options) -> list[Source]:
    sources = [
        source for name, value in _arguments(runs) for source in _sources(name, value, options)
    ]
    if not sources:
        raise InputError("there is no run to review", "give at least one file of predictions")
    sources = _with_distinct_names(sources)
    check_run_count(len({source.name for source in sources}))
    return sources


def truth_source(options: Options) -> Source | None:
    """A folder here is the pieces of one table."""
    if options.truth is None:
        return None
    if not is_path(options.truth):
        return Source("truth", "truth", data=options.truth)
    path = Path(options.truth)
    return Source("truth", str(path), tuple(_data_files(path)) if path.is_dir() else (path,))


def input_files(sources: Sequence[Source], options: Options) -> list[Path]:
    """Every file that a review reads."""
    every = filter(None, [*sources, truth_source(options)])
    return [*(path for source in every for path in source.paths), *_side_files(options)]


def _side_files(options: Options) -> list[Path]:
    """The files that are read but are no run."""
    given = (options.truth, options.costs, options.label_names, options.notes)
    return [Path(value) for value in given if is_path(value) and value is not None]


def check_run_count(count: int) -> None:
    if count > MOST_RUNS:
        raise InputError(f"there are {count:,} runs, and the limit is {MOST_RUNS}")


def _arguments(runs: Any) -> Iterator[tuple[str | None, Any]]:
    if isinstance(runs, Mapping):
        yield from ((str(name), value) for name, value in runs.items())
        return
    several = isinstance(runs, list | tuple | Iterator)
    for number, value in enumerate(runs if several else [runs], 1):
        if not is_path(value):
            if several and not hasattr(value, "__len__"):
                raise InputError("runs must be paths or frames", "name arrays: {'svm': labels}")
            yield f"run {number}" if several else "model", value
        elif (
            isinstance(value, str)
            and "=" in value
            and not os.path.lexists(value)
            and not glob.glob(value)
        ):
            name, _, path = value.partition("=")
            yield name.strip() or None, os.path.expanduser(path)
        else:
            yield None, value


def _sources(name: str | None, value: Any, options: Options) -> list[Source]:
    if not is_path(value):
        return [Source(str(name), str(name), data=value)]
    path = Path(value)
    if os.fspath(value) and path.exists() and not path.is_dir():
        stem = split_suffixes(path.name)[0]
        lineage = () if name else (*path.absolute().parent.parts, stem, path.name)
        return [Source(name or stem, str(path), (path,), lineage=lineage)]

    if os.fspath(value) and path.is_dir():
        root, files = path, _data_files(path)
    else:
        matches = [Path(match) for match in glob.glob(os.fspath(value), recursive=True)]
        if not matches:
            raise InputError(f"{os.fspath(value) or quoted('')} does not exist")
        root = Path(os.path.commonpath([match.parent for match in matches]))
        matches = [
            match
            for match in matches
            if not any(part.startswith(PRIVATE) for part in match.relative_to(root).parts)
        ]
        files = sorted({file for match in matches for file in _data_files(match)}, key=_natural)
    files = _likely_predictions(files, options)
    if not files:
        raise InputError(f"{path} holds no file of predictions", "such as .csv, .jsonl or .parquet")
    return _folder_sources(name, root, files, options)


def _data_files(path: Path) -> list[Path]:
    """The files of known formats at or under a path, less those that tools mark as private."""
    found = [] if path.is_dir() else [path]
    for folder, folders, names in os.walk(path, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(PRIVATE)]
        found += [Path(folder, name) for name in names]
    return sorted(
        (f for f in found if split_suffixes(f.name)[1] and not f.name.startswith(PRIVATE)),
        key=_natural,
    )


def _likely_predictions(files: list[Path], options: Options) -> list[Path]:
    side = [path.resolve() for path in _side_files(options)]
    outputs = {path.resolve() for path in options.output if _is_our_report(path)}
    files = [
        file
        for file in files
        if (real := file.resolve()) not in outputs and not any(map(real.is_relative_to, side))
    ]
    return [file for file in files if "pred" in file.name.lower()] or files


def _is_our_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.match(rb'\{\s*"schema": \d+,\s*"rows"', file.read(64)))


def _folder_sources(
    name: str | None, root: Path, files: list[Path], options: Options
) -> list[Source]:
    """Files whose paths differ only in numbering are the pieces and repeats of one run."""
    stems = {
        file: (file.parent.relative_to(root) / split_suffixes(file.name)[0]).as_posix()
        for file in files
    }
    if options.repeats and not any(map(_SEED.search, stems.values())):
        shapes = dict.fromkeys(files, "")
        paths = _differing([stem.split("/") for stem in stems.values()])
        repeats = {file: path[0] if path else "" for file, path in zip(files, paths, strict=True)}
    else:
        shapes = _without_counters(
            {f: _PIECE.sub(PIECE, _SEED.sub(REPEAT, s)) for f, s in stems.items()}
        )
        repeats = {file: "/".join(_SEED.findall(stem)) for file, stem in stems.items()}

    runs: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for file in files:
        runs[shapes[file]][repeats[file]].append(file)
    sources = []
    for inner, by_repeat in zip(_inner_names(list(runs)), runs.values(), strict=True):
        lineage = () if name else (*root.resolve().parts, *filter(None, [inner]), "")
        run = "/".join(filter(None, [name, inner])) or root.resolve().name
        for repeat, pieces in by_repeat.items():
            _check_not_copies(pieces, stems)
            origin = os.path.commonpath(pieces) or "."
            repeat_name = repeat if len(by_repeat) > 1 else ""
            sources.append(Source(run, origin, tuple(pieces), None, repeat_name, lineage))
    return sources


def _check_not_copies(pieces: list[Path], stems: dict[Path, str]) -> None:
    seen: dict[str, Path] = {}
    for file in pieces:
        if (twin := seen.setdefault(stems[file], file)) != file:
            raise InputError(
                f"{twin} and {file} differ only in format, and may hold the same rows",
                "name the files to read, or give a pattern in quotes, such as 'runs/*.csv'",
            )


def _without_counters(shapes: dict[Path, str]) -> dict[Path, str]:
    """Mark as pieces the numbers that count from 0 or 1 among otherwise equal paths."""
    families: dict[str, dict[Path, list[int]]] = defaultdict(dict)
    for file, shape in shapes.items():
        numbers = [int(found[1] or found[2]) for found in _COUNTER.finditer(shape)]
        families[_COUNTER.sub(PIECE, shape)][file] = numbers
    marked = {}
    for members in families.values():
        counts = [min(column) <= 1 and max(column) - min(column) < len(set(column))
                  for column in zip(*members.values(), strict=False)]  # fmt: skip
        for file in members:
            marked[file] = _mark(shapes[file], iter(counts))
    return marked


def _mark(shape: str, is_piece: Iterator[bool]) -> str:
    return _COUNTER.sub(lambda found: PIECE if next(is_piece, False) else found[0], shape)


def _inner_names(shapes: list[str]) -> list[str]:
    """What tells the runs of one folder apart; nothing, if there is only one."""
    if len(shapes) == 1:
        return [""]
    unnumbered = re.compile(rf"[-_. ]*(?:{PIECE}|{REPEAT})")
    paths = [
        [part for text in shape.split("/") if (part := unnumbered.sub("", text).strip("-_. "))]
        for shape in shapes
    ]
    paths = _differing(paths)
    firsts = ["".join(path[:1]) for path in paths]
    return firsts if len(set(firsts)) == len(firsts) else ["/".join(path) for path in paths]


def _with_distinct_names(sources: list[Source]) -> list[Source]:
    """Runs with one name get the part of their paths that differs."""
    rivals: dict[str, list[int]] = defaultdict(list)
    for index, source in enumerate(sources):
        rivals[source.name].append(index)
    renamed = list(sources)
    for indexes in rivals.values():
        lineages = list(dict.fromkeys(sources[index].lineage for index in indexes))
        if len(lineages) > 1:
            folders = _differing([lineage[:-1] for lineage in lineages])
            distinct = len(set(map(tuple, folders))) == len(folders)
            names = dict(zip(lineages, folders if distinct else _differing(lineages), strict=True))
            for index in indexes:
                source = sources[index]
                name = "/".join(filter(None, names[source.lineage])) if source.lineage else ""
                renamed[index] = replace(source, name=name or source.name)

    seen: dict[tuple[str, str], Source] = {}
    for source in renamed:
        if (twin := seen.setdefault((source.name, source.repeat), source)) is not source:
            raise InputError(
                f"{twin.origin} and {source.origin} are both named {quoted(source.name)}",
                "give each run its own name, as in old=a.csv new=b.csv",
            )
    return renamed


def _differing(paths: Sequence[Sequence[str]]) -> list[list[str]]:
    """The paths without the parts that they all start with, or all end with."""

    def shared(parts: Iterable[Sequence[str]]) -> int:
        return sum(
            1 for _ in takewhile(lambda same: len(set(same)) == 1, zip(*parts, strict=False))
        )

    start = shared(paths)
    end = shared(path[start:][::-1] for path in paths)
    return [list(path[start : len(path) - end]) for path in paths]


def _natural(path: Path) -> list[tuple[int, str]]:
    """fold2 before fold10."""
    runs = ("".join(run) for _, run in groupby(path.as_posix(), str.isdecimal))
    return [(int(run), "") if run.isdecimal() else (-1, run) for run in runs]
