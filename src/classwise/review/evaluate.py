"""Computes all the numbers of a review."""

import logging
import math
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.predictions import Predictions
from classwise.metrics.catalogue import DEFAULT
from classwise.metrics.counts import Floats
from classwise.metrics.estimate import Estimate
from classwise.metrics.metric import Given, Metric
from classwise.options import Options, suggestion
from classwise.review.comparisons import compare_models
from classwise.review.counted_sample import (
    CountedRun,
    CountedSample,
    SamplePair,
    count_samples,
    sample_pairs,
)
from classwise.review.measures import Measure, choose_measures, lacking
from classwise.review.models import review_model
from classwise.review.results.evaluation import ConfidenceLevels, Evaluation
from classwise.review.results.examples import ExampleRows
from classwise.review.results.runs import Model
from classwise.review.results.slices import SliceSearch
from classwise.review.results.testset import TestSet
from classwise.review.rows.pool import example_rows
from classwise.review.slices.named import classes_by_interest, slice_by
from classwise.text import quoted

log = logging.getLogger("classwise")


def evaluate(
    predictions: Predictions,
    options: Options,
    named: Sequence[Metric] = (DEFAULT,),
    *,
    with_rows: bool = True,
) -> Evaluation:
    """Score every run and compare it with the baseline, by the first of the named metrics."""
    counted = count_samples(predictions)
    baseline, samples = predictions.baseline, sample_pairs(predictions, counted)
    test_set = samples[baseline][1].test_set
    prevalence = _prevalence(predictions, test_set, options)
    given = Given(costs=predictions.costs, prevalence=prevalence, beta=options.beta)
    headline, measures = choose_measures(named, predictions, given)
    _check_available(headline, samples)
    slices = sum(map(len, predictions.slice_values.values()))
    levels = _levels(options.confidence, predictions, test_set.class_count, slices)

    search, examples = _look_at_rows(predictions, counted, options) if with_rows else (None, None)

    scored: dict[tuple[CountedSample, str], CountedRun] = {}

    def run_on(sample: CountedSample, name: str) -> CountedRun:
        return scored.get((sample, name)) or sample.run(name)

    models: dict[str, Model] = {}
    comparisons = {}
    for name, (old_sample, sample) in sorted(samples.items(), key=lambda item: item[0] != baseline):
        log.info("Scoring %s", name)
        run = sample.run(name)
        models[name] = review_model(
            run, headline, measures, predictions, prevalence, 1 - levels.rate, models.get(baseline)
        )
        run = run.lightened({measure.method for measure in measures.values()})
        if name != baseline:
            comparisons[name] = compare_models(
                (models[baseline], models[name]),
                (run_on(old_sample, baseline), run),
                headline,
                measures,
                levels,
                predictions.kind,
                is_gated=bool(options.fail_on_regression),
            )
            # The ties need only the headline. A class's own would be too large to keep.
            run = run.lightened([] if headline.metric.per_class else [headline.method])
        scored[sample, name] = run

    ranked = sorted(samples, key=lambda name: -merit(headline.metric, models[name].headline))
    tied = _tied_with(ranked[0], baseline, samples, run_on, headline, 1 - levels.ties)
    models = {name: replace(models[name], tied_with_best=name in tied) for name in ranked}
    samples = {name: samples[name] for name in ranked}
    classes = classes_by_interest(headline, test_set, comparisons) if slices else []
    return Evaluation(
        kind=predictions.kind,
        classes=predictions.classes,
        metric=headline.metric,
        metrics={name: measure.metric for name, measure in measures.items()},
        models=models,
        baseline=models[baseline],
        comparisons={name: comparisons[name] for name in ranked if name != baseline},
        levels=levels,
        slices=tuple(
            slice_by(column, values, baseline, samples, headline, levels, classes)
            for column, values in predictions.slice_values.items()
        ),
        examples=examples,
        search=search,
        has_unused_columns=any(
            s.origins and s.origins.has_unused_columns for s in predictions.samples
        ),
        beta=options.beta,
        costs=None if given.costs is None else given.costs[:, :-1],
        prevalence=prevalence,
        cheapest_constants=dict(_cheapest_constants(given, test_set)),
    )


