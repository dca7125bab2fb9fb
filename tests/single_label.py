"""The metrics that data with one class a row has."""

from classwise.metrics import catalogue

METRICS = {name: own for name, own in catalogue.METRICS.items() if "multi-label" not in own.needs}
