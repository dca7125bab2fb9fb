"""Holds the rules of `--fail-on-regression`.

A rule is one function under `@RULES.add`, which gives its reason to fail, or nothing. The first
reason is the one that is told.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from classwise.metrics.intervals.quantiles import normal_quantile
from classwise.review.registry import Registry
from classwise.review.results.evaluation import Evaluation
from classwise.review.results.judgements import Check
from classwise.review.results.overall import Overall, OverallComparison, OverallModel
from classwise.review.results.runs import Comparison, Model
from classwise.review.wording.phrases import after, likely_size
from classwise.text import amount, code, counted, difference, folded, model

FLAG = "--fail-on-regression"
PLACES = 12  # Rounding to this lets a bound that is met exactly pass, whatever floats say.
HIDDEN_FALL = 0.02  # The second look needs this much, so that it adds few false failures.
LEAST_COLLAPSE = 5  # A class that loses fewer rows than this has not collapsed.
MOST_EXCUSED = 0.05  # A spread between repeats or a few groups excuses no larger fall in a rate.
FEW_GROUPS = 4  # So few groups can make an interval too wide to show any fall.
SMALL_FALL = 0.02  # Two seeds of one recipe often differ by less than this.


class Contest(Struct, frozen=True, kw_only=True):
    """A contest sets a candidate against the baseline, on one test set or on the mean of several.

    Attributes:
        tolerance: A fall of at most this much is no regression.
    """

    evaluation: Evaluation | Overall
    comparison: Comparison | OverallComparison
    old: Model | OverallModel
    new: Model | OverallModel
    tolerance: float

    @property
    def gain(self) -> float:
        """The change in the headline, which is negative for a fall."""
        return round(self.evaluation.metric.sign * self.comparison.headline.value, PLACES)

    @property
    def is_past_excuse(self) -> bool:
        """Whether a rate fell by more than a spread that is poorly known may excuse."""
        return self.evaluation.metric.most == 1 and self.gain < -MOST_EXCUSED - self.tolerance

    @property
    def fall(self) -> str:
        """The fall in words."""
        metric = self.evaluation.metric
        worse = f"{metric.unit.amount(self.gain)} worse than {model(self.old.name)}"
        return f"{model(self.new.name)} is {worse} in {metric.in_a_sentence}"


class SetContest(Contest, frozen=True, kw_only=True):
    """A contest on one of so many `test_sets` also has the results of each class."""

    evaluation: Evaluation
    comparison: Comparison
    old: Model
    new: Model
    test_sets: int


RULES = Registry[Callable[[SetContest], str | None]]()
RULES_OF_A_MEAN = Registry[Callable[[Contest], str | None]]()


@RULES.add
def undefined(contest: SetContest) -> str | None:
    """Fail where the headline has no value, since nothing shows that the candidate is sound."""
    new, metric = contest.new, contest.evaluation.metric
    if not new.lacks_headline:
        return None
    return f"With {model(new.name)}, {metric.in_a_sentence} is undefined{_in_a_repeat(new)}."


@RULES.add
@RULES_OF_A_MEAN.add
def clear_fall(contest: Contest) -> str | None:
    """Fail where the verdict is worse."""
    if contest.comparison.outcome != "worse" or contest.gain >= -contest.tolerance:
        return None
    size = likely_size(contest.evaluation.metric, contest.comparison.headline)
    reason = f"{contest.fall}, which is more than noise ({size})."
    is_small = contest.evaluation.metric.most == 1 and contest.gain > -SMALL_FALL
    if is_small and not (contest.old.repeats or contest.new.repeats):
        reason += (
            " Another seed can differ as much. To allow for that, save repeats of the baseline in "
            f"a folder, as {code('seed1.csv')}, {code('seed2.csv')} and so on, "
            f"or give {code('--tolerance')}."
        )
    return reason


@RULES.add
def constant_answer(contest: SetContest) -> str | None:
    """Fail where the candidate has stopped telling the rows apart."""
    has_stopped = contest.new.is_constant and not contest.old.is_constant
    if not (has_stopped and contest.gain < -contest.tolerance):
        return None
    # Among many small test sets, some would lose the baseline's few other answers by chance.
    flagged = contest.old.confusion.flagged.count
    chance = 0.5 ** (flagged.sum() - flagged.max())
    if contest.evaluation.kind.is_multi_label:  # Each label is then a yes or a no.
        chance = 0.5 ** np.minimum(flagged, contest.old.test_set.rows - flagged).max()
    if contest.test_sets > 1 and chance > 1 - contest.evaluation.levels.second_look:
        return None
    return f"{contest.fall}, and gives one answer to every row{_in_a_repeat(contest.new)}."


@RULES.add
def collapse(contest: SetContest) -> str | None:
    """Fail where a class has lost nearly all the rows that were right, whatever the tolerance."""
    old, new, evaluation = contest.old, contest.new, contest.evaluation
    rows = np.minimum(old.test_set.support, new.test_set.support)
    # The baseline's worst repeat is set against the candidate's best.
    (lowest, _), (_, highest) = old.recall_range, new.recall_range
    before, after = np.nan_to_num(rows * lowest).round(9), np.nan_to_num(rows * highest).round(9)
    both, bar = before + after, normal_quantile(1 - evaluation.levels.classes)
    is_clear = (before - after) ** 2 > bar**2 * both * (1 - both / np.maximum(2 * rows, 1))
    is_large = (4 * after <= before) & (before - after >= np.maximum(rows / 2, LEAST_COLLAPSE))
    found = np.flatnonzero(is_clear & is_large & (rows > 0)).tolist()
    if not found or contest.comparison.outcome == "better":
        return None

    def describe(index: int) -> str:
        right = f"{amount(after[index])} of {counted(rows[index], 'row')} right"
        return f"{evaluation.class_name(index)} ({right}, down from {amount(before[index])})"

    noun = evaluation.kind.noun
    return f"With {model(new.name)}, a {noun} has collapsed: {folded(found, describe)}."


@RULES.add
def hidden_fall(contest: SetContest) -> str | None:
    """Fail where small classes blur balanced accuracy, and the well-measured ones clearly fell."""
    look = contest.comparison.by_evidence
    if look is None or look.direction != "worse" or contest.comparison.outcome == "better":
        return None
    fall, gain = -round(look.value, PLACES), contest.gain
    if fall <= HIDDEN_FALL or gain >= fall / 2 or min(gain, -fall / 2) >= -contest.tolerance:
        return None
    return (
        f"With each class counted by how well it is measured, "
        f"{model(contest.new.name)} is {difference(fall)} points worse than "
        f"{model(contest.old.name)} "
        f"(likely {difference(look.high)} to {difference(look.low)})."
    )


@RULES.add
@RULES_OF_A_MEAN.add
def unsteady_fall(contest: Contest) -> str | None:
    """Fail where only a wide spread between repeats keeps a large fall from being clear."""
    metric, from_rows = contest.evaluation.metric, contest.comparison.from_rows
    if not (contest.is_past_excuse and from_rows and metric.judge(from_rows) == "worse"):
        return None
    return f"On average {contest.fall}, which no spread between repeats excuses."


@RULES.add
def fall_in_few_groups(contest: SetContest) -> str | None:
    """Fail where the rows show a large fall, and only having so few groups leaves it unclear."""
    groups, comparison = contest.old.test_set.groups, contest.comparison
    fixed, broken = comparison.fixed, comparison.broken
    if not (groups and groups <= FEW_GROUPS and contest.is_past_excuse):
        return None
    if fixed is not None and broken is not None:  # Unpaired rows cannot say that it is noise.
        bar = normal_quantile(1 - contest.evaluation.levels.classes)
        if not (broken - fixed > bar * np.sqrt(broken + fixed)).any():
            return None
    return (
        f"{contest.fall}, which the spread between only {counted(groups, 'group')} cannot excuse."
    )


def check_regressions(evaluation: Evaluation, tolerance: float, test_sets: int) -> list[Check]:
    """Hold each candidate to every rule on one test set."""
    checks = []
    for name, comparison in evaluation.comparisons.items():
        contest = SetContest(
            evaluation=evaluation,
            comparison=comparison,
            old=evaluation.baseline,
            new=evaluation.models[name],
            tolerance=tolerance,
            test_sets=test_sets,
        )
        checks.append(_check(contest, [rule(contest) for rule in RULES]))
    return checks


def check_mean(overall: Overall, tolerance: float) -> list[Check]:
    """Fail a fall in the mean, which many small falls can make where no one set is clear."""
    checks = []
    for name, comparison in overall.comparisons.items():
        contest = Contest(
            evaluation=overall,
            comparison=comparison,
            old=overall.baseline,
            new=overall.models[name],
            tolerance=tolerance,
        )
        check = _check(contest, [rule(contest) for rule in RULES_OF_A_MEAN])
        checks.append(replace(check, message=after("Overall,", check.message)))
    return checks


def _check(contest: Contest, reasons: Iterable[str | None]) -> Check:
    """Give the first reason to fail, or else say why the candidate passes."""
    reason = next(filter(None, reasons), None)
    has_fall = reason is not None or contest.comparison.outcome == "worse"
    bound = -contest.evaluation.metric.sign * contest.tolerance or 0  # It must not be −0.
    return Check(
        rule=FLAG,
        model=contest.new.name,
        passed=reason is None,
        value=contest.comparison.headline.value,
        bound=bound if has_fall else None,
        message=reason or _why_it_passes(contest),
    )


def _in_a_repeat(run: Model) -> str:
    return " in at least one repeat" if run.repeats else ""


def _why_it_passes(contest: Contest) -> str:
    metric, old, new = contest.evaluation.metric, model(contest.old.name), model(contest.new.name)
    if contest.comparison.outcome == "worse":
        tolerance = metric.unit.amount(contest.tolerance)
        return f"{contest.fall}, which is within the tolerance of {tolerance}."
    if math.isnan(contest.comparison.headline.value) and contest.old.lacks_headline:
        return f"With {old}, {metric.in_a_sentence} is undefined, so {new} is not compared in it."
    return f"{new} is not clearly worse than {old}."
