"""The files that options name, beside the runs and their truth."""
