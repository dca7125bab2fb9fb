"""Computes all the numbers of a review."""

import logging

import numpy as np

from classwise.errors import InputError
from classwise.inputs.predictions import Predictions
from classwise.metrics.counts import Floats
from classwise.metrics.partition import balanced, plain
from classwise.metrics.rates import RunPair
from classwise.options import Options, suggestion
from classwise.review.comparisons import compare_models
from classwise.review.counted_sample import CountedSample
from classwise.review.models import review_model
from classwise.review.results import ConfidenceLevels, Evaluation, Slicing, TestSet
from classwise.text import quoted

log = logging.getLogger("classwise")


def evaluate(predictions: Predictions, options: Options) -> Evaluation:
    """Score every run, compare each candidate with the baseline, and repeat that by slice."""
    sizes = {column: len(values) for column, values in predictions.slice_values.items()}
    samples = [
        CountedSample(sample, len(predictions.classes), sizes) for sample in predictions.samples
    ]
    baseline = predictions.baseline
    sample_of = {run: next(s for s in samples if run in s.rows.runs) for run in predictions.runs}
    # An engine counts the baseline again beside each candidate.
    sample_pairs = {
        run: (sample if baseline in sample.rows.runs else sample_of[baseline], sample)
        for run, sample in sample_of.items()
        if run != baseline
    }
    test_set = sample_of[baseline].test_set
    levels = _levels(
        options.confidence, len(sample_pairs), test_set.class_count, sum(sizes.values())
    )
    prevalence = _prevalence(predictions, test_set, options)

    models = {}
    for run, sample in sample_of.items():
        log.info("Scoring %s", run)
        models[run] = review_model(run, sample, predictions, prevalence, options)
    ranked = sorted(models, key=lambda run: -round(models[run].balanced_accuracy.value, 12))
    return Evaluation(
        classes=predictions.classes,
        models={run: models[run] for run in ranked},
        baseline=models[baseline],
        comparisons={
            run: compare_models(models[baseline], models[run], sample_pairs[run], levels)
            for run in ranked
            if run != baseline
        },
        levels=levels,
        slices=tuple(
            _slicing(
                column, predictions, {run: sample_of[run] for run in ranked}, sample_pairs, levels
            )
            for column in sizes
        ),
        beta=options.beta,
        prevalence=prevalence,
        cheapest_constant=_cheapest_constant(predictions.costs, test_set),
    )


def _levels(confidence: float, candidates: int, classes: int, slices: int) -> ConfidenceLevels:
    """Divide the allowed error among the intervals of each kind, as Bonferroni does."""

    def shared_by(intervals: int) -> float:
        return 1 - (1 - confidence) / intervals if intervals > 1 else confidence

    return ConfidenceLevels(
        rate=confidence,
        verdict=shared_by(candidates),
        classes=shared_by(candidates * classes),
        slices=shared_by(candidates * slices),
    )


def _slicing(
    column: str,
    predictions: Predictions,
    sample_of: dict[str, CountedSample],
    sample_pairs: dict[str, tuple[CountedSample, CountedSample]],
    levels: ConfidenceLevels,
) -> Slicing:
    baseline, alpha = predictions.baseline, 1 - levels.rate
    partition = sample_of[baseline].partition(column)
    hits = {run: sample.hits(run, column) for run, sample in sample_of.items()}
    run_pairs = {
        run: RunPair(sample_pairs[run][0].hits(baseline, column), hits[run])
        for run in sample_of
        if run in sample_pairs
    }
    return Slicing(
        column=column,
        values=predictions.slice_values[column],
        rows=partition.averages(plain).by_stratum(partition.cell_totals.count),
        classes=partition.averages(balanced).strata,
        balanced_accuracy={run: own.rate(balanced, alpha) for run, own in hits.items()},
        accuracy={run: own.rate(plain, alpha) for run, own in hits.items()},
        change={
            run: pair.difference(balanced, 1 - levels.slices) for run, pair in run_pairs.items()
        },
    )


def _prevalence(predictions: Predictions, test_set: TestSet, options: Options) -> Floats | None:
    """Return each class's share in production. Those not named share the rest in proportion."""
    if not options.prevalence:
        return None
    shares, rest = np.zeros(len(predictions.classes)), test_set.weight.copy()
    for name, share in options.shares().items():
        index = predictions.find_class(name)
        if index is None:
            raise InputError(
                f"--prevalence names {quoted(name)}, which is no class",
                suggestion(name, predictions.classes),
            )
        if not rest[index] and (share or test_set.present[index]):
            fault = (
                "twice" if test_set.present[index] else "although the test set has no rows of it"
            )
            raise InputError(f"--prevalence names {quoted(name)} {fault}")
        shares[index], rest[index] = share, 0
    left = 1 - shares.sum()
    if rest.any():
        return shares + max(left, 0) * rest / float(rest.sum())
    if left > 0.005:  # Three thirds that are typed as 0.333 must still pass.
        raise InputError(
            f"--prevalence names every class, but the shares add up to {shares.sum():g}",
            "make them add up to 1, or leave one class out to take the rest",
        )
    return shares / float(shares.sum())


def _cheapest_constant(costs: Floats | None, test_set: TestSet) -> tuple[int, float] | None:
    """Return the class that costs least as the answer to every row, and its mean cost."""
    if costs is None:
        return None
    present = test_set.present
    by_answer = test_set.shares[present] @ costs[present, :-1]
    if np.isnan(by_answer).all():
        return None
    return int(np.nanargmin(by_answer)), float(np.nanmin(by_answer))
