"""Aligned rows as the samples of `Predictions`, with codes in report order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.names import Role
from classwise.inputs.origins import Origin, RowOrigins
from classwise.inputs.predictions import EMPTY_SLICE, Note, Predictions, Run, Sample
from classwise.inputs.rows.overlay import overlay_counted_repeats
from classwise.inputs.rows.ranges import Ranges
from classwise.inputs.rows.rows import Answer, Rows
from classwise.inputs.rows.unpaired import check_comparable, note_unpaired
from classwise.inputs.table import spelling
from classwise.inputs.table.keys import number
from classwise.inputs.table.text import clean
from classwise.metrics.counts import Codes, Totals, look_up, narrow, occurring
from classwise.text import code, counted


def make_predictions(
    aligned: Sequence[Rows], runs: list[str], baseline: str, vocabulary: Vocabulary
) -> Predictions:
    """Turn each set of matched rows into a sample."""
    notes = [note for rows in aligned for note in (*rows.notes, *_grouped(rows))]
    sets = None
    if labels := aligned[0].answers[0].schema.sets:
        from classwise.inputs.rows.multi_label.samples import label_notes, order_sets

        sets, places = order_sets(aligned, labels)
        classes, strays = labels.classes, labels.strays
        notes += label_notes(aligned, labels)
    else:
        classes, strays, places = _order_labels(aligned, vocabulary)
    aligned = overlay_counted_repeats(aligned)
    check_comparable(aligned, vocabulary)
    names = dict.fromkeys(name for rows in aligned for name in rows.slices)
    slices = {name: _slice_codes(aligned, name) for name in names}

    place = {text: index for index, text in enumerate(classes)}

    def find_class(text: str) -> int | None:
        found = vocabulary.find(vocabulary.declared_name(clean(text)))
        return None if found is None else place.get(vocabulary.texts[found])

    samples = [
        Sample(
            truth=look_up(places, rows.true_codes),
            totals=_totals(rows),
            runs=_runs(rows.answers, places),
            slices={name: codes[index] for name, (_, codes) in slices.items()},
            group=_group_codes(rows),
            origins=_origins(rows),
            sets=sets,
        )
        for index, rows in enumerate(aligned)
    ]
    return Predictions(
        classes=np.array(classes, object),
        strays=strays,
        samples=samples,
        runs=runs,
        baseline=baseline,
        slice_values={name: values for name, (values, _) in slices.items()},
        find_class=find_class,
        notes=(*notes, *note_unpaired(samples, baseline)),
    )


def _order_labels(
    aligned: Sequence[Rows], vocabulary: Vocabulary
) -> tuple[list[str], list[str], Codes]:
    """Give the classes, the strays, and for each of the vocabulary's codes its place among both."""
    empty = vocabulary.code("")
    texts, order = vocabulary.texts, vocabulary.declared
    if not order:
        has_rows = np.any([occurring(rows.true_codes, vocabulary.known) for rows in aligned], 0)
        order = sorted(
            np.flatnonzero(has_rows).tolist(), key=lambda c: spelling.sort_order(texts[c])
        )
    rest = np.delete(np.arange(len(texts)), order)
    places = np.argsort(np.concatenate([order, rest]))
    places = np.append(places, places[empty])  # The last place is that of NO_ANSWER.
    return [texts[c] for c in order], [texts[c] for c in rest.tolist()], narrow(places, len(places))


def _totals(rows: Rows) -> Totals:
    count, weight, square = map(rows.numbers.get, (Role.COUNT, Role.WEIGHT, Role.SQUARED_WEIGHT))
    if weight is not None and not weight.any():
        raise InputError(f"every weight in {rows.origin} is 0")
    if count is None or weight is None or square is None:
        return Totals.of(rows.size, count, weight)
    return Totals(count, weight, square)


def _runs(answers: Sequence[Answer], places: Codes) -> dict[str, Run]:
    by_run: dict[str, list[Answer]] = defaultdict(list)
    for answer in answers:
        by_run[answer.run].append(answer)
    return {
        name: Run(
            {answer.repeat: look_up(places, answer.codes) for answer in repeats},
            tuple(answer.scores for answer in repeats if answer.scores),
            repeats[0].threshold,
        )
        for name, repeats in by_run.items()
    }


def _origins(rows: Rows) -> RowOrigins | None:
    if Role.COUNT in rows.numbers and not rows.ids:
        return None
    origins = []
    for own in rows.tables:
        schema = next(schema for schema in rows.schemas if schema.table is own.table)
        runs = [answer.run for answer in rows.answers if answer.schema is schema]
        # A column that is also a slice keeps its other role.
        winners = sorted(schema.chosen, key=lambda winner: winner.role is not Role.SLICE)
        origin = Origin(
            # A copy of a table starts with no column loaded, which frees their memory.
            rows=replace(own, table=replace(own.table)),
            owner=runs[0] if runs else "truth",
            roles={index: winner.role for winner in winners for index in winner.columns},
        )
        origins.append(origin)
    return RowOrigins(
        origins=tuple(origins),
        ids=rows.ids,
        groups=rows.groups,
        has_private_ids=any(schema.has_guessed_id for schema in rows.schemas),
    )


def _slice_codes(aligned: Sequence[Rows], name: str) -> tuple[list[str], list[Codes]]:
    """Give a slice column's values that have rows, as first spelt, and each sample's codes."""
    columns, spelt = [rows.slices[name] for rows in aligned], dict[str, str]()
    for labels in columns:
        for found in np.flatnonzero(occurring(labels.codes, len(labels.values))).tolist():
            text = labels.values[found]
            spelt.setdefault(spelling.slice_key(text), text or EMPTY_SLICE)
    keys = sorted(spelt, key=lambda key: spelling.sort_order(spelt[key]))
    if isinstance(columns[0], Ranges):
        keys = [key for key in columns[0].values if key in spelt]
    place = {key: index for index, key in enumerate(keys)}
    codes = [
        own.translated([place.get(spelling.slice_key(t), 0) for t in own.values]) for own in columns
    ]
    return [spelt[key] for key in keys], codes


def _group_codes(rows: Rows) -> Codes | None:
    """Number the groups. A row that has none is a group of its own."""
    if (keys := rows.groups) is None:
        return None
    codes, count = keys.numbered
    if keys.empty.any():
        own_groups = ~keys.empty.cumsum(dtype=np.uint64)  # These are above any whole number's.
        codes, count = number(np.where(keys.empty, own_groups, keys.fingerprints))
    if count < 2:
        raise InputError(
            f"all the rows of {rows.origin} are in one group, and an interval needs at least two",
            "choose another --group-column; --group-column none takes the rows as independent",
        )
    return codes


def _grouped(rows: Rows) -> Iterator[Note]:
    if rows.groups:
        blanks = int(rows.groups.empty.sum())
        groups = rows.groups.numbered[1] + max(blanks - 1, 0)
        message = (
            f"The rows come from {groups:,} groups, and every interval allows for that. "
            + (f"Each of the {counted(blanks, 'row')} with no group is its own. " if blanks else "")
            + f"{code('--group-column none')} takes the rows as independent."
        )
        yield Note("grouped", "Rows are not independent.", message)
