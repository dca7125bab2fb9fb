"""The metrics of predicted labels, beyond the rates: precision, F1, agreement and costs."""
