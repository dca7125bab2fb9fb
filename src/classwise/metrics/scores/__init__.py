"""The metrics and curves of a model's scores."""
