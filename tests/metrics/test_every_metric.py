"""What holds for the whole table of metrics, so that a new one is tested once it is listed."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from metrics import references
from metrics.references import ARGUMENTS, CLASS, REFERENCES, classes_for, simulate_runs, spelt
from single_label import METRICS
from sklearn.metrics import average_precision_score, roc_auc_score

import classwise
from classwise.inputs.predictions import Run, Sample, Scores
from classwise.metrics.counts import Totals
from classwise.metrics.methods import Jackknife
from classwise.metrics.metric import Given
from classwise.review.counted_sample import CountedSample
from classwise.review.metric_names import parse_headline

pytestmark = pytest.mark.filterwarnings("ignore:::sklearn", "ignore::UserWarning")

EVERY_METRIC = [(name, classes) for name in METRICS for classes in classes_for(name)]
AREAS = {"roc_auc": roc_auc_score, "average_precision": average_precision_score}


def method(name, classes):
    given = Given(
        costs=references.costs(classes),
        prevalence=references.shares(classes),
        beta=references.BETA,
        argument=ARGUMENTS.get(name),
        classes=[CLASS],
    )
    return METRICS[name].method(given)


def review(name, frames, classes, **options):
    runs = dict(zip(["main", "new"], frames, strict=True))
    options |= references.assumptions(classes)
    return classwise.compare(runs, metric=spelt(name), **options).to_dict()


def headlines(data):
    results = [data["models"]["main"], data["models"]["new"], data["comparisons"]["new"]]
    return np.array([[own["headline"][end] for end in ("value", "low", "high")] for own in results])


@pytest.mark.parametrize("weighted", [False, True], ids=["plain", "weighted"])
@pytest.mark.parametrize(("name", "classes"), EVERY_METRIC)
def test_it_equals_its_reference_inside_its_interval(name, classes, weighted):
    runs = simulate_runs(classes, 80, weighted=weighted)
    frames = [
        run.frame().assign(sample_weight=run.weight) if weighted else run.frame() for run in runs
    ]
    value, low, high = headlines(review(name, frames, classes)).T
    old, new = map(REFERENCES[name], runs)
    assert value == pytest.approx([old, new, new - old], abs=1e-9)
    assert ((low <= value) & (value <= high) & (low < high)).all()


@pytest.mark.parametrize("name", METRICS)
def test_counting_the_rows_first_changes_nothing(name):
    classes, rows = classes_for(name)[-1], np.arange(40)
    times = 1 + rows % 4
    frames = [
        run.frame().assign(id=rows + 100, sample_weight=run.weight)
        for run in simulate_runs(classes, 40, weighted=True)
    ]
    counted = review(name, [own.assign(k=times) for own in frames], classes, count_column="k")
    copied = review(
        name, [own.drop(columns="id").loc[rows.repeat(times)] for own in frames], classes
    )
    assert counted["comparisons"]["new"]["paired"]
    assert headlines(counted) == pytest.approx(headlines(copied), abs=1e-8)


@pytest.mark.parametrize("name", METRICS)
def test_it_pickles(name):
    metric = parse_headline(spelt(name))
    assert pickle.loads(pickle.dumps(metric)) == metric


def left_out(measure, rows, units):
    """Give what a metric loses without each unit."""
    whole = measure(rows)
    return np.array([whole - measure(rows.take(units != unit)) for unit in np.unique(units)])


def by_derivative(measure, rows, units, positive):
    """Give the same from the slope in a unit's weight, among the positives and the negatives."""
    drops, whole, nudge = np.zeros(units.max() + 1), measure(rows), 1e-7
    for stratum in (positive, ~positive):
        for unit in np.unique(units[stratum]):
            own = stratum & (units == unit)
            effect = (
                measure(replace(rows, weight=rows.weight * (1 + nudge * own))) - whole
            ) / nudge
            share = rows.mean(own, among=stratum)
            drops[unit] += effect / (1 - share) if share < 1 else 0
    return drops


