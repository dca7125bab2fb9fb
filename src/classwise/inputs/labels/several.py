"""Recognising true labels that are several in one cell, which would pass for many rare classes."""

import re
from collections.abc import Sequence

from classwise.errors import InputError
from classwise.text import quoted

LEAST_TAGS = 4
SEPARATORS = ",|; "
_LIST = re.compile(r"(?:tensor\(|array\()?(?:\[(.*)\]|\{(.*)\}|\((.*)\))\)?", re.DOTALL)
_SEVERAL_ITEMS = re.compile(r""",\s*\S|[0-9.'"]\s+[-0-9'"]""")
_PART = re.compile(r"(?:\([^)]*\)|\[[^\]]*\]|[^+/\s])+")
_PHRASE = re.compile(r"(?=\S)(?:\([^)]*\)|\[[^\]]*\]|[^,;|])+(?<=\S)")


def check_single(labels: Sequence[str], origin: str) -> None:
    """Refuse distinct labels that are lists, or tags joined by a separator."""
    has_separator = bool(re.search("[,;|]", "".join(labels)))
    if all(map(_LIST.fullmatch, labels)) and any(map(_SEVERAL_ITEMS.search, labels)):
        kind = "lists"
    elif _are_tags(labels, _PHRASE if has_separator else _PART) or (
        has_separator and _are_sparse_tags(labels)
    ):
        kind = "joined tags"
    else:
        return
    rows = {mark: sum(mark in text for text in labels) for mark in SEPARATORS[:-1]}
    rows = rows if has_separator else {mark: "".join(labels).count(mark) for mark in " +/"}
    separator = "," if kind == "lists" else max(rows, key=rows.__getitem__)
    flags = "--multi-label" + f" --label-separator '{separator}'" * (separator != ",")
    raise InputError(
        f"the true labels in {origin} look like {kind}, such as {quoted(max(labels, key=len))}, "
        "as in multi-label data",
        f"if so, give {flags}; if each is really one class, --no-multi-label keeps it whole",
    )


def _are_tags(labels: Sequence[str], part: re.Pattern[str]) -> bool:
    """Tags make more labels than they are, and most can be left out to give another label.

    Of light blue, dark blue and blue, only the shades can.
    """
    sets = {frozenset(part.findall(label)) for label in labels}
    parts = frozenset().union(*sets)
    if len(labels) <= 1.25 * len(parts):
        return False
    optional = {tag for tags in sets for tag in tags if tags - {tag} in sets}
    uses = [tag in optional for tags in sets for tag in tags]
    return 2 * sum(uses) > len(uses)


def _are_sparse_tags(labels: Sequence[str]) -> bool:
    """Among many tags few combinations recur, but a tag stands alone, first and last alike.

    A hierarchy's parent, such as the Diabetes of "Diabetes, type 2", keeps to one end.
    """
    joined = [parts for label in labels if len(parts := _PHRASE.findall(label)) > 1]
    alone = set(labels)
    ends = (alone & {parts[end] for parts in joined} for end in (0, -1))
    return min(map(len, ends)) >= LEAST_TAGS
