"""Encodes plain data as JSON in ASCII, which reads the same in any encoding and on a terminal."""

import json
import re
from typing import Any

import msgspec
import numpy as np

_NOT_ASCII = re.compile(r"[^\x00-\x7e]+")


def encode(value: Any, *, is_spaced: bool = False) -> str:
    """Write a value on one line. msgspec writes numbers ten times as fast as `json` does."""
    try:
        encoded = msgspec.json.encode(value, enc_hook=np.generic.item)
    except UnicodeEncodeError:  # A file's name can hold bytes that are no text, which it refuses.
        return json.dumps(msgspec.to_builtins(value, enc_hook=np.generic.item))
    line = (msgspec.json.format(encoded, indent=0) if is_spaced else encoded).decode()
    return line if line.isascii() else _NOT_ASCII.sub(lambda own: json.dumps(own[0])[1:-1], line)
