"""Runs the gate: reads its rules, shares them out among the test sets, and judges.

A gate that could check nothing is an error, which is raised as early as it can be known.
"""

from typing import Self

from msgspec import Struct

from classwise.errors import InputError
from classwise.inputs.past import Past
from classwise.inputs.run_info import RunInfo
from classwise.inputs.sets import ONLY, TestSets, in_test_set
from classwise.metrics.metric import Metric
from classwise.options import Options
from classwise.review.gate import regression
from classwise.review.gate.checks import against, check_test_set
from classwise.review.gate.foreign import check_foreign, split_rules
from classwise.review.gate.info import InfoRule, check_info, is_about_info, parse_info_rule
from classwise.review.gate.requirements import refuse_lacking_scores
from classwise.review.gate.rules import Rule, parse_rule
from classwise.review.gate.sets import checks_of_sets, is_about_sets, rules_by_set
from classwise.review.gate.summary import make_gate
from classwise.review.results.judgements import Check, Gate
from classwise.review.results.review import Review, Suite
from classwise.text import quoted


class Policy(Struct, frozen=True, kw_only=True):
    """A policy is what the options ask of a gate, before any file is read."""

    options: Options
    rules: list[Rule]
    info_rules: list[InfoRule]

    @classmethod
    def of(cls, options: Options) -> Self:
        """Read the rules of `--require`."""
        rules = [parse_rule(text) for text in options.require if not is_about_info(text)]
        info_rules = [parse_info_rule(text) for text in options.require if is_about_info(text)]
        if info_rules and not options.has_run_info:
            raise InputError(f"the rule {quoted(info_rules[0].text)} needs --run-info or --mlflow")
        return cls(options=options, rules=rules, info_rules=info_rules)

    @property
    def scopes(self) -> list[str]:
        """List the columns that the rules slice by."""
        scopes = [rule.scope for rule in self.rules if rule.scope]
        return [scope.column for scope in scopes if not is_about_sets(scope, self.options)]

    @property
    def needing_baseline(self) -> list[str]:
        """List the rules that compare a candidate with a baseline."""
        texts = [regression.FLAG] if self.options.fail_on_regression else []
        texts += [rule.text for rule in self.rules if rule.is_change]
        return texts + [rule.text for rule in self.info_rules if rule.is_change]

    def plan(self, sets: TestSets, past: Past) -> "Plan":
        """Decide which rules hold on each test set, before anything is estimated."""
        has_one_run = len(next(iter(sets.values())).runs) < 2
        if past.has_baseline and has_one_run and self.needing_baseline:
            raise InputError(
                f"{quoted(self.needing_baseline[0])} needs a baseline and a candidate, "
                "and there is only one run",
                "give both; until there is a baseline, "
                "give --no-fail-on-regression and no delta rule",
            )
        rules = [rule for rule in self.rules if past.has_baseline or not rule.is_change]
        native: dict[str, list[Rule]] = {ONLY: rules}
        foreign: dict[str, list[Rule]] = {ONLY: []}
        if ONLY not in sets:
            for name, own in rules_by_set(rules, sets, self.options).items():
                native[name], foreign[name] = split_rules(own, sets[name], sets, self.options)
        for name, predictions in sets.items():
            with in_test_set(name):
                for lineup in (predictions, *predictions.further):
                    refuse_lacking_scores(lineup, native[name])
        return Plan(policy=self, sets=sets, past=past, native=native, foreign=foreign)


class Plan(Struct, frozen=True, kw_only=True):
    """A plan is a policy that is bound to the test sets of one review.

    Attributes:
        native: These are each set's rules, apart from the `foreign` ones.
        foreign: These are its rules on false alarms for classes that only other sets have rows of.
    """

    policy: Policy
    sets: TestSets
    past: Past
    native: dict[str, list[Rule]]
    foreign: dict[str, list[Rule]]

    def metrics_on(self, test_set: str) -> list[Metric]:
        """List the metrics that the review of a test set must estimate for its rules."""
        return [rule.metric for rule in self.native[test_set]]

    def judge(self, review: Review | Suite, info: RunInfo) -> Gate:
        """Make every check, and say what they come to."""
        if isinstance(review, Suite):
            by_set = {name: self._check_set(name, own) for name, own in review.reviews.items()}
            checks = self._check_means(review, by_set)
        else:
            checks = self._check_set(ONLY, review)

        evaluation, baselines = review.evaluation, []
        if self.past.has_baseline and evaluation.comparisons:
            baselines = [evaluation.baseline.name, *(own.name for own in review.further)]
        gated = [run for run in evaluation.models if run not in baselines]
        checks += check_info(self.policy.info_rules, info, gated, baselines)

        needing = self.policy.needing_baseline
        skipped = dict.fromkeys(self.past.absent, needing) if needing else {}
        return make_gate(checks, skipped, has_baseline=self.past.has_baseline)

    def _check_set(self, name: str, review: Review) -> list[Check]:
        predictions, options = self.sets[name], self.policy.options
        evaluations = [review.evaluation, *(own.evaluation for own in review.further)]
        with in_test_set(name):
            checks = check_test_set(evaluations, self.native[name], predictions, self.past, options)
            return checks + check_foreign(self.foreign[name], predictions, self.past, options)

    def _check_means(self, suite: Suite, by_set: dict[str, list[Check]]) -> list[Check]:
        """Put the checks of the means over the sets around those of each set."""
        options = self.policy.options
        checks = checks_of_sets(by_set, self.policy.rules, options)
        if not (options.fail_on_regression and self.past.has_baseline and len(by_set) > 1):
            return checks
        checks = regression.check_mean(suite.evaluation, options.tolerance) + checks
        for further in suite.further:
            own = regression.check_mean(further.evaluation, options.tolerance)
            checks += [against(further.name, check) for check in own]
        return checks
