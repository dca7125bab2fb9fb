"""Stage 5: matching the rows of different files."""
