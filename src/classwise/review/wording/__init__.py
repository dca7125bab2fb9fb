"""Puts a review's numbers into words: the verdict, the findings and each section's lead."""
