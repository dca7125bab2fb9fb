"""All the numbers of a review."""

import logging

import numpy as np

from classwise.errors import InputError
from classwise.inputs.predictions import Predictions
from classwise.metrics.counts import Floats
from classwise.metrics.layout import balanced, plain
from classwise.metrics.rates import Contrast
from classwise.options import Options, suggestion
from classwise.review.comparisons import compare_models
from classwise.review.counted_sample import CountedSample
from classwise.review.models import review_model
from classwise.review.results import Evaluation, Levels, Slicing, TestSet
from classwise.text import quoted

log = logging.getLogger("classwise")


def evaluate(predictions: Predictions, options: Options) -> Evaluation:
    sizes = {column: len(values) for column, values in predictions.slice_values.items()}
    samples = [
        CountedSample(sample, len(predictions.classes), sizes) for sample in predictions.samples
    ]
    baseline = predictions.baseline
    home = {run: next(b for b in samples if run in b.rows.runs) for run in predictions.runs}
    # An engine counts the baseline again beside each candidate.
    pairs = {
        run: (shared if baseline in shared.rows.runs else home[baseline], shared)
        for run, shared in home.items()
        if run != baseline
    }
    test_set = home[baseline].test_set
    levels = _levels(options.confidence, len(pairs), test_set.class_count, sum(sizes.values()))
    prevalence = _prevalence(predictions, test_set, options)

    models = {}
    for run, shared in home.items():
        log.info("Scoring %s", run)
        models[run] = review_model(run, shared, predictions, prevalence, options)
    ranked = sorted(models, key=lambda run: -round(models[run].balanced_accuracy.value, 12))
    return Evaluation(
        predictions.classes,
        {run: models[run] for run in ranked},
        models[baseline],
        {
            run: compare_models(models[baseline], models[run], pairs[run], levels)
            for run in ranked
            if run != baseline
        },
        levels,
        tuple(
            _slicing(column, predictions, {run: home[run] for run in ranked}, pairs, levels)
            for column in sizes
        ),
        options.beta,
        prevalence,
        _cheapest_constant(predictions.costs, test_set),
    )


def _levels(confidence: float, candidates: int, classes: int, slices: int) -> Levels:
    def shared_by(questions: int) -> float:
        return 1 - (1 - confidence) / questions if questions > 1 else confidence

    return Levels(confidence, *(shared_by(candidates * n) for n in (1, classes, slices)))


def _slicing(
    column: str,
    predictions: Predictions,
    home: dict[str, CountedSample],
    pairs: dict[str, tuple[CountedSample, CountedSample]],
    levels: Levels,
) -> Slicing:
    baseline, alpha = predictions.baseline, 1 - levels.rate
    layout = home[baseline].layout(column)
    marks = {run: shared.marks(run, column) for run, shared in home.items()}
    contrasts = {
        run: Contrast(pairs[run][0].marks(baseline, column), marks[run])
        for run in home
        if run in pairs
    }
    return Slicing(
        column,
        predictions.slice_values[column],
        layout.questions(plain).by_stratum(layout.totals.count),
        layout.questions(balanced).strata,
        {run: own.rate(balanced, alpha) for run, own in marks.items()},
        {run: own.rate(plain, alpha) for run, own in marks.items()},
        {
            run: contrast.difference(balanced, 1 - levels.slices)
            for run, contrast in contrasts.items()
        },
    )


def _prevalence(predictions: Predictions, test_set: TestSet, options: Options) -> Floats | None:
    """Each class's share in production: those not named share the rest in proportion."""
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
    if left > 0.005:  # more than three thirds typed as 0.333 lack
        raise InputError(
            f"--prevalence names every class, but the shares add up to {shares.sum():g}",
            "make them add up to 1, or leave one class out to take the rest",
        )
    return shares / float(shares.sum())


def _cheapest_constant(costs: Floats | None, test_set: TestSet) -> tuple[int, float] | None:
    if costs is None:
        return None
    present = test_set.present
    by_answer = test_set.shares[present] @ costs[present, :-1]
    if np.isnan(by_answer).all():
        return None
    return int(np.nanargmin(by_answer)), float(np.nanmin(by_answer))
