"""Reads what a review is judged by, and refuses before any file is read what cannot be checked."""

import re

from msgspec import Struct

from classwise.errors import InputError
from classwise.metrics.catalogue import Metric
from classwise.options import Options, check_fraction
from classwise.review.gate.info import InfoRule, is_about_info, parse_info_rule
from classwise.review.gate.rules import Rule, parse_rule
from classwise.review.gate.sets import is_about_sets
from classwise.review.measures import lacking
from classwise.review.metric_names import parse_headline
from classwise.text import quoted


class Terms(Struct, frozen=True, kw_only=True):
    """The terms of a review are its headline and its rules.

    Attributes:
        scopes: These are the columns that the rules slice by.
    """

    headline: Metric
    rules: list[Rule]
    info_rules: list[InfoRule]
    scopes: list[str]


def read_terms(options: Options) -> Terms:
    """Read `--metric` and `--require`."""
    rules = [parse_rule(text) for text in options.require if not is_about_info(text)]
    info_rules = [parse_info_rule(text) for text in options.require if is_about_info(text)]
    if info_rules and not options.has_run_info:
        raise InputError(f"the rule {quoted(info_rules[0].text)} needs --run-info or --mlflow")
    headline = parse_headline(options.metric)
    for metric in (headline, *(rule.metric for rule in rules)):
        needed = re.findall(r"--(\w+)", metric.needs)
        if not all(map(options.is_given, needed)):
            raise lacking(metric)
    check_fraction("--tolerance", options.tolerance, lambda x: 0 <= x < headline.most)
    scopes = [r.scope.column for r in rules if r.scope and not is_about_sets(r.scope, options)]
    return Terms(headline=headline, rules=rules, info_rules=info_rules, scopes=scopes)
