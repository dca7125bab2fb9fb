"""This package computes counts, rates, intervals, paired tests and curves from NumPy arrays."""
