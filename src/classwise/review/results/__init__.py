"""Defines what a review holds, none of which grows with the number of rows.

Results by class are columns in the order of `Evaluation.classes`, and a class is its index there.
"""
