"""Parses the rules of `--require`, which are never evaluated as code."""

import operator
import re
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from classwise.errors import InputError
from classwise.metrics.metric import Metric
from classwise.review.metric_names import NAME, named_metric
from classwise.text import quoted

OPERATORS: dict[str, Callable[[float, float], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}
BOUND = r"(?P<operator>[<>]=?|[≥≤]) \s* (?P<bound>[-−+]?(?:\d+\.?\d*|\.\d+)(?:e[-−+]?\d\d?)?)"
_RULE = re.compile(
    rf"""\s* (?P<change>delta\.)? {NAME} (?:\.(?P<end>\w+))? \s* {BOUND}
    (?:\s* (?P<percent>%))?
    (?: \s+ where \s (?P<column>[^=]+) = (?P<value>.*) | \s+ for \s+ each \s (?P<each>.+) )? \s*""",
    re.VERBOSE | re.DOTALL | re.ASCII | re.IGNORECASE,
)


class Scope(Struct, frozen=True, kw_only=True):
    """A scope holds a rule to the rows that have one value in a column, or to each value's."""

    column: str
    value: str | None


class Requirement(Struct, frozen=True, kw_only=True):
    """A requirement is one `--require`: a bound that some number must keep.

    Attributes:
        text: This is the rule as it was written.
        is_change: It is true if the rule is about the change from the baseline.
    """

    text: str
    is_change: bool
    operator: str
    bound: float

    @property
    def is_lower_bound(self) -> bool:
        """Tell whether a number fails by being too low."""
        return self.operator.startswith(">")

    def holds(self, value: float) -> bool:
        """Tell whether a number keeps the bound, which an undefined one never does."""
        return OPERATORS[self.operator](value, self.bound)


class Rule(Requirement, frozen=True, kw_only=True):
    """A rule is a requirement on a metric, such as `recall[fraud].low>=0.7`.

    Attributes:
        end: This is the part of the estimate that is judged: value, low or high.
    """

    metric: Metric
    end: str
    scope: Scope | None = None

    @property
    def subject(self) -> str:
        """Return what the rule is about in words, such as "the low end of recall"."""
        title = replace(self.metric, label=None).in_a_sentence
        title = f"the change in {title}" if self.is_change else title
        return title if self.end == "value" else f"the {self.end} end of {title}"


def parse_rule(text: str) -> Rule:
    """Read a rule, or raise an `InputError` that says what is wrong with it."""
    found = _RULE.fullmatch(text)
    if not found:
        raise InputError(
            f"cannot read the rule {quoted(text)}",
            "write it as 'balanced_accuracy>=0.8' or 'recall[fraud].low>=0.7 where site=north', "
            "in quotes: "
            "a shell takes a bare > for a redirection",
        )
    comparison, bound = read_bound(found)
    rule = Rule(
        text=text.strip(),
        metric=named_metric(found, f"the rule {quoted(text)}"),
        is_change=bool(found["change"]),
        end=(found["end"] or "value").lower(),
        operator=comparison,
        bound=bound,
        scope=_scope(found),
    )
    if rule.end not in ("value", "low", "high"):
        raise InputError(
            f"in the rule {quoted(text)}, .{rule.end} is not a part of a number",
            "there are .low and .high",
        )
    _check_bound(rule, is_percentage=bool(found["percent"]))
    return rule


def read_bound(found: re.Match[str]) -> tuple[str, float]:
    """Give the operator and the number that a match of `BOUND` stands for."""
    comparison = found["operator"].replace("≥", ">=").replace("≤", "<=")
    return comparison, float(found["bound"].replace("−", "-"))


def _scope(found: re.Match[str]) -> Scope | None:
    if found["each"]:
        return Scope(column=found["each"].strip(), value=None)
    if found["column"]:
        return Scope(column=found["column"].strip(), value=found["value"].strip())
    return None


def _check_bound(rule: Rule, *, is_percentage: bool) -> None:
    least, most = rule.metric.least, rule.metric.most
    if rule.is_change:
        least, most = least - most, most - least
    if is_percentage or not least <= rule.bound <= most:
        fraction = rule.bound / 100
        raise InputError(
            f"the rule {quoted(rule.text)} needs a bound from {least:g} to {most:g}",
            f"give it as a fraction: {fraction:g}" if least <= fraction <= most else None,
        )
