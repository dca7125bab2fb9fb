"""Chooses what a report shows. Every format reads an excerpt, and they differ in its limits."""
