"""Defines the runs' settings and measurements, and keeps secrets out of them."""

import math
import re
from collections.abc import Mapping

Setting = int | float | str
RunInfo = dict[str, dict[str, Setting]]

HIDDEN = "(hidden)"
_NUMBER = r"(?ia)[-+]?(?!0\d)(\d+\.?\d*|\.\d+)(e[-+]?\d+)?"
# A name may be about tokens or keys and hold none: max_tokens, tokenizer, ms_per_token, keywords.
_SECRET_NAME = (
    r"passw|passphrase|secret|credential|apikey|(access|auth|api|hf)token|authorization|webhook"
    r"|(?<![a-z])(pass|pwd|auth|bearer|cookie|dsn|(?<!per.)token|key)(?![a-z])"
)
# In an address these are the user with the password, and the query with its signature.
_IN_ADDRESS = r"(?<=://)\S*@|(?<=\w)\?\S*=\S*"
_ASSIGNED = r"""([\w.-]{1,80})["']?\s*[=:]|--([\w-]{1,80})"""


def settings(given: Mapping[str, str]) -> dict[str, Setting]:
    """Read one run's settings from their text. An empty one is left out."""
    return {name: _setting(name, text.strip()) for name, text in given.items() if text.strip()}


def without_credentials(text: str) -> str:
    """Take the user, the password and the query out of each address in a text."""
    return re.sub(_IN_ADDRESS, "", text) if "://" in text else text


def _setting(name: str, text: str) -> Setting:
    text = without_credentials(text)
    # A command line or a nested configuration may be saved as one setting.
    names = [name, *(key or flag for key, flag in re.findall(_ASSIGNED, text))]
    is_named_as_secret = any(re.search(_SECRET_NAME, _in_words(own)) for own in names)
    if is_named_as_secret and not _is_harmless(name, text):
        return HIDDEN
    if not (re.fullmatch(_NUMBER, text) and math.isfinite(number := float(text))):
        return text
    return int(text) if text.lstrip("+-").isdecimal() else number


def _in_words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def _is_harmless(name: str, text: str) -> bool:
    """A measurement such as `first_token_ms` is a number, which only a password is likely to be."""
    is_password = re.search("passw|pwd|secret", name, re.IGNORECASE)
    return bool(re.fullmatch(_NUMBER, text)) and ("." in text or len(text) < 8) and not is_password
