"""This package turns `Predictions` into a frozen `Review`, with all that a report will say."""
