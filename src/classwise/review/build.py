"""Builds a review: the numbers first, and then the words about them."""

from collections.abc import Sequence

from msgspec.structs import replace

from classwise.inputs.past import Past
from classwise.inputs.predictions import Note, Predictions
from classwise.inputs.run_info import RunInfo
from classwise.inputs.sets import ONLY, TestSets, in_test_set
from classwise.metrics.catalogue import METRICS
from classwise.options import Options
from classwise.review.evaluate import evaluate
from classwise.review.gate import baselines
from classwise.review.gate.checks import check_baseline, check_scores
from classwise.review.gate.foreign import check_foreign, split_rules
from classwise.review.gate.info import check_info
from classwise.review.gate.sets import check_overall, checks_of_sets, rules_by_set
from classwise.review.gate.summary import make_gate
from classwise.review.overall import evaluate_overall
from classwise.review.past import against_further, review_history
from classwise.review.results.judgements import Check
from classwise.review.results.review import Cover, Review, Suite
from classwise.review.sweep import review_sweep
from classwise.review.terms import Terms
from classwise.review.wording import suite_findings
from classwise.review.wording.findings import collect_findings
from classwise.review.wording.leads import word_leads
from classwise.review.wording.past import note_gaps, notes_of_all
from classwise.review.wording.suite import word_suite_verdict
from classwise.review.wording.verdict import word_verdict


def build_review(
    sets: TestSets,
    past: Past,
    info: RunInfo,
    notes: Sequence[Note],
    terms: Terms,
    options: Options,
    cover: Cover,
) -> Review | Suite:
    """Review the test sets, and add what is about them all: the history, the sweep and the gate."""
    if options.metric is None and any(own.are_positions for own in sets.values()):
        # In balanced accuracy, the one question that has a fifth choice would weigh a fifth.
        terms = replace(terms, headline=METRICS["accuracy"])
    needing = baselines.needing_baseline(terms, options)
    if past.has_baseline:
        check_baseline(next(iter(sets.values())).runs, needing)
    else:
        terms = replace(terms, rules=[rule for rule in terms.rules if not rule.is_change])
    notes, history = [*past.notes, *notes], None
    if past.versions is not None:
        history = review_history(past.versions, options, terms.headline)
        notes += note_gaps(history.points)

    review: Review | Suite
    if ONLY in sets:
        review, checks = _review_set(sets[ONLY], past, notes, terms, options, cover)
    else:
        review, checks = _review_suite(sets, past, notes, terms, options, cover)

    evaluation, gate = review.evaluation, None
    skipped = dict.fromkeys(past.absent if needing else (), needing)
    if options.has_gate:
        names = [evaluation.baseline.name, *(own.name for own in review.further)]
        names = names if past.has_baseline and evaluation.comparisons else []
        gated = [run for run in evaluation.models if run not in names]
        checks += check_info(terms.info_rules, info, gated, names)
        gate = make_gate(checks, skipped, has_baseline=past.has_baseline)
    sweep = review_sweep(info, evaluation, options.trade_off)
    return replace(review, gate=gate, skipped=skipped, history=history, sweep=sweep)


def _review_set(
    predictions: Predictions,
    past: Past,
    notes: Sequence[Note],
    terms: Terms,
    options: Options,
    cover: Cover,
) -> tuple[Review, list[Check]]:
    for lineup in (predictions, *predictions.further):
        check_scores(lineup, terms.rules)
    named = [terms.headline, *(rule.metric for rule in terms.rules)]
    evaluation = evaluate(predictions, options, named)
    further = (evaluate(own, options, named, with_rows=False) for own in predictions.further)
    review = Review(
        evaluation=evaluation,
        verdict=word_verdict(evaluation),
        findings=collect_findings(evaluation, [*notes, *notes_of_all(predictions)]),
        leads=word_leads(evaluation),
        further=tuple(map(against_further, further)),
        inputs=predictions.inputs,
        reading=predictions.reading,
        cover=cover,
    )
    evaluations = [evaluation, *(own.evaluation for own in review.further)]
    return review, baselines.check_test_set(evaluations, terms.rules, predictions, past, options)


def _review_suite(
    sets: TestSets, past: Past, notes: Sequence[Note], terms: Terms, options: Options, cover: Cover
) -> tuple[Suite, list[Check]]:
    reviews, by_set = {}, {}
    for name, rules in rules_by_set(terms.rules, sets, options).items():
        with in_test_set(name):
            native, foreign = split_rules(rules, sets[name], sets, options)
            own = replace(terms, rules=native)
            reviews[name], by_set[name] = _review_set(sets[name], past, [], own, options, cover)
            by_set[name] += check_foreign(foreign, sets[name], past, options)
    overall = evaluate_overall(sets, {name: own.evaluation for name, own in reviews.items()})
    further = [
        evaluate_overall(
            {name: own.further[place] for name, own in sets.items()},
            {name: own.further[place].evaluation for name, own in reviews.items()},
        )
        for place in range(len(next(iter(sets.values())).further))
    ]

    checks = checks_of_sets(by_set, terms.rules, options)
    if options.fail_on_regression and past.has_baseline and len(sets) > 1:
        checks[:0] = check_overall(overall, options.tolerance)
        checks += [
            baselines.against(own.baseline.name, check)
            for own in further
            for check in check_overall(own, options.tolerance)
        ]
    notes = [*notes, *suite_findings.note_twins(sets)]
    files = {(own.path, own.runs): own for review in reviews.values() for own in review.inputs}
    suite = Suite(
        reviews=reviews,
        evaluation=overall,
        verdict=word_suite_verdict(overall, reviews),
        findings=suite_findings.gather_findings(overall, reviews, notes),
        further=tuple(map(against_further, further)),
        inputs=tuple(files.values()),
        reading=suite_findings.joint_reading(reviews),
        cover=cover,
    )
    return suite, checks
