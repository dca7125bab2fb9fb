"""A candidate against the baseline: a difference is real where its interval excludes 0."""

import numpy as np

from classwise.inputs.predictions import Sample
from classwise.metrics.counts import Floats
from classwise.metrics.layout import balanced, balanced_over, by_class, plain
from classwise.metrics.rates import Contrast
from classwise.review.counted_sample import CountedSample
from classwise.review.results import BrokenRow, Comparison, Levels, Model

EXAMPLES = 5
EXAMPLES_A_CLASS = 3


def compare_models(
    baseline: Model, candidate: Model, samples: tuple[CountedSample, CountedSample], levels: Levels
) -> Comparison:
    old, new = samples
    contrast = Contrast(old.marks(baseline.name), new.marks(candidate.name))
    alpha = 1 - levels.verdict
    change = contrast.difference(balanced, alpha).at(0)
    recall = contrast.difference(by_class, 1 - levels.classes)

    test_set, large_classes = baseline.test_set, None
    large = test_set.large
    if 0 < large.sum() < test_set.class_count:
        large_classes = contrast.difference(balanced_over(large), 1 - levels.large_classes).at(0)

    fixed = broken = None
    examples: tuple[BrokenRow, ...] = ()
    if contrast.paired:
        fixed, broken = contrast.fixed_and_broken()
        examples = _broken_rows(new.rows, baseline.name, candidate.name, recall.value, broken)

    spread_dominates = False
    if baseline.repeats or candidate.repeats:
        from_rows = contrast.difference_from_counts(balanced, alpha).at(0)
        spread_dominates = (change.high - change.low) ** 2 > 2 * (
            from_rows.high - from_rows.low
        ) ** 2

    identical = contrast.paired and _same_predictions(new, baseline.name, candidate.name)
    return Comparison(
        candidate.name,
        "identical" if identical else change.direction,
        change,
        contrast.difference(plain, alpha).at(0),
        {
            "balanced_accuracy": contrast.p_value(balanced, alpha),
            "accuracy": contrast.p_value(plain, alpha),
        },
        recall,
        _part(candidate) - _part(baseline),
        large_classes,
        candidate.confusion.minus(baseline.confusion),
        fixed,
        broken,
        examples,
        spread_dominates,
    )


def _part(model: Model) -> Floats:
    """Each class's part of balanced accuracy."""
    return np.nan_to_num(model.recall.value) / model.test_set.class_count


def _same_predictions(shared: CountedSample, baseline: str, candidate: str) -> bool:
    old, new = (list(shared.counted.runs[name].repeats.values()) for name in (baseline, candidate))
    return len(old) == len(new) and all(map(np.array_equal, old, new))


def _broken_rows(
    sample: Sample, baseline: str, candidate: str, change: Floats, broken: Floats
) -> tuple[BrokenRow, ...]:
    """A few rows to go and look at, from the classes that lose most."""
    if sample.row_id is None or not broken.any():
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
            if (name := sample.row_id(row)) is not None:
                found.append(BrokenRow(name, int(true)))
        if len(found) >= EXAMPLES:
            break
    return tuple(found[:EXAMPLES])
