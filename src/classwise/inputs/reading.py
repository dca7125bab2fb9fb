"""Stages 1 to 3 for every source, side by side."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path

from classwise.errors import InputError
from classwise.inputs.columns.claims import matching, named_columns, no_such_column
from classwise.inputs.columns.roles import load_likely_columns
from classwise.inputs.formats import read_file
from classwise.inputs.matrices import Matrix, counted_table, matrix_sheet, read_costs
from classwise.inputs.predictions import Input, Note
from classwise.inputs.sheet import Sheet
from classwise.inputs.sources import Source, is_path, truth_source
from classwise.inputs.split import Split, Splitter
from classwise.inputs.tables.keys import SIDE_BY_SIDE, Keys
from classwise.inputs.tables.objects import object_table
from classwise.inputs.tables.table import Table, concatenate
from classwise.options import Options, flag
from classwise.text import code, counted, model, quoted

log = logging.getLogger("classwise")

NOT_FOR_A_MATRIX = ("truth", "threshold", "drop_duplicates")


@dataclass(frozen=True)
class Reading:
    runs: list[Sheet]
    truth: Sheet | None
    inputs: list[Input]
    notes: list[Note]


@dataclass(frozen=True)
class _Read:
    source: Source
    titles: Sequence[str]
    split: Split
    files: list[Input]


def read_sources(
    sources: Sequence[Source], options: Options, label_names: Mapping[str, str]
) -> Reading:
    if options.matrix:
        _check_matrix_options(options)
    truth = truth_source(options)
    true_table, true_files = _table(truth, options) if truth else (None, [])
    splitter = Splitter(options, label_names, true_table, len(sources))

    def read(source: Source) -> _Read:
        if options.matrix:
            table, files = _table(source, options, counted_table)
            return _Read(source, table.names, Split([matrix_sheet(table)], {}), files)
        table, files = _table(source, options)
        return _Read(source, table.names, splitter.split_run(table), files)

    results = _with_run_names(_side_by_side(read, sources))
    runs = [sheet for result in results for sheet in result.split.sheets]
    if truth and true_table:
        _check_not_the_truth(results, truth)
        split = splitter.split_truth([sheet.ids.name for sheet in runs if sheet.ids])
        results.append(_Read(truth, true_table.names, split, true_files))
    _check_named_columns(results, options)
    return Reading(
        runs,
        results[-1].split.sheets[0] if truth else None,
        [record for result in results for record in _records(result)],
        [note for result in results for note in (*result.split.notes, *_pooled(result))],
    )


def read_cost_matrix(options: Options) -> tuple[Matrix, list[Input]]:
    given = options.costs
    paths, data = ((Path(given),), None) if is_path(given) else ((), given)
    as_matrix = replace(options, matrix=True, header=None, sheet=None)
    table, files = _table(Source("costs", str(given) if paths else "costs", paths, data), as_matrix)
    return read_costs(table), [replace(file, columns={"costs": []}) for file in files]


def _side_by_side(read: Callable[[Source], _Read], sources: Sequence[Source]) -> list[_Read]:
    """Also checks the first files' ids for repeats, while the last files are being read."""
    pool = ThreadPoolExecutor(SIDE_BY_SIDE)
    results: list[_Read] = []
    checks: dict[Keys, Future[bool]] = {}
    try:
        for result in pool.map(read, sources):
            results.append(result)
            for keys in (
                sheet.ids.keys
                for sheet in result.split.sheets
                if sheet.ids and not sheet.ids.is_guess
            ):
                if keys not in checks:
                    checks[keys] = pool.submit(_check_ids, keys, will_be_joined=bool(checks))
        wait(checks.values())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return results


def _check_ids(keys: Keys, *, will_be_joined: bool) -> bool:
    """Ids in a second order need sorting for the join, and that sort shows their repeats too."""
    return bool(keys.ordering and keys.unique) if will_be_joined else keys.unique


def _table(
    source: Source, options: Options, shape: Callable[[Table], Table] = lambda table: table
) -> tuple[Table, list[Input]]:
    if options.matrix and (isinstance(source.data, Mapping) or ".json" in source.origin.lower()):
        raise InputError(
            f"{source.origin} does not say which of its keys are true and which predicted",
            "give the matrix as CSV or a frame, with the true classes down",
        )
    if source.data is not None or not source.paths:
        table = shape(object_table(source.data, source.origin, with_index=options.matrix))
        return table, [Input(source.origin, None, _size(table, options))]
    pieces, files = [], []
    for path in source.paths:
        log.info("Reading %s", path)
        piece, digest = read_file(path, options)
        piece = piece and shape(piece)
        files.append(Input(str(path), digest, _size(piece, options) if piece else 0))
        if piece and files[-1].rows:
            pieces.append(piece)
    if not pieces:
        raise InputError(f"{source.origin} has no rows")
    return concatenate(pieces, source.origin), files


def _size(table: Table, options: Options) -> int:
    if not table.names:
        return 0
    if options.matrix:
        table.load(table.columns)
    load_likely_columns(table, options)
    return table.size


def _with_run_names(results: list[_Read]) -> list[_Read]:
    """A run is named by its column or model value; by its source if it has neither; or by both."""
    claims = {(r.source.name, a.run) for r in results for s in r.split.sheets for a in s.answers}
    uses = Counter(own or source for source, own in claims)

    def named(sheet: Sheet, source: Source) -> Sheet:
        def name(own: str) -> str:
            return f"{source.name}/{own}" if own and uses[own] > 1 else own or source.name

        answers = (replace(a, run=name(a.run), repeat=source.repeat) for a in sheet.answers)
        return replace(sheet, answers=tuple(answers))

    return [
        replace(r, split=replace(r.split, sheets=[named(s, r.source) for s in r.split.sheets]))
        for r in results
    ]


def _records(result: _Read) -> list[Input]:
    runs = tuple(dict.fromkeys(a.run for sheet in result.split.sheets for a in sheet.answers))
    return [replace(file, runs=runs, columns=result.split.columns) for file in result.files]


def _pooled(result: _Read) -> list[Note]:
    source, answers = result.source, result.split.sheets[0].answers
    if len(source.paths) < 2 or not answers:
        return []
    message = (
        f"{model(answers[0].run)} is the rows of {counted(len(source.paths), 'file')} under "
        f"{code(source.origin)}, end to end. If each predicts all the rows, "
        f"give {code('--repeats')}."
    )
    return [Note("pooled", "Rows were pooled.", message, answers[0].run)]


def _check_named_columns(results: list[_Read], options: Options) -> None:
    for option, wanted in named_columns(options):
        if not any(matching(result.titles, wanted) for result in results):
            raise no_such_column(option, wanted, results[0].source.origin, results[0].titles)


def _check_not_the_truth(results: list[_Read], truth: Source) -> None:
    """The truth file may be a run too, but its true labels are not that run's predictions."""
    for result in results:
        same = any(a.samefile(b) for a in result.source.paths for b in truth.paths)
        if same and any(a.may_be_truth for sheet in result.split.sheets for a in sheet.answers):
            raise InputError(
                f"{result.source.origin} is the truth, and holds no predictions of its own",
                f"leave it out of the runs, or give their pattern in quotes: {quoted('*.csv')}",
            )


def _check_matrix_options(options: Options) -> None:
    given = [name for name in NOT_FOR_A_MATRIX if options.is_given(name)]
    if needless := given + [option for option, _ in named_columns(options)]:
        raise InputError(f"{flag(needless[0])} needs rows, and --matrix reads only their counts")
