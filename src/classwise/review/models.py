"""Computes one run's own numbers, apart from any comparison."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from classwise.inputs.predictions import Predictions
from classwise.metrics.confusion import Confusion, adjust_for_chance
from classwise.metrics.counts import Floats
from classwise.metrics.estimate import Estimate, point, points
from classwise.metrics.partition import balanced, by_class, plain
from classwise.metrics.rates import precision
from classwise.options import Options
from classwise.review.counted_sample import CountedSample
from classwise.review.invalid_answers import count_invalid_answers
from classwise.review.results import Model
from classwise.review.scores import review_scores


def review_model(
    name: str,
    counted_sample: CountedSample,
    predictions: Predictions,
    prevalence: Floats | None,
    options: Options,
) -> Model:
    """Compute every metric of the named run, overall and for each class."""
    sample, hits, alpha = counted_sample.counted, counted_sample.hits(name), 1 - options.confidence
    repeats = sample.runs[name].repeats
    codes = list(repeats.values())
    with ThreadPoolExecutor(1) as pool:  # Precision shares no counts with the rest.
        precisions = pool.submit(
            precision,
            sample.truth,
            codes,
            counted_sample.classes,
            sample.totals,
            sample.group,
            alpha,
        )
        confusion = Confusion.of(sample.truth, codes, counted_sample.classes, sample.totals)
        rates = {
            averaging: hits.rate(averaging, alpha) for averaging in (balanced, plain, by_class)
        }

    balanced_accuracy = rates[balanced].at(0)
    metrics = {
        "balanced_accuracy": balanced_accuracy,
        "accuracy": rates[plain].at(0),
        "adjusted_balanced_accuracy": _adjusted(
            balanced_accuracy, counted_sample.test_set.class_count
        ),
        "macro_f1": point(confusion.macro_f1()),
        "mcc": point(confusion.mcc()),
        "kappa": point(confusion.kappa()),
        "invalid_share": point(confusion.invalid_share()),
    }
    if predictions.costs is not None:
        metrics["cost"] = point(confusion.mean_cost(predictions.costs))
    scores = review_scores(counted_sample.rows, name, predictions.classes, confusion)

    per_class = {
        "recall": rates[by_class],
        "precision": precisions.result(),
        "f1": points(confusion.f_beta()),
        "false_alarms": points(confusion.false_alarms),
    }
    if options.beta is not None:
        per_class["f_beta"] = points(confusion.f_beta(options.beta))

    each = hits.by_repeat(balanced)[:, 0].tolist()
    return Model(
        name=name,
        test_set=counted_sample.test_set,
        metrics=metrics | {metric: point(value) for metric, value in scores.metrics.items()},
        per_class=per_class,
        confusion=confusion.merging_others(),
        invalid_answers=count_invalid_answers(
            codes, sample.totals, counted_sample.classes, predictions.strays
        ),
        repeats=dict(zip(repeats, each, strict=True)) if len(each) > 1 else {},
        at_prevalence=None if prevalence is None else confusion.at_prevalence(prevalence),
        thresholds=scores.thresholds,
        scores_problem=scores.problem,
    )


def _adjusted(estimate: Estimate[float], classes: int) -> Estimate[float]:
    if classes == 1:
        return point(np.nan)
    return Estimate(
        *(adjust_for_chance(x, classes) for x in (estimate.value, estimate.low, estimate.high))
    )
