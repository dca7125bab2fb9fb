"""Parses and checks the rules on a run's measurements, such as `info.latency_ms<=50`."""

import math
import re
from collections.abc import Iterator, Sequence

from classwise.errors import InputError
from classwise.inputs.run_info import RunInfo
from classwise.review.gate.rules import BOUND, Requirement, read_bound
from classwise.review.results.judgements import Check
from classwise.review.sweep import numbers_of
from classwise.text import code, model, quoted

_START = r"\s* (?P<change>delta\.)? info\."
_FLAGS = re.VERBOSE | re.ASCII | re.IGNORECASE


class InfoRule(Requirement, frozen=True, kw_only=True):
    """An info rule is a bound on one of a run's numbers, or on its change from the baseline's."""

    name: str


def is_about_info(text: str) -> bool:
    """Tell a rule on the runs' settings from one on a metric."""
    return bool(re.match(_START, text, _FLAGS))


def parse_info_rule(text: str) -> InfoRule:
    """Read a rule, or raise an `InputError` that says how to write one."""
    found = re.fullmatch(rf"{_START} (?P<name>[^<>≤≥]+) {BOUND} \s*", text, _FLAGS)
    if not found:
        raise InputError(
            f"cannot read the rule {quoted(text)}",
            "write it as 'info.latency_ms<=50'; such a number has no interval, unit or scope",
        )
    operator, bound = read_bound(found)
    return InfoRule(
        text=text.strip(),
        name=found["name"].strip(),
        is_change=bool(found["change"]),
        operator=operator,
        bound=bound,
    )


def check_info(
    rules: Sequence[InfoRule], info: RunInfo, runs: Sequence[str], baselines: Sequence[str]
) -> Iterator[Check]:
    """Hold each run to each rule, and a change against each baseline. A lacking number fails."""
    for rule in rules:
        numbers = numbers_of(info, rule.name, f"the rule {quoted(rule.text)}")
        for place, baseline in enumerate(baselines if rule.is_change else [None]):
            for run in runs:
                value, message = _value(rule, numbers, run, baseline)
                yield Check(
                    rule=rule.text,
                    model=run,
                    passed=rule.holds(value),
                    value=value,
                    bound=rule.bound,
                    message=message,
                    baseline=baseline if place else None,
                )


def _value(
    rule: InfoRule, numbers: dict[str, float], run: str, baseline: str | None
) -> tuple[float, str]:
    if run not in numbers:
        return math.nan, f"{model(run)} has no number for {code(rule.name)}."
    if baseline is not None and baseline not in numbers:
        remedy = f"A line of {code('--run-info')} with that name would give it."
        return math.nan, f"{model(baseline)} has no number for {code(rule.name)}. {remedy}"
    start = f"With {model(run)}, {code(rule.name)} is {numbers[run]:.12g}"
    if baseline is None:
        return numbers[run], f"{start}."
    # Twelve digits let a bound that is met exactly pass, whatever floats say.
    change = float(f"{numbers[run] - numbers[baseline]:.12g}")
    return change, f"{start}, a change of {change:+.12g} from {model(baseline)}."
