"""Converts and checks the value of one option, which its errors call by its flag."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from classwise.errors import InputError
from classwise.text import quoted, suggestion


def convert(option: str, annotation: Any, value: Any) -> Any:
    """Give the value as the annotation's type, if it is of a kind that plainly means that."""
    arguments = get_args(annotation)
    if get_origin(annotation) is tuple:
        if isinstance(value, Mapping):
            value = [f"{key}={item}" for key, item in value.items()]
        is_list = isinstance(value, Iterable) and not isinstance(value, str)
        return tuple(
            convert(option, arguments[0], item) for item in (value if is_list else [value])
        )
    if get_origin(annotation) is Literal:
        if value in arguments:
            return value
        raise InputError(f"{option} cannot be {quoted(value)}", suggestion(str(value), arguments))

    kind = arguments[0] if arguments else annotation
    fits = {
        Any: True,
        bool: isinstance(value, bool),
        int: isinstance(value, Integral) and not isinstance(value, bool),
        float: isinstance(value, Real) and not isinstance(value, bool),
        Path: isinstance(value, str | os.PathLike),
        str: isinstance(value, str) or not isinstance(value, Iterable),
    }
    if not fits[kind]:
        wanted = {
            bool: "true or false",
            int: "a whole number",
            float: "a number",
            Path: "a path",
            str: "one value",
        }[kind]
        raise InputError(f"{option} must be {wanted}, not {quoted(value)}")
    return value if kind is Any else kind(value)


def check_fraction(option: str, value: float, is_valid: Callable[[float], bool]) -> None:
    """Refuse a number outside its range, and notice if it was meant as a percentage."""
    if not is_valid(value):
        hint = f"give it as a fraction: {value / 100:g}" if is_valid(value / 100) else None
        raise InputError(f"{option} cannot be {value:g}", hint)


def check_pattern(pattern: str) -> None:
    """Refuse a pattern for `--extract` that could capture no answer."""
    try:
        groups = re.compile(pattern).groups
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(
            f"--extract {quoted(pattern)} is no regular expression: {error}"
        ) from error
    if not groups:
        raise InputError(
            f"--extract {quoted(pattern)} is not first, last or none, and has no group",
            "put brackets around the answer, as in 'ANSWER: (\\w+)'",
        )


def named_numbers(option: str, texts: Iterable[str]) -> dict[str, float]:
    """Read texts such as fraud=0.25. A number alone gets the name ""."""
    numbers: dict[str, float] = {}
    for text in texts:
        name, _, digits = (part.strip() for part in text.rpartition("="))
        try:
            number = float(digits)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise InputError(f"{option} {quoted(text)} does not end in a number, such as 0.25")
        if numbers.setdefault(name, number) != number:
            whose = f" for {quoted(name)}" if name else ""
            raise InputError(f"{option} has two values{whose}")
    return numbers
