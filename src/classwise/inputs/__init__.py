"""Anything that a user has, as `Predictions`. `load.py` has the stages in order."""
