"""The many ways in which one label gets written."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!")
MISSING_WORDS = {"na", "n/a", "<na>", "nan", "none", "null", "?", "\\n", *_SPREADSHEET_ERRORS}
BOOLEANS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
LONGEST_WRAPPED = 500  # Past this a text is an essay, and unwrapping it would only be slow.
_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]{1,3})?", re.IGNORECASE)
_WRAPPED = re.compile(
    r"""(?:tensor|array|(?:np|numpy)\.\w+)\((.+?)(?:,\ (?:device|dtype)=.*)?\)
    | \[(.+)\] | label_(-?[0-9]+) | __label__(.+)
    | b?"(.+)" | b?'(.+)' | “(.+)” | ‘(.+)’ | `(.+)` | \*(.+)\*
    | \(([^()]+)\) | \$+([^$]+)\$+
    | (-?[0-9]+),00? | (.+)[.。]""",
    re.VERBOSE | re.DOTALL,
)


@lru_cache(maxsize=1 << 17)
def key(label: str) -> str:
    """Strip a label of its case, its wrappings and its spelling of a number."""
    text = " ".join(unicodedata.normalize("NFKC", label).casefold().replace("−", "-").split())
    text = unwrapped(text)
    if is_number(text):
        digits = f"{Decimal(text):f}"
        digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
        return "0" if digits == "-0" else digits
    return BOOLEANS.get(text, text)


def unwrapped(text: str) -> str:
    """Take a label out of its quotes, brackets and markup."""
    while len(text) <= LONGEST_WRAPPED and (found := _WRAPPED.fullmatch(text)):
        text = found[found.lastindex or 0].strip()
    return text


def slice_key(value: str) -> str:
    """Give what decides whether two slice values are one: formats differ on the case of true."""
    return value.lower() if value.lower() in ("true", "false") else value


def is_number(text: str) -> bool:
    """Tell whether a text is a plain decimal number."""
    return bool(_NUMBER.fullmatch(text))


def is_missing(text: str) -> bool:
    """Tell whether a text is some tool's word for no value, such as NA."""
    return text.casefold() in MISSING_WORDS


def are_numbers(texts: list[str]) -> bool:
    """Tell whether there is a number, and nothing else but gaps."""
    filled = [text for text in texts if text and not is_missing(text)]
    return bool(filled) and all(map(is_number, filled))


def sort_order(label: str) -> tuple[bool, list[str | Decimal], str]:
    """Sort numbers first, by value, and then words, with class_2 before class_10."""
    if is_number(label):
        return False, [Decimal(label)], label
    parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", label)
    return True, [Decimal(part) if place % 2 else part for place, part in enumerate(parts)], label
