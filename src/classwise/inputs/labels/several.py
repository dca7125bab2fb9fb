"""Recognising true labels that are several in one cell, which would pass for many rare classes."""

import re
from collections.abc import Sequence

from classwise.errors import InputError
from classwise.text import quoted

LEAST_TAGS = 4
PUNCTUATION = ",|;"  # These part tags, as a space may too.
_LIST = r"(?s)(?:tensor\(|array\()?(?:\[(.*)\]|\{(.*)\}|\((.*)\))\)?"
_SEVERAL_ITEMS = r""",\s*\S|[0-9.'"]\s+[-0-9'"]"""
_FLAGS = r"\[(?:[01](?:\.0*)?[,\s]+)+[01](?:\.0*)?\]"
_PART = r"(?:\([^)]*\)|\[[^\]]*\]|[^+/\s])+"
_PHRASE = r"(?=\S)(?:\([^)]*\)|\[[^\]]*\]|[^,;|])+(?<=\S)"


def check_single(labels: Sequence[str], origin: str) -> None:
    """Refuse distinct labels that are lists, or tags joined by a separator."""
    joined = "".join(labels)
    if joined.replace("_", "").isalnum():  # No label can have several parts.
        return
    if _are_lists(labels):
        kind, separator = "lists", ","
    elif any(mark in joined for mark in PUNCTUATION):
        if not (_are_tags(labels, _PHRASE) or _are_sparse_tags(labels)):
            return
        kind = "joined tags"
        separator = max(PUNCTUATION, key=lambda mark: sum(mark in text for text in labels))
    elif _are_tags(labels, _PART):
        kind, separator = "joined tags", max(" +/", key=joined.count)
    else:
        return
    flags = "--multi-label"
    if separator != ",":
        flags += f" --label-separator '{separator}'"
    reading = "takes the place of the 1, from 0" if one_hot_places(labels) else "keeps it whole"
    raise InputError(
        f"the true labels in {origin} look like {kind}, such as {quoted(max(labels, key=len))}, "
        "as in multi-label data",
        f"if so, give {flags}; if each is really one class, --no-multi-label {reading}",
    )


def one_hot_places(labels: Sequence[str]) -> list[str] | None:
    """Give the place of each label's 1, if all that are not empty are one-hot lists."""
    places, widths = [], set()
    for text in labels:
        flags = re.findall(r"([01])(?:\.0*)?", text) if re.fullmatch(_FLAGS, text) else []
        if text and flags.count("1") != 1:
            return None
        places.append(text and str(flags.index("1")))
        widths.add(len(flags))
    return places if len(widths - {0}) == 1 else None


def _are_lists(labels: Sequence[str]) -> bool:
    are_bracketed = all(re.fullmatch(_LIST, text) for text in labels)
    return are_bracketed and any(re.search(_SEVERAL_ITEMS, text) for text in labels)


def _are_tags(labels: Sequence[str], part: str) -> bool:
    """Tags make more labels than they are, and most can be left out to give another label.

    Of light blue, dark blue and blue, only the shades can.
    """
    sets = {frozenset(re.findall(part, label)) for label in labels}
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
    joined = [parts for label in labels if len(parts := re.findall(_PHRASE, label)) > 1]
    alone = set(labels)
    ends = (alone & {parts[end] for parts in joined} for end in (0, -1))
    return min(map(len, ends)) >= LEAST_TAGS
