"""Which files of a folder are the pieces of one run, its repeats, or other runs."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from classwise.errors import InputError
from classwise.inputs.predictions import Note
from classwise.inputs.readers.files import split_suffixes
from classwise.inputs.sources.source import Source, differing
from classwise.options import Options
from classwise.text import code, listed

PIECE, REPEAT = "\0piece", "\0repeat"  # Numbering is replaced with these, which no path holds.
_SEED = re.compile(r"(?:(?<![a-z])seed|(?-i:Seed))[-_=. ]?\d+", re.IGNORECASE)
_NUMBERED = r"(?:(?<![a-z])(?:part|k?fold|shard)|(?-i:Fold))[-_=. ]?(\d+)"
_PIECE = re.compile(rf"part-\d{{5}}[^/]*|(?:{_NUMBERED}|\d+)(?:-of-\d+)|{_NUMBERED}", re.IGNORECASE)
# These are pieces only if they count from 0 or 1: rank8 and rank16, or 500 and 1000, are models.
_COUNTER = re.compile(
    r"(?:(?<![a-z])rank[-_= ]?"
    r"|(?<![^/])(?:(?:pred[a-z]*|out|output|export|data|test|batch|chunk)[-_.])?)"
    r"(\d+)(?![^/])|(?<![a-z])rank[-_= ]?(\d+)",
    re.IGNORECASE,
)
_PARTITION = re.compile(r"(?<![^/])(?!(?:model|model_name|run|seed|rank)=)(\w+)=([^/]*)(?=/)")


def group_files(
    name: str | None, root: Path, files: list[Path], options: Options
) -> Iterator[Source]:
    """Group the files: those whose paths differ only in numbering or partition are one run."""
    stems = {
        file: (file.parent.relative_to(root) / split_suffixes(file.name)[0]).as_posix()
        for file in files
    }
    partitions = {file: dict(_PARTITION.findall(stem)) for file, stem in stems.items()}
    if options.repeats and not any(map(_SEED.search, stems.values())):
        shapes = dict.fromkeys(files, "")
        paths = differing([stem.split("/") for stem in stems.values()])
        repeats = {file: "".join(path[:1]) for file, path in zip(files, paths, strict=True)}
    else:
        shapes = _shapes(stems, partitions)
        repeats = {file: "/".join(_SEED.findall(stem)) for file, stem in stems.items()}

    runs: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for file in files:
        runs[shapes[file]][repeats[file]].append(file)
    for inner, by_repeat in zip(_inner_names(list(runs)), runs.values(), strict=True):
        for repeat, pieces in by_repeat.items():
            origin = os.path.commonpath(pieces) or "."
            _check_not_copies(pieces, stems)
            yield Source(
                name="/".join(filter(None, [name, inner])) or root.resolve().name,
                origin=origin,
                paths=tuple(pieces),
                repeat=repeat if len(by_repeat) > 1 else "",
                lineage=() if name else (*root.resolve().parts, *filter(None, [inner]), ""),
                partitions={file: _decoded(partitions[file]) for file in pieces},
                notes=tuple(_missing_pieces([stems[file] for file in pieces], origin, options)),
            )


def _shapes(stems: dict[Path, str], partitions: dict[Path, dict[str, str]]) -> dict[Path, str]:
    """Replace whatever tells the pieces or the repeats of a run apart by one mark."""
    pairs = {pair for partition in partitions.values() for pair in partition.items()}
    varying = {key for key, values in Counter(key for key, _ in pairs).items() if values > 1}
    families: dict[str, dict[Path, str]] = defaultdict(dict)
    for file, stem in stems.items():
        stem = _PARTITION.sub(lambda found: PIECE if found[1] in varying else found[0], stem)
        shape = _PIECE.sub(PIECE, _SEED.sub(REPEAT, stem))
        families[_COUNTER.sub(PIECE, shape)][file] = shape

    shapes: dict[Path, str] = {}
    for family in families.values():
        numbers = ([int(a or b) for a, b in _COUNTER.findall(shape)] for shape in family.values())
        count_up = list(map(_counts_up, zip(*numbers, strict=False)))
        shapes |= {file: _marked(shape, iter(count_up)) for file, shape in family.items()}
    return shapes


def _counts_up(numbers: tuple[int, ...]) -> bool:
    return min(numbers) <= 1 and max(numbers) - min(numbers) < len(set(numbers))


def _marked(shape: str, is_piece: Iterator[bool]) -> str:
    return _COUNTER.sub(lambda found: PIECE if next(is_piece, False) else found[0], shape)


def _decoded(partition: dict[str, str]) -> dict[str, str]:
    return {k: unquote(v).replace("__HIVE_DEFAULT_PARTITION__", "") for k, v in partition.items()}


def _inner_names(shapes: list[str]) -> list[str]:
    """Name the runs of one folder by what tells them apart; a lone run needs no name."""
    if len(shapes) == 1:
        return [""]
    unnumbered = re.compile(rf"[-_. ]*(?:{PIECE}|{REPEAT})")
    paths = [
        [part for text in shape.split("/") if (part := unnumbered.sub("", text).strip("-_. "))]
        for shape in shapes
    ]
    paths = differing(paths)
    firsts = ["".join(path[:1]) for path in paths]
    return firsts if len(set(firsts)) == len(firsts) else ["/".join(path) for path in paths]


def _check_not_copies(pieces: list[Path], stems: dict[Path, str]) -> None:
    seen: dict[str, Path] = {}
    for file in pieces:
        if (twin := seen.setdefault(stems[file], file)) != file:
            raise InputError(
                f"{twin} and {file} differ only in format, and may hold the same rows",
                "name the files to read, or give a pattern in quotes, such as 'runs/*.csv'",
            )


def _missing_pieces(stems: list[str], origin: str, options: Options) -> Iterator[Note]:
    """Find gaps in the numbering. Spark leaves some on purpose, but adds a UUID to each name."""
    text = "\n".join(stems)
    if shards := re.findall(r"(\d+)-of-(\d+)", text):
        numbers, total = {int(number) for number, _ in shards}, int(shards[0][1])
        first = int(total in numbers)
    else:
        found = re.findall(rf"{_NUMBERED}(?!\d|-[0-9a-f]{{8}}-|-tid-)", text, re.IGNORECASE)
        numbers = set(map(int, found))
        first = min(numbers, default=0)
        total = max(numbers, default=-1) + 1 - first
    if total > (1_000_000 if shards else 2 * len(numbers)):  # They are names, not a count.
        return
    if lacking := sorted(set(range(first, first + total)) - numbers):
        fault = f"lacks {'pieces' if lacking[1:] else 'piece'} {listed(lacking)}, of {total:,}"
        if options.missing != "drop":
            raise InputError(
                f"{origin} {fault}", "add what is missing; --missing drop scores the rest"
            )
        yield Note.rows_left_out(f"{code(origin)} {fault}.", grave=True)
