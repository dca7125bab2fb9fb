"""Computes all the numbers of a review."""

import logging
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from classwise.inputs.predictions import Predictions
from classwise.metrics.catalogue import DEFAULT
from classwise.metrics.metric import Given, Metric
from classwise.options import Options
from classwise.review.comparisons import compare_models
from classwise.review.counted_sample import (
    CountedRun,
    CountedSample,
    SamplePair,
    count_samples,
    sample_pairs,
    shared_samples,
)
from classwise.review.measures import Measure, check_available, choose_measures
from classwise.review.models import review_model
from classwise.review.production import cheapest_constants, production_shares
from classwise.review.results.evaluation import ConfidenceLevels, Evaluation
from classwise.review.results.examples import ExampleRows
from classwise.review.results.runs import Model
from classwise.review.results.slices import SliceSearch
from classwise.review.rows.pool import example_rows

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
    prevalence = production_shares(predictions, test_set, options)
    given = Given(costs=predictions.costs, prevalence=prevalence, beta=options.beta)
    headline, measures = choose_measures(named, predictions, given)
    check_available(headline, samples)
    slices = sum(map(len, predictions.slice_values.values()))
    levels = _levels(options.confidence, predictions, test_set.class_count, slices)

    search, examples = _look_at_rows(predictions, counted, options) if with_rows else (None, None)

    runs = _Runs(baseline, samples)
    models: dict[str, Model] = {}
    comparisons = {}
    for name in sorted(samples, key=lambda name: name != baseline):
        log.info("Scoring %s", name)
        run = samples[name][1].run(name)
        models[name] = review_model(
            run, headline, measures, predictions, prevalence, 1 - levels.rate, models.get(baseline)
        )
        runs.keep(run, measures.values())
        del run  # With its rankings and tables, it is several times as large as the rows.
        if name != baseline:
            comparisons[name] = compare_models(
                (models[baseline], models[name]),
                runs.pair(baseline, name),
                headline,
                measures,
                levels,
                predictions.kind,
                is_gated=bool(options.fail_on_regression),
            )
            # The ties need only the headline. A class's own would be too large to keep.
            runs.keep(runs.pair(baseline, name)[1], [] if headline.metric.per_class else [headline])

    ranked = sorted(samples, key=lambda name: -headline.metric.merit(models[name].headline))
    for name in ranked[1:]:
        is_tied = runs.are_tied(ranked[0], name, headline, 1 - levels.ties)
        models[name] = replace(models[name], tied_with_best=is_tied)
    slicings = []
    if slices:
        from classwise.review.slices.named import classes_by_interest, slice_by

        classes = classes_by_interest(headline, test_set, comparisons)
        in_order = {name: samples[name] for name in ranked}
        slicings = [
            slice_by(column, values, baseline, in_order, headline, levels, classes)
            for column, values in predictions.slice_values.items()
        ]
    return Evaluation(
        kind=predictions.kind,
        classes=predictions.classes,
        metric=headline.metric,
        metrics={name: measure.metric for name, measure in measures.items()},
        models={name: models[name] for name in ranked},
        baseline=models[baseline],
        comparisons={name: comparisons[name] for name in ranked if name != baseline},
        levels=levels,
        slices=tuple(slicings),
        examples=examples,
        search=search,
        has_unused_columns=any(
            s.origins and s.origins.has_unused_columns for s in predictions.samples
        ),
        beta=options.beta,
        costs=None if given.costs is None else given.costs[:, :-1],
        prevalence=prevalence,
        cheapest_constants=dict(cheapest_constants(given, test_set)),
    )


class _Runs:
    """The runs that have been scored, each with just the work that comparisons will use again."""

    def __init__(self, baseline: str, samples: Mapping[str, SamplePair]) -> None:
        self._baseline, self._samples = baseline, samples
        self._kept: dict[tuple[CountedSample, str], CountedRun] = {}

    def keep(self, run: CountedRun, measures: Iterable[Measure]) -> None:
        """Keep a run, with what it has worked out for these measures."""
        self._kept[run.sample, run.name] = run.lightened({own.method for own in measures})

    def pair(self, old: str, new: str) -> tuple[CountedRun, CountedRun]:
        """Give two runs, on the same rows if they can be."""
        before, after = shared_samples(self._samples, self._baseline, old, new)
        return (
            self._kept.get((before, old)) or before.run(old),
            self._kept.get((after, new)) or after.run(new),
        )

    def are_tied(self, best: str, other: str, headline: Measure, alpha: float) -> bool:
        """Tell whether a run is not clearly worse than the best."""
        old, new = self.pair(best, other)
        # What this comparison works out goes with a copy, and so is not kept for every run.
        change = headline.change(old.rows, new.rows.lightened([headline.method]), alpha)
        return headline.metric.may_equal(change.at(headline.index))


def _look_at_rows(
    predictions: Predictions, counted: Sequence[CountedSample], options: Options
) -> tuple[SliceSearch | None, ExampleRows | None]:
    """Search for slices first, since the examples include rows of those that are found."""
    merged = [sample.merged for sample in counted]
    if not options.find_slices:
        return None, example_rows(predictions, merged, options.show)
    from classwise.review.slices.search import search_slices

    search, found = search_slices(predictions, options)
    return search, example_rows(predictions, merged, options.show, found)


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
