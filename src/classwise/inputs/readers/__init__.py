"""Files and Python's objects as a `Table`. Nothing after this folder knows a format."""
