"""`Predictions` into a frozen `Review`: every number, verdict and sentence that a report shows."""
