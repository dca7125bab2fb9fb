"""Defines the test sets of a review, as reading hands them on."""

from collections.abc import Iterator
from contextlib import contextmanager

from classwise.errors import InputError
from classwise.inputs.predictions import Predictions
from classwise.text import quoted

TestSets = dict[str, Predictions]
ONLY = ""  # This is the name of the test set in a review that has no others.


@contextmanager
def in_test_set(name: str) -> Iterator[None]:
    """Say in an error which test set it is about."""
    try:
        yield
    except InputError as error:
        if name == ONLY:
            raise
        raise InputError(f"in the test set {quoted(name)}, {error.message}", error.hint) from error
