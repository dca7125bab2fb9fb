"""A review of several test sets. `load.py` is the way in."""
