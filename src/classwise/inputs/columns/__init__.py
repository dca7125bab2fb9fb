"""Stage 2: which column plays which role."""
