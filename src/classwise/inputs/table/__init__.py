"""The table that every format is read into, and its columns as labels, numbers or keys."""