def along_the_curve(name, rows):
    """A metric at one threshold moves in steps, so let that threshold slide along the curve."""
    (rate, recall, cuts), at, positive = (
        references.roc_curve(rows),
        ARGUMENTS[name],
        rows.truth == 1,
    )
    is_at_rate = name == "recall_at_fpr"
    cut = np.flatnonzero(rate <= at)[-1] if is_at_rate else np.flatnonzero(recall >= at)[0]
    fixed, free, stratum = (rate, recall, ~positive) if is_at_rate else (recall, rate, positive)
    size = rows.weight[stratum].sum() * rows.weight.sum() / (rows.weight**2).sum()
    ends = np.clip(at + np.array([-1.96, 1.96]) * np.sqrt(at * (1 - at) / size), 0, 1)
    [slope] = np.diff(np.interp(ends, fixed, free)) / np.diff(ends)
    flagged = rows.scores[:, 1] >= cuts[cut]

    def measure(moved):
        slid = moved.mean(flagged, ~stratum) - slope * (moved.mean(flagged, stratum) - fixed[cut])
        if is_at_rate:
            return slid
        hits = fixed[cut] * moved.weight[positive].sum()
        return hits / (hits + slid * moved.weight[~positive].sum())

    return measure


def brute_force(name, rows, units):
    if name in AREAS:
        by_class = [
            by_derivative(
                lambda moved, c=c: references.area(AREAS[name], moved, c),
                rows,
                units,
                rows.truth == c,
            )
            for c in references.ranked_classes(rows)
        ]
        return np.mean(by_class, axis=0)
    if name in ARGUMENTS:
        return by_derivative(along_the_curve(name, rows), rows, units, rows.truth == 1)
    if name == "false_alarms":  # The number of other rows is given, and only their rate varies.
        others = np.sum(rows.truth != CLASS)
        return others * left_out(references.false_positive_rate, rows.unweighted, units)
    return left_out(REFERENCES[name], rows, units)


def counted_runs(runs, group, *, weighted):
    truth, classes = runs[0].truth, [f"c{n}" for n in range(runs[0].classes)]
    columns = slice(1 if len(classes) == 2 else 0, None)
    own = {
        str(n): Run({"": run.predicted}, (Scores(run.scores[:, columns], tuple(classes[columns])),))
        for n, run in enumerate(runs)
    }
    totals = Totals.of(len(truth), weight=runs[0].weight if weighted else None)
    sample = CountedSample(Sample(truth, totals, own, group=group), classes, {})
    return [sample.run(name).rows for name in own]


def unit_by_unit(influence):
    """Undo the merging of equal units, and fill in the drops that are not listed."""
    drop = influence.drop
    if influence.pairs is not None:
        which, unit = influence.pairs
        drop = np.bincount(unit, drop * (which == CLASS), len(influence.copies))
    return drop.repeat(influence.copies.round().astype(int))


JACKKNIVES = [name for name in METRICS if isinstance(method(name, 2), Jackknife)]


def test_only_the_means_of_recalls_have_another_interval():
    rates = {"balanced_accuracy", "accuracy", "adjusted_balanced_accuracy", "recall"}
    assert METRICS.keys() - JACKKNIVES == rates


@pytest.mark.parametrize("design", ["rows", "weighted rows", "weighted groups"])
@pytest.mark.parametrize("name", JACKKNIVES)
def test_its_jackknife_equals_brute_force(name, design):
    weighted, is_grouped = "weighted" in design, "groups" in design
    classes = (
        classes_for(name)[-1] if name.startswith("top_") or name in ARGUMENTS else 2 + is_grouped
    )
    runs = simulate_runs(classes, 20, weighted=weighted)
    units = np.arange(20) % (5 if is_grouped else 20)
    counted = counted_runs(runs, units if is_grouped else None, weighted=weighted)
    old, new = method(name, classes).paired_influences(*counted)
    [alone] = method(name, classes).influences(counted[0])

    before, after = (brute_force(name, run, units) for run in runs)
    assert np.sort(unit_by_unit(alone)) == pytest.approx(np.sort(before), abs=1e-6)
    change = unit_by_unit(new) - unit_by_unit(old)
    assert np.sort(change) == pytest.approx(np.sort(after - before), abs=1e-6)


def test_a_class_that_loses_its_last_row_leaves_the_macro_mean():
    run = simulate_runs(3, 20)[0]
    run = run.take((run.truth != 2) | (np.arange(20) == 2))
    [influence] = method("macro_f1", 3).influences(*counted_runs([run], None, weighted=False))
    expected = brute_force("macro_f1", run, np.arange(len(run.truth)))
    assert np.sort(unit_by_unit(influence)) == pytest.approx(np.sort(expected))
