"""Writes the summary that a terminal shows."""
