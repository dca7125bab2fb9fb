"""Finds how a run's labels were made in a commit: a configured threshold is part of a model."""

from contextlib import suppress
from typing import Any

from msgspec import Struct

from classwise.errors import InputError
from classwise.inputs.against.git import Commit
from classwise.inputs.against.revisions import committed_file, is_committed
from classwise.inputs.side_files.configuration import Configuration, read_options
from classwise.options import Options, flag

CHOOSING_ANSWERS = ("prediction_column", "score_column")


class PastOptions(Struct, frozen=True, kw_only=True):
    """Past options are today's, but for those that a committed configuration gives."""

    now: Options
    configuration: Configuration | None

    def threshold(self, commit: Commit, baseline: str, run: str) -> float | None:
        """Give the threshold of a baseline that is this run in a commit."""
        now, then = self.now.thresholds(), self._configured(commit)
        if baseline in now or "threshold" not in then:
            return now.get(baseline, now.get(""))
        old = Options.of({"threshold": then["threshold"]}).thresholds()
        return old.get(run, old.get(""))

    def check_same_columns(self, commit: Commit) -> None:
        """Refuse to read a baseline from a column that was not the model's in its commit."""
        then = self._configured(commit)
        old = Options.of({name: then.get(name) for name in CHOOSING_ANSWERS})
        for name in (name for name in CHOOSING_ANSWERS if name in then):
            if getattr(old, name) != getattr(self.now, name):
                raise InputError(
                    f"the configured {flag(name)} has changed since {commit.name}, "
                    "so a gate cannot tell which column is the baseline's",
                    f"if today's is right for both, give {flag(name)} as a flag; "
                    "if not, give the baseline as a file of its own",
                )

    def _configured(self, commit: Commit) -> dict[str, Any]:
        """Give what was configured then, or None, for each option that no flag overrides."""
        if (configuration := self.configuration) is None:
            return {}
        file = None
        with suppress(InputError):  # If Git cannot follow a rename, the file counts as new.
            file = committed_file(commit, configuration.path)
        if file is None and not is_committed(commit.repository, configuration.path):
            return {}
        table = read_options(file) if file else {}
        then = {key.replace("-", "_"): value for key, value in table.items()}
        names = {"threshold", *CHOOSING_ANSWERS} - configuration.flags
        return {name: then.get(name) for name in names}
