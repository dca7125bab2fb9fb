"""Compares a candidate with the baseline, overall and class by class."""

import numpy as np

from classwise.inputs.predictions import Sample
from classwise.metrics.counts import Floats
from classwise.metrics.partition import balanced, balanced_over, by_class, plain
from classwise.metrics.rates import RunPair
from classwise.review.counted_sample import CountedSample
from classwise.review.results import BrokenRow, Comparison, ConfidenceLevels, Model

EXAMPLES = 5
EXAMPLES_A_CLASS = 3


def compare_models(
    baseline: Model,
    candidate: Model,
    samples: tuple[CountedSample, CountedSample],
    levels: ConfidenceLevels,
) -> Comparison:
    """Compare two models, given the baseline's sample and the candidate's, which may be one."""
    old, new = samples
    pair = RunPair(old.hits(baseline.name), new.hits(candidate.name))
    alpha = 1 - levels.verdict
    change = pair.difference(balanced, alpha).at(0)
    recall = pair.difference(by_class, 1 - levels.classes)

    test_set, large_classes = baseline.test_set, None
    large = test_set.large
    if 0 < large.sum() < test_set.class_count:
        large_classes = pair.difference(balanced_over(large), 1 - levels.large_classes).at(0)

    fixed = broken = None
    examples: tuple[BrokenRow, ...] = ()
    if pair.paired:
        fixed, broken = pair.fixed_and_broken()
        examples = _broken_rows(new.rows, baseline.name, candidate.name, recall.value, broken)

    spread_dominates = False
    if baseline.repeats or candidate.repeats:
        from_rows = pair.difference_from_counts(balanced, alpha).at(0)
        spread_dominates = (change.high - change.low) ** 2 > 2 * (
            from_rows.high - from_rows.low
        ) ** 2

    identical = pair.paired and _same_predictions(new, baseline.name, candidate.name)
    return Comparison(
        candidate=candidate.name,
        outcome="identical" if identical else change.direction,
        balanced_accuracy=change,
        accuracy=pair.difference(plain, alpha).at(0),
        p={
            "balanced_accuracy": pair.p_value(balanced, alpha),
            "accuracy": pair.p_value(plain, alpha),
        },
        recall=recall,
        contribution=_class_contributions(candidate) - _class_contributions(baseline),
        large_classes=large_classes,
        shift=candidate.confusion.minus(baseline.confusion),
        fixed=fixed,
        broken=broken,
        broken_rows=examples,
        spread_dominates=spread_dominates,
    )


def _class_contributions(model: Model) -> Floats:
    """Return each class's part of the model's balanced accuracy."""
    return np.nan_to_num(model.recall.value) / model.test_set.class_count


def _same_predictions(sample: CountedSample, baseline: str, candidate: str) -> bool:
    old, new = (list(sample.counted.runs[name].repeats.values()) for name in (baseline, candidate))
    return len(old) == len(new) and all(map(np.array_equal, old, new))


def _broken_rows(
    sample: Sample, baseline: str, candidate: str, change: Floats, broken: Floats
) -> tuple[BrokenRow, ...]:
    """Pick a few rows that the candidate broke, from the classes that lose most."""
    if sample.origins is None or not broken.any():
        return ()
    old, new = (list(sample.runs[name].repeats.values()) for name in (baseline, candidate))
    classes = [index for index in np.argsort(change, kind="stable") if broken[index]][:EXAMPLES]
    found = []
    for true in classes:
        # With repeats, the rows that the baseline always gets right and the candidate never does.
        is_broken = sample.truth == int(true)
        for codes in old:
            is_broken &= codes == int(true)
        for codes in new:
            is_broken &= codes != int(true)
        for row in np.flatnonzero(is_broken)[: EXAMPLES_A_CLASS if len(classes) > 1 else EXAMPLES]:
            if (name := sample.origins.name(row)) is not None:
                found.append(BrokenRow(id=name, true=int(true)))
        if len(found) >= EXAMPLES:
            break
    return tuple(found[:EXAMPLES])
