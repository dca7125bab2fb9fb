"""Folders of test sets for tests."""

from repositories import predictions

TOPICS = "y_true,y_pred\np,p ×20\nq,q ×10\nq,p ×10\nr,p ×20\n"


def suite(**runs):
    """The files of runs that catch so many of each test set's 100 frauds."""
    return {
        f"{run}/{name}.csv": predictions(caught)
        for run, sets in runs.items()
        for name, caught in sets.items()
    }


def failures(outcome):
    """Each failed check's rule and test set."""
    checks = outcome.data["gate"]["checks"]
    return [(own["rule"], own["test_set"]) for own in checks if not own["passed"]]