def _look_at_rows(
    predictions: Predictions, counted: Sequence[CountedSample], options: Options
) -> tuple[SliceSearch | None, ExampleRows | None]:
    """Search for slices first, since the examples include rows of those that are found."""
    merged = [sample.counted for sample in counted]
    if not options.find_slices:
        return None, example_rows(predictions, merged, options.show)
    from classwise.review.slices.search import search_slices

    search, found = search_slices(predictions, options)
    return search, example_rows(predictions, merged, options.show, found)


def _check_available(headline: Measure, samples: Mapping[str, SamplePair]) -> None:
    """Refuse a headline that a run cannot give, before anything is estimated."""
    if not headline.metric.needs:
        return
    by_positive = {}
    for name, (_, sample) in samples.items():
        run = sample.run(name)
        if not headline.method.is_available(run.rows):
            why = f" that can be used: {run.scores.problem}" if run.scores.problem else ""
            raise lacking(headline.metric, f", and {quoted(name)} has none{why}")
        if headline.metric.of_positive and run.scores.positive is not None:
            positive = sample.classes[run.scores.positive]
            by_positive[positive] = f"{quoted(name)} scores {quoted(positive)}"
    if len(by_positive) > 1:
        raise InputError(
            f"{quoted(headline.metric.full_name)} needs scores for the same class, but "
            + " and ".join(by_positive.values()),
            "--positive names that class; scores that are no probabilities must be saved for it",
        )


def merit(metric: Metric, headline: Estimate[float]) -> float:
    """Give a number that is higher for a better run, and lowest where the headline is undefined."""
    return float(np.nan_to_num(round(metric.sign * headline.value, 12), nan=-np.inf))


def shared_samples(
    samples: Mapping[str, SamplePair], baseline: str, one: str, other: str
) -> tuple[CountedSample, CountedSample]:
    """Give two runs' samples. The baseline is on every candidate's, if it can be."""
    if one == baseline:
        return samples[other]
    return samples[one][::-1] if other == baseline else (samples[one][1], samples[other][1])


def _tied_with(
    best: str,
    baseline: str,
    samples: Mapping[str, SamplePair],
    run_on: Callable[[CountedSample, str], CountedRun],
    headline: Measure,
    alpha: float,
) -> set[str]:
    """Find the runs that are not clearly worse than the best, which is among them."""
    tied = {best}
    for name in samples.keys() - {best}:
        ours, theirs = shared_samples(samples, baseline, best, name)
        # What this comparison works out goes with a copy, and so is not kept for every run.
        other = run_on(theirs, name).rows.lightened([headline.method])
        change = headline.change(run_on(ours, best).rows, other, alpha).at(headline.index)
        if headline.metric.judge(change) != "worse" and not math.isnan(change.value):
            tied.add(name)
    return tied


def _levels(
    confidence: float, predictions: Predictions, classes: int, slices: int
) -> ConfidenceLevels:
    """Divide the allowed error among the intervals of each kind, as Bonferroni does."""
    candidates, sets = len(predictions.runs) - 1, predictions.test_sets
    # Several test sets share one half of the error, and their mean has the other.
    changes = candidates * (2 * sets if sets > 1 else 1)

    def shared_by(intervals: float) -> float:
        return 1 - (1 - confidence) / intervals if intervals > 1 else confidence

    return ConfidenceLevels(
        rate=confidence,
        verdict=shared_by(changes),
        classes=shared_by(changes * classes),
        slices=shared_by(changes * slices),
        ties=shared_by(candidates / 2),  # Only one end of each interval can tell a run apart.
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


def _cheapest_constants(given: Given, test_set: TestSet) -> Iterator[tuple[str, tuple[int, float]]]:
    """Find the class that costs least as the answer to every row, in each mix of classes."""
    for name, shares in {"cost": test_set.shares, "production_cost": given.prevalence}.items():
        if given.costs is not None and shares is not None:
            by_answer = shares[shares > 0] @ given.costs[shares > 0, :-1]
            if not np.isnan(by_answer).all():
                yield name, (int(np.nanargmin(by_answer)), float(np.nanmin(by_answer)))
