"""Computes the numbers that several test sets give together."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.inputs.predictions import Predictions
from classwise.inputs.sets import TestSets
from classwise.metrics.estimate import UNDEFINED, Estimate
from classwise.metrics.metric import Given
from classwise.metrics.overall import Term, mean_change, mean_estimate
from classwise.review.counted_sample import (
    CountedSample,
    count_samples,
    sample_pairs,
    shared_samples,
)
from classwise.review.measures import choose_measures
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.overall import Overall, OverallComparison, OverallModel
from classwise.text import quoted


class ScoredSet:
    """A scored set is one test set's evaluation, beside the rows that it came from."""

    def __init__(self, predictions: Predictions, evaluation: Evaluation) -> None:
        self.predictions, self.evaluation = predictions, evaluation
        self._samples = sample_pairs(predictions, count_samples(predictions))
        given = Given(
            costs=predictions.costs, prevalence=evaluation.prevalence, beta=evaluation.beta
        )
        self._headline, _ = choose_measures([evaluation.metric], predictions, given)

    def term(self, run: str, sample: CountedSample | None = None) -> Term:
        """Give a run's part of the mean, on its own sample unless another is given."""
        rows = (sample or self._samples[run][1]).run(run).rows
        method, index = self._headline.method, self._headline.index
        return Term(method=method, index=index, twins=self.predictions.twins, rows=rows)

    def terms(self, old: str, new: str) -> tuple[Term, Term]:
        """Give two runs' parts, on the same rows if they can be."""
        before, after = shared_samples(self._samples, self.predictions.baseline, old, new)
        return self.term(old, before), self.term(new, after)


def evaluate_overall(sets: TestSets, evaluations: Mapping[str, Evaluation]) -> Overall:
    """Take each run's mean headline, compare each candidate's, and find the ties."""
    scored = {name: ScoredSet(sets[name], own) for name, own in evaluations.items()}
    first = next(iter(evaluations.values()))
    metric, baseline = first.metric, first.baseline.name
    # The overall change may err as often as those of all the sets together.
    levels = replace(first.levels, verdict=1 - (1 - first.levels.verdict) * len(sets))

    models = {run: _model(run, scored, 1 - levels.rate) for run in next(iter(sets.values())).runs}
    ranked = sorted(models, key=lambda run: -metric.merit(models[run].headline))
    for run in ranked[1:]:
        change, _ = _change(ranked[0], run, list(scored.values()), 1 - levels.ties)
        models[run] = replace(models[run], tied_with_best=metric.may_equal(change))
    return Overall(
        metric=metric,
        models={run: models[run] for run in ranked},
        baseline=models[baseline],
        comparisons={
            run: _comparison(run, scored, 1 - levels.verdict) for run in ranked if run != baseline
        },
        levels=levels,
    )


def _model(run: str, scored: Mapping[str, ScoredSet], alpha: float) -> OverallModel:
    own = {name: one.evaluation.models[run] for name, one in scored.items()}
    repeats = {len(model.repeats): name for name, model in own.items() if model.repeats}
    if len(repeats) > 1:
        raise InputError(
            f"{quoted(run)} has "
            + " and ".join(f"{n} repeats of {quoted(name)}" for n, name in repeats.items()),
            "every repeat needs every test set",
        )
    headline = UNDEFINED
    if not any(model.lacks_headline for model in own.values()):
        estimate = mean_estimate([one.term(run) for one in scored.values()], alpha)
        headline = next(iter(scored.values())).evaluation.metric.bounded(estimate).at(0)
    return OverallModel(
        name=run,
        headline=replace(headline, rough=any(model.headline.rough for model in own.values())),
        rows=sum(model.test_set.rows for model in own.values()),
        repeats=max(repeats, default=0),
    )


def _comparison(run: str, scored: Mapping[str, ScoredSet], alpha: float) -> OverallComparison:
    first = next(iter(scored.values())).evaluation
    # A set on which the baseline has no headline must not hide a fall on all the others.
    usable = [own for own in scored.values() if not own.evaluation.baseline.lacks_headline]
    change, from_rows = _change(first.baseline.name, run, usable, alpha)
    each = {name: own.evaluation.comparisons[run] for name, own in scored.items()}
    worst_first = sorted(each, key=lambda name: first.metric.merit(each[name].headline))
    is_identical = all(own.outcome == "identical" for own in each.values())
    return OverallComparison(
        candidate=run,
        outcome="identical" if is_identical else first.metric.judge(change),
        headline=change,
        from_rows=from_rows,
        by_set={name: each[name].headline for name in worst_first},
        outcomes={name: own.outcome for name, own in each.items()},
    )


def _change(
    old: str, new: str, scored: Sequence[ScoredSet], alpha: float
) -> tuple[Estimate[float], Estimate[float]]:
    """Estimate the change from one run to another, with and without the repeats' spread."""
    models = [own.evaluation.models[run] for own in scored for run in (old, new)]
    if not scored or any(model.lacks_headline for model in models):
        return UNDEFINED, UNDEFINED
    before, after = zip(*(own.terms(old, new) for own in scored), strict=True)
    metric = scored[0].evaluation.metric
    change, from_rows = mean_change(before, after, alpha)
    return metric.bounded(change, is_change=True).at(0), from_rows.at(0)
