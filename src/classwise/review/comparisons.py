"""Compares a candidate with the baseline, overall and class by class."""

import math
from collections.abc import Mapping

import numpy as np

from classwise.metrics.catalogue import DEFAULT
from classwise.metrics.counts import Floats, all_equal
from classwise.metrics.kinds import DataKind
from classwise.metrics.rates.partition import balanced, balanced_over, by_evidence, plain
from classwise.review.counted_sample import CountedRun
from classwise.review.measures import Measure
from classwise.review.results.evaluation import ConfidenceLevels
from classwise.review.results.runs import Comparison, Model


def compare_models(
    models: tuple[Model, Model],
    runs: tuple[CountedRun, CountedRun],
    headline: Measure,
    measures: Mapping[str, Measure],
    levels: ConfidenceLevels,
    kind: DataKind,
    *,
    is_gated: bool,
) -> Comparison:
    """Compare two models, of which the baseline is the first."""
    (baseline, candidate), (old, new) = models, (run.rows for run in runs)
    pair, alpha = new.hits.against(old.hits), 1 - levels.verdict
    has_one_positive = len({run.scores.positive for run in runs} - {None}) < 2
    shared = [
        own
        for own in measures.values()
        if own.method.is_available(old) and own.method.is_available(new)
        if has_one_positive or not own.metric.of_positive
    ]
    metrics = {
        own.metric.name: own.change(old, new, alpha).at(0)
        for own in shared
        if not own.metric.per_class
    }
    per_class = {
        own.metric.name: own.change(old, new, 1 - levels.classes)
        for own in shared
        if own.metric.per_class
    }
    if headline.metric.per_class:  # The verdict's level is less strict than the classes'.
        change = headline.change(old, new, alpha).at(headline.index)
    else:
        change = metrics[headline.metric.name]

    from_rows = large_classes = second_look = None
    if baseline.repeats or candidate.repeats:
        from_rows = headline.method.change_from_rows(old, new, alpha).at(headline.index)
    large = baseline.test_set.large
    p = {"balanced_accuracy": math.nan, "accuracy": pair.p_value(plain, alpha)}
    if not kind.is_multi_label:  # These need each row to be of one class.
        p["balanced_accuracy"] = pair.p_value(balanced, alpha)
        if 0 < large.sum() < baseline.test_set.class_count:
            large_classes = pair.difference(balanced_over(large), 1 - levels.second_look).at(0)
        if is_gated and headline.metric.name == DEFAULT.name:
            second_look = pair.difference(by_evidence, 1 - levels.second_look).at(0)

    fixed = broken = rows_fixed = rows_broken = None
    if pair.paired:
        before, after = new.by_label_beside(old)
        fixed, broken = (
            n[: new.classes] for n in after.hits.against(before.hits).fixed_and_broken()
        )
        rows_fixed, rows_broken = (float(own.sum()) for own in pair.fixed_and_broken())

    same_labels = pair.paired and all_equal(old.repeats, new.repeats)
    scores = ([table.scores for table in run.scores] for run in (old, new))
    is_identical = same_labels and (not headline.metric.needs_scores or all_equal(*scores))
    return Comparison(
        kind=kind,
        candidate=candidate.name,
        outcome="identical" if is_identical else headline.metric.judge(change),
        headline=change,
        metrics=metrics,
        per_class=per_class,
        from_rows=from_rows,
        same_labels=same_labels,
        by_evidence=second_look,
        p=p,
        contribution=_contributions(candidate, kind) - _contributions(baseline, kind),
        large_classes=large_classes,
        shift=candidate.confusion.minus(baseline.confusion),
        fixed=fixed,
        broken=broken,
        rows_fixed=rows_fixed,
        rows_broken=rows_broken,
    )


def _contributions(model: Model, kind: DataKind) -> Floats:
    """Return each class's part of the usual headline."""
    own = model.per_class[kind.class_metric.name].value
    return np.nan_to_num(own) / max(model.test_set.class_count, 1)
