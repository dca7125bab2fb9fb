"""Reads a metric's name as users write it: macro_f1, recall[fraud] or recall_at_fpr(0.01)."""

import math
import re

from msgspec.structs import replace

from classwise.errors import InputError
from classwise.metrics.catalogue import METRICS
from classwise.metrics.kinds import UNNAMED
from classwise.metrics.metric import Metric
from classwise.text import quoted, suggestion

EVERY_CLASS = "*"
NAME = r"(?P<metric>[\w-]+) \s* (?:\((?P<argument>[^)]*)\))? \s* (?:\[(?P<label>.+?)\])?"


def parse_headline(text: str | None) -> Metric:
    """Read the value of `--metric`."""
    if text is None:
        return UNNAMED
    where = f"--metric {quoted(text)}"
    found = re.fullmatch(NAME, text.strip(), re.VERBOSE | re.DOTALL)
    if not found:
        raise InputError(f"{where} names no metric", suggestion(text, METRICS))
    if found["label"] == EVERY_CLASS:
        raise InputError(f"{where} is not one number", "name one class, or a mean such as macro_f1")
    return named_metric(found, where)


def named_metric(found: re.Match[str], where: str) -> Metric:
    """Give the metric that a match of `NAME` stands for, with its argument and its class."""
    name, label = found["metric"].lower(), found["label"]
    if (metric := METRICS.get(name)) is None:
        raise InputError(f"{where} names no metric", suggestion(name, METRICS))
    if metric.per_class and label is None:
        raise InputError(
            f"in {where}, {name} needs a class",
            f"write {name}[CLASS], or in a rule {name}[*] for all",
        )
    if label is not None and not metric.per_class:
        raise InputError(f"in {where}, {name} is not a class's own", "recall, precision and f1 are")
    if metric.argument is None:
        if found["argument"] is not None:
            raise InputError(f"in {where}, {name} takes no number", "leave out the brackets")
        return replace(metric, label=label)
    try:
        argument = float(found["argument"] or "")
    except ValueError:
        argument = math.nan
    if not 0 < argument <= 1:
        raise InputError(
            f"in {where}, {name} needs a rate above 0 and up to 1", f"write it as {name}(0.05)"
        )
    return metric.with_argument(argument)
