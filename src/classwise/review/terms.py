"""Reads what a review is judged by, and refuses before any file is read what cannot be checked."""

import re
from typing import TYPE_CHECKING

from msgspec import Struct

from classwise.metrics.metric import Metric
from classwise.option_values import check_fraction
from classwise.options import Options
from classwise.review.measures import lacking
from classwise.review.metric_names import parse_headline

if TYPE_CHECKING:
    from classwise.review.gate.policy import Policy


class Terms(Struct, frozen=True, kw_only=True):
    """The terms of a review are its headline, and its gate's policy if it has a gate."""

    headline: Metric
    policy: "Policy | None"

    @property
    def scopes(self) -> list[str]:
        """List the columns that the gate's rules slice by."""
        return self.policy.scopes if self.policy else []


def read_terms(options: Options) -> Terms:
    """Read `--metric` and the gate's options."""
    policy = None
    if options.has_gate:
        from classwise.review.gate.policy import Policy

        policy = Policy.of(options)
    headline = parse_headline(options.metric)
    rules = policy.rules if policy else []
    for metric in (headline, *(rule.metric for rule in rules)):
        needed_flags = re.findall(r"--(\w+)", metric.needs)
        if not all(map(options.is_given, needed_flags)):
            raise lacking(metric)
    check_fraction("--tolerance", options.tolerance, lambda x: 0 <= x < headline.most)
    return Terms(headline=headline, policy=policy)
