"""A `Review` into one format each. Nothing here computes a metric or words a verdict."""
