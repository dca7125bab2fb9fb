"""The rules for multi-label data. `resolve.py` runs them, and is the way in."""
