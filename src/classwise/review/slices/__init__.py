"""Slices of the rows: those that the user names, and those that a search finds."""
