"""NumPy in, numbers out: counts, rates, intervals, paired tests and curves."""
