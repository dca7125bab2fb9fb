"""The other plausible readings of a run. `RULES` in `cross_examine.py` lists the rules."""
