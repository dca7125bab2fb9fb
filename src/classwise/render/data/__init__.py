"""Gives a review to programs: as plain data, as JSON and as frames."""
