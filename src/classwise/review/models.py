"""Computes one run's own numbers, apart from any comparison."""

from collections.abc import Mapping

from classwise.inputs.predictions import Predictions
from classwise.metrics.catalogue import DEFAULT
from classwise.metrics.counts import Floats
from classwise.review.counted_sample import CountedRun
from classwise.review.invalid_answers import count_invalid_answers
from classwise.review.measures import Measure
from classwise.review.results.runs import Model
from classwise.review.thresholds import find_thresholds


def review_model(
    run: CountedRun,
    headline: Measure,
    measures: Mapping[str, Measure],
    predictions: Predictions,
    prevalence: Floats | None,
    alpha: float,
    baseline: Model | None,
) -> Model:
    """Estimate every metric that the run has, overall and for each class.

    `baseline` has the results of the baseline, unless this run is that.
    """
    rows, given = run.rows, run.sample.as_read.runs[run.name]
    estimates = {
        name: measure.estimate(rows, alpha)
        for name, measure in measures.items()
        if measure.method.is_available(rows)
    }
    thresholds = None
    if run.scores.positive is not None:
        thresholds = find_thresholds(
            rows, run.scores.positive, given.threshold, headline, measures, baseline
        )
    recalls, repeats, headline_by_repeat = measures["recall"].method.by_repeat(rows), {}, []
    if len(given.repeats) > 1:
        each = measures[DEFAULT.name].method.by_repeat(rows)[:, 0].tolist()
        repeats = dict(zip(given.repeats, each, strict=True))
        headline_by_repeat = headline.method.by_repeat(rows)[:, headline.index].tolist()
    areas = run.scores.tables[0].areas if run.scores.tables else None
    curves = areas.curves if areas else {}
    return Model(
        name=run.name,
        test_set=run.sample.test_set,
        headline=estimates[headline.metric.name].at(headline.index),
        metrics={
            name: own.at(0)
            for name, own in estimates.items()
            if not measures[name].metric.per_class
        },
        per_class={name: own for name, own in estimates.items() if measures[name].metric.per_class},
        confusion=rows.confusion.merging_others(),
        invalid_answers=count_invalid_answers(rows, predictions.strays),
        repeats=repeats,
        headline_by_repeat=headline_by_repeat,
        recall_range=(recalls.min(axis=0), recalls.max(axis=0)),
        is_constant=any(codes.min() == codes.max() for codes in rows.repeats),
        at_prevalence=None if prevalence is None else rows.confusion.at_prevalence(prevalence),
        thresholds=thresholds,
        class_curves={
            code: curves[column] for column, code in run.scores.classes.items() if column in curves
        },
        label_scores=areas.label_scores if areas else {},
        threshold=given.threshold,
        scores_problem=run.scores.problem,
    )
