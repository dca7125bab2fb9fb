"""The many ways in which one label gets written."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

from classwise.inputs.tables.column import MISSING_WORDS

BOOLEANS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
LONGEST_WRAPPED = 500  # past this a text is an essay, and unwrapping it would only be slow
_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]{1,3})?", re.IGNORECASE)
_WRAPPED = re.compile(
    r"""(?:tensor|array|(?:np|numpy)\.\w+)\((.+?)(?:,\ (?:device|dtype)=.*)?\)
    | \[(.+)\] | label_(-?[0-9]+) | __label__(.+)
    | b?"(.+)" | b?'(.+)' | “(.+)” | ‘(.+)’ | `(.+)` | \*(.+)\*
    | (-?[0-9]+),00? | (.+)[.。]""",
    re.VERBOSE | re.DOTALL,
)
_LIST = re.compile(r"(?:tensor\(|array\()?(?:\[(.*)\]|\{(.*)\}|\((.*)\))\)?", re.DOTALL)
_SEVERAL_ITEMS = re.compile(r""",\s*\S|[0-9.'"]\s+[-0-9'"]""")


@lru_cache(maxsize=1 << 17)
def key(label: str) -> str:
    """What is left of a label without its case, its wrappings and its spelling of a number."""
    text = " ".join(unicodedata.normalize("NFKC", label).casefold().replace("−", "-").split())
    while len(text) <= LONGEST_WRAPPED and (found := _WRAPPED.fullmatch(text)):
        text = found[found.lastindex or 0].strip()
    if is_number(text):
        digits = f"{Decimal(text):f}"
        digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
        return "0" if digits == "-0" else digits
    return BOOLEANS.get(text, text)


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def is_missing(text: str) -> bool:
    return text.casefold() in MISSING_WORDS


def are_numbers(texts: list[str]) -> bool:
    """Whether there is a number, and nothing else but gaps."""
    filled = [text for text in texts if text and not is_missing(text)]
    return bool(filled) and all(map(is_number, filled))


def are_lists(texts: list[str]) -> bool:
    """Whether every text is a list, and some list has several items."""
    if not all(_LIST.fullmatch(text) for text in texts):
        return False
    return any(_SEVERAL_ITEMS.search(text) for text in texts)


def sort_order(label: str) -> tuple[bool, Decimal, str]:
    """Numbers first, by value; then words."""
    return (False, Decimal(label), label) if is_number(label) else (True, Decimal(0), label)
