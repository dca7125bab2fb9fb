"""Reads a past run with the options of its own commit, since some of them are part of a model."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.against.git import Commit
from classwise.inputs.against.revisions import Revision, committed_file, is_committed
from classwise.inputs.sets import TestSets
from classwise.inputs.side_files.configuration import Configuration, read_options
from classwise.inputs.side_files.label_names import read_label_names
from classwise.inputs.sources.source import Source, is_path
from classwise.inputs.suite.load import load_sets
from classwise.metrics.counts import Flags, all_equal
from classwise.options import Options, flag

CHOOSING_ANSWERS = ("prediction_column", "score_column")
MAKING_LABELS = (*CHOOSING_ANSWERS, "positive", "extract", "label_names")
OF_ITS_TIME = (*MAKING_LABELS, "threshold", "truth", "truth_column")


class PastOptions(Struct, frozen=True, kw_only=True):
    """Past options are today's, but for those that a committed configuration gives."""

    now: Options
    configuration: Configuration | None
    _by_commit: dict[str, dict[str, Any]] = {}

    def at(self, commit: Commit) -> Options:
        """Give the options of a commit. Its paths are spelt as they are on disk."""
        return replace(self.now, **self._configured(commit))

    def threshold(self, commit: Commit, baseline: str, run: str) -> float | None:
        """Give the threshold of a baseline that is this run in a commit."""
        then = self.at(commit)
        if baseline in self.now.thresholds() or "threshold" not in self._configured(commit):
            return self.now.threshold_of(baseline)
        return then.threshold_of(run)

    def changed(self, commit: Commit) -> dict[str, Any]:
        """Give those of a commit's options for making labels that differ from today's."""
        then, changed = self.at(commit), dict[str, Any]()
        for name in MAKING_LABELS:
            if name == "label_names":
                changed |= self._changed_names(commit)
            elif getattr(then, name) != getattr(self.now, name):
                changed[name] = getattr(then, name)
        return changed

    def _changed_names(self, commit: Commit) -> dict[str, Any]:
        """The names may be in a file, such as a model's config.json, that has changed itself."""
        then = self.at(commit)
        with suppress(InputError):  # Names that cannot be had are taken to be today's.
            if file := committed_file(commit, then.label_names):
                then = replace(then, label_names=file)
            if (names := read_label_names(then)) != read_label_names(self.now):
                return {"label_names": names or None}
        return {}

    def _configured(self, commit: Commit) -> dict[str, Any]:
        if commit.hash not in self._by_commit:
            self._by_commit[commit.hash] = self._read_configuration(commit)
        return self._by_commit[commit.hash]

    def _read_configuration(self, commit: Commit) -> dict[str, Any]:
        """Give what was configured then, or the default, for each option that no flag overrides."""
        if (configuration := self.configuration) is None:
            return {}
        file = None
        with suppress(InputError):  # If Git cannot follow a rename, the file counts as new.
            file = committed_file(commit, configuration.path)
        if file is None and not is_committed(commit.repository, configuration.path):
            return {}
        table = read_options(file) if file else {}
        then = {key.replace("-", "_"): value for key, value in table.items()}
        for name in ("truth", "label_names"):
            if is_path(then.get(name)):
                then[name] = configuration.path.parent / then[name]
        names = [name for name in OF_ITS_TIME if name not in configuration.flags]
        options = Options.of({name: then.get(name) for name in names})
        return {name: getattr(options, name) for name in names}


def check_same_answers(revision: Revision, options: Options, past: PastOptions) -> None:
    """Refuse today's options for a baseline, where its own would give it other answers."""
    changed = past.changed(revision.commit)
    columns = [name for name in changed if name in CHOOSING_ANSWERS]
    if columns and options.has_gate:
        raise _has_changed(
            columns[0], revision, "a gate cannot tell which column is the baseline's"
        )
    if not changed:
        return
    options = replace(options, costs=None, missing="drop")
    try:
        then = load_alone(revision.sources, replace(options, **changed))
    except InputError:
        return  # Those options gave no answers, so today's are the first that do.
    now = load_alone(revision.sources, options)
    if not all_equal(list(_hits(now)), list(_hits(then))):
        raise _has_changed(next(iter(changed)), revision, "the baseline would get other answers")


def load_alone(sources: list[Source], options: Options) -> TestSets:
    """Read a past run without the options that are about other runs, or about today's columns."""
    own = {run: x for run, x in options.thresholds().items() if run in ("", sources[0].name)}
    alone = replace(
        with_thresholds(options, own),
        baseline=(),
        slice=(),
        show=(),
        find_slices=False,
        output=(),
        fail_on_regression=False,
        require=(),
    )
    return load_sets(sources, alone, {})


def with_thresholds(options: Options, by_run: Mapping[str, float]) -> Options:
    """Put these thresholds in the place of the options' own. The run "" stands for all."""
    return replace(options, threshold=tuple(f"{run}={x!r}" for run, x in by_run.items()))


def _hits(sets: TestSets) -> Iterator[Flags]:
    for predictions in sets.values():
        for sample in predictions.samples:
            for run in sample.runs.values():
                yield from (codes == sample.truth for codes in run.repeats.values())


def _has_changed(name: str, revision: Revision, consequence: str) -> InputError:
    as_flag = f"give {flag(name)} as a flag"
    if name == "label_names":
        as_flag += ", with a copy of the file that is not committed"
    return InputError(
        f"{flag(name)} has changed since {revision.commit.name}, so {consequence}",
        f"if today's is right for both, {as_flag}; if not, save the baseline's labels in a file "
        "of its own, and give that as a run with --baseline",
    )
