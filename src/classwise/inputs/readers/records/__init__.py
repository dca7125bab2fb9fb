"""Records from JSON, Python or Arrow, as flat tables whose columns are named by their paths."""
