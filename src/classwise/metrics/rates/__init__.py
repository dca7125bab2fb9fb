"""Recall and the accuracies, counted into the strata of the score interval."""
