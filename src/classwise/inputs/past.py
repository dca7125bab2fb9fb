"""What Git says of a run's past, as reading hands it on."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from classwise.inputs.predictions import Note
from classwise.inputs.run_info import RunInfo
from classwise.inputs.sets import TestSets


class Version(Struct, frozen=True, kw_only=True):
    """A version is the run as one commit left it.

    Attributes:
        sets: It is None if the version cannot be read, and then `problem` says why.
        new_test_set: It is true if its rows are not those of the last version that could be read.
        on_this_test_set: It is true if its rows are those of this review.
    """

    commit: str
    date: datetime
    sets: TestSets | None = None
    problem: str | None = None
    new_test_set: bool = False
    on_this_test_set: bool = False


class Past(Struct, frozen=True, kw_only=True):
    """The past holds what `--against` found, apart from the baselines themselves.

    Attributes:
        absent: These baselines do not exist, because the run is newer than their revisions.
        has_baseline: It is false if no baseline remains, so that every run is a candidate.
        notes: These say what is odd about the revisions.
        info: These are the baselines' settings, from the `--run-info` of their revisions.
        versions: They come oldest first, and each is read only when it is reached.
    """

    absent: tuple[str, ...] = ()
    has_baseline: bool = True
    notes: tuple[Note, ...] = ()
    info: RunInfo = {}
    versions: Iterable[Version] | None = None
