"""The inputs of `classwise score` and of the metric functions, which skip the stages."""
